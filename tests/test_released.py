"""Everything that the manual's reference page has ever offered. Add to this file; never take away.

It uses only public names, so no rearrangement of the package can excuse a change here.
"""

import json

import numpy as np
import pytest
import xlsxwriter
from matplotlib.figure import Figure
from matplotlib.text import Text
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QLabel, QMainWindow, QWidget
from pytest import approx
from scipy.special import expit

import scoreviz
from helpers import DATA

SCENE = DATA / "format-1.scoreviz"
EXPLAIN_KEYS = {
    *("eta", "loss", "link", "weight", "threshold", "minimizer", "min_risk", "probability"),
    *("bayes_class", "boundary", "convex", "calibrated", "has_link", "findings"),
    *("cost", "precision", "saturation", "stepwise"),
}
CHECK_KEYS = {
    *("rows", "positives", "skipped", "verdict", "links", "answer", "reason", "notes", "slope"),
    *("intercept", "slope_se", "intercept_se", "auc", "candidates", "map", "fix"),
    *("using", "status", "error", "largest_error", "ece", "cause", "summary", "decisions"),
    "effective_rows",
}
CANDIDATE_KEYS = {
    *("ece", "out_of_fold_log_loss"),
    *("log_loss", "excess_log_loss", "brier", "miscalibration", "discrimination"),
    *("uncertainty", "contradicted"),
}
LOSSES = [
    *("logistic", "exponential", "probit", "savage", "matsushita", "focal", "smoothed_logistic"),
    *("tangent", "squared", "squared_hinge", "modified_huber", "smooth_hinge", "dwd", "hinge"),
    *("sigmoid", "ramp", "perceptron", "zero_one"),
]
LINKS = ["matched", "linear", "identity", *LOSSES[:13]]
PLOTS = ["risk", "link", "minimizer", "recovery", "loss", "bayes_risk", "psi"]


def saved_scene(run, folder, *options):
    assert run("export", folder / "saved.scoreviz", *options)[0] == 0
    return json.loads((folder / "saved.scoreviz").read_text(encoding="utf-8"))


def test_names():
    names = {
        "Explanation",
        "InputError",
        "__version__",
        "check_scores",
        "explain",
        "figure",
        "show",
    }
    assert names <= set(scoreviz.__all__) <= set(dir(scoreviz))
    assert issubclass(scoreviz.InputError, ValueError)
    assert isinstance(scoreviz.explain(), scoreviz.Explanation)


def test_commands_and_exit_codes(run, capsys):
    code, listed, _ = run("list")
    assert code == 0 and all(f"  {name}" in listed for name in LOSSES + LINKS + PLOTS)
    assert run("explain", "--link", "identity")[0] == 0
    code, _, errors = run("explain", "--eta", "2")
    assert (code, errors.count("\n")) == (2, 1)
    with pytest.raises(SystemExit, match="0"):
        run("--version")
    assert scoreviz.__version__ in capsys.readouterr().out


def test_defaults():
    found = scoreviz.explain()
    given = (found.eta, found.loss, found.link, found.weight, found.threshold)
    assert given == (0.75, "logistic", "matched", 1, 0.5)
    assert [axes.get_label() for axes in scoreviz.figure().axes] == PLOTS[:4]


@pytest.mark.parametrize(
    ("flags", "keywords", "saved"),
    [
        ("--eta 20%", {"eta": 0.2}, {"eta": "0.2"}),
        ("--eta 2/3", {"eta": 2 / 3}, {"eta": "2/3"}),
        ("--loss focal:gamma=3", {"loss": "focal:gamma=3"}, {"loss": "focal:gamma=3"}),
        ("--formula exp(-t)", {"formula": "exp(-t)"}, {"formula": "exp(-t)"}),
        ("--formula -log(sigmoid(t))", {"formula": "-log(sigmoid(t))"}, {}),
        ("--link probit:scale=2,offset=1", {"link": "probit:scale=2,offset=1"}, {}),
        ("--compare exponential", {"compare": "exponential"}, {"compare": ["exponential"]}),
        ("--weight 1e6", {"weight": 1e6}, {"weight": "1000000"}),
        ("--threshold 0.75", {"threshold": 0.75}, {"threshold": "0.75"}),
        ("--probe -1/2", {"probe": -0.5}, {"probe": -0.5}),
        ("--no-terms", {"terms": False}, {"terms": False}),
        ("--plot psi", {"plot": "psi"}, {"plots": ["psi"]}),
        ("--plot risk --plot psi", {"plots": ["risk", "psi"]}, {"plots": ["risk", "psi"]}),
        ("--zoom risk=-1,2,0,3", {"zoom": {"risk": (-1, 2, 0, 3)}}, {}),
        ("", {"formula": None, "compare": None, "probe": None}, {"compare": []}),
    ],
)
def test_each_option_as_a_flag_and_a_keyword(run, tmp_path, flags, keywords, saved):
    printed = json.loads(run("explain", "--json", *flags.split())[1])
    assert printed == scoreviz.explain(**keywords).to_dict()
    assert saved_scene(run, tmp_path, *flags.split()).items() >= (saved | {"format": 3}).items()


@pytest.mark.parametrize(
    ("flags", "keywords"),
    [
        ("--compare hinge --compare probit", {"compare": ["hinge", "probit"]}),
        ("--compare exp(-t/2)", {"compare": ["exp(-t/2)"]}),
        ("--formula exp(-t) --negative t^2", {"formula": "exp(-t)", "negative": "t^2"}),
        ("--formula exp(-a*t) --set a=2", {"formula": "exp(-a*t)", "set": {"a": "2"}}),
        ("--formula (y-t)^2 --labels -1,1", {"formula": "(y-t)^2", "labels": "-1,1"}),
        ("--precision bfloat16", {"precision": "bfloat16"}),
        ("--plot tangent --plot report_risk", {"plots": ["tangent", "report_risk"]}),
        ("--plot weight_function --plot precision", {"plots": ["weight_function", "precision"]}),
        ("--log loss --log risk", {"log": ["loss", "risk"]}),
    ],
)
def test_the_options_that_need_format_2(run, tmp_path, flags, keywords):
    printed = json.loads(run("explain", "--json", *flags.split())[1])
    assert printed == scoreviz.explain(**keywords).to_dict()
    expected = keywords | {"format": 3, "kind": "explore"}
    assert saved_scene(run, tmp_path, *flags.split()).items() >= expected.items()


def test_a_format_2_scene_opens_whole(run, tmp_path):
    path = SCENE.with_name("format-2.scoreviz")
    written = json.loads(path.read_text(encoding="utf-8")) | {"format": 3}
    assert saved_scene(run, tmp_path, "--scene", path).items() >= written.items()


def test_the_keys_of_compared_losses_and_causes():
    found = scoreviz.explain(loss="exponential", link="logistic", compare="squared").to_dict()
    best = {"kind": "unique", "score": 0.5, "exact": True}
    compared = {"loss": "squared", "minimizer": best, "min_risk": 0.75}
    assert found["compared"] == [compared | {"probability": approx(1 / (1 + np.exp(-0.5)))}]
    error = approx(3**0.5 / (1 + 3**0.5) - 0.75)
    assert found["causes"] == [{"cause": "link", "share": error, "of": "error"}]


def test_figure_and_export(run, tmp_path):
    figure = scoreviz.figure(size="6x4in", dpi=50, theme="dark", zoom={"risk": (-1, 2, 0, 3)})
    assert isinstance(figure, Figure)
    assert (*figure.get_size_inches(), figure.dpi) == approx((6, 4, 50))
    assert (*figure.axes[0].get_xlim(), *figure.axes[0].get_ylim()) == (-1, 2, 0, 3)
    for suffix in ("png", "svg", "pdf", "tex", "csv"):
        page = ("--size", "170x120mm", "--dpi", 72, "--theme", "dark")
        assert run("export", tmp_path / f"a.{suffix}", *page)[0] == 0
    header = (tmp_path / "a.csv").read_text(encoding="utf-8-sig").splitlines()[0]
    assert header == "plot,curve,label,x,y,scene"


@pytest.mark.parametrize("style", ["screen", "slides", "paper"])
def test_the_figure_options(run, tmp_path, style):
    figure = scoreviz.figure(style=style, title="Above", titles=False, caption="Below", font_size=7)
    figure.savefig(tmp_path / "a.svg")
    options = "--style", style, "--title", "Above", "--caption", "Below", "--font-size", 7
    assert run("export", tmp_path / "b.svg", "--no-titles", *options)[0] == 0
    for name in ("a.svg", "b.svg"):
        svg = (tmp_path / name).read_text(encoding="utf-8")
        assert (
            ">Above</text>" in svg
            and ">Below</text>" in svg
            and "Conditional risk</text>" not in svg
        )
        assert "font-size: 7px" in svg
    named = scoreviz.figure(style=style, titles={"risk": "Mine"})
    assert "Mine" in [text.get_text() for text in named.findobj(Text)]


def test_the_keys_of_explain():
    found = scoreviz.explain(loss="exponential", link="logistic")
    assert found.to_dict().keys() >= EXPLAIN_KEYS and set(dir(found)) >= EXPLAIN_KEYS
    assert (found.minimizer.kind, found.minimizer.exact) == ("unique", True)
    assert found.minimizer.score == approx(np.log(3) / 2)
    first = found.findings[0]
    assert (first.code, first.severity) == ("link_mismatch", "warning")
    shown = {"code": first.code, "severity": first.severity, "message": first.message}
    assert found.to_dict()["findings"][0].items() >= shown.items()


@pytest.mark.parametrize(
    ("options", "minimizer"),
    [
        ({"loss": "squared"}, {"kind": "unique", "score": 0.5, "exact": True}),
        ({"loss": "ramp"}, {"kind": "set", "intervals": [[1, "inf"]], "closed": [[True, False]]}),
        ({"eta": 0}, {"kind": "unattained", "direction": -1}),
        ({"formula": "if(t < 1, 1 - t, 5)", "eta": 1}, {"direction": 1, "jump": 1, "exact": False}),
    ],
)
def test_the_keys_of_a_minimizer(options, minimizer):
    assert scoreviz.explain(**options).to_dict()["minimizer"].items() >= minimizer.items()


@pytest.mark.parametrize(
    ("code", "severity", "options"),
    [
        ("not_calibrated", "warning", {"loss": "perceptron"}),
        ("link_mismatch", "warning", {"link": "probit"}),
        ("no_link", "warning", {"loss": "hinge"}),
        ("out_of_range", "warning", {"link": "identity"}),
        ("endpoint", "info", {"eta": 1}),
        ("unattained", "info", {"loss": "sigmoid"}),
        ("not_unique", "info", {"loss": "ramp"}),
        ("decision_flip", "info", {"link": "identity"}),
        ("decision_flip", "warning", {"link": "identity", "eta": 0.6}),
        ("sign_not_recovered", "warning", {"weight": 9, "eta": 0.2}),
        ("bayes_tie", "info", {"eta": 0.5}),
        ("saturated", "warning", {"eta": 0.999, "precision": "bfloat16"}),
        ("rounded", "info", {"precision": "float16"}),
        ("link_matched", "ok", {}),
        ("sign_recovered", "ok", {}),
        ("boundary_shifted", "warning", {"loss": "focal:alpha=0.25"}),
        ("numerical", "info", {"formula": "exp(-t)"}),
    ],
)
def test_finding_codes(code, severity, options):
    assert (code, severity) in [(f.code, f.severity) for f in scoreviz.explain(**options).findings]


def test_check_scores():
    scores, labels = np.loadtxt(DATA / "scores/gb_exponential.csv", delimiter=",", skiprows=1).T
    found = scoreviz.check_scores(scores, np.where(labels > 0, "spam", "ham"), positive="spam")
    assert found.to_dict().keys() >= CHECK_KEYS and set(dir(found)) >= CHECK_KEYS
    assert (found.verdict, found.links, found.map) == ("fits", ["exponential"], "exponential")
    maps = {"logistic", "exponential", "probit", "linear", "offset", "platt", "isotonic"}
    assert maps <= found.candidates.keys()
    assert all(candidate.keys() >= CANDIDATE_KEYS for candidate in found.candidates.values())
    assert found.probabilities([-1, 0.5]) == approx(expit([-2, 1]))
    assert found.probabilities([-1, 0.5], map="logistic") == approx(expit([-1, 0.5]))
    with pytest.raises(scoreviz.InputError):
        scoreviz.check_scores(expit(scores), labels).probabilities([2], map="identity")


def test_the_reading_options_of_check(run, tmp_path):
    scores, labels, saved = (tmp_path / name for name in ("a.txt", "y.txt", "map.json"))
    scores.write_text("c:said:w\n" + "0.6:1:1\n0.7:0:2\n0.9:1:1\n0.8:0:1\n0.5:1:1\n" * 20)
    labels.write_text("y\n" + "1\n0\n0\n1\ndraw\n" * 20)
    code, out, _ = run(
        *("check", scores, "--separator", ":", "--label-file", labels, "--skip-label", "draw"),
        *("--row-weights", "w", "--predicted", "said", "--using", "probability", "--json"),
        *("--threshold", "0.3", "--map", "identity", "--save-map", saved),
        "--fail-if-miscalibrated",
    )
    found = json.loads(out)
    assert (code, found["status"], found["rows"], saved.exists()) == (1, "miscalibrated", 80, True)
    assert (found["columns"]["row_weights"], found["columns"]["predicted"]) == ("w", "said")
    given = {"using": "probability", "sample_weight": [1, 2], "threshold": 0.3}
    assert scoreviz.check_scores([[0.9, 0.1], [0.2, 0.8]], [0, 1], **given).rows == 2


def test_the_options_of_check(run, tmp_path):
    scores, labels = np.loadtxt(DATA / "scores/logreg.csv", delimiter=",", skiprows=1)[:400].T
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        for name in ("train", "test"):
            sheet = book.add_worksheet(name)
            sheet.write_row(0, 0, ["A", "B", "kind"])
            for row, (score, label) in enumerate(zip(scores, labels, strict=True), start=1):
                sheet.write_row(row, 0, [-score / 2, score / 2, "spam" if label > 0 else "ham"])
    code, printed, _ = run(
        *("check", tmp_path / "a.xlsx", "--sheet", "test", "--score", "B-A", "--label", "3"),
        *("--positive", "spam", "--map", "exponential", "--json", "--apply", tmp_path / "p.csv"),
        *("--figure", tmp_path / "f.png", "--size", "250x90mm", "--dpi", 60, "--theme", "dark"),
    )
    found = json.loads(printed)
    assert code == 0 and found.keys() >= CHECK_KEYS and found["map"] == "exponential"
    used = {"score": "B - A", "label": "kind", "positive": "spam"}
    assert found["columns"].items() >= used.items()
    applied = np.loadtxt(tmp_path / "p.csv", delimiter=",", skiprows=1, usecols=3)
    assert applied == approx(expit(2 * scores)) and (tmp_path / "f.png").exists()


def test_widget_names(app):
    window = scoreviz.show(eta=0.2, loss="exponential")
    assert isinstance(window, QMainWindow)
    eta, status = window.findChild(QDoubleSpinBox, "eta"), window.findChild(QWidget, "status")
    loss, link = (window.findChild(QComboBox, name) for name in ("loss", "link"))
    assert (eta.value(), loss.currentData(), link.currentData()) == (0.2, "exponential", "matched")
    assert min(map(loss.findData, LOSSES)) >= 0 and min(map(link.findData, LINKS)) >= 0
    eta.setValue(0.75)
    link.setCurrentIndex(link.findData("logistic"))
    by_mouse = Qt.TextInteractionFlag.TextSelectableByMouse
    labels = [
        each for each in status.findChildren(QLabel) if each.textInteractionFlags() & by_mouse
    ]
    shown = " ".join(label.text() for label in labels)
    assert all(part in shown for part in ("0.549", "0.634", "0.866", "mismatch"))
    window.close()


def test_a_format_1_scene_opens_whole(run, tmp_path):
    written = json.loads(SCENE.read_text(encoding="utf-8"))
    stood_in_for = written.pop("loss")
    written |= {"format": 3, "kind": "explore", "compare": [written["compare"]]}
    assert saved_scene(run, tmp_path, "--scene", SCENE).items() >= written.items()
    assert scoreviz.explain(scene=SCENE).loss == written["formula"]
    assert scoreviz.explain(scene=SCENE, formula=None).loss == stood_in_for
    assert scoreviz.explain(scene=str(SCENE), loss="hinge").weight == 4


@pytest.mark.parametrize("suffix", ["png", "svg"])
def test_a_format_1_picture_opens_as_its_scene(run, tmp_path, suffix):
    from_picture = saved_scene(run, tmp_path, "--scene", DATA / f"format-1.{suffix}")
    assert from_picture == saved_scene(run, tmp_path, "--scene", SCENE)


def test_a_format_1_lesson_opens_whole(app):
    app.drop(DATA / "format-1.toml")
    app.wait(lambda: "Shrinkage" in app.text)
    assert "A <b>lecturer's</b> lesson" in app.text and "p = (1 + score) / 2" in app.text
    assert "Is 1 < 2 & <i>this</i> still text?" in app.text
    app.type("answer", "0.8")
    assert "It is 2η − 1." in app.text
    app.click("lesson_next")
    app.click("choice_1")
    assert "The other." in app.text


def test_a_format_2_lesson_opens_whole(app):
    app.drop(DATA / "format-2.toml")
    app.wait(lambda: "Shrinkage" in app.text)
    assert "Is 1 < 2 & <i>this</i> still text?" in app.text and not app["link"].isVisible()
    app.type("answer", "0.9")
    assert "That is $\\eta$ itself." in app.text
    app.type("answer", "0.83")
    assert "It is $2\\eta - 1$." in app.text and app["link"].isVisible()
    for title in ("A task", "Points", "Three", "A sample", "A file", "As written"):
        app.click("lesson_next")
        assert title in app.text
    assert "$5 * 2 = *$10*" in app.text


def test_a_saved_map(run, tmp_path):
    scores, labels = np.loadtxt(DATA / "scores" / "xgb_spw9.csv", delimiter=",", skiprows=1).T
    result, saved = scoreviz.check_scores(scores, labels), tmp_path / "map.json"
    result.save_map(path=saved, map="platt")
    expected = expit(result.intercept + result.slope * np.array([-1, 0.5]))
    assert scoreviz.load_map(path=saved).probabilities(scores=[-1, 0.5]) == approx(expected)
    (new := tmp_path / "new.csv").write_text("a;b\n3;-1\n4;0.5\n")
    options = ("--score", "b", "--separator", ";", "--predicted", "none")
    assert run("apply", saved, new, tmp_path / "out.tsv", *options)[0] == 0
    assert np.loadtxt(tmp_path / "out.tsv", skiprows=1)[:, 2] == approx(expected)
    assert scoreviz.load_map(DATA / "map-format-1.json").probabilities(0.5) == approx(expit(-1))


TRAIN_KEYS = {
    *("error_rate", "bayes_error", "excess_risk", "probability_error", "matched_error"),
    *("limit_error", "split", "ending", "findings", "compared"),
}
TRAIN_SETTINGS = {
    *("data", "truth", "curve", "points", "seed", "noise", "outliers", "model", "capacity"),
    *("penalty", "steps", "loss", "link", "weight"),
}


@pytest.mark.parametrize(
    "keywords",
    [
        {"data": "two_gaussians", "points": 200, "seed": 3, "noise": 0.1, "outlier": "2:-1"},
        {"truth": "sigmoid(2x)", "model": "bins", "capacity": 5, "penalty": 0.01, "steps": 20},
        {"curve": "0.1,0.9,0.3", "loss": "probit", "link": "logistic", "weight": 2, "step": 1},
        {"formula": "exp(-t)", "negative": "exp(t)", "compare": "hinge", "model": "line"},
        {"demo": "mismatch", "points": 100},
    ],
)
def test_each_option_of_train_as_a_flag_and_a_keyword(run, keywords):
    flags = [f"--{key}={value}" for key, value in keywords.items()]
    found = scoreviz.train(**keywords)
    assert json.loads(run("train", "--json", *flags)[1]) == found.to_dict()
    assert found.to_dict().keys() >= TRAIN_KEYS | TRAIN_SETTINGS
    assert set(dir(found)) >= TRAIN_KEYS and found.settings.keys() >= TRAIN_SETTINGS


def test_the_names_and_files_of_train(run, tmp_path):
    names = [
        *("two_gaussians", "two_bumps", "separable", "rare_positives"),
        *("bins", "line", "smooth", "boosting", "network"),
        *("mismatch", "overfitting", "outlier", "score", "probability", "learning", "theory"),
    ]
    listed = run("list")[1]
    assert all(f"\n  {name} " in listed for name in names)
    found = scoreviz.train(points=10)
    assert (found.settings["loss"], found.settings["link"]) == ("logistic", "matched")
    assert run("train", "--points", 10, "--save", tmp_path / "a.csv")[0] == 0
    header, *rows = (tmp_path / "a.csv").read_text(encoding="utf-8").splitlines()
    assert (header, len(rows)) == ("x,label,eta,score,probability", 10)
    assert all(len(getattr(found.sample, column)) == 10 for column in header.split(","))


def test_a_scene_of_train_opens_whole(run, tmp_path):
    path = SCENE.with_name("format-2-train.scoreviz")
    written = json.loads(path.read_text(encoding="utf-8")) | {"format": 3}
    assert saved_scene(run, tmp_path, "--scene", path).items() >= written.items()


CLASS_KEYS = {
    *("classes", "eta", "loss", "link", "weight", "kind", "scores", "vertices", "falling", "limit"),
    *("exact", "min_risk", "probabilities", "probability_range", "likeliest", "predicted"),
    *("class_recovered", "has_link", "matched", "matching_link", "findings"),
}


@pytest.mark.parametrize(
    "keywords",
    [
        {"eta": "1:2:3:4", "loss": "focal:gamma=1", "link": "softmax:temperature=2"},
        {"eta": "0.5,0.5,0", "loss": "crammer_singer", "link": "identity", "plot": "simplex"},
        {"eta": "1:0:0", "weight": "1:1:4"},
    ],
)
def test_each_option_of_classes_as_a_flag_and_a_keyword(run, keywords):
    flags = [f"--{key}={value}" for key, value in keywords.items()]
    found = scoreviz.explain_classes(**keywords)
    assert json.loads(run("classes", "--json", *flags)[1]) == found.to_dict()
    assert found.to_dict().keys() >= CLASS_KEYS and set(dir(found)) >= CLASS_KEYS


def test_a_scene_of_classes_opens_whole(run, tmp_path):
    path = SCENE.with_name("format-2-classes.scoreviz")
    written = json.loads(path.read_text(encoding="utf-8")) | {"format": 3}
    assert saved_scene(run, tmp_path, "--scene", path).items() >= written.items()
