"""Runs the fuzz targets that `make fuzz` built, from seeds in testdata/.

    run.py --runs 5000         a short pass, the same each time
    run.py --seconds 600 text  ten minutes of one target

What a target learns stays in build-fuzz/corpus, and a failing input is left in build-fuzz/findings.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import os
import subprocess
import sys
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TESTDATA, BUILD = ROOT / "testdata", ROOT / "build-fuzz"
GUARDS = (
    b"L['x'].size()[0] % 2 == 0",
    b"math.trunc(L['x'].size()[0] / 2) == 14 and not (max(1, L['x'].size()[1]) > 3)",
)


def files(*patterns: str) -> Iterator[bytes]:
    return (path.read_bytes() for pattern in patterns for path in sorted(TESTDATA.glob(pattern)) if path.is_file())


def entries_of(archive: bytes, ending: str) -> Iterator[bytes]:
    with zipfile.ZipFile(BytesIO(archive)) as opened:
        for name in opened.namelist():
            content = opened.read(name)
            if name.endswith(ending):
                yield content
            elif content.startswith(b"PK\3\4"):
                yield from entries_of(content, ending)


def entries(*endings: str) -> Iterator[bytes]:
    return (entry for archive in files("**/*.pt2") for ending in endings for entry in entries_of(archive, ending))


def guards() -> Iterator[bytes]:
    yield from GUARDS
    for record in entries("models/model.json"):
        yield from (line.encode() for line in json.loads(record).get("guards_code", []))


def specs() -> Iterator[bytes]:
    yield from files("text/*.yaml")
    yield from (text.split(b"---\n")[1] for text in files("text/*.fx", "verdicts/*.fx") if text.startswith(b"---\n"))


SEEDS: dict[str, Callable[[], Iterator[bytes]]] = {
    "guard_code": guards,
    "ops_file": lambda: files("**/*ops*.yaml", "*ops*/*.yaml", "custom*/*.yaml"),
    "pickle": lambda: entries("data.pkl"),
    "record": lambda: entries("proto/model.pb"),
    "safetensors": lambda: files("**/*.safetensors"),
    "size": lambda: (line for text in files("text/sizes/*") for line in text.splitlines()),
    "spec": specs,
    "text": lambda: files("**/*.fx", "text/*.txt"),
    "torch_json": lambda: entries("models/model.json", "serialized_exported_program.json"),
    "zip": lambda: files("**/*.pt2"),
}


def fuzz(target: str, limits: list[str]) -> bool:
    corpus, findings = BUILD / "corpus" / target, BUILD / "findings"
    for folder in (corpus, findings):
        folder.mkdir(parents=True, exist_ok=True)
    for seed in (*SEEDS[target](), *files(f"fuzz/{target}/*")):
        (corpus / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    options = [*limits, "-timeout=25", "-max_len=16384", f"-artifact_prefix={findings}/{target}-"]
    done = subprocess.run([BUILD / f"tests/fuzz/{target}_fuzz", *options, corpus], capture_output=True, check=False)
    lines = done.stderr.decode(errors="replace").splitlines()
    print(f"{target}: " + ("\n".join(lines[-60:]) if done.returncode else lines[-1]), flush=True)
    return not done.returncode


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    length = parser.add_mutually_exclusive_group(required=True)
    length.add_argument("--runs", type=int)
    length.add_argument("--seconds", type=int)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=", ".join(SEEDS))
    options = parser.parse_args()
    written = sorted(path.name.removesuffix("_fuzz.c") for path in Path(__file__).parent.glob("*_fuzz.c"))
    limits = [f"-runs={options.runs}", "-seed=1"] if options.runs else [f"-max_total_time={options.seconds}"]
    with ThreadPoolExecutor(options.jobs) as pool:
        return int(not all(list(pool.map(lambda target: fuzz(target, limits), options.targets or written))))


sys.exit(main())
