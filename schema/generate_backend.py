"""Regenerate a file of schema/backends from the tool that this interpreter has installed.

    PYTHON schema/generate_backend.py core-aten
    PYTHON schema/generate_backend.py onnx
    PYTHON schema/generate_backend.py executorch --checkout PATH
    PYTHON schema/generate_backend.py aotinductor

The first two take about ten minutes each. Building fxport does not run this.
"""

from __future__ import annotations

import argparse
import importlib
from pathlib import Path

from backend_generator import journal, samples, tracing

MODULES = {"aotinductor": "aotinductor", "core-aten": "core_aten", "executorch": "executorch", "onnx": "onnx_tool"}

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("backend", choices=MODULES)
parser.add_argument("--checkout", type=Path, help="of ExecuTorch")
journal.add_options(parser)
options = parser.parse_args()
if (options.backend == "executorch") != bool(options.checkout):
    parser.error("--checkout goes with executorch")

tracing.prepare_torch()
describe = importlib.import_module(f"backend_generator.{MODULES[options.backend]}").describe
sources = [samples.Samples(options.cache), journal.Journal(options.cache, options.seconds)]
text = describe(*sources, *filter(None, [options.checkout]))
(Path(__file__).parent / "backends" / f"{options.backend}.yaml").write_text(text)
