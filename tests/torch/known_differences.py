"""Every way in which fxport and PyTorch are known to differ. A sweep fails on any other difference, and on an entry
here that it no longer meets."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

# What differs.
PYTORCH_REFUSES, FXPORT_REFUSES, OTHER_TYPE = "PyTorch refuses", "fxport refuses", "the types differ"


@dataclass
class Difference:
    kind: str
    op: str  # "add.Tensor"
    message: str  # of the side that refuses
    args: dict[str, Any] = field(default_factory=dict)  # by name; a tensor has a `shape`, and a `dtype` such as "f32"
    facts: frozenset[str] = frozenset()  # what the sweep found out about it

    def dtypes(self) -> set[str]:
        return {tensor.dtype for tensor in self.tensors()}

    def tensors(self) -> list[Any]:
        flat = [item for value in self.args.values() for item in (value if isinstance(value, list) else [value])]
        return [item for item in flat if hasattr(item, "shape")]

    def has_empty_operand(self) -> bool:
        return any(0 in tensor.shape for tensor in self.tensors())


@dataclass
class Known:
    name: str
    why: str
    kinds: str | tuple[str, ...]
    ops: str = ""  # overloads, or bare names for all of theirs; none stands for any
    when: Callable[[Difference], object] = lambda _: True
    seed: int | None = None  # of a random program that shows it

    def covers(self, difference: Difference) -> bool:
        spellings = {difference.op, difference.op.partition(".")[0]}
        named = not self.ops or bool(spellings & set(self.ops.split()))
        kinds = [self.kinds] if isinstance(self.kinds, str) else self.kinds
        return difference.kind in kinds and named and bool(self.when(difference))


def says(*phrases: str) -> Callable[[Difference], bool]:
    return lambda difference: any(phrase in difference.message for phrase in phrases)


def found(fact: str) -> Callable[[Difference], bool]:
    return lambda difference: fact in difference.facts


def excuse(entries: list[Known], difference: Difference, counts: Counter[str]) -> bool:
    """Counts the difference under the first entry that covers it, if there is one."""
    entry = next((entry for entry in entries if entry.covers(difference)), None)
    if entry:
        counts[f"known: {entry.name}"] += 1
    return entry is not None


def outdated(entries: list[Known], counts: Counter[str]) -> list[str]:
    return [f"'{entry.name}' no longer applies: remove it" for entry in entries if not counts[f"known: {entry.name}"]]


def lacks_kernel(difference: Difference) -> bool:
    return says("does not implement this operator for", "not implemented for '")(difference)


GRADIENTS = """_cdist_backward _pdist_backward _log_softmax_backward_data binary_cross_entropy_backward gelu_backward
    huber_loss_backward log_sigmoid_backward multi_margin_loss_backward multilabel_margin_loss_backward
    nll_loss_backward soft_margin_loss_backward"""
TENSORS_OF_GRADIENTS = {"grad_output", "self", "target", "output", "buffer", "x1", "x2", "cdist", "pdist"}
RARE = {"u16", "u32", "u64", "f8e4m3fn"}

ELEMENTWISE = [
    Known(
        "the dtype of out=",
        "Many kernels want out= in the result's very dtype. fxport asks only that the result can be cast to it.",
        PYTORCH_REFUSES,
        when=found("runs with another dtype of out="),
    ),
    Known(
        "an early return on an empty tensor",
        "The kernel returns before a check that it makes of any other tensor, and that fxport always makes.",
        FXPORT_REFUSES,
        when=found("fails once no operand is empty"),
    ),
    Known(
        "a window of at most one point",
        "It is returned before any arithmetic, in whatever dtype.",
        FXPORT_REFUSES,
        "bartlett_window blackman_window hamming_window hann_window kaiser_window",
        lambda d: d.args["window_length"] <= 1 and lacks_kernel(d),
    ),
    Known(
        "no numbers to draw",
        "The kernel for the dtype is looked up only when there are some.",
        FXPORT_REFUSES,
        "randn normal.float_float_out",
        lambda d: 0 in d.args["size"] and lacks_kernel(d),
    ),
    Known(
        "a 0-d tensor is its own answer",
        "These copy it without looking for a kernel.",
        FXPORT_REFUSES,
        "cumprod cumsum cumsum_ mode gradient",
        lambda d: not d.args["self"].shape and lacks_kernel(d),
    ),
    Known(
        "no pair of points",
        "With fewer than two rows, or no columns, the distances are returned before the checks.",
        FXPORT_REFUSES,
        "_pdist_forward",
        lambda d: d.has_empty_operand() or d.args["self"].shape[0] == 1,
    ),
    Known(
        "a path with a kernel for a rare dtype",
        "fxport has one set of dtypes for an operator. These take another way for some arguments, as for a power of 1.",
        FXPORT_REFUSES,
        "_foreach_pow pow float_power isin count_nonzero norm.Scalar",
        lambda d: d.dtypes() & RARE and (lacks_kernel(d) or "have no common dtype" in d.message),
    ),
    Known(
        "a path without a kernel for a rare dtype",
        "fxport has one set of dtypes for an operator, and some arguments lead to a step that has fewer.",
        PYTORCH_REFUSES,
        """_conj_physical.out conj_physical.out _foreach_mul count_nonzero cumprod_ ldexp margin_ranking_loss
        normal.Tensor_Tensor poisson_nll_loss""",
        lambda d: d.dtypes() & RARE and lacks_kernel(d),
    ),
    Known(
        "an inner result of complex halves",
        "f16 and a complex operand give c32 on the way, for which there is no kernel.",
        PYTORCH_REFUSES,
        "ldexp",
        says("not implemented for 'ComplexHalf'"),
    ),
    Known(
        "an inner step refuses booleans or complex numbers",
        "These are written as other operators, of which one subtracts or compares.",
        PYTORCH_REFUSES,
        "poisson_nll_loss _safe_softmax",
        lambda d: d.dtypes() & {"b8", "c64", "c128"} and says("Subtraction, the `-`", "le_cpu", "isneginf")(d),
    ),
    Known(
        "a histogram of halves",
        "Only the overload that is given its bins takes them, and fxport has one set of dtypes for all.",
        FXPORT_REFUSES,
        "histogram.bins_tensor histogram.bins_tensor_out _histogramdd_from_bin_tensors",
        lambda d: d.args["self"].dtype in ("f16", "bf16") and lacks_kernel(d),
    ),
    Known(
        "numbers drawn in the dtype of the input",
        "These draw first and then copy to out=. fxport looks for a kernel for the dtype of out=.",
        PYTORCH_REFUSES,
        """bernoulli.Tensor_out bernoulli.float_out _sample_dirichlet.out _standard_gamma.out exponential.out
        normal.out poisson.out""",
        lambda d: d.args["self"].dtype != d.args["out"].dtype and (lacks_kernel(d) or "floating point" in d.message),
    ),
    Known(
        "operands cast to the dtype of out=",
        "These compute in that dtype and drop what does not fit, where the overload without out= refuses.",
        FXPORT_REFUSES,
        """_logcumsumexp.out logsumexp.out huber_loss.out normal.float_Tensor_out normal.Tensor_float_out
        linspace logspace smooth_l1_loss_backward.grad_input""",
        lambda d: (
            d.args.keys() & {"out", "grad_input"}
            and says("cannot be stored in 'out'", "the input must be", "complex ends", "does not implement")(d)
        ),
    ),
    Known(
        "out= is not resized",
        "These write into it as it is, where every other operator gives it the result's shape. The sweep's has size 7.",
        (OTHER_TYPE, PYTORCH_REFUSES),
        "binary_cross_entropy.out binary_cross_entropy_backward.grad_input normal.Tensor_float_out"
        " rrelu_with_noise.out",
        says("[7], but is", "tensor a (7)", "tensor b (7)"),
    ),
    Known(
        "a target with as many elements, or more",
        "binary_cross_entropy in Python compares the shapes. The operator squeezes both and broadcasts.",
        FXPORT_REFUSES,
        "binary_cross_entropy",
        lambda d: d.args["self"].shape != d.args["target"].shape and "broadcast" in d.message,
    ),
    Known(
        "a gradient of operands that do not belong together",
        "Autograd passes what the forward call took and gave. On anything else each kernel goes its own way.",
        (PYTORCH_REFUSES, FXPORT_REFUSES, OTHER_TYPE),
        GRADIENTS,
        lambda d: len({(tuple(t.shape), t.dtype) for name, t in d.args.items() if name in TENSORS_OF_GRADIENTS}) > 1,
    ),
    Known(
        "a gradient that the forward call rules out",
        "The forward operator refuses integers and this rank, and the gradient does not check again.",
        FXPORT_REFUSES,
        "mse_loss_backward smooth_l1_loss_backward _pdist_backward",
        lambda d: lacks_kernel(d) or "must have rank 2" in d.message,
    ),
    Known(
        "a gradient's own conditions",
        "Autograd meets them by construction, so no rule states them.",
        PYTORCH_REFUSES,
        """elu_backward leaky_relu_backward nll_loss_backward nll_loss2d_backward multilabel_margin_loss_backward
        _pdist_backward""",
        says("with a negative slope", "single element", "Expected a tensor of dimension", "to be contiguous"),
    ),
    Known(
        "the kernels behind pdist and cdist",
        "pdist and cdist check the rank and make the input contiguous before they call these.",
        FXPORT_REFUSES,
        "_pdist_forward _euclidean_dist",
        says("must have rank 2"),
    ),
    Known(
        "a kernel that needs contiguous memory",
        "fxport holds only views to their strides.",
        PYTORCH_REFUSES,
        "isin _pdist_forward",
        lambda d: any(t.transposed for t in d.tensors()) and says("view size is not", "requires contiguous")(d),
    ),
    Known(
        "a kernel for CUDA alone",
        "Graphs that were exported there hold it.",
        PYTORCH_REFUSES,
        "_fused_dropout _fill_mem_eff_dropout_mask_ _pin_memory pin_memory",
        says("with arguments from the 'CPU' backend", "Cannot access accelerator device"),
    ),
    Known(
        "a sum of powers, which checks less than a norm",
        "fxport holds it to the conditions of the norm that it is a part of.",
        FXPORT_REFUSES,
        "linalg__powsum _foreach_powsum",
        says("cannot be computed in", "must not be empty"),
    ),
    Known(
        "values that overflow",
        "fxport does not follow values.",
        PYTORCH_REFUSES,
        "linspace logspace multi_margin_loss_backward",
        says("without overflow"),
    ),
    Known(
        "a step that fails on no elements",
        "These are written as other operators, of which one cannot take an empty tensor.",
        PYTORCH_REFUSES,
        "norm_except_dim cov diff.out _histogramdd_bin_edges.out",
        Difference.has_empty_operand,
    ),
    Known(
        "a norm asked for in a complex dtype",
        "The old operator makes its result in that dtype, and then finds that a norm is real.",
        PYTORCH_REFUSES,
        "norm",
        lambda d: d.args.get("dtype") and d.args["dtype"].is_complex and "Expected out tensor" in d.message,
    ),
    Known(
        "a memory format beside out=",
        "empty.out has the parameter and refuses any value for it.",
        PYTORCH_REFUSES,
        "empty.out",
        lambda d: d.args.get("memory_format") is not None,
    ),
    Known(
        "the longest target",
        "The size of CTC's second result depends on the values of the lengths, so fxport has a symbol for it.",
        OTHER_TYPE,
        "_ctc_loss.Tensor _ctc_loss.Tensor_out",
        says("can be checked only at run time"),
    ),
]

KERNELS = [
    Known(
        "batch norm trusts its vectors",
        "Only batch_norm itself counts the channels. The kernels behind it read past a short vector.",
        FXPORT_REFUSES,
        """native_batch_norm _native_batch_norm_legit _native_batch_norm_legit_functional _batch_norm_no_update
        _native_batch_norm_legit_no_training _batch_norm_with_update native_batch_norm_backward""",
        says("needs an element for each of", "`save_mean` must have rank 1", "`save_invstd` must have rank 1"),
    ),
    Known(
        "a gradient's shape is trusted",
        "Autograd passes these what the forward call gave, so they do not compare it with the input.",
        FXPORT_REFUSES,
        """_adaptive_avg_pool3d_backward max_pool3d_with_indices_backward native_batch_norm_backward
        native_group_norm_backward native_layer_norm_backward""",
        says("`grad_output` has the shape", "`grad_out` has the shape", "`indices` has the shape"),
    ),
    Known(
        "a gradient's settings are trusted",
        "The forward call has refused these already.",
        FXPORT_REFUSES,
        "convolution_backward grid_sampler_2d_backward grid_sampler_3d_backward",
        says("`dilation` must be at least 1", "must have one dtype", "modes must be 0, 1 or 2"),
    ),
    Known(
        "the inner FFTs trust their axes",
        "torch.fft checks them first.",
        FXPORT_REFUSES,
        "_fft_c2r _fft_r2c _fft_c2c",
        says("is given twice", "axes to transform"),
    ),
    Known(
        "the fused RMS norm only counts its axes",
        "rms_norm compares the sizes, and the CPU's form of this one reads just the length of normalized_shape.",
        FXPORT_REFUSES,
        "_fused_rms_norm",
        says("the input has the shape", "`weight` has the shape"),
    ),
    Known(
        "fused attention trusts its operands",
        "The modules that call these have checked them. The kernels read whatever memory is there.",
        FXPORT_REFUSES,
        """_scaled_dot_product_flash_attention_for_cpu _transform_bias_rescale_qkv _native_multi_head_attention
        _transformer_encoder_layer_fwd""",
        says("'s batch has the shape", "lengths of the key and the value", "`qkv_bias`", "`ffn_bias_1`", "`embed_dim`"),
    ),
    Known(
        "weight norm trusts its gains",
        "The fused kernel reads a gain for each slice, however many there are.",
        FXPORT_REFUSES,
        "_weight_norm _weight_norm_interface",
        says("the numbers of gains and of slices"),
    ),
    Known(
        "the LSTM trusts its parameters",
        "oneDNN takes their memory without their shapes.",
        FXPORT_REFUSES,
        "lstm.input",
        lambda d: ": parameter " in d.message and "has the shape" in d.message,
    ),
    Known(
        "products that skip a broadcast",
        "With an empty operand or a repeated axis these return a shape that is not their definition's.",
        FXPORT_REFUSES,
        "_trilinear",
        lambda d: "must broadcast" in d.message and (d.has_empty_operand() or -1 in d.args["expand3"]),
    ),
    Known(
        "a bias that is added afterwards",
        "On this path the bias goes through an ordinary sum, which broadcasts and promotes. Other paths refuse it.",
        FXPORT_REFUSES,
        "bilinear conv1d.padding",
        says("`bias` has the shape", "`bias` is c"),
    ),
    Known(
        "a negative size that comes to nothing",
        "The size is unused, or is halved to 0, before anything checks it.",
        FXPORT_REFUSES,
        "affine_grid_generator fft_rfftfreq",
        says("must be at least 0, but is -1"),
    ),
    Known(
        "instance norm casts its statistics",
        "Repeating them for each sample lets any dtype through. fxport asks what batch norm does.",
        FXPORT_REFUSES,
        "instance_norm",
        lambda d: any(d.args[name].dtype != d.args["input"].dtype for name in ("running_mean", "running_var")),
    ),
    Known(
        "quantization written in Python",
        "The reference functions are plain arithmetic, which takes more than a backend's kernel does.",
        FXPORT_REFUSES,
        " ".join(
            f"quantized_decomposed::{name}"
            for name in """quantize_per_channel quantize_per_channel_group quantize_per_token dequantize_per_tensor
            dequantize_per_channel dequantize_per_channel_group dequantize_per_token
            choose_qparams_per_token_asymmetric""".split()
        ),
        says(", but must be ", "must fit in i8", "scales and zero points", "which has fewer axes"),
    ),
    Known(
        "the values of pivots",
        "fxport does not follow values, and the sweep fills i64 tensors with 0.",
        PYTORCH_REFUSES,
        "linalg_ldl_solve",
        says("must all satisfy |pivot| >= 1"),
    ),
    Known(
        "pivots that are not unpacked",
        "Only the newest releases check their shape when unpack_pivots is off, or when there are too many.",
        PYTORCH_REFUSES,
        "lu_unpack",
        says("Expected LU_pivots to have shape"),
    ),
]

# Here a difference is at one node of a random program, at some sizes.
PROGRAMS = [
    Known(
        "a dynamic size of 1 broadcasts",
        "As in PyTorch's own tracing, a dynamic dim is taken to be 2 or more where that decides a broadcast.",
        FXPORT_REFUSES,
        when=lambda d: "broadcast" in d.message and "a dynamic size of an operand is 1" in d.facts,
        seed=60,
    ),
    Known(
        "an early return on an empty tensor",
        "The kernel returns before a check that it makes of any other tensor, and that fxport always makes.",
        FXPORT_REFUSES,
        when=found("an operand or the result is empty"),
        seed=63,
    ),
    Known(
        "the data breaks a guard",
        "`data-dependent` warned that it can be checked only at run time. The types hold where it does.",
        (PYTORCH_REFUSES, OTHER_TYPE),
        when=found("at or after a guard on data"),
        seed=27,
    ),
    Known(
        "a shape at 0 or 1",
        "`edge-size` warned that the symbolic shape does not hold there. The one from `shapes --dim` must.",
        OTHER_TYPE,
        when=lambda d: {"symbolic", "at or after an edge-size warning", "a dim is 0 or 1"} <= d.facts,
        seed=740,
    ),
    Known(
        "strides that fxport does not know",
        "It follows them through plain views of an input, and says nothing where it has lost them.",
        PYTORCH_REFUSES,
        "view view_as_complex _unsafe_view take_along_dim kron",
        lambda d: "plain strides" not in d.facts and says("view size is not compatible", "stride", "storage_offset")(d),
        seed=76,
    ),
    Known(
        "circular padding wraps around what it cropped",
        "The kernel then reads memory that it has not written, or that it is writing, so the numbers mean nothing.",
        FXPORT_REFUSES,
        when=found("at or after a wrap past a crop"),
        seed=195137,
    ),
    Known(
        "a computed size is -1",
        "The kernel then keeps a size, infers it or counts classes. A guard rules that out, as in PyTorch's tracing.",
        FXPORT_REFUSES,
        when=lambda d: "a computed argument is -1" in d.facts and says("must be at least 0", "must be at least 1")(d),
        seed=230037,
    ),
]

# Here an older release raises, also when run eagerly, where the newest does not. Each seed shows it in 2.4.
RELEASES = [
    Known(
        "constant padding of an empty axis",
        "Older kernels take a result of size 0 for a negative one.",
        PYTORCH_REFUSES,
        "pad",
        says("resulted in a negative output size"),
        seed=12188,
    ),
    Known(
        "a kernel that came later",
        "fxport knows which operators and dtypes a release has, and not which pairs of them.",
        PYTORCH_REFUSES,
        when=lacks_kernel,
        seed=2117,
    ),
]
