"""A scene's loss and link for K classes, as lines of LaTeX for a narrow column."""

from dataclasses import replace

from scoreviz.model.multiclass.loss_link_pair import ClassLossLinkPair
from scoreviz.model.specs import MATCHED, Spec
from scoreviz.notation.formulas import Lines

_SOFTMAX = r"\mathrm{softmax}"
_WHERE_S = rf"s = {_SOFTMAX}(t)"
_LOSSES = {
    "cross_entropy": (r"\ell_y(t) = {-}\log s_y", _WHERE_S),
    "smoothed": (
        r"\ell_y(t) = {-}(1 - \varepsilon)\log s_y",
        r"\quad - \tfrac{\varepsilon}{K}\,\Sigma_k \log s_k",
        _WHERE_S,
    ),
    "focal": (r"\ell_y(t) = {-}(1 - s_y)^{\gamma}\log s_y", _WHERE_S),
    "exponential": (r"\ell_y(t) = e^{{-}t_y/(K-1)},\quad \Sigma_k\, t_k = 0",),
    "one_vs_rest": (
        r"\ell_y(t) = \log(1 + e^{{-}t_y})",
        r"\quad + \Sigma_{k \neq y} \log(1 + e^{t_k})",
    ),
    "squared": (r"\ell_y(t) = (1 - t_y)^2 + \Sigma_{k \neq y}\, t_k^2",),
    "softmax_twice": (rf"\ell_y(t) = {{-}}\log {_SOFTMAX}(s)_y", _WHERE_S),
    "crammer_singer": (r"\ell_y(t) = (1 + \mathrm{max}_{k \neq y}\, t_k - t_y)_{+}",),
}
_LINKS = {"softmax": rf"{_SOFTMAX}(t/T)_k", "sigmoid": r"\sigma(t_k)", "identity": "t_k"}
# Each loss's own link, up to the factor that makes it add up to 1.
_OWN_LINKS = {
    "cross_entropy": "e^{t_k}",
    "smoothed": r"(s_k - \varepsilon/K)",
    "focal": r"{-}(\partial\ell_k/\partial s_k)^{-1}",
    "exponential": "e^{t_k/(K-1)}",
    "one_vs_rest": r"\sigma(t_k)",
    "squared": "t_k",
    "softmax_twice": "e^{s_k}",
}


def loss_lines(pair: ClassLossLinkPair) -> Lines:
    return tuple(_for_count(line, pair) for line in _LOSSES[pair.loss_spec.name])


def loss_in_one_line(pair: ClassLossLinkPair) -> Lines:
    first, *rest = loss_lines(pair)
    ends = (rf",\ \ {line}" if line == _WHERE_S else line.removeprefix(r"\quad") for line in rest)
    return (first + "".join(ends),)


def link_lines(pair: ClassLossLinkPair) -> Lines:
    """Empty for the matching link of a loss that has none."""
    if pair.link.name != MATCHED:
        return (f"q_k(t) = {_LINKS[pair.link.name]}",)
    if not pair.has_link:
        return ()
    own = _for_count(_OWN_LINKS[pair.loss_spec.name], pair)
    return (rf"q_k(t) \propto {own}" + (r"\,/\,w_k" if pair.weighted else ""),)


def matching_lines(pair: ClassLossLinkPair) -> Lines:
    """Empty if the chosen link matches, or none does."""
    return () if pair.matched else link_lines(replace(pair, link=Spec(MATCHED)))


def _for_count(latex: str, pair: ClassLossLinkPair) -> str:
    divided = f"/{pair.count - 1}" if pair.count > 2 else ""
    return latex.replace("/(K-1)", divided).replace("K", str(pair.count))
