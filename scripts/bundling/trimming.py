"""What the bundle leaves out. The lists name others' files only, never scoreviz's own."""

import re
import subprocess
from pathlib import Path, PurePath

Entry = tuple[str, str, str]  # PyInstaller's: the place in the bundle, the source, and the kind

MODULES = [
    *("tkinter", "sqlite3", "curses", "readline", "ssl", "_ssl", "_hashlib", "setuptools"),
    *("PySide6.QtNetwork", "PySide6.QtDBus", "pyqtgraph.examples", "pyqtgraph.opengl"),
    *("PIL._avif", "PIL._webp", "PIL._imagingcms", "PIL._imagingft", "PIL._imagingtk"),
]
_QT_PLUGINS = (  # to keep
    *("platforms/libqxcb*", "platforms/libqwayland*", "platforms/libqoffscreen*"),
    *("wayland-decoration-client/*", "wayland-shell-integration/libxdg-shell*"),
    *("platforminputcontexts/libcompose*", "platforminputcontexts/libibus*"),
    *("platformthemes/libqxdgdesktopportal*", "iconengines/*", "imageformats/libqsvg*"),
)
_UNUSED = (
    *("Qt/translations/*", "mpl-data/sample_data/*", "mpl-data/sample_data/*/*"),
    *("mpl-data/images/*", "font_source_sans_pro/files/*.otf", "*.pyi"),
)
# Every desktop has these, and its own copies suit its fonts and drivers.
_LEFT_TO_THE_SYSTEM = (
    *("libstdc++.so*", "libgcc_s.so*", "libz.so*", "libfontconfig.so*", "libfreetype.so*"),
    *("libX11.so*", "libX11-xcb.so*", "libglib-2.0.so*", "libgthread-2.0.so*", "libdbus-1.so*"),
)
# Not every library: strip can break those that a wheel's repair has rewritten, such as OpenBLAS.
_WITH_SYMBOLS = (
    *("libpython*", "python3*/lib-dynload/*.so", "_polars*/*.so", "fastexcel/*.so"),
    *("kiwisolver/*.so", "fontTools/**/*.so"),
)


def needed(entries: list[Entry]) -> list[Entry]:
    """Without the unwanted files, and the libraries that only those would load."""
    wanted = [entry for entry in entries if _is_wanted(PurePath(entry[0]))]
    libraries = {Path(place).name: source for place, source, kind in wanted if kind == "BINARY"}
    waiting = [source for place, source, kind in wanted if _is_loaded_by_name(place, kind)]
    loaded = {Path(source).name for source in waiting}
    while waiting:
        for name in _linked(waiting.pop()) & libraries.keys() - loaded:
            loaded.add(name)
            waiting.append(libraries[name])
    return [
        (place, source, kind)
        for place, source, kind in wanted
        if kind not in ("BINARY", "SYMLINK") or Path(place).name in loaded
    ]


def _is_wanted(place: PurePath) -> bool:
    if place.match("Qt/plugins/*/*"):
        return any(map(place.match, _QT_PLUGINS))
    return not any(map(place.match, _UNUSED + _LEFT_TO_THE_SYSTEM))


def _is_loaded_by_name(place: str, kind: str) -> bool:
    is_plugin = PurePath(place).match("Qt/plugins/*/*")
    return kind == "EXTENSION" or is_plugin or place.startswith("libpython")


def _linked(library: str) -> set[str]:
    headers = subprocess.check_output(["objdump", "--private-headers", library], text=True)
    return set(re.findall(r"NEEDED\s+(\S+)", headers))


def strip_symbols(folder: Path) -> None:
    libraries = [each for pattern in _WITH_SYMBOLS for each in folder.glob(pattern)]
    subprocess.run(["strip", "--strip-unneeded", *libraries], check=True)
