"""Each entry of schema/backends/replacements.yaml computes what it replaces, with the operators that it names."""

import math
import unittest

import torch
import yaml
from converting import ROOT, module


class Replacements(unittest.TestCase):
    def test_each_is_equal_and_uses_what_it_says(self):
        torch.manual_seed(0)
        inputs = torch.randn(5, 5), torch.randn(5), torch.randn(4).sort().values, torch.tensor([0, 3, 3, 1])

        def model_of(code):
            names = {"torch": torch, "F": torch.nn.functional, "math": math, "n": 5, "k": 2}
            return module(eval(f"lambda self, x, v, edges, ids: ({code})", names))

        def operators(model):
            nodes = torch.export.export(model, inputs).graph.nodes
            return {str(node.target) for node in nodes if isinstance(node.target, torch._ops.OpOverload)}

        for op, entry in yaml.safe_load((ROOT / "schema/backends/replacements.yaml").read_text()).items():
            with self.subTest(op):
                old, new = model_of(entry["for"]), model_of(entry["write"])
                torch.testing.assert_close(new(*inputs), old(*inputs))
                self.assertIn(op, operators(old))
                self.assertEqual(operators(new), set(entry["uses"]))


if __name__ == "__main__":
    unittest.main()
