"""The window on a real X11 display: worked with xdotool, and sized under a window manager."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from helpers import window_sizes

_SCRIPT = """
"$1" -m scoreviz --eta 3/4 --loss exponential --link logistic &
window=$(xdotool search --sync --onlyvisible --name '^scoreviz$' | tail -n 1)
xdotool windowfocus --sync "$window" mousemove --window "$window" 100 300
sleep 1
xdotool key alt+p ctrl+a type 1
xdotool key Return ctrl+e
dialog=$(xdotool search --sync --onlyvisible --name 'Export figure')
xdotool windowfocus --sync "$dialog" sleep 0.5 key alt+f s alt+s
chooser=$(xdotool search --sync --onlyvisible --name 'Save figure')
xdotool windowfocus --sync "$chooser" sleep 0.5 key ctrl+a type "$2"
xdotool key Return
until [ -e "$2" ]; do sleep 0.2; done
xdotool sleep 0.5 windowfocus --sync "$window" sleep 0.5 key ctrl+q
wait $!
"""


@pytest.mark.skipif(not (shutil.which("xvfb-run") and shutil.which("xdotool")), reason="needs X11")
def test_type_an_endpoint_export_it_and_quit(tmp_path):
    figure = tmp_path / "figure.svg"
    environment = os.environ | {"QT_QPA_PLATFORM": "xcb", "XDG_CONFIG_HOME": str(tmp_path)}
    screen = ["xvfb-run", "-a", "-s", "-screen 0 1366x768x24", "timeout", "90"]
    command = [*screen, "bash", "-ec", _SCRIPT, "script", sys.executable, str(figure)]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "Traceback" not in result.stdout + result.stderr
    drawn = figure.read_text(encoding="utf-8")
    assert "η = 1 · exponential loss · logistic link (mismatch)" in drawn
    assert "no finite minimizer" in drawn


@pytest.mark.skipif(not (shutil.which("xvfb-run") and shutil.which("openbox")), reason="needs X11")
@pytest.mark.parametrize(
    ("width", "height", "scale"), [(1366, 768, 1), (1280, 720, 1), (1920, 1080, 2)]
)
def test_every_window_fits_the_screen_with_its_title_bar(tmp_path, width, height, scale):
    environment = os.environ | {
        "QT_QPA_PLATFORM": "xcb",
        "QT_SCALE_FACTOR": str(scale),
        "XDG_CONFIG_HOME": str(tmp_path),
    }
    screen = ["xvfb-run", "-a", "-s", f"-screen 0 {width}x{height}x24", "timeout", "90"]
    script = 'openbox >&2 & "$0" "$1"'  # openbox ends with the display
    command = [*screen, "bash", "-c", script, sys.executable, window_sizes.__file__]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 0 and "Traceback" not in result.stderr, result.stderr
    frames = json.loads(result.stdout)
    assert {"first", "lesson", "remembered", *window_sizes.DIALOGS} < frames.keys()
    rounding = scale - 1  # Qt rounds a frame's place and its size to whole logical pixels
    for name, (x, y, across, down) in frames.items():
        assert 0 <= x <= width / scale - across + rounding, name
        assert 0 <= y <= height / scale - down + rounding, name


_LECTURE = """
openbox >&2 &
"$1" -m scoreviz "$2" &
window=$(xdotool search --sync --onlyvisible --name '^scoreviz$' | tail -n 1)
is_full() { xprop -id "$window" _NET_WM_STATE | grep -q FULLSCREEN; }
xdotool windowactivate --sync "$window" sleep 1 key F5
until is_full; do sleep 0.1; done
# A moved step shows that the deck is open, and that the window has caught up with the keys.
until [ "$(tail -n 1 "$2")" = 'title = "A"' ]; do xdotool key ctrl+shift+Next sleep 0.3; done
wmctrl -i -r "$window" -b remove,fullscreen
while is_full; do sleep 0.1; done
xdotool sleep 0.5 key F5  # if it were still presenting, this would leave
until is_full; do sleep 0.1; done
xdotool key ctrl+q
wait $!
"""


@pytest.mark.skipif(
    not all(map(shutil.which, ("xvfb-run", "xdotool", "openbox", "wmctrl", "xprop"))),
    reason="needs X11",
)
def test_a_deck_opens_by_name_and_the_window_manager_can_end_presenting(tmp_path):
    deck = tmp_path / "deck.toml"
    deck.write_text('format = 3\ntitle = "x"\n[[step]]\ntitle = "A"\n[[step]]\ntitle = "B"\n')
    environment = os.environ | {"QT_QPA_PLATFORM": "xcb", "XDG_CONFIG_HOME": str(tmp_path)}
    screen = ["xvfb-run", "-a", "-s", "-screen 0 1366x768x24", "timeout", "45"]
    command = [*screen, "bash", "-ec", _LECTURE, "script", sys.executable, str(deck)]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 0 and "Traceback" not in result.stderr, result.stderr
