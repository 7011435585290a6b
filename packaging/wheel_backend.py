"""Builds the wheel, for pip (PEP 517) and for `make wheel`. It needs only make and the standard library."""

from __future__ import annotations

import base64
import hashlib
import os
import platform
import re
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VERSION = re.findall(r'#define FXP_VERSION "(.*)"', (ROOT / "lib/include/fxport.h").read_text())[0]
NAME = f"fxport-{VERSION}"
METADATA = f"""\
Metadata-Version: 2.1
Name: fxport
Version: {VERSION}
Summary: Check, save and load torch.export programs
Requires-Python: >=3.10
Description-Content-Type: text/markdown

"""


def make(*goals: str) -> None:
    subprocess.run(["make", "-s", f"-j{os.cpu_count() or 1}", "-C", ROOT, *goals], check=True)


def platform_tag() -> str:
    library, version = platform.libc_ver()
    return f"{'manylinux_' + version.replace('.', '_') if library == 'glibc' else 'linux'}_{platform.machine()}"


def pack(parts: Path, folder: Path) -> str:
    """The same bytes for the same files."""
    tag, info = f"py3-none-{platform_tag()}", f"{NAME}.dist-info"
    sources = sorted(path for path in (ROOT / "python/fxport").iterdir() if path.suffix in (".py", ".typed"))
    files = {f"fxport/{path.name}": path.read_bytes() for path in [*sources, parts / "libfxport.so"]}
    files[command := f"{NAME}.data/scripts/fxport"] = (parts / "fxport").read_bytes()
    files[f"{info}/METADATA"] = METADATA.encode() + (ROOT / "README.md").read_bytes()
    files[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nGenerator: fxport\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    record = [
        f"{name},sha256={base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip('=')},{len(data)}\n"
        for name, data in files.items()
    ]
    files[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    with zipfile.ZipFile(path := folder / f"{NAME}-{tag}.whl", "w") as wheel:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if name == command else 0o100644) << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return path.name


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    make("BUILD=build", "wheel-parts")
    return pack(ROOT / "build/wheel", Path(wheel_directory))


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    make(f"BUILD={Path(sdist_directory).resolve()}", "dist")
    return f"{NAME}.tar.gz"


if __name__ == "__main__":
    build = Path(sys.argv[1])
    print(build / pack(build / "wheel", build))
