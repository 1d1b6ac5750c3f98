"""Asks whether the dependencies have wheels on each system and Python. It runs none of them.

Prints the table of resources/manual/installing.md, and fails if that page says otherwise.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from uv import find_uv_bin

ROOT = Path(__file__).parents[1]
PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")
SYSTEMS = {  # by uv's names
    "Windows, Intel": "x86_64-pc-windows-msvc",
    "Windows, ARM": "aarch64-pc-windows-msvc",
    "macOS 13, Intel": "x86_64-apple-darwin",
    "macOS 13, ARM": "aarch64-apple-darwin",
    "glibc 2.28 (RHEL 8), Intel": "x86_64-manylinux_2_28",
    "glibc 2.31 (Ubuntu 20.04), Intel": "x86_64-manylinux_2_31",
    "glibc 2.36 (Debian 12), Intel": "x86_64-manylinux_2_36",
    "glibc 2.36 (Debian 12), ARM": "aarch64-manylinux_2_36",
    "glibc 2.39 (Ubuntu 24.04), ARM": "aarch64-manylinux_2_39",
}
QT = "shiboken6"  # the small part of PySide6, with the same versions and limits as the rest


def resolved(system: str, python: str) -> dict[str, str]:
    """The newest versions that have wheels, by name. Empty if there are none."""
    command = [find_uv_bin(), "pip", "compile", ROOT / "pyproject.toml", "--only-binary=:all:"]
    command += [f"--python-platform={system}", f"--python-version={python}"]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "13.0"}
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    if result.returncode and "No solution found" not in result.stderr:
        sys.exit(result.stderr)
    return dict(re.findall(r"^(\S+)==(\S+)", result.stdout, re.MULTILINE))


def pip_accepts(python: str, system: str, pin: str) -> bool:
    """uv ignores the highest Python that a package allows. pip obeys it, and PySide6 sets one."""
    with tempfile.TemporaryDirectory() as target:
        command = [sys.executable, "-m", "pip", "install", "--dry-run", "--no-deps", pin]
        command += ["--only-binary=:all:", f"--python-version={python}", f"--target={target}"]
        command += [f"--platform={tag}" for tag in wheel_tags(system)]
        result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode and "different python" not in result.stderr.lower():
        sys.exit(result.stderr)
    return result.returncode == 0


def wheel_tags(system: str) -> list[str]:
    """The same system, by pip's names."""
    processor, name = system.split("-", 1)
    is_arm = processor == "aarch64"
    if "windows" in name:
        return ["win_arm64" if is_arm else "win_amd64"]
    if "darwin" in name:
        return [f"macosx_13_0_{'arm64' if is_arm else processor}"]
    minors = range(17, int(name.rpartition("_")[2]) + 1)
    return [f"manylinux2014_{processor}", *(f"manylinux_2_{each}_{processor}" for each in minors)]


def cell(system: str, python: str) -> str:
    version = resolved(system, python).get(QT)
    if version and pip_accepts(python, system, f"{QT}=={version}"):
        return ".".join(version.split(".")[:2])
    return "no"


def main() -> None:
    page = (ROOT / "resources" / "manual" / "installing.md").read_text(encoding="utf-8")
    print("| System |", " | ".join(PYTHONS), "|")
    rows = []
    for title, system in SYSTEMS.items():
        rows.append(f"| {title} | {' | '.join(cell(system, python) for python in PYTHONS)} |")
        print(rows[-1], flush=True)
    if not all(row in page for row in rows):
        sys.exit("The table in resources/manual/installing.md differs from this one.")


if __name__ == "__main__":
    main()
