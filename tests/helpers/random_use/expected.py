"""What a settled window must show: the answer that its scene gets outside the window."""

import contextlib
import io
import json
import re
import shlex

import pytest
from PySide6.QtWidgets import QLabel

from helpers.driver import text_of
from scoreviz import InputError, explain, explain_classes, train
from scoreviz.app.cli import main
from scoreviz.notation import text
from scoreviz.scenes.files import scene_json
from scoreviz.workspaces.training.findings import amount, percent


def assert_consistent(app, folder):
    workspace, scene = app.window.workspace, app.store.scene
    assert app.scene == scene
    views = {name: view for name, view in workspace.plots.views.items() if view.isVisible()}
    if scene.kind != "check":
        (path := folder / "shown.scoreviz").write_text(scene_json(scene), "utf-8")
        assert set(views) == set(scene.shown)
        {"explore": _explored, "train": _trained, "classes": _of_classes}[scene.kind](app, path)
    else:
        _checked(app)
    labels = [label for name in views for label in app.labels(name)]
    words = " ".join([text_of(app.window), *labels])
    assert not re.search(r"(?i).{0,60}\b(nan|inf)\b.{0,60}", words)


def _assert_shown(app, status, *texts):
    """Unless a lesson has not yet introduced them."""
    if not app.store.hidden_parts.parts:
        for each in texts:
            assert each in text_of(app[status])


def _assert_concealed(app, status):
    assert app[f"{status}_findings"].text() == app[status].banner.left_out()  # and no finding
    _assert_shown(app, status, "?", "Your turn")


def _assert_said(app, status, message):
    """Each sentence stands in the banner or under More."""
    said = " ".join(label.text() for label in app[status].findChildren(QLabel))
    for sentence in re.split(r"(?<=\.) ", message):
        assert sentence in said


def _assert_findings(app, status, result):
    first, *said = [finding.message for finding in result.findings]
    left_out = app[status].banner.left_out()
    _assert_said(app, status, first)
    more = app[f"{status}_findings"].text().removeprefix(left_out).strip()
    lines = [line[2:] for line in more.splitlines()]
    lines = [line for line in lines if not line.startswith("Rescaled.")]  # only of η as typed
    assert lines[: len(said)] == said
    _assert_shown(app, status, result.findings[0].headline)


def _assert_choices(app, prefix):
    assert app[f"{prefix}loss"].currentData() in (app.scene.loss.name, "formula")
    assert app[f"{prefix}link"].currentData() == app.scene.link.name


def _explored(app, path):
    result = explain(scene=path)
    assert app["eta"].value() == result.eta
    _assert_choices(app, "")
    if app.store.hidden_parts.answers:
        _assert_concealed(app, "status")
        return
    _assert_findings(app, "status", result)
    if result.to_dict()["minimizer"]["kind"] == "unique":
        _assert_shown(app, "status", text.scores(result.minimizer))
    assert text.trimmed(result.min_risk) in app["status_findings"].text().splitlines()[-1]


def _trained(app, path):
    _assert_choices(app, "train_")
    assert app["train_model"].currentData() == app.scene.model
    if app.store.result.problem:
        with pytest.raises(InputError) as refusal:
            train(scene=path)
        assert app.store.result.problem in str(refusal.value)
        _assert_said(app, "train_status", app.store.result.problem)
    elif app.store.hidden_parts.answers:
        _assert_concealed(app, "train_status")
    else:
        result = train(scene=path)
        matched = "none" if result.matched_error is None else amount(result.matched_error)
        _assert_shown(app, "train_status", percent(result.error_rate), matched)
        if app.scene.step is None or app.scene.step >= app.store.result.trained.run.steps:
            _assert_findings(app, "train_status", result)


def _of_classes(app, path):
    result = explain_classes(scene=path)
    _assert_choices(app, "classes_")
    shares = [app[f"classes_eta_{name}"].value() for name in result.classes]
    assert shares == pytest.approx(result.eta, abs=1e-3)
    if app.store.hidden_parts.answers:
        _assert_concealed(app, "classes_status")
    else:
        _assert_findings(app, "classes_status", result)


def _checked(app):
    """Python reads no score files, so this runs the command that the window offers to copy."""
    if not (command := app.window.workspace.command()):
        assert "Drop a file here" in app.text
        return
    printed = io.StringIO()
    with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
        code = main([*shlex.split(command)[1:], "--json"])
    outcome = app.store.result
    assert code == (0 if outcome.checked else 2), (command, printed.getvalue(), outcome.problem)
    if not outcome.checked:
        assert outcome.problem in app.text
        assert outcome.problem[:25] in printed.getvalue(), command
        return
    result = json.loads(printed.getvalue())
    _assert_said(app, "check_status", " ".join(re.split(r"(?<=\.) ", result["summary"])[:2]))
    _assert_said(app, "check_status", result["cause"]["message"] if result["cause"] else "")
    error = "unknown" if result["error"] is None else f"{result['error']:.3f}"
    _assert_shown(app, "check_status", result["summary"].partition(".")[0], error)
    if app.scene.threshold and not outcome.is_of_every_class and result["map"]:
        assert (
            result["decisions"]["message"] == app.window.workspace.controls.threshold.outcome.text()
        )
