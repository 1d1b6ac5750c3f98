"""`explain`."""

from functools import partial
from typing import TYPE_CHECKING, Unpack

from scoreviz.model.analysis import analyze
from scoreviz.model.scene import Scene
from scoreviz.plotting.export.drawable import with_figure
from scoreviz.scenes.keywords import Options, scene_from
from scoreviz.workspaces.explore.explanation import Explanation, explanation_of
from scoreviz.workspaces.explore.figure import figure_of

if TYPE_CHECKING:
    pass


def explain(**options: Unpack[Options]) -> Explanation:
    """The best score at η, what the link makes of it, and the findings.

    Every parameter is an optional keyword. A number may be an int, a float, a Fraction, or text
    such as '3/4', '75%' or '1e-9'. A float is taken as the simple fraction that it rounds from,
    such as 2/3, if there is one with a denominator of at most 1000.

    Parameters
    ----------
    scene : str or path-like
        A .scoreviz file, or an exported PNG or SVG, to start from. Other keywords override it.
    eta : number, default 3/4
        The probability η of the positive class, from 0 to 1.
    loss : str, default 'logistic'
        A name with any parameters, as in 'focal:gamma=2'. `scoreviz list` names the losses, links
        and plots.
    formula : str or None
        A loss of your own, in place of `loss`: in the score t, as in 'exp(-t)', or with the label y
        and p = σ(t), as in '(y - p)^2'. LaTeX and NumPy or PyTorch spellings will do. It is parsed,
        and never run as code.
    negative : str or None
        The loss on negatives. `formula` is then the loss on positives.
    set : mapping of str to number, or None
        The values of a formula's parameters, as in {'a': 2} for 'exp(-a*t)'. Each defaults to 1.
    labels : {'0,1', '-1,1'} or None
        The values of y. Needed only for a formula that could mean either.
    link : str, default 'matched'
        The map from score to probability, as in 'logistic:scale=0.5,offset=1'. 'matched' is the
        loss's own.
    compare : str, sequence of str, or None
        Up to five losses to set beside the first, each named as for `loss` or typed as for
        `formula`, as in ['focal:gamma=1', 'exp(-t/2)'].
    weight : number, default 1
        The weight on the positive class, from 1e-6 to 1e6.
    threshold : number, default 1/2
        Act when the reported probability exceeds this.
    precision : {'exact', 'float64', 'float32', 'float16', 'bfloat16'}, default 'exact'
        The type to which the score, and then the reported probability, are rounded. Names such as
        'fp16', 'half' and 'bf16' do too. It adds the plot 'precision', unless plots are named.
    probe : number or None
        A score at which to read the risk, its slope and the probability.
    terms : bool, default True
        Whether the risk's plot shows each class's term.
    plot, plots : str or sequence of str
        The plots to show, as in ['risk', 'psi']; by default, the first four. Either keyword does.
    zoom : mapping of str to four numbers
        For each plot named, its left, right, bottom and top edges, as in {'risk': (-1, 2, 0, 3)}.
    log : str or sequence of str
        The plots whose y axis is logarithmic: any of 'risk', 'loss' and 'weight_function'.

    Returns
    -------
    Explanation
        The numbers and findings. `print` it for text, or take `to_dict()` for JSON.

    Raises
    ------
    InputError
        If a keyword, value, formula or scene file cannot be used.

    Examples
    --------
    >>> round(explain(eta="3/4", loss="exponential", link="logistic").probability, 3)
    0.634
    """
    scene = scene_from(options, Scene)
    return with_figure(explanation_of(analyze(scene)), partial(figure_of, scene))
