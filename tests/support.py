"""What the tests of the command line share."""

import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TESTDATA = ROOT / "testdata"
FXPORT = os.environ.get("FXPORT", str(ROOT / "build/fxport"))
SANITIZED = bool(re.search(rb"__(a|t|m|ub)san_|__gcov|__llvm_prof", Path(FXPORT).read_bytes()))
BLESS = bool(os.environ.get("BLESS"))


class FxportTest(unittest.TestCase):
    """Runs the real binary, in a scratch folder of the test's own."""

    maxDiff = None

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def fxport(self, *args, stdin=b"", status=0, **options):
        """`status` is the exit code that is wanted, or a tuple of them."""
        options.setdefault("cwd", self.folder)
        data = stdin.encode() if isinstance(stdin, str) else stdin
        done = subprocess.run([FXPORT, *map(str, args)], input=data, capture_output=True, timeout=120, **options)
        done.out, done.err = done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace")
        self.assertNotRegex(done.err, "Sanitizer|runtime error:")
        self.assertIn(done.returncode, status if isinstance(status, tuple) else (status,), done.err or done.out)
        return done

    def report(self, *args, stdin=b"", status=(0, 1)):
        return json.loads(self.fxport("check", *args, "--format", "json", stdin=stdin, status=status).out)

    def assert_matches_file(self, text, path):
        """BLESS=1 rewrites the expectation, for review in the diff."""
        if BLESS:
            path.write_text(text)
        self.assertEqual(text, path.read_text())
