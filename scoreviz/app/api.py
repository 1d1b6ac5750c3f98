"""The Python functions `figure` and `show`, which take a scene of any workspace."""

from typing import TYPE_CHECKING, Any

from scoreviz.app.workspaces import WORKSPACES
from scoreviz.core.options import documented
from scoreviz.plotting.export.drawable import draw_with_options
from scoreviz.plotting.export.page import FIGURE_OPTIONS
from scoreviz.scenes.kind import any_scene_from, kind_named

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from PySide6.QtWidgets import QMainWindow


@documented(FIGURE_OPTIONS)
def figure(**options: Any) -> "Figure":
    """Draw the plots as a matplotlib Figure. No display is needed.

    Parameters
    ----------
    {options}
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
    keywords = {keyword for each in FIGURE_OPTIONS for keyword in each.keywords}
    page = {key: options.pop(key) for key in keywords & options.keys()}
    scene = any_scene_from(options, WORKSPACES)
    return draw_with_options(kind_named(scene.kind, WORKSPACES).figure_spec(scene), page)


def show(**options: Any) -> "QMainWindow":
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

    return launch(options)
