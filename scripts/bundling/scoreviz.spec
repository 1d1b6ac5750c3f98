# PyInstaller's recipe, which scripts/bundle runs: two programs that share one folder.
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

sys.path.append(SPECPATH)
import licences
import trimming

PROGRAMS = {"scoreviz": "start_command", "scoreviz-gui": "start_window"}
WITH_DATA = ["scoreviz_resources", "font_source_sans_pro", "lucide", "ziamath", "ziafont", "latex2mathml"]
hidden = collect_submodules("scoreviz", on_error="raise") + WITH_DATA
# FLINT's compiled modules import each other, which PyInstaller cannot see.
hidden += collect_submodules("flint", lambda name: not name.startswith("flint.test"))

found = Analysis(
    [f"{SPECPATH}/{script}.py" for script in PROGRAMS.values()],
    hiddenimports=hidden,
    datas=copy_metadata("scoreviz") + [each for name in WITH_DATA for each in collect_data_files(name)],
    excludes=trimming.MODULES,
    hooksconfig={"matplotlib": {"backends": ["Agg", "PDF", "SVG"]}},
)
modules = PYZ(found.pure)
programs = [
    EXE(
        modules,
        [each for each in found.scripts if each[0] == script or each[0] not in PROGRAMS.values()],
        name=name,
        console=name == "scoreviz",
        exclude_binaries=True,
    )
    for name, script in PROGRAMS.items()
]
files = trimming.needed(found.binaries + found.datas)
COLLECT(*programs, files, name="scoreviz")
trimming.strip_symbols(Path(DISTPATH, "scoreviz", "_internal"))
licences.write([source for _, source, _ in [*found.pure, *files]], Path(DISTPATH, "scoreviz", "licences"))
