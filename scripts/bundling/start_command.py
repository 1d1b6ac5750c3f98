import os

from scoreviz.app.cli import main

# PyInstaller gives matplotlib a new folder for each run, in which it would list every font again.
os.environ.pop("MPLCONFIGDIR", None)
raise SystemExit(main())
