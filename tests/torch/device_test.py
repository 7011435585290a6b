"""Results that differ between CPU and CUDA, against PyTorch's fake tensors, which need no GPU."""

import logging
import unittest
import warnings

import torch
from kernel_calls import call, t, valid_calls
from kernel_graph import describe, diagnostics, fake_results

QUERY, KEY = t(2, 4, 33, 16, dtype="bf16"), t(2, 4, 7, 16, dtype="bf16")
CUDA_ONLY = [
    call("_scaled_dot_product_flash_attention", QUERY, KEY, KEY),
    call("_scaled_dot_product_cudnn_attention", QUERY, KEY, KEY, None, True),
    call("_scaled_dot_product_efficient_attention", QUERY, KEY, KEY, None, True),
    call("_scaled_dot_product_efficient_attention", QUERY, KEY, KEY, t(2, 4, 33, 7, dtype="bf16"), False),
    call("_flash_attention_forward", QUERY, QUERY, QUERY, None, None, 4, 4, 0.0, False, False),
    call("_efficient_attention_forward", QUERY, QUERY, QUERY, None, None, None, None, None, 0.0, 0, True),
    call("_thnn_fused_lstm_cell", t(2, 12), t(2, 12), t(2, 3), t(12), t(12)),
    call("_grouped_mm", t(5, 16, dtype="bf16"), t(3, 16, 8, dtype="bf16"), t(3, dtype="i32")),
    call("mm.dtype", t(2, 3, dtype="f16"), t(3, 4, dtype="f16"), torch.float32),
    call("fft_rfft", t(2, 8, dtype="f16")),
    call("avg_pool3d", t(1, 4, 4, 4, dtype="f16"), [2, 2, 2]),
    call("linalg_lu", t(3, 4), pivot=False),
]


class DeviceTest(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        calls = [each.in_dtype(dtype) for each in valid_calls(2) for dtype in ("f32", "bf16")]
        both = zip(calls, fake_results(calls, "cpu"), fake_results(calls, "cuda"))
        cls.differing = [(each, cpu, cuda) for each, cpu, cuda in both if cpu and cuda and cpu != cuda]

    def rejected(self, calls, results, device):
        found = diagnostics(calls, results, device)
        return [f"{describe(each)}: {said[0]['message']}" for each, said in zip(calls, found) if said]

    def test_each_device_has_its_own_results(self):
        calls, on_cpu, on_cuda = zip(*self.differing)
        self.assertIn("_native_batch_norm_legit_no_training", {each.op for each in calls})
        self.assertEqual(self.rejected(calls, on_cpu, "cpu"), [])
        self.assertEqual(self.rejected(calls, on_cuda, "cuda:0"), [])

    def test_the_other_device_s_results_are_refused(self):
        calls, on_cpu, on_cuda = zip(*self.differing)
        self.assertEqual(len(self.rejected(calls, on_cuda, "cpu")), len(calls))
        self.assertEqual(len(self.rejected(calls, on_cpu, "cuda:0")), len(calls))

    def test_either_is_accepted_where_no_device_is_stated(self):
        calls, on_cpu, on_cuda = zip(*self.differing)
        self.assertEqual(self.rejected(calls, on_cpu, None), [])
        self.assertEqual(self.rejected(calls, on_cuda, None), [])

    def test_calls_that_only_cuda_has(self):
        results = fake_results(CUDA_ONLY, "cuda")
        self.assertNotIn(None, results)
        self.assertEqual(self.rejected(CUDA_ONLY, results, "cuda:0"), [])
        self.assertEqual(self.rejected(CUDA_ONLY, results, None), [])


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable(logging.CRITICAL)
    unittest.main()
