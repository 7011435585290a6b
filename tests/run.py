"""Runs every tests/*_test.py against the binary in $FXPORT. Arguments select tests by name."""

import sys
import unittest
from pathlib import Path

loader = unittest.TestLoader()
loader.testNamePatterns = [f"*{word}*" for word in sys.argv[1:]] or None
result = unittest.TextTestRunner().run(loader.discover(str(Path(__file__).parent), "*_test.py"))
failed = len(result.failures) + len(result.errors)
print(f"{max(result.testsRun - failed - len(result.skipped), 0)} passed, {failed} failed")
sys.exit(not result.wasSuccessful())
