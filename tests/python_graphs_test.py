"""Logs and packages through the Python package, as far as it needs no PyTorch."""

import io
import unittest

from support import SANITIZED, TESTDATA

if SANITIZED:
    raise unittest.SkipTest("the interpreter cannot load an instrumented library")

from package import fxport  # noqa: E402

PAIR, LOG = TESTDATA / "packages/pair.pt2", TESTDATA / "text/compiled.log.txt"


class SeveralGraphs(unittest.TestCase):
    def test_they_are_listed_by_name_or_else_by_number(self):
        self.assertEqual(fxport.graphs(PAIR), ["encoder", "decoder"])
        self.assertEqual(fxport.graphs(TESTDATA / "text/branch.program.txt"), [1])
        alike = LOG.read_bytes().replace(b"Backward graph", b"Forward graph")
        self.assertEqual(fxport.graphs(io.BytesIO(alike)), [1, 2])
        with self.assertRaisesRegex(fxport.Error, "no graph"):
            fxport.graphs(io.BytesIO(b"hello"))

    def test_check_judges_each_of_a_file_object_and_says_which_is_at_fault(self):
        faulty = LOG.read_bytes().replace(b"aten.addmm", b"aten.none")
        report = fxport.check(io.BytesIO(faulty), config=False)
        self.assertEqual({found.graph for found in report.diagnostics if found.severity == "error"}, {1})
        self.assertEqual([target.ok for target in report.targets], [False, True])
        self.assertTrue(fxport.check(io.BytesIO(faulty), graph="back", config=False))

    def test_one_is_chosen(self):
        self.assertEqual(len(fxport.check(PAIR, graph=2, config=False).targets), 1)
        self.assertIn("dynamic_shapes", fxport.dims(PAIR, graph="decoder"))
        with self.assertRaisesRegex(fxport.Error, "`graph`.*encoder"):
            fxport.dims(PAIR)
