"""Runs each case beside its peer, interleaved, and prints Markdown tables."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

HERE = Path(__file__).parent


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def heading(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def frames(kind, title):
    heading(
        title, "Scale", "Median, ms", "95th, ms", "Peer median", "Peer 95th", "Ratio of medians"
    )
    for scale in "12":
        command = [sys.executable, HERE / "frames.py", kind]
        times = json.loads(
            subprocess.check_output(command, env=os.environ | {"QT_SCALE_FACTOR": scale})
        )
        peer = times.pop("peer")
        for name, ours in times.items():
            ratio = f"{ours[0] / peer[0]:.2f}"
            if "plain" in times and name != "plain":
                ratio += f" ({ours[0] / times['plain'][0]:.2f} of plain)"
            row(name, scale, *(f"{ms:.1f}" for ms in (*ours, *peer)), ratio)


def process(*arguments):
    """Seconds from start to exit, and peak megabytes."""
    began = time.perf_counter()
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"Failed: {arguments}")
    return time.perf_counter() - began, usage.ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e3 / 1.024
    )


def compare(name, ours, peer, repeats):
    runs = [(*process(*ours), *process(*peer)) for _ in range(repeats)]
    seconds, megabytes, peer_seconds, peer_megabytes = map(median, zip(*runs, strict=True))
    figures = f"{seconds:.2f}", f"{megabytes:.0f}", f"{peer_seconds:.2f}", f"{peer_megabytes:.0f}"
    row(name, *figures, f"{seconds / peer_seconds:.2f}")


def start():
    heading("Start", "Seconds", "Peak MB", "Peer seconds", "Peer MB", "Ratio")
    script = HERE / "first_frame.py"
    compare("to the first frame", (script, "ours"), (script, "peer"), 11)


def check():
    heading("Score check", "Seconds", "Peak MB", "Peer seconds", "Peer MB", "Ratio")
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder) / "scores.csv")
        for power, digits in ((5, 6), (6, 6), (7, 6), (7, 17)):
            process(HERE / "make_scores.py", path, str(10**power), str(digits))
            name = f"1e{power} rows, {digits} digits"
            compare(name, ("-m", "scoreviz", "check", path), (HERE / "peer_check.py", path), 3)


def softmax():
    heading("Check of K classes", "Seconds", "Peak MB", "Peer seconds", "Peer MB", "Ratio")
    with tempfile.TemporaryDirectory() as folder:
        logits, labels = (str(Path(folder) / name) for name in ("logits.npy", "labels.npy"))
        process(HERE / "make_logits.py", logits, labels)
        ours = "-m", "scoreviz", "check", logits, "--label-file", labels
        compare("50,000 × 1,000 from .npy", ours, (HERE / "peer_classes.py", logits, labels), 1)


def gif():
    heading("GIF", "Seconds", "Peak MB", "Peer seconds", "Peer MB", "Ratio")
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder) / "sweep.gif")
        ours = "-m", "scoreviz", "export", path, "--loss", "exponential", "--link", "logistic"
        compare("a GIF of a sweep of η", ours, (HERE / "peer_gif.py", path), 3)


def html():
    heading("Web page", "Seconds", "Peak MB", "GIF's seconds", "GIF's MB", "Ratio")
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder) / "sweep.html"
        export = "-m", "scoreviz", "export", "--loss", "exponential", "--link", "logistic"
        compare("four plots, two links", (*export, page), (*export, page.with_suffix(".gif")), 3)
        print(f"\nThe page has {page.stat().st_size / 1e6:.2f} MB.")


def stalls():
    heading("Action", "Longest stall, ms")
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder) / "scores.csv")
        process(HERE / "make_scores.py", path, str(10**7), "17")
        command = [sys.executable, HERE / "stalls.py", path]
        # A run must not start in the theme that the last one chose.
        homes = [os.environ | {"XDG_CONFIG_HOME": f"{folder}/{run}"} for run in range(3)]
        runs = [json.loads(subprocess.check_output(command, env=home)) for home in homes]
    for name in runs[0]:
        row(name, f"{median(run[name][0] for run in runs):.0f}")


def refit():
    import refits  # here, or its memory would count toward the peak of each child process

    heading("Refit on 2,000 points", "Loss", "Median, ms", "Peer median", "Ratio")
    for cells in refits.against_peer():
        row(*cells)
    heading("Model", "Loss", "1e3 points, ms", "1e4", "1e5", "Growth from 1e3", "From 1e4")
    for cells in refits.growth():
        row(*cells)


CASES = {
    "step": lambda: frames("step", "Step of η"),
    "view": lambda: frames("view", "Change of view"),
    "parameter": lambda: frames("parameter", "Step of a slider"),
    "training": lambda: frames("training", "Frame of training, against a step of η"),
    "triangle": lambda: frames("triangle", "Drag in the triangle, against a step of η"),
    "start": start,
    "check": check,
    "softmax": softmax,
    "gif": gif,
    "html": html,
    "stalls": stalls,
    "refit": refit,
}
with tempfile.TemporaryDirectory() as no_saved_layout:
    os.environ["XDG_CONFIG_HOME"] = no_saved_layout
    for case in sys.argv[1:] or CASES:
        CASES[case]()
