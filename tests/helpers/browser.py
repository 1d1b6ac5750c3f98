"""Drives headless Chromium through its DevTools pipe, which needs no driver and no socket."""

import json
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager

import pytest

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--remote-debugging-pipe",
]
KEY_CODES = {"Tab": 9, "Enter": 13, "End": 35, "Home": 36, "ArrowLeft": 37, "ArrowRight": 39}


class Tab:
    """One tab. `events` holds what the browser has reported since the page was opened."""

    def __init__(self, process):
        self._process, self._session, self._unread, self.events = process, {}, b"", []
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Network", "Runtime", "Log"):
            self.call(f"{domain}.enable")

    def _receive(self):
        while b"\0" not in self._unread:
            more = self._process.stdout.read(1 << 16)
            assert more, "Chromium has stopped."
            self._unread += more
        message, self._unread = self._unread.split(b"\0", 1)
        return json.loads(message)

    def call(self, method, **params):
        message = {"id": 1, "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        while "id" not in (reply := self._receive()):
            self.events.append(reply)
        assert "error" not in reply, reply
        return reply["result"]

    def reported(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def open(self, path, width=1366, height=768):
        screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 600}
        self.call("Emulation.setDeviceMetricsOverride", **screen)
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        while not self.reported("Page.loadEventFired"):
            self.events.append(self._receive())

    def value(self, script):
        reply = self.call("Runtime.evaluate", expression=script, returnByValue=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def each(self, selector, attribute="textContent"):
        """Return an attribute of every element that the selector matches."""
        found = f"document.querySelectorAll({json.dumps(selector)})"
        return self.value(f"[...{found}].map(element => element.{attribute})")

    def press(self, *keys):
        for key in keys:
            pressed = {"key": key, "windowsVirtualKeyCode": KEY_CODES[key]}
            text = "\r" if key == "Enter" else ""
            self.call("Input.dispatchKeyEvent", type="keyDown", text=text, **pressed)
            self.call("Input.dispatchKeyEvent", type="keyUp", **pressed)

    @property
    def complaints(self):
        """The script's exceptions, and whatever the browser refused or failed to load."""
        return self.reported("Runtime.exceptionThrown") + self.reported("Log.entryAdded")


@contextmanager
def chromium_tab():
    """Yield a tab of a new Chromium, or skip the test if there is none on PATH."""
    if os.name != "posix" or not (program := shutil.which("chromium")):
        pytest.skip("Chromium is not installed.")
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []  # or else it refuses to start
    # Chromium reads commands from descriptor 3 and answers on 4.
    piped = "sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh"
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = [*piped, program, *FLAGS, *as_root, f"--user-data-dir={profile}"]
        with subprocess.Popen(command, 0, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            try:
                yield Tab(process)
            finally:
                process.terminate()
