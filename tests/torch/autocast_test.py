"""The dtypes inside autocast blocks, against PyTorch's fake tensors on both devices."""

import logging
import unittest
import warnings

import torch
from kernel_calls import call, overload, t, valid_calls
from kernel_graph import describe, diagnostics, fake_results

REQUIRED_VALUES = {"int": 0, "number": 2, "float": 0.5, "bool": False, "List[int]": [0]}


def plain_call(name):
    """A call with square matrices for its tensors, or None if other values are needed."""
    values = REQUIRED_VALUES | {"Tensor": t(3, 3), "List[Tensor]": [t(3, 3), t(3, 3, dtype="bf16")]}
    schema = overload(name)._schema
    kinds = [str(each.type) for each in schema.arguments if not each.has_default_value() and not each.kwarg_only]
    if schema.is_mutable or not all(kind in values or kind.startswith("Optional") for kind in kinds):
        return None
    return call(name, *map(values.get, kinds))


def plain_calls():
    """Every operator that has an autocast kernel, and the composite ones, which may call those."""
    keys = ["AutocastCPU", "AutocastCUDA", "CompositeImplicitAutograd"]
    for name in sorted(torch._C._dispatch_get_all_op_names()):
        if name.startswith("aten::") and any(torch._C._dispatch_has_kernel_for_dispatch_key(name, key) for key in keys):
            made = plain_call(name.removeprefix("aten::"))
            if made and made.operands() and "backward" not in name:
                yield made


class AutocastTest(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        padding = [
            call("pad", t(2, 3, 4, 5), [1] * count, mode) for count in (4, 6) for mode in ("reflect", "replicate")
        ]
        calls = [*valid_calls(2), *plain_calls(), *padding]
        cls.calls = [each for each, said in zip(calls, diagnostics(calls, [None] * len(calls))) if not said]

    def check(self, device):
        calls = [each.in_dtype(dtype) for each in self.calls for dtype in ("f32", "bf16")]
        outside = fake_results(calls, device)
        torch.set_autocast_dtype(device, torch.bfloat16)
        torch.set_autocast_enabled(device, True)
        try:
            inside = fake_results(calls, device)
        finally:
            torch.set_autocast_enabled(device, False)
        self.assertGreater(sum(a != b for a, b in zip(inside, outside)), 100)
        agreed = [not said for said in diagnostics(calls, outside, device)]
        calls, inside = zip(*((each, result) for each, result, ok in zip(calls, inside, agreed) if result and ok))
        wrong = [
            f"{describe(each)}: {diagnostic['message']}"
            for each, said in zip(calls, diagnostics(calls, inside, device, torch.bfloat16))
            for diagnostic in said
            if diagnostic["code"] != "unchecked-op"
        ]
        self.assertEqual(wrong, [])

    def test_cpu(self):
        self.check("cpu")

    def test_cuda(self):
        self.check("cuda")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable(logging.CRITICAL)
    unittest.main()
