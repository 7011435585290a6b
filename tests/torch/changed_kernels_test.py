"""A call that is marked as another release's gives that release's result here. The results were taken in each."""

import math
import re
import unittest

import torch
from loading import RELEASE, LoadingTest, graph
from torch.utils._pytree import tree_leaves

NAN, INF = math.nan, math.inf
ONES = torch.ones(1, 1, 2, 1)
MASK = torch.tensor([[False, False], [True, False]])
BIAS = torch.tensor([[-INF, -INF], [0, -INF]])
NAMES = {
    torch.bfloat16: "bf16",
    torch.float32: "f32",
    torch.float16: "f16",
    torch.int64: "i64",
    torch.int32: "i32",
    torch.bool: "b8",
}


def halves(*values):
    return torch.tensor(values, dtype=torch.float16)


# A call on a and b, its operands, and its result by the release that it came from.
CASES = [
    ("aten.scaled_dot_product_attention(%a, %a, %a, %b)", [ONES, MASK], {4: [NAN, 1], 14: [0, 1]}),
    ("aten._scaled_dot_product_attention_math(%a, %a, %a, %b)", [ONES, BIAS], {4: [NAN, 1], 6: [0, 1]}),
    ("aten.rms_norm(%a, [1])", [halves(1 / 64)], {4: [0.4473], 6: [0.4473], 8: [1]}),
    ("aten.rms_norm(%a, [1], %b, 1e-06)", [halves(300), halves(2)], {4: [0], 6: [2], 14: [2]}),
    ("aten.rms_norm(%a, [1], None, 1e-08)", [halves(2**-15)], {6: [1], 8: [0.292]}),
    ("aten.arange.start(-2.5, 2; dtype: torch.int64)", [ONES], {13: [-2, -1, 0, 1], 14: [-2, -1, 0, 1, 2]}),
    ("aten.ldexp.Tensor(%a, %b)", [halves(2**-10), torch.tensor([20])], {4: [1024], 10: [INF], 13: [1024]}),
    ("aten.ldexp_(%a, %b)", [halves(2**-10), torch.tensor([20])], {13: [1024]}),
    ("aten.mul.Tensor(%a, 1j)", [halves(2).bfloat16()], {13: [2j]}),
    ("aten.softshrink(%a)", [torch.tensor([NAN, 2])], {4: [0, 1.5], 6: [NAN, 1.5]}),
    ("aten.gather(%a, 0, %b)", [halves(1, 2), torch.tensor([1]).int()], {8: [2]}),
    ("aten.take_along_dim(%a, %b, 0)", [halves(1, 2, 3), torch.tensor([-1, 4])], {10: [3, 2]}),
]


class ChangedKernelsTest(LoadingTest):
    def test_a_call_keeps_the_meaning_of_its_origin(self):
        for call, operands, results in CASES:
            inputs = {name: f"{NAMES[t.dtype]}{list(t.shape)}" for name, t in zip("ab", operands)}
            for origin, wanted in results.items() if RELEASE >= 10 or not re.search(r"1j|_\(", call) else ():
                with self.subTest(call=call, origin=origin):
                    text = graph(inputs, f"y = {call}", "return (y,)", spec=f'notes:\n  torch_version: "2.{origin}"')
                    got = tree_leaves(self.load(text).module()(*operands))[0].flatten().cfloat()
                    torch.testing.assert_close(got, torch.tensor(wanted).cfloat(), atol=2e-3, rtol=0, equal_nan=True)


if __name__ == "__main__":
    unittest.main()
