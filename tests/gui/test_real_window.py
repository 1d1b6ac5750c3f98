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


@pytest.mark.skipif(not (shutil.which("Xvfb") and shutil.which("openbox")), reason="needs X11")
def test_every_window_fits_the_screen_with_its_title_bar():
    command = ["timeout", "120", sys.executable, window_sizes.__file__]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0 and "Traceback" not in result.stderr, result.stderr
    lines = result.stdout.splitlines()
    for (width, height, scale), line in zip(window_sizes.SCREENS, lines, strict=True):
        frames = json.loads(line)
        assert {"first", "lesson", "remembered", *window_sizes.DIALOGS} < frames.keys()
        rounding = scale - 1  # Qt rounds a frame's place and its size to whole logical pixels
        for name, (x, y, across, down) in frames.items():
            assert 0 <= x <= width / scale - across + rounding, (name, width)
            assert 0 <= y <= height / scale - down + rounding, (name, height)


_F12_TOGGLES_FULL_SCREEN = """<openbox_config xmlns="http://openbox.org/3.4/rc"><keyboard>
<keybind key="F12"><action name="ToggleFullscreen"/></keybind></keyboard></openbox_config>"""
_LECTURE = """
openbox --config-file "$3" >&2 &
"$1" -m scoreviz "$2" &
window=$(xdotool search --sync --onlyvisible --name '^scoreviz$' | tail -n 1)
is_full() { xprop -id "$window" _NET_WM_STATE | grep -q FULLSCREEN; }
xdotool windowactivate --sync "$window"
# A moved step shows that the deck is open, and that the window has caught up with the keys.
until [ "$(tail -n 1 "$2")" = 'title = "A"' ]; do xdotool key ctrl+shift+Next sleep 0.2; done
xdotool key F5
until is_full; do sleep 0.05; done
until [ "$(tail -n 1 "$2")" = 'title = "B"' ]; do xdotool key ctrl+shift+Prior sleep 0.2; done
xdotool key F12
while is_full; do sleep 0.05; done
xdotool sleep 0.3 key F5  # if it were still presenting, this would leave
until is_full; do sleep 0.05; done
xdotool key ctrl+q
wait $!
"""


@pytest.mark.skipif(
    not all(map(shutil.which, ("xvfb-run", "xdotool", "openbox", "xprop"))), reason="needs X11"
)
def test_a_deck_opens_by_name_and_the_window_manager_can_end_presenting(tmp_path):
    deck = tmp_path / "deck.toml"
    deck.write_text('format = 3\ntitle = "x"\n[[step]]\ntitle = "A"\n[[step]]\ntitle = "B"\n')
    (keys := tmp_path / "rc.xml").write_text(_F12_TOGGLES_FULL_SCREEN)
    environment = os.environ | {"QT_QPA_PLATFORM": "xcb", "XDG_CONFIG_HOME": str(tmp_path)}
    screen = ["xvfb-run", "-a", "-s", "-screen 0 1366x768x24", "timeout", "60"]
    command = [*screen, "bash", "-ec", _LECTURE, "script", sys.executable, deck, keys]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 0 and "Traceback" not in result.stderr, result.stderr
