"""The steps of torch.onnx.export, taken one call at a time after the decompositions."""

from __future__ import annotations

import functools
from typing import Any

import onnxscript
import torch
import torch.ao.quantization.fx._decomposed  # registers quantized_decomposed, which has translations
from onnxscript import ir
from onnxscript._framework_apis.torch_2_9 import get_torchlib_ops
from torch.onnx import _constants
from torch.onnx._internal.exporter import _core, _decomp, _errors, _fx_passes, _ir_passes, _registration
from torch.utils._dtype_abbrs import dtype_abbrs

from .backend_file import cases_of, text_of
from .cases import is_bookkeeping
from .journal import Journal
from .samples import Samples
from .survey import aten_overloads, survey
from .tracing import Tool, target_name


@functools.cache
def registry() -> Any:
    return _registration.ONNXRegistry.from_torchlib(opset_version=_constants.ONNX_DEFAULT_OPSET)


@functools.cache
def table() -> dict[Any, Any]:
    implemented = set(_decomp.get_onnx_implemented_overloads(registry()))
    return dict(_decomp.create_onnx_friendly_decomposition_table(implemented))


@functools.cache
def translated() -> frozenset[str]:
    return frozenset(map(target_name, _decomp.get_onnx_implemented_overloads(registry())))


def takes(op: str) -> bool:
    return op in translated() or is_bookkeeping(op)


def decompose(program: Any) -> Any:
    with torch.fx.experimental._config.patch(backed_size_oblivious=True):
        return program.run_decompositions(dict(table()))


def finish(graph_module: Any) -> str | None:
    model = ir.Model(ir.Graph([], [], nodes=[], name="main"), ir_version=10)
    stage = "promoting its dtypes"
    try:
        _fx_passes.insert_type_promotion_nodes(graph_module)
        graph = _fx_passes.remove_assertion_nodes(graph_module).graph
        stage = "translating it"
        _core._translate_fx_graph(
            graph, model, graph_like=model.graph, owned_graphs={}, lower="at_conversion", registry=registry()
        )
        stage = "optimizing its translation"
        _ir_passes.add_opset_imports(model)
        onnxscript.optimizer.optimize_ir(model)
    except Exception as error:
        cause: BaseException = error
        while cause.__cause__:
            cause = cause.__cause__
        if isinstance(cause, _errors.DispatchError):
            return f"no translation takes {'complex values' if 'complex-valued' in str(cause) else 'these arguments'}"
        return f"{stage} raises {type(cause).__name__}"
    return None


TOOL = Tool(decompose, finish)

# No operator sample is traced as these.
BITS = [{"when": {f"{side}.kind": ["int"]}, "fails": "translating it raises AttributeError"} for side in "ab"] + [{}]
SHIFT = [{"unsure": "a shift may fail as it is; fxport's archive for 2.10 multiplies or divides"}]
ON_SIZES: dict[str, Any] = {
    "aten.sym_numel.default": [{"into": ["aten.sym_size.int", "operator.mul"]}],
    **{"operator.and_": BITS, "operator.or_": BITS, "operator.lshift": SHIFT, "operator.rshift": SHIFT},
}


def describe(samples: Samples, journal: Journal) -> str:
    keys = {
        "name": "onnx",
        "version": f"PyTorch {torch.__version__} with onnxscript {onnxscript.__version__}",
        "dtypes": sorted(dtype_abbrs[dtype] for dtype in _core._TORCH_DTYPE_TO_ONNX),
        "assertions": "ignored",
        "prunes": True,
    }
    # The registry passes over the operators of a package that is not installed.
    names = [each.qualified_name.replace("::", ".") for each in get_torchlib_ops()]
    ops = {name for name in names if name.startswith("torchvision.")}
    # Some translations are for TorchScript's own overloads, which no exported graph has.
    ops |= {op for op in translated() if not op.startswith("aten.") or op in aten_overloads()}
    cases = cases_of(survey("onnx", TOOL, takes, samples, journal), takes, map(str, table()))
    return text_of("PyTorch (BSD-3-Clause) and onnxscript (MIT)", keys, ops, cases | ON_SIZES)
