"""Calls whose kernel changed between releases keep the meaning of the release that they came from."""

import json

from archive_support import entries_of
from short_form import graph
from support import FxportTest
from torch_archives import saved_by

ATTENTION = {"q": "f32[2, 3, 4]", "mask": "b8[3, 3]"}, "aten.scaled_dot_product_attention(%q, %q, %q, %mask)"
UNMASKED = {"q": "f32[2, 3, 4]"}, "aten.scaled_dot_product_attention(%q, %q, %q)"
HALF_NORM = {"x": "f16[2, 4]"}, "aten.rms_norm(%x, [4])"
FULL_NORM = {"x": "f32[2, 4]"}, "aten.rms_norm(%x, [4])"
VARIANCE = {"x": "f16[2, 3, 4]"}, "aten.instance_norm(%x, None, None, None, None, True, 0.1, 1e-05, False)"


def program(call, origin=None):
    inputs, line = call
    return graph(inputs, f"y = {line}", "return (y,)", spec=f'notes:\n  torch_version: "{origin}"' if origin else "")


class ChangedKernelsTest(FxportTest):
    def operators(self, source, target):
        """Those in PyTorch's record of an export, which fxport must itself find sound."""
        archive = self.fxport("export", "-", "--target", f"torch-{target}", stdin=source).stdout
        self.fxport("check", "-", "--target", "fxport", stdin=archive)
        record = next(
            data for name, data in entries_of(archive).items() if name.endswith(("program.json", "model.json"))
        )
        return " ".join(node["target"].split(".")[3] for node in json.loads(record)["graph_module"]["graph"]["nodes"])

    def test_a_call_is_written_out_only_across_its_change(self):
        for call, origin, target, operators in [
            (ATTENTION, None, "2.4", "any scaled_dot_product_attention where"),
            (ATTENTION, "2.4.1", "2.14", "any scaled_dot_product_attention div"),
            (ATTENTION, "2.4.1", "2.4", "scaled_dot_product_attention"),
            (ATTENTION, None, "2.6", "scaled_dot_product_attention"),
            (UNMASKED, None, "2.4", "scaled_dot_product_attention"),
            (HALF_NORM, None, "2.6", "to pow mean add rsqrt mul to"),
            (HALF_NORM, "2.4.1", "2.14", "pow mean add rsqrt mul"),
            (HALF_NORM, "2.8.0", "2.14", "rms_norm"),
            (FULL_NORM, None, "2.4", "rms_norm"),
            (({"x": "f32[2]"}, "aten.softshrink(%x)"), None, "2.4", "softshrink isnan where"),
            (({"x": "f16[2]", "e": "i32[2]"}, "aten.ldexp.Tensor(%x, %e)"), "2.6.0", "2.14", "to pow mul"),
            (({"x": "f32[2]", "i": "i32[2]"}, "aten.gather(%x, 0, %i)"), None, "2.6", "to gather"),
            (
                ({"x": "f32[2]", "i": "i64[2]"}, "aten.take_along_dim(%x, %i, 0)"),
                None,
                "2.8",
                "remainder take_along_dim",
            ),
        ]:
            with self.subTest(call=call[1], origin=origin, target=target):
                self.assertEqual(self.operators(program(call, origin), target), operators)

    def test_a_range_has_the_length_of_its_origin(self):
        call = {"x": "f32[1]"}, "aten.arange.default(3.1; dtype: torch.int64)"
        for origin, target, length in ("2.10.0", "2.14", 3), (None, "2.10", 4):
            archive = self.fxport("export", "-", "--target", f"torch-{target}", stdin=program(call, origin)).stdout
            record = json.loads(next(data for name, data in entries_of(archive).items() if name.endswith("model.json")))
            self.assertEqual(record["graph_module"]["graph"]["nodes"][0]["inputs"][0]["arg"], {"as_int": length})

    def test_a_result_has_the_dtype_of_its_origin(self):
        norm = {"x": "f16[4]", "w": "f32[4]"}, "aten.rms_norm(%x, [4], %w)"
        power = {"x": "f16[4]", "e": "i32[4]"}, "aten.ldexp.Tensor(%x, %e)"
        for call, origin, dtype in (
            (norm, "2.6", "f32"),
            (norm, "2.8", "f16"),
            (power, "2.4", "f32"),
            (power, None, "f16"),
        ):
            values = json.loads(self.fxport("shapes", "-", "--json", stdin=program(call, origin)).out)["values"]
            self.assertEqual(values["y"]["dtype"], dtype)

    def test_what_cannot_be_written_out_is_refused(self):
        for call, origin, target in (VARIANCE, None, "2.4"), (VARIANCE, "2.4.1", "2.8"), (HALF_NORM, "2.7.1", "2.8"):
            done = self.fxport("check", "-", "--target", f"torch-{target}", stdin=program(call, origin), status=1)
            self.assertRegex(done.err, r"unserializable\]: \S+ changed between PyTorch")
        self.assertEqual(self.operators(program(VARIANCE), "2.6"), "instance_norm")

    def test_the_origin_that_a_schema_implies_survives_an_export_and_print(self):
        archive = self.fxport("export", saved_by("2.4"), "--target", "torch-2.14").stdout
        self.assertIn('torch_version: "2.4"', self.fxport("print", "-", stdin=archive).out)
