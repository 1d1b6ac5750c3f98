"""The questions that lessons can set in the check, on a sample or a file beside the lesson."""

import zlib
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scoreviz.core.documents import check_keys, located
from scoreviz.core.errors import InputError, look_up, quoted
from scoreviz.core.options import listed, read_options, write_options
from scoreviz.core.progress import Progress
from scoreviz.core.scene import BaseScene
from scoreviz.lessons.lesson import Options, Subject
from scoreviz.lessons.questions import NumberQuestion, Question, computed_choice
from scoreviz.plotting.export.figure_spec import FigureSpec
from scoreviz.workspaces.calibration.plots import CHECK_PLOTS
from scoreviz.workspaces.calibration.scene import (
    SOURCE_OPTIONS,
    CheckScene,
    Source,
    samples,
    threshold_of,
)

if TYPE_CHECKING:  # importing it loads SciPy
    from scoreviz.model.calibration.calibrate import AnyCalibration

_SOURCE_KEYS = (*SOURCE_OPTIONS, "minus", "origin")
_TEXT_KEYS = [key for key in _SOURCE_KEYS if key not in ("label_file", "skip_labels")]
_KEYS = ("sample", "file", *_SOURCE_KEYS, "map", "threshold")
# The attribute of the check that each question asks for.
_STATISTICS = {"error": "error.mean", "temperature": "temperature", "auc": "auc"}
_STATISTICS |= {"slope": "platt.slope", "intercept": "platt.intercept"}


def _text(key: str, value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise InputError(f"'{key}' must be text in quotes.")
    return str(value)


def _file_beside_lesson(folder: Path, options: Options, key: str) -> Path:
    name = _text(key, options[key])
    if Path(name).anchor or ".." in Path(name).parts or "\0" in name:
        raise InputError(f"{quoted(name)} must be in the lesson's folder, or below it.")
    if not (folder / name).is_file():
        raise InputError(f"There is no file {quoted(name)} beside the lesson.")
    return folder / name


def _source(options: Options, folder: Path) -> Source | None:
    if "sample" in options and "file" in options:
        raise InputError("Give a sample or a file, not both.")
    if "sample" in options:
        path = look_up("sample", _text("sample", options["sample"]), samples()).path
    elif "file" in options:
        path = _file_beside_lesson(folder, options, "file")
    else:
        return None
    roles: dict[str, Any] = {key: _text(key, options[key]) for key in _TEXT_KEYS if key in options}
    if "label_file" in options:
        roles["label_file"] = _file_beside_lesson(folder, options, "label_file")
    skipped = tuple(_text("skip_labels", each) for each in listed(options.get("skip_labels", ())))
    # Steps that read the same table share this number. The window numbers its own files from 0.
    table = path, path.stat().st_mtime_ns, roles.get("sheet"), roles.get("separator")
    return Source(path, -1 - zlib.crc32(repr(table).encode()), skip_labels=skipped, **roles)


def _read(options: Options, folder: Path) -> CheckScene:
    check_keys(options, "scene", (), (*_KEYS, *BaseScene().options()))
    framing = read_options(BaseScene, {key: options[key] for key in options if key not in _KEYS})
    scene = CheckScene(
        source=_source(options, folder),
        selected=_text("map", options["map"]) if "map" in options else None,
        threshold=threshold_of(options.get("threshold")),
    )
    return CHECK_PLOTS.vetted(replace(scene, **framing))


def _options_of(scene: CheckScene) -> dict[str, Any]:
    options: dict[str, Any] = {}
    if source := scene.source:
        sample = next((name for name, each in samples().items() if each.path == source.path), None)
        options = {"sample": sample} if sample else {"file": source.path}
        options |= {key: getattr(source, key) or None for key in (*_TEXT_KEYS, "label_file")}
        options["skip_labels"] = list(source.skip_labels)
    options |= {"map": scene.selected, "threshold": scene.threshold}
    return options | write_options(BaseScene, scene)


@lru_cache(maxsize=2)
def _calibration_of(source: Source | None) -> "AnyCalibration":
    from scoreviz.workspaces.calibration.reading.score_file import ScoreFile

    if source is None:
        raise InputError("The scene needs a sample or a file.")
    with located(source.path.name):
        return ScoreFile(source, Progress()).check(Progress()).calibration


def _validate(scene: CheckScene) -> None:
    if scene.selected:  # any other problem is one that the workspace can show and ask about
        _calibration_of(scene.source).candidate(scene.selected)


def _figure_of(scene: CheckScene) -> FigureSpec:
    from scoreviz.workspaces.calibration.figure import check_figure

    name = scene.source.path.name if scene.source else ""
    return check_figure(_calibration_of(scene.source), name, scene)


def _statistic_question(name: str, scene: CheckScene) -> Question:
    value: Any = _calibration_of(scene.source)
    for attribute in _STATISTICS[name].split("."):
        value = getattr(value, attribute, None)
    if value is None:
        raise InputError(f"These scores have no {name}.")
    return NumberQuestion(value=value)


def _calibrated_question(scene: CheckScene) -> Question:
    labels = {"calibrated": "Yes", "miscalibrated": "No", "cannot_tell": "These rows cannot tell"}
    hint = "Is the distance from the diagonal more than the bars allow?"
    return computed_choice(labels, _calibration_of(scene.source).status, hint)


SUBJECT = Subject(
    read=_read,
    options_of=_options_of,
    plots=tuple(CHECK_PLOTS.kinds),
    figure_spec=_figure_of,
    caption_parts=(("data",), ("banner",)),
    validate=_validate,
    answers={
        "calibrated": _calibrated_question,
        **{name: partial(_statistic_question, name) for name in _STATISTICS},
    },
    marks={"fix": ("*/fixed*", "decisions/changed*")},
    telling=frozenset({"cards", "banner", "fix", "more"}),
)
