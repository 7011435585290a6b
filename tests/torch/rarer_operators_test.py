"""Rules that no sweep reaches, against one call of each kernel; and how many overloads have a rule."""

import importlib.util
import json
import re
import subprocess
import unittest

import torch
from kernel_calls import Call, Operand, overload
from kernel_graph import ABBREVIATIONS, FXPORT, diagnostics
from torch import ones, rand, tensor

# Operators that no export can hold, by a part of their names, with a program that shows it where there is one.
NEVER_EXPORTED = {
    r"nested(?!_tensor_from_mask_left)|to_padded_tensor|^matmul_backward": lambda x: torch.nested.as_nested_tensor(
        [x, x[:2]]
    ),
    r"(?<!wrapped_)(?<![.])quantized|^q_|^int_repr": lambda x: torch.quantize_per_tensor(
        x, 0.1, 0, torch.qint8
    ).int_repr(),
    r"^fbgemm_": lambda x: torch.fbgemm_linear_fp16_weight(x, torch.fbgemm_pack_gemm_matrix_fp16(x), x[0]),
    r"^_sobol_": lambda x: torch.quasirandom.SobolEngine(4).draw(4) + x,
    r"^_test_|^_foobar": None,  # PyTorch's own test fixtures
}


def meta(*shape, dtype=torch.float32):
    return torch.empty(shape, dtype=dtype, device="meta")


def long(*shape):
    return torch.zeros(shape, dtype=torch.int64)


def kernel_calls():
    x, row, image = rand(4, 3), rand(3), rand(2, 3, 6, 6)
    coo, csr, dnn, weight = x.to_sparse(), x.to_sparse_csr(), image.to_mkldnn(), rand(5, 3)
    coordinates, starts, columns = coo.indices(), csr.crow_indices(), csr.col_indices()
    half, both = meta(64, 32, dtype=torch.half), [True, True, True]
    step = {"lr": 0.1, "weight_decay": 0.0, "maximize": False}
    adam = step | {"beta1": 0.9, "beta2": 0.9, "eps": 0.1, "amsgrad": False}
    gates, state = rand(4, 12), rand(4, 3)

    yield "unfold_backward", rand(3, 3, 2), [4, 3], 0, 2, 1
    yield "index_select_backward", x, [7, 3], 0, long(4)
    yield "value_selecting_reduction_backward", x, 1, long(4, 3), [4, 9], True
    yield "trace_backward", rand(()), [3, 3]
    yield "masked_scatter_backward", x, x > 0, [20]
    yield "_pack_padded_sequence_backward", x, [2, 2, 3], tensor([2, 2]), False
    yield "masked_select_backward", rand(12), x, row >= 0
    yield "linear_backward", meta(4, 3), meta(4, 5), meta(5, 3), both
    yield "_embedding_bag_per_sample_weights_backward", x, weight, long(6), long(4), long(6), 0
    yield "_embedding_bag_sparse_backward", x, long(6), long(4), long(6), long(4), 9, False, 0, None
    yield "embedding_sparse_backward", x, long(4), 9, -1, False
    yield "fake_quantize_per_tensor_affine_cachemask_backward", x, x > 0
    yield "infinitely_differentiable_gelu_backward", x, x
    yield "gather_backward", x, rand(4, 5), 1, long(4, 3), False
    yield "cummaxmin_backward", x, x, long(4, 3), 0
    yield "cumprod_backward", x, x, 0, x
    yield "matrix_exp_backward", x[:3], x[:3]
    yield "to_dense_backward", x, coo
    yield "rrelu_with_noise_backward", x, x, x, 0.1, 0.3, True, False
    yield "_masked_softmax_backward", x, x, x > 0.5, 1
    yield "glu_jvp", rand(2, 3), x, x, 0
    yield "glu_backward_jvp", x, rand(2, 3), x, rand(2, 3), x, 0
    yield "conv_tbc_backward", rand(4, 2, 5), rand(5, 2, 3), rand(2, 3, 5), rand(5), 0
    yield "_fake_quantize_learnable_per_channel_affine_backward", x, x, row, row * 0, 1, 0, 255
    yield "_slow_conv2d_backward.output_mask", rand(2, 5, 4, 4), image, rand(5, 3, 3, 3), [3, 3], [1, 1], [0, 0], both
    yield "_grid_sampler_2d_cpu_fallback_backward", rand(2, 3, 4, 5), image, rand(2, 4, 5, 2), 0, 0, False
    yield "_weight_norm_differentiable_backward", x, x, rand(4, 1), rand(4, 1), 0
    yield "_batch_norm_impl_index_backward", 0, x, x, row, row, row, row, row, True, 0.1, both, rand(0)
    yield "batch_norm_update_stats", x, row.clone(), row.clone(), 0.1
    yield "_new_zeros_with_same_feature_meta", x, long(5, 6), {"self_num_batch_dims": 1}
    yield "_thnn_differentiable_lstm_cell_backward", state, state, gates, gates, rand(12), rand(12), state, state
    yield "_thnn_differentiable_gru_cell_backward", state, rand(4, 9), rand(4, 9), state, rand(9), rand(9)
    yield "_thnn_fused_lstm_cell_backward_impl", *[meta(4, 3)] * 4, meta(4, 12), True
    layer = meta(5, 4, 2), meta(12, 2), meta(12, 3), meta(12), meta(12), meta(4, 3), meta(4, 3)
    yield (
        "mkldnn_rnn_layer_backward",
        *layer,
        *layer[:3],
        None,
        None,
        None,
        False,
        2,
        3,
        1,
        True,
        True,
        False,
        [],
        False,
        meta(0),
    )

    yield "_fused_adam", [x, row], [x, row], [x, row], [x, row], [], [ones(()), ones(())], adam
    yield (
        "_fused_sgd",
        [x],
        [x],
        [],
        step | {"momentum": 0.0, "dampening": 0.0, "nesterov": False, "is_first_step": True},
    )
    yield "_amp_update_scale", ones(1), long(1).int(), ones(1), 2.0, 0.5, 10
    yield "_amp_foreach_non_finite_check_and_unscale", [x], ones(1), ones(1)
    yield "_add_relu.Tensor", x, row
    yield "_masked_softmax", x, x > 0.5, 1, 2
    yield "_cast_Int", x
    yield "linalg__powsum", x, 2, [1]
    yield "_compute_linear_combination", image, rand(5, 2)
    yield "flatten_dense_tensors", [x, row.double()]
    yield "_convert_weight_to_int4pack_for_cpu", long(16, 32).int(), 2
    yield "_convert_weight_to_int4pack", meta(16, 64, dtype=torch.uint8), 4
    yield "_dyn_quant_matmul_4bit", meta(4, 32), meta(99), 32, 32, 7
    yield "_philox_key_split", meta(3, 2, dtype=torch.uint64), 5
    yield "_jagged_to_padded_dense_forward", x, [tensor([0, 1, 4])], [5]
    yield "_padded_dense_to_jagged_forward", rand(2, 5, 3), [tensor([0, 1, 4])], 4

    yield "to_sparse", x
    yield "_to_sparse_bsr", x, [2, 1]
    yield "to_dense", dnn, torch.bfloat16
    yield "sparse_mask", x, coo
    yield "sparse_coo_tensor.indices_size", coordinates, rand(12, 2).double(), [4, 3, 2]
    yield "sparse_coo_tensor.size", [4, 3], {"dtype": torch.int32, "layout": torch.sparse_coo}
    yield "sparse_csr_tensor.crow_col_value_size", starts, columns, rand(12), [4, 3], {"layout": torch.sparse_csr}
    yield "_spdiags", x, tensor([0, 1, 2, -1]), [5, 3]
    yield "_convert_indices_from_coo_to_csr", coordinates[0], 4
    yield "_convert_indices_from_csr_to_coo", starts, columns, {"out_int32": True}
    yield "_sparse_mm", coo, rand(3, 5)
    yield "_sparse_sparse_matmul", coo, rand(3, 5).to_sparse()
    yield "hspmm", coo, rand(3, 5)
    yield "smm", coo, rand(3, 5)
    yield "_sparse_addmm", rand(4, 5), coo, rand(3, 5)
    yield "sspaddmm", rand(4, 5).to_sparse(), coo, rand(3, 5)
    yield "sparse_sampled_addmm", csr, rand(2, 4, 5), rand(2, 5, 3)
    yield "_sparse_softmax.int", coo, 1
    yield "_sparse_csr_sum.dim_dtype", csr, [1], True
    yield "_sparse_sum", coo
    yield "_sparse_sum.dim", coo, [0]
    yield "_sparse_sum_backward", row.to_sparse(), coo, [0]
    yield "native_norm", coo
    yield "_sparse_semi_structured_linear", meta(8, 64, dtype=torch.half), half, meta(64, 4)
    yield "_sparse_semi_structured_mm", half, meta(64, 4), meta(64, 8, dtype=torch.half)
    yield "_cslt_sparse_mm", half, meta(48, 8, dtype=torch.half), {"transpose_result": True}

    yield "mkldnn_linear", x.to_mkldnn(), weight.to_mkldnn()
    yield "mkldnn_linear_backward", x.to_mkldnn(), rand(4, 5).to_mkldnn(), weight, both
    yield "mkldnn_linear_backward_input", [4, 3], rand(4, 5).to_mkldnn(), weight
    yield "mkldnn_linear_backward_weights", rand(4, 5).to_mkldnn(), x.to_mkldnn(), weight, True
    yield "mkldnn_max_pool2d", dnn, [2, 2]
    yield "mkldnn_adaptive_avg_pool2d", dnn, [3, 2]
    yield "mkldnn_adaptive_avg_pool2d_backward", rand(2, 3, 3, 2).to_mkldnn(), dnn
    yield "mkldnn_reorder_conv2d_weight", rand(4, 3, 3, 3).to_mkldnn(), [0, 0], [1, 1], [1, 1], 2
    yield "_mkldnn_reshape", dnn, [6, -1]


def detection_calls():
    image, boxes = rand(2, 8, 6, 6), tensor([[0.0, 0, 0, 3, 3]] * 5)
    yield "roi_align", image, boxes, 1.0, 2, 3, -1, False
    yield "roi_pool", image, boxes, 1.0, 2, 3
    yield "ps_roi_align", image, boxes, 1.0, 2, 2, -1
    yield "ps_roi_pool", image, boxes, 1.0, 2, 2
    operands = image, rand(5, 8, 3, 3), rand(2, 18, 4, 4), rand(2, 9, 4, 4), rand(5)
    yield "deform_conv2d", *operands, 1, 1, 0, 0, 1, 1, 1, 1, True


def as_operand(value):
    if isinstance(value, torch.Tensor):
        return Operand(list(value.shape), ABBREVIATIONS[value.dtype])
    return [as_operand(item) for item in value] if isinstance(value, list) else value


def type_text(value):
    if isinstance(value, tuple):
        return [type_text(item) for item in value]
    return f"{ABBREVIATIONS[value.dtype]}{list(value.shape)}" if isinstance(value, torch.Tensor) else None


def disagreements(namespace, written):
    calls, results = [], []
    for name, *args in written:
        kwargs = args.pop() if isinstance(args[-1], dict) else {}
        call = Call(f"{namespace}::{name}", as_operand(args), kwargs)
        results.append(type_text(overload(call.op)(*args, **kwargs)))
        calls.append(call)
    found = diagnostics(calls, results, device=None)
    return {call.op: [d["message"] for d in said] for call, said in zip(calls, found) if said}


class RarerOperators(unittest.TestCase):
    maxDiff = None

    def test_each_rule_gives_what_the_kernel_does(self):
        self.assertEqual(disagreements("aten", kernel_calls()), {})

    @unittest.skipUnless(importlib.util.find_spec("torchvision"), "needs torchvision")
    def test_torchvision(self):
        importlib.import_module("torchvision")
        self.assertEqual(disagreements("torchvision", detection_calls()), {})

    def test_95_percent_of_the_overloads_that_export_can_emit_have_a_rule(self):
        listed = subprocess.run([FXPORT, "ops", "aten.*", "--json"], capture_output=True, text=True, check=True).stdout
        ops = [op for op in map(json.loads, listed.splitlines()) if "2.14" in op["releases"]]
        emitted = [op for op in ops if not re.search("|".join(NEVER_EXPORTED), op["name"].removeprefix("aten."))]
        ruled = sum(op["rule"] is not None for op in emitted)
        print(f"{ruled} of {len(emitted)} overloads have a rule; {len(ops) - len(emitted)} more are not counted")
        self.assertGreaterEqual(ruled, 0.95 * len(emitted))

    def test_export_fails_on_what_is_not_counted(self):
        for names, forward in NEVER_EXPORTED.items():
            if forward:
                module = type("Model", (torch.nn.Module,), {"forward": staticmethod(forward)})()
                with self.subTest(names), self.assertRaises((RuntimeError, AssertionError)):
                    torch.export.export(module, (rand(4, 4),))


if __name__ == "__main__":
    unittest.main()
