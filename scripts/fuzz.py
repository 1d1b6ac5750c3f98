"""Fuzzes a parser: .venv/bin/python scripts/fuzz.py TARGET [SECONDS] [SEED]

An input must be accepted, and then explained and plotted without fault, or be refused with a
one-line InputError. Each case has 10 seconds, and the process 3 GB. Unix only.
"""

import json
import resource
import signal
import sys
import time
import traceback
import warnings
from pathlib import Path
from random import Random

import numpy as np

from scoreviz import InputError
from scoreviz.export.scene_file import parse_scene, scene_json
from scoreviz.model.analysis import analyze
from scoreviz.model.scene import Scene
from scoreviz.model.specs import link_parameters
from scoreviz.plots.explore.registry import PLOTS, shown_plots
from scoreviz.plots.layout.frame import arrange
from scoreviz.plots.layout.labels import place_labels
from scoreviz.report.explore.derivation import derive
from scoreviz.report.explore.explanation import explanation_of
from scoreviz.teach.lesson import parse_lesson

ROOT = Path(__file__).parents[1]
NUMBERS = ["0", "1", "2", "0.5", "3", "0.1", "1e-9", "1e9", "1e-300", "1e305", "-1", "1/3", "1e-12"]
NOISE = [*NUMBERS, *"()[]{},;:=^*/+-.%e\"' \n\t\0\\<>|#", "−", "½", "٣", "²", "\ud800", "9" * 400]
NOISE += ["null", "true", "nan", "inf", "[]", "{}", '""', "1979-05-27", "t", "if", "else"]
UNARY = "exp log log2 log1p sqrt abs tanh atan erf sigmoid softplus -"
UNARY += (
    r" F.relu np.square torch.expm1 F.logsigmoid expit cosh sign \ln \sigma \operatorname{erfc}"
)
NOISE += [*"$_&yp₊⁻ᵗ𝑡σγŷ", r"\left(", r"\frac", r"\hat{y}", "np.", "min=", "; a=2", "L(y,t)="]
LETTERS = ["p", "(1-p)", "y", "(1-y)", "(y*t)", "yt", "a", r"\gamma ", "z", "p_t", r"\hat{y}", "𝑡"]
FORMS = [r"\frac{A}{B}", "e^{A}", r"\left[A\right]_+", "(A)₊", "|A|", r"A\cdot B", "(A).abs()"]
FORMS += ["clip(A,0,B)", "torch.clamp(A,min=B)", "np.logaddexp(A,B)", "pow(A,2)", "(t<0)*A"]
FORMS += [r"\begin{cases}A&t<1\\B&\text{otherwise}\end{cases}"]
TEXTS = {
    "scene": [(ROOT / "tests" / "data" / "format-1.scoreviz").read_text("utf-8")],
    "lesson": [path.read_text("utf-8") for path in sorted(ROOT.glob("[rt]*/*/*.toml"))],
}
random = Random(int(sys.argv[3]) if len(sys.argv) > 3 else 0)
pick = random.choice


def mutated(text):
    for _ in range(pick([0, 1, 1, 2, 4])):
        start = random.randrange(len(text) + 1)
        end = start + pick([0, 0, 1, 2, 8])
        text = text[:start] + pick([pick(NOISE), "", text[start:end] * pick([2, 30])]) + text[end:]
    return text


def revalued(text):
    """One value of a JSON or TOML line is replaced whole, which keeps the syntax."""
    lines = text.split("\n")
    index = random.randrange(len(lines))
    key, mark, rest = lines[index].partition(":" if text.startswith("{") else "=")
    value = pick([*NOISE[-11:], *NUMBERS, f'"{pick(NOISE)}"', f"[{pick(NUMBERS)}]"])
    comma = "," if rest.endswith(",") else ""
    lines[index] = f"{key}{mark} {value}{comma}" if mark else key
    return "\n".join(lines)


def expression(depth):
    if depth == 0:
        return pick(["t", "t", "t", "(-t)", "(1-t)", "pi", pick(NUMBERS[:8]), pick(LETTERS)])
    a, b = expression(depth - 1), expression(random.randrange(depth))
    return pick(
        [f"{pick(UNARY.split())}({a})"] * 3
        + [f"({a}{pick('+-*/')}{b})"] * 3
        + [f"({a})^{pick(['2', '3', '0.5', '1.5', '-1', b])}", f"{pick(['max', 'min'])}({a},{b})"]
        + [pick(FORMS).replace("A", a).replace("B", b)] * 3
        + [f"if(t{pick(['<', '<=', '=='])}{pick(NUMBERS[:6])},{a},{b})"]
    )


def loss_text():
    outer = pick(["abs({})", "({})^2", "exp({})", "softplus({})", "max(0,{})", "{}"])
    return outer.format(expression(pick([1, 2, 3])))


def spec(kind):
    name = pick([*link_parameters(), "hinge", "ramp", "zero_one", "sigmoid", "perceptron"])
    keys = [
        key
        for key in link_parameters().get(name, {})
        if kind == "link" or key not in ("scale", "offset")
    ]
    return ":".join(
        filter(
            None,
            [name, ",".join(f"{key}={pick(NUMBERS)}" for key in keys if random.random() < 0.7)],
        )
    )


def options(target):
    found = {
        "eta": pick([*NUMBERS[:2], "1/2", "0.3", "3/4", "0.99", "1e-9", "1e-300"]),
        "plots": random.sample(list(PLOTS.kinds), 2),
    }
    if target == "eta":
        return found | {
            "eta": mutated(pick([*NUMBERS, "75%", "0,999"])),
            "loss": spec("loss").split(":")[0],
        }
    if target == "spec":
        extra = {pick(["weight", "threshold", "probe"]): pick(NUMBERS)}
        return (
            found
            | extra
            | {
                pick(["loss", "compare"]): pick([spec("loss"), mutated(spec("loss"))]),
                "link": pick([spec("link"), mutated(spec("link"))]),
            }
        )
    formula = loss_text()
    return found | {
        "formula": pick([formula, formula, mutated(formula)]),
        "negative": pick([None, None, loss_text()]),
        "labels": pick([None, "0,1", "-1,1"]),
        "set": {"a": pick(NUMBERS)} if "(a" in formula else None,
        "link": pick(["matched", "logistic"]),
        "probe": pick(NUMBERS),
    }


def exercise(scene):
    analysis = analyze(scene)
    result = explanation_of(analysis)
    assert "nan" not in str(result).replace("could", ""), str(result)
    json.dumps(result.to_dict(), allow_nan=False)
    assert parse_scene(scene_json(scene)) == scene
    derive(analysis)
    for plot in shown_plots(analysis):
        axes = arrange(plot, 40, 22, lambda text, _: 0.6 * len(text)).axes
        place_labels(plot, axes, lambda text, _: 0.6 * len(text))
    for t in np.linspace(-6, 6, 25) + 0.01:  # no score may beat the least risk
        assert not analysis.probe(t).risk < analysis.min_risk * (1 - 1e-7) - 1e-300, t


def attempt(target, given):
    if target == "scene":
        exercise(parse_scene(given.encode("utf-8", "surrogatepass")))
    elif target == "lesson":
        for step in parse_lesson(given.encode("utf-8", "surrogatepass")).steps:
            if step.question:
                step.question.check(mutated(pick(["log(3)/2", "1", "0.5"])))
    else:
        exercise(Scene().changed(**given))


def too_slow(*_):
    raise TimeoutError


def main(target, seconds):
    warnings.simplefilter("error")
    resource.setrlimit(resource.RLIMIT_AS, (3 * 10**9,) * 2)
    signal.signal(signal.SIGALRM, too_slow)
    faults, accepted, refused, slowest, end = set(), 0, 0, 0, time.monotonic() + seconds
    while (began := time.monotonic()) < end:
        given = (
            pick([mutated, revalued])(pick(TEXTS[target])) if target in TEXTS else options(target)
        )
        signal.alarm(10)
        try:
            try:
                attempt(target, given)
                accepted += 1
            except InputError as error:
                assert "\n" not in str(error) and len(str(error)) < 600, error
                refused += 1
        except Exception as error:
            frames = [
                f
                for f in traceback.extract_tb(error.__traceback__)
                if "site-packages" not in f.filename
            ]
            place = (
                f"{type(error).__name__} at {Path(frames[-1].filename).name}:{frames[-1].lineno}"
            )
            if place not in faults:
                faults.add(place)
                print(f"{place}: {ascii(error)[:200]}\n    {ascii(given)[:500]}", flush=True)
        signal.alarm(0)
        slowest = max(slowest, time.monotonic() - began)
    print(
        f"{target}: {accepted} accepted, {refused} refused, "
        f"{len(faults)} kinds of fault, slowest {slowest:.1f} s"
    )
    return bool(faults)


sys.exit(main(sys.argv[1], float(sys.argv[2]) if len(sys.argv) > 2 else 120))
