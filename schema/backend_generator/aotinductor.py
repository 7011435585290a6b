"""AOTInductor, which calls PyTorch's own kernel for any operator that it cannot compile."""

from __future__ import annotations

import torch
from torch._inductor.codegen.cpp_utils import DTYPE_TO_ATEN
from torch.utils._dtype_abbrs import dtype_abbrs

from .backend_file import text_of
from .journal import Journal
from .samples import Samples


def describe(samples: Samples, journal: Journal) -> str:
    keys = {
        "name": "aotinductor",
        "version": f"PyTorch {torch.__version__}",
        "dtypes": sorted(dtype_abbrs[dtype] for dtype in DTYPE_TO_ATEN),
        "assertions": "kept",
        "prunes": True,
        "needs_examples": True,
    }
    cases = {"higher_order.associative_scan": [{"unsure": "it is compiled only for some devices and bodies"}]}
    return text_of("PyTorch (BSD-3-Clause)", keys, ["*"], cases)
