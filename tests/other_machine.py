"""other_machine.py NATIVE COMMAND...: holds a build for another machine, which COMMAND runs, against this machine's.

It must pass the tests that are files, and give the same bytes for every input under testdata/.
"""

import os
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TESTS = Path(__file__).resolve().parent
FILE_TESTS = ("verdict_test", "record_test.Formats", "text_test.WhatPyTorchPrints", "weights_test")
COMMANDS = [
    ["check", "--format=json", "--target=torch", "--target=torch-2.6"],
    *(["export", "--assume-complete", f"--target={target}"] for target in ("fxport", "torch", "torch-2.4")),
]


def outcome(program, words):
    done = subprocess.run([program, *words], capture_output=True, timeout=300)
    return done.returncode, done.stdout, done.stderr


def main(native, command, folder):
    other = folder / "fxport"
    other.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
    other.chmod(0o755)
    inputs = sorted(path for path in (TESTS.parent / "testdata").rglob("*") if path.suffix in (".fx", ".txt", ".pt2"))
    runs = [[*words, str(path)] for path in inputs for words in COMMANDS]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        tests = [sys.executable, "-B", "-m", "unittest", "--quiet", *FILE_TESTS]
        passed = pool.submit(subprocess.call, tests, cwd=TESTS, env=os.environ | {"FXPORT": str(other)})
        pairs = list(pool.map(lambda words: (outcome(native, words), outcome(other, words)), runs))
    differing = [words for words, (here, there) in zip(runs, pairs) if here != there]
    archives = sum(here == there and here[1].startswith(b"PK") for here, there in pairs)
    for words in differing:
        print("differs: fxport", shlex.join(words))
    print(f"{len(runs) - len(differing)} of {len(runs)} runs give the same bytes, {archives} archives among them")
    return bool(passed.result() or differing or not archives)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        absolute = [os.path.abspath(word) if os.path.exists(word) else word for word in sys.argv[1:]]
        sys.exit(main(absolute[0], absolute[1:], Path(scratch)))
