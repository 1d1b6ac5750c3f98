import os

os.environ["QT_QPA_PLATFORM"] = "offscreen"

import pytest
from hypothesis import HealthCheck, settings
from PySide6.QtCore import QSettings
from PySide6.QtGui import QPalette

from driver import Driver

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def open_window(qtbot, qapp, tmp_path):
    """Opens the real window on a scene, with settings of its own."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "ini"))
    qapp.setStyle("Fusion")
    yield lambda **options: Driver(qtbot, **options)
    qapp.setPalette(QPalette())


@pytest.fixture
def app(open_window):
    return open_window()


@pytest.fixture
def run(capsys):
    """Runs the command line, and gives its exit code, output and errors."""
    from scoreviz.cli import main

    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        return code, *capsys.readouterr()

    return run
