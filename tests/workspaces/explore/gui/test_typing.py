from math import log

from pytest import approx

from scoreviz.model.loss_choice import Formula


def test_the_window_asks_what_y_is(open_window):
    app = open_window(formula="exp(-t)")
    assert not app["formula_labels_01"].isVisible()
    app.type("formula", "softplus(t) - y*t")
    assert app.scene.loss == Formula("exp(-t)")
    app.click("formula_labels_01")
    app.wait(lambda: app.store.result.minimizer.score == approx(log(3)))
    assert app.scene.loss.labels == "0,1" and app["formula_labels_01"].isChecked()
    app.type("formula", "exp(-y*t)")
    app.wait(lambda: app.store.result.scene.loss == Formula("exp(-y*t)"))
    assert not app["formula_labels_01"].isVisible()
    assert "y is −1 or 1" in app["loss_assumed"].text().replace("\u00a0", " ")


def test_a_second_field_takes_the_loss_on_negatives(open_window):
    app = open_window(formula="(t-1)^2")
    assert not app["formula_negative"].isVisible()
    app.click("formula_split")
    app.type("formula_negative", "sqr(t)")
    assert app["formula_negative"].marked == "sqr" and not app["formula"].marked
    app.type("formula_negative", "t^2")
    app.wait(lambda: app.store.result.minimizer.score == approx(0.75))
    assert r"\ell_{-}(t) = t^{2}" in app["loss_formula"].accessibleDescription()
    app.click("formula_join")
    app.wait(lambda: app.store.result.minimizer.score == approx(0.5))


def test_the_footer_has_room_for_both_losses_and_the_link(open_window):
    app = open_window(formula="-a*log(p)", negative="-p^2 log(1-p)", link="logistic")
    app.menu("present")
    loss, link, _ = app["footer"].formulas
    app.wait(lambda: loss.pictures and link.pictures and link.width() > 50)
    assert all(part in loss.accessibleDescription() for part in (r"\ell_{+}", r"\ell_{-}", "a = 1"))


def test_the_window_asks_for_a_role_and_lets_it_be_changed(open_window):
    app = open_window(formula="exp(-t)")
    assert app["formula_role_t"].currentText() == "score"
    app.type("formula", "(t - p)^2")
    assert app.scene.loss == Formula("exp(-t)") and app["formula_role_t"].currentIndex() == -1
    app["formula"].focusNextChild()
    assert app["formula"].window().focusWidget() is app["formula_role_t"]
    app.choose("formula_role_t", "label")
    app.wait(lambda: app.store.result.minimizer.score == approx(log(3)))
    assert app.scene.loss.roles == (("t", "label"),)
    app.type("formula", "(1 - t)^2")
    app.wait(lambda: app.store.result.scene.loss == Formula("(1 - t)^2"))
    assert app["formula_role_t"].currentText() == "score"
    app.menu("undo")
    app.wait(lambda: app["formula_role_t"].currentText() == "label")


def test_pasted_lines_become_one(open_window, qapp):
    app = open_window(formula="exp(-t)")
    qapp.clipboard().setText("m = y * logits  # the margin\nreturn (1 - m)**2\n")
    app["formula"].selectAll()
    app["formula"].paste()
    assert app["formula"].text() == "m = y * logits; return (1 - m)**2"
    app.wait(lambda: app.store.result.minimizer.score == approx(0.5))
