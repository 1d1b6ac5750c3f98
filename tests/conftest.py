import gc
import os

os.environ["QT_QPA_PLATFORM"] = "offscreen"

import pytest
from hypothesis import HealthCheck, settings
from PySide6.QtCore import QEvent, QSettings
from PySide6.QtGui import QPalette

gc.disable()  # until the tests are collected: importing makes many objects and little garbage
pytest.register_assert_rewrite("helpers")

from helpers.driver import Driver  # noqa: E402

LONGEST = {"test_fuzz.py", "test_real_window.py", "test_course.py", "test_stress.py"}

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """Starts the longest tests first, so that no core is left waiting for one at the end."""
    items.sort(key=lambda item: item.path.name not in LONGEST)


def pytest_collection_finish():
    """Spares the garbage collector the modules and the tests, which live to the end."""
    gc.freeze()
    gc.set_threshold(100_000)
    gc.enable()


@pytest.fixture(scope="module", autouse=True)
def _freeze_survivors():
    """What outlives a file of tests is mostly cached, and would slow every later collection."""
    yield
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session")
def fusion(qapp):
    qapp.setStyle("Fusion")


@pytest.fixture
def open_window(qtbot, qapp, fusion, tmp_path):
    """Opens the real window on a scene, with settings of its own."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "ini"))
    drivers = []

    def open_window(**options):
        drivers.append(Driver(qtbot, **options))
        return drivers[-1]

    yield open_window
    # Qt must destroy the windows now. The garbage collector would, in the middle of some event.
    for driver in drivers:
        driver.window.close()
        driver.window.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    qapp.setPalette(QPalette())


@pytest.fixture
def app(open_window):
    return open_window()


@pytest.fixture
def run(capsys):
    """Runs the command line, and gives its exit code, output and errors."""
    from scoreviz.app.cli import main

    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        return code, *capsys.readouterr()

    return run
