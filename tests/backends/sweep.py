"""Holds `check --backend` against the real tool, on the operator samples that its file was not generated from.

    PYTHON tests/backends/sweep.py onnx|core-aten

An overload agrees if every one of its samples does. "Cannot tell" counts against agreement.
"""

import argparse
import collections
import functools
import io
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import torch

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "schema"))

from backend_generator import exploring, journal, samples, tracing  # noqa: E402

FXPORT = os.environ.get("FXPORT", str(ROOT / "build/fxport"))
LEAST_AGREEMENT, MOST_FALSE_OKS = 97, 1
# The generator was given more calls of these because of what this sweep showed, so they go on counting as false oks.
CORRECTED = {
    "onnx": {"aten.isin.Tensor_Tensor", "aten.unbind.int"},
    "core-aten": {"aten.isin.Tensor_Tensor", "aten.alpha_dropout.default", "aten.feature_alpha_dropout.default"},
}


def converts_to_onnx(program):
    return torch.onnx.export(program, verbose=False) is not None


def decomposes_to_core(program):
    """Assertions compute nothing, and have no tag."""
    targets = [node.target for node in program.run_decompositions().graph.nodes]
    ops = [op for op in targets if isinstance(op, torch._ops.OpOverload)]
    return all(torch.Tag.core in op.tags or str(op).startswith(("aten._assert_", "aten.sym_constrain_")) for op in ops)


TOOLS = {"onnx": converts_to_onnx, "core-aten": decomposes_to_core}


def unseen(every, op):
    """An overload in place has the cases of its functional twin, so it gets the calls that the twin held out."""
    twin = exploring.functional_twin(op, set(every.ops))
    if not twin:
        return every.split(op)[1]
    calls = [samples.Call(op, call.given) for call in every.split(twin)[1]]
    return [call for call in calls if call.is_valid()]


def chosen(op, held_out):
    """Two samples in the operator's usual dtype, and one in another."""
    usual = [call for call in held_out if exploring.main_dtype(call) == exploring.main_dtype(held_out[0])]
    others = [call for call in held_out if exploring.main_dtype(call) != exploring.main_dtype(held_out[0])]
    dice = random.Random(op)
    return dice.sample(usual, min(2, len(usual))) + dice.sample(others, min(1, len(others)))


def tried(tool, every, op):
    """Each sample in words, as a file, and whether the tool takes it."""
    results = []
    for call in chosen(op, unseen(every, op)):
        saved = io.BytesIO()
        try:
            program = tracing.export([call])
            torch.export.save(program, saved)
        except Exception:
            continue
        if all(str(node.target) != op for node in program.graph.nodes):
            continue
        try:
            passes = tool(program)
        except Exception:
            passes = False
        results.append((call.text(), saved.getvalue(), passes))
    return results


def verdicts(backend, files):
    with tempfile.TemporaryDirectory() as folder:
        for number, content in enumerate(files):
            Path(folder, f"{number:06}.pt2").write_bytes(content)
        command = [FXPORT, "check", folder, "--backend", backend, "--no-config", "--format", "json"]
        lines = subprocess.run(command, capture_output=True, text=True, check=False).stdout.splitlines()
    assert len(lines) == len(files)
    return [json.loads(line)["backends"][0]["verdict"] for line in lines]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backend", choices=TOOLS)
    journal.add_options(parser)
    options = parser.parse_args()
    tracing.prepare_torch()
    if options.backend == "onnx":  # each export builds the same registry, which takes ten times as long as the rest
        from torch.onnx._internal.exporter._registration import ONNXRegistry

        ONNXRegistry.from_torchlib = staticmethod(functools.cache(ONNXRegistry.from_torchlib))
    every, kept = samples.Samples(options.cache), journal.Journal(options.cache, options.seconds)
    work = functools.partial(tried, TOOLS[options.backend], every)
    rows = [
        (op, *row)
        for op in every.ops
        for row in kept.entry(f"sweep-{options.backend}", op, functools.partial(work, op))
    ]

    faults = collections.defaultdict(set, {"false ok": set(CORRECTED[options.backend])})
    for (op, text, _, passes), verdict in zip(rows, verdicts(options.backend, [row[2] for row in rows])):
        if verdict != ("ok" if passes else "failed"):
            kind = {"ok": "false ok", "failed": "false error"}.get(verdict, "cannot tell")
            faults[kind].add(op)
            print(f"{kind}: {text}")
    count = len({row[0] for row in rows})
    agreement, false_oks = 100 - 100 * len(set().union(*faults.values())) / count, 100 * len(faults["false ok"]) / count
    print(f"{len(rows)} samples of {count} overloads, of which the tool takes {sum(row[3] for row in rows)}")
    print(
        f"{agreement:.1f}% of overloads agree;",
        ", ".join(f"{kind}: {len(ops)}" for kind, ops in sorted(faults.items())),
    )
    return agreement < LEAST_AGREEMENT or false_oks >= MOST_FALSE_OKS


if __name__ == "__main__":
    sys.exit(main())
