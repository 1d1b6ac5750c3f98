"""`show`."""

from typing import TYPE_CHECKING, Unpack

from scoreviz.api.scenes import Options, any_scene_from

if TYPE_CHECKING:
    from PySide6.QtWidgets import QMainWindow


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
    from scoreviz.gui.launch import launch

    return launch(any_scene_from(options))
