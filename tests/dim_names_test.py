"""Dims by the input that they stand in."""

import json

from short_form import graph
from support import FxportTest

DIMS = "dims:\n  s0: {min: 2, max: 50, auto: true}\n  s1: {min: 2, auto: true}\n  s2: {min: 2, auto: true}"
TIED = graph(
    {"x": "f32[2*s0 + 1, 4]", "y": "f32[s1]", "z": "f32[s2]", "both": "f32[s0 + s1]"},
    "return (x, y, z, both)",
    spec=DIMS + '\nguards: ["s2 == 2*s1"]',
)


class GivenSizes(FxportTest):
    def shapes(self, *dims):
        values = json.loads(self.fxport("shapes", "-", "--json", *(f"--dim={d}" for d in dims), stdin=TIED).out)[
            "values"
        ]
        return [values[name]["shape"][0] for name in ("x", "y", "z", "both")]

    def refusal(self, *dims, status=1):
        return self.fxport("shapes", "-", *(f"--dim={d}" for d in dims), stdin=TIED, status=status).err

    def test_an_axis_gives_its_dim_and_those_tied_to_it(self):
        for dims in (["x:0=7", "y:0=5"], ["x:-2=7", "z:0=10"], ["both:0=8", "x.shape[0]=7", "x:1=4"], ["s0=3", "s1=5"]):
            self.assertEqual(self.shapes(*dims), [7, 5, 10, 8])

    def test_a_size_that_the_axis_cannot_have(self):
        self.assertIn("x:0 cannot be 8", self.refusal("x:0=8"))
        self.assertIn("x:1 cannot be 5: it is always 4", self.refusal("x:1=5"))
        self.assertIn("the other sizes make 9", self.refusal("s0=4", "x:0=7"))
        self.assertIn("outside its range", self.refusal("x:0=201"))

    def test_a_name_that_gives_no_dim(self):
        self.assertIn("its dims are x:0 (s0), y:0 (s1)", self.refusal("w:0=3", status=2))
        self.assertIn("'x' has no axis 2", self.refusal("x:2=3", status=2))
        self.assertIn("does not decide each dim", self.refusal("both:0=9", status=2))
