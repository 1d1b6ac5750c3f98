"""Fuzzes a parser, or all of them.

An input must be accepted, and then explained and plotted without fault, or be refused with a
one-line InputError. Each case has 10 seconds of CPU time, and the process 3 GB. Unix only.
"""

import argparse
import os
import resource
import signal
import sys
import time
import traceback
import warnings
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

# Each thread reserves memory, which would count against the limit.
os.environ |= {"POLARS_MAX_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"}

from fuzzing import lessons, maps, options, scenes, score_files
from fuzzing.mutation import ROOT, random

from scoreviz import InputError

TARGETS = {  # what makes a case, and what tries it
    "eta": (options.eta, scenes.of_kind("explore")),
    "spec": (options.specs, scenes.of_kind("explore")),
    "formula": (options.formula, scenes.of_kind("explore")),
    "truth": (options.truth, scenes.of_kind("train")),
    "train": (options.training, scenes.of_kind("train")),
    "classes": (options.classes, scenes.of_kind("classes")),
    "scene": (scenes.scene_file, scenes.open_scene_file),
    "map": (maps.map_file, maps.apply_map_file),
    "lesson": (lessons.lesson_file, lessons.take_lesson),
    "prose": (lessons.prose, lessons.set_prose),
    "answer": (lessons.answer, lessons.judge_answer),
    "progress": (lessons.saved_answers, lessons.restore_answers),
    "text": (score_files.text_file, score_files.check_file),
    "columns": (score_files.class_columns, score_files.check_file),
    "lists": (score_files.list_cells, score_files.check_file),
    "json": (score_files.json_file, score_files.check_file),
    "numpy": (score_files.numpy_file, score_files.check_file),
}
SECONDS_A_CASE, BYTES, LONGEST_MESSAGE = 10, 3 * 10**9, 600
OWN_CODE = tuple(str(ROOT / name) for name in ("scoreviz", "scripts"))


class TooSlow(BaseException):
    """Not an Exception, which the code on trial might catch."""


def too_slow(*_):
    raise TooSlow


def outcome_of(attempt, given, folder):
    signal.setitimer(signal.ITIMER_PROF, SECONDS_A_CASE)
    try:
        attempt(given, folder)
    except InputError as error:
        assert "\n" not in str(error) and len(str(error)) < LONGEST_MESSAGE, error
        return "refused"
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return "accepted"


def place_of(error):
    frames = traceback.extract_tb(error.__traceback__)
    *_, last = (frame for frame in frames if frame.filename.startswith(OWN_CODE))
    return f"{type(error).__name__} at {Path(last.filename).name}:{last.lineno}"


def fuzz(target, seed, cases, seconds, folder):
    """Prints each kind of fault once, and then the counts. Returns whether there was a fault."""
    make, attempt = TARGETS[target]
    faults, outcomes, slowest, end = set(), Counter(), 0, time.process_time() + seconds
    for case in cases:
        if (began := time.process_time()) > end:
            break
        random.seed(f"{seed} {case}")
        given = make()
        try:
            outcomes[outcome_of(attempt, given, folder)] += 1
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # as a panic in polars is
            if (place := place_of(error)) not in faults:
                faults.add(place)
                print(f"{target} case {case}: {place}: {error!a:.300}\n    {given!a:.500}")
        slowest = max(slowest, time.process_time() - began)
    print(
        f"{target}: {outcomes['accepted']} accepted, {outcomes['refused']} refused, "
        f"{len(faults)} kinds of fault, slowest {slowest:.1f} s",
        flush=True,
    )
    return bool(faults)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=[*TARGETS, "all"])
    parser.add_argument("seconds", nargs="?", type=float, default=120, help="of CPU time, for each")
    parser.add_argument("seed", nargs="?", type=int, default=0)
    parser.add_argument("--cases", type=int, help="stop after this many")
    parser.add_argument("--first", type=int, default=0, help="the case to start at")
    asked = parser.parse_args()
    warnings.simplefilter("error")
    warnings.filterwarnings("ignore", "path is deprecated", DeprecationWarning, "ziamath")
    resource.setrlimit(resource.RLIMIT_DATA, (BYTES, BYTES))
    signal.signal(signal.SIGPROF, too_slow)
    cases = range(asked.first, asked.first + (asked.cases or sys.maxsize - asked.first))
    with TemporaryDirectory() as folder:
        faulty = [
            fuzz(target, asked.seed, cases, asked.seconds, Path(folder))
            for target in TARGETS
            if asked.target in (target, "all")
        ]
    return any(faulty)


if __name__ == "__main__":
    sys.exit(main())
