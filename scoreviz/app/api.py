"""`figure`, and the method of that name on each result."""

from functools import partial
from typing import TYPE_CHECKING, Unpack

from scoreviz.plotting.export.drawable import _drawn
from scoreviz.plotting.export.page import PageOptions
from scoreviz.scenes.keywords import Options, any_scene_from
from scoreviz.scenes.kind import kind_named

if TYPE_CHECKING:
    from matplotlib.figure import Figure
if TYPE_CHECKING:
    from PySide6.QtWidgets import QMainWindow


class FigureOptions(Options, PageOptions, total=False):
    """The keywords of `figure`."""


def figure(**options: Unpack[FigureOptions]) -> "Figure":
    """The plots as a matplotlib Figure. Needs no display.

    Parameters
    ----------
    size : str, optional
        As in '170x80mm', '6x4in' or '1600x900px', with each side from 20 to 2000 mm. A width alone,
        as in '85mm', leaves the height to the plots. By default one plot is 85 mm wide, and
        several are 170 mm.
    dpi : number, default 300
        Dots per inch, from 30 to 2400.
    theme : {'light', 'dark'}, default 'light'
        The colours.
    style : {'screen', 'slides', 'paper'}, default 'screen'
        'screen' looks like the window. 'slides' has large type and thick lines, and is 16:9.
        'paper' has serif type and panel letters, and by default no plot titles or caption.
    title : str, optional
        The figure's title. It replaces a single plot's own.
    titles : bool or mapping of str to str, optional
        Whether the plots have their titles; or other titles by plot, as in {'risk': 'Risk'}.
    caption : str, optional
        In place of the caption that describes the scene. '' removes it.
    font_size : number, optional
        In points, from 3 to 200. By default it suits the page.
    **options
        The scene, with the keywords of `explain`.

    Returns
    -------
    matplotlib.figure.Figure
        A new figure, to change further or to save with `savefig`, which embeds fonts as
        `scoreviz export` does.

    Raises
    ------
    InputError
        If an option cannot be used, the type does not fit, or the figure would have over 100
        megapixels.
    """
    scene = {key: value for key, value in options.items() if key not in PageOptions.__annotations__}
    opened = any_scene_from(scene)
    page = {key: value for key, value in options.items() if key not in scene}
    return _drawn(partial(kind_named(opened.kind).figure_spec, opened), page)


def show(**options: Unpack[Options]) -> "QMainWindow":
    """Open the window, and return it.

    If your program already has a QApplication, its event loop runs the window and this returns at
    once. Otherwise it returns when the window is closed.

    Parameters
    ----------
    **options
        The scene, with the keywords of `explain`.

    Returns
    -------
    PySide6.QtWidgets.QMainWindow
        The window. Scripts can find the widgets named 'eta', 'loss', 'link' and 'status' in it.

    Raises
    ------
    InputError
        If an option cannot be used, or there is no display.
    """
    from scoreviz.app.launch import launch

    return launch(any_scene_from(options))
