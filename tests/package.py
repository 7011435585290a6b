"""Imports the checkout's Python package over the library that was built beside $FXPORT."""

import atexit
import shutil
import sys
import tempfile
from pathlib import Path

from support import FXPORT, ROOT

FOLDER = Path(tempfile.mkdtemp())
atexit.register(shutil.rmtree, FOLDER)
shutil.copytree(ROOT / "python/fxport", FOLDER / "fxport")
shutil.copy(Path(FXPORT).with_name("libfxport.so"), FOLDER / "fxport")
sys.path.insert(0, str(FOLDER))

import fxport  # noqa: E402

__all__ = ["FOLDER", "fxport"]
