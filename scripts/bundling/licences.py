"""Gathers the licences of what the bundle carries, and stops at a file that has no known owner."""

import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from importlib.metadata import Distribution, distribution, distributions
from pathlib import Path

_LICENCE_NAME = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_COMMON = Path("/usr/share/common-licenses")
_INTRODUCTION = """\
This folder holds the licences of the software and fonts that come with scoreviz.
'common' has the texts that the others refer to.

Qt and PySide6 are used under the LGPL, version 3, as are FLINT, GMP and MPFR. They are separate
libraries in _internal, which you may replace. Qt's source is at https://download.qt.io, and the
notices of what Qt itself contains, such as ICU, at https://doc.qt.io/qt-6/licenses-used-in-qt.html.
Each Python package's METADATA says where its source is. A system library's source is that of the
package and version named here.
"""


def write(sources: Iterable[str | None], folder: Path) -> None:
    """`sources` are the files from which the bundle was made."""
    files = {Path(each).resolve() for each in sources if each and Path(each).is_absolute()}
    shutil.copytree(_COMMON, folder / "common")
    packages = [each for each in distributions() if files & _files_of(each)]
    packages.append(distribution("pyinstaller"))  # its loader starts the programs
    names = {_copy_package(each, folder) for each in packages if each.name != "scoreviz"}
    shutil.copy(Path(sysconfig.get_path("stdlib"), "LICENSE.txt"), folder / "Python.txt")
    names.add(f"Python {platform.python_version()}")
    libraries = {each for each in files if ".so" in each.suffixes and not _is_pythons(each)}
    names |= {_copy_system_package(each, folder) for each in libraries}
    lines = [_INTRODUCTION, *sorted(names, key=str.lower), ""]
    (folder / "README.txt").write_text("\n".join(lines), encoding="utf-8")


def _files_of(package: Distribution) -> set[Path]:
    return {Path(each.locate()).resolve() for each in package.files or ()}


def _is_pythons(library: Path) -> bool:
    """Whether it belongs to a Python package, or to Python itself."""
    homes = Path(sys.prefix).resolve(), Path(sysconfig.get_path("stdlib")).resolve()
    return library.name.startswith("libpython") or any(map(library.is_relative_to, homes))


def _copy_package(package: Distribution, folder: Path) -> str:
    for each in package.files or ():
        is_licence = _LICENCE_NAME.search(str(each)) and each.suffix not in (".py", ".pyc")
        if is_licence or each.name == "METADATA":  # which names the licence, if no file has it
            target = folder.joinpath(package.name, *each.parts[1:])
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(each.locate(), target)
    return f"{package.name} {package.version}"


def _copy_system_package(library: Path, folder: Path) -> str:
    def ask(*words: str) -> str:
        return subprocess.check_output(["dpkg-query", *words], text=True)

    # By its folder's name and its own, since /lib and /usr/lib are one place to all but dpkg.
    owner = ask("--search", f"*/{library.parent.name}/{library.name}").partition(": ")[0]
    name, version = ask("--show", "--showformat=${Package} ${Version}", owner).split()
    shutil.copy(f"/usr/share/doc/{name}/copyright", folder / f"{name}.txt")
    return f"{name} {version}"
