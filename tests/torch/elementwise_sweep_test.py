"""Calls each pointwise, reducing, creating and loss operator with seeded random arguments, valid or not, on real
tensors. fxport must refuse the calls that PyTorch refuses, and give the others their types and no wrong strides.

    PYTHON tests/torch/elementwise_sweep_test.py [--calls N] [--seed N] [REGEX]
"""

import argparse
import collections
import itertools
import json
import os
import random
import re
import resource
import subprocess
import sys
import warnings
from pathlib import Path

import torch
from known_differences import ELEMENTWISE, FXPORT_REFUSES, OTHER_TYPE, PYTORCH_REFUSES, Difference, excuse, outdated
from torch.fx.graph import dtype_abbrs

ROOT = Path(__file__).resolve().parents[2]
FXPORT = os.environ.get("FXPORT", str(ROOT / "build/fxport"))
FAMILIES = "activation calculus copy creation distance foreach loss pointwise random reduction sorting statistics"

DTYPES = [torch.float32] * 5 + [torch.int64] * 2 + [torch.bool, torch.uint8, torch.int8, torch.int32]
DTYPES += [torch.float16, torch.bfloat16, torch.float64, torch.complex64, torch.complex128]
RARE_DTYPES = [torch.uint16, torch.uint64, torch.float8_e4m3fn]
SHAPES = [(), (), (1,), (3,), (3,), (4,), (2, 3), (2, 3), (2, 3), (4, 4), (2, 1), (1, 3), (2, 3, 4), (3, 1, 2)]
SHAPES += [(2, 3, 4, 2), (0,), (0, 3), (2, 0)]
INTEGERS = {
    "dim": [0, 0, 1, -1, -1, -2, 2],
    "reduction": [0, 0, 1, 2],
    "ignore_index": [-100, -100, 1],
    "edge_order": [1, 1, 2, 3],
    "mode": [0, 0, 0, 1],
    "blank": [0, 0, 1, 5],
}
STRINGS = {
    "approximate": ["none", "tanh"],
    "rounding_mode": ["floor", "trunc"],
    "interpolation": ["linear", "nearest"],
    "side": ["left", "right"],
}
LEFT_OUT = {"generator", "layout", "device", "pin_memory"}
MEMORY_FOR_CALLS = 512 << 20


class Tensor(collections.namedtuple("Tensor", "dtype shape transposed", defaults=[False])):
    def filled(self, value):
        if not self.transposed:
            return torch.full(self.shape, value, dtype=self.dtype)
        return torch.full(self.shape[::-1], value, dtype=self.dtype).permute(*reversed(range(len(self.shape))))

    def __str__(self):
        strides = list(self.filled(0).stride()) if self.transposed else ""
        return f"{dtype_abbrs[self.dtype]}{list(self.shape)}{strides}"


class Arguments:
    """Most tensors of one call share a dtype and a shape, or few calls would be valid."""

    def __init__(self, rng, operator):
        self.rng, self.operator = rng, operator
        self.dtype, self.shape = self.often(rng.choice(DTYPES), RARE_DTYPES, 0.93), rng.choice(SHAPES)
        self.transposed = rng.random() < 0.25
        if "ctc" in operator or "2d" in operator:
            self.dtype, self.shape = torch.float32, rng.choice([(3, 2, 4), (3, 4), (2, 3, 4, 2)])

    def often(self, usual, others, share=0.8):
        return usual if self.rng.random() < share else self.rng.choice(others)

    def tensor(self, name):
        dtype, shape, classes = self.dtype, self.shape, self.shape[1:2] if len(self.shape) > 1 else self.shape
        by_class = re.search("nll_loss|^cross_entropy|multi_margin", self.operator) and "poisson" not in self.operator
        if name in ("mask", "condition"):
            dtype = torch.bool
        elif name in ("sorter", "fweights") or (name == "target" and "multilabel" in self.operator):
            dtype = torch.int64
        elif name == "target" and by_class and self.rng.random() < 0.8:
            dtype, shape = torch.int64, shape[:1] + shape[2:] if len(shape) > 1 else ()
        elif name == "target" and "cosine" in self.operator:
            shape = shape[:-1]
        elif name == "targets" or name.endswith("_lengths"):
            dtype, shape = torch.int64, (2, 3) if name == "targets" else (2,)
        elif name == "weight" and (by_class or "prelu" in self.operator):
            shape = classes
        if name in ("value", "start", "high", "total_weight") or (name == "end" and "space" in self.operator):
            shape = ()
        elif name in ("boundaries", "bins", "q", "spacing", "fweights", "aweights"):
            shape = shape[-1:]
        shape = self.often(shape, SHAPES)
        return Tensor(self.often(dtype, DTYPES), shape, self.transposed and len(shape) > 1 and self.rng.random() < 0.8)

    def value(self, name, kind):
        rng = self.rng
        if kind.startswith("Optional["):
            return None if rng.random() < 0.35 else self.value(name, kind[len("Optional[") : -1])
        if name == "size":
            return list(self.often(self.shape, [(-1,), (2, -3)], 0.95))
        if kind.startswith("List["):
            count = 2 if "foreach" in self.operator or "ctc" in self.operator else rng.choice([0, 1, 1, 2, 2, 3])
            return [self.value(name, kind[len("List[") : -1]) for _ in range(self.often(count, [1, 3], 0.95))]
        if kind == "Tensor":
            return self.tensor(name)
        if kind == "ScalarType":
            return self.often(self.dtype, DTYPES, 0.5)
        if kind == "MemoryFormat":
            return rng.choice([torch.contiguous_format, torch.preserve_format, torch.channels_last])
        if kind == "Device":
            return torch.device("cpu")
        if kind == "str":
            return self.often(rng.choice(STRINGS[name]), ["other"], 0.9)
        if kind == "bool":
            return rng.random() < 0.5
        if kind == "float":
            return rng.choice([0.5, 0.5, 0.25, 0.0, 1.0, 2.0, -1.0])
        if kind == "number":
            # In a range, the number is also a length.
            far = -1e4 if re.match("a?range", self.operator) else -1e9
            return rng.choice([1, 2, 2, 3, 0, -1, 0.5, 2.5, 2.0, -1.5, True, 1.5j, 300, far])
        return rng.choice(INTEGERS.get(name.removesuffix("s"), [0, 1, 1, 2, 2, 3, 5, -1]))

    def for_schema(self, schema):
        chosen = {}
        for parameter in schema.arguments:
            kind = str(parameter.real_type).replace("SymInt", "int")
            if parameter.is_out:
                out = Tensor(torch.int64 if "indices" in parameter.name else self.dtype, (7,))
                chosen[parameter.name] = [out, out] if kind.startswith("List") else out
            elif parameter.name == "stride":
                chosen["stride"] = [self.rng.choice([1, 2, 5]) for _ in self.often(self.shape, SHAPES)]
            elif parameter.name in LEFT_OUT and kind.startswith("Optional"):
                chosen |= {} if parameter.has_default_value() else {parameter.name: None}
            elif not parameter.has_default_value() or self.rng.random() < 0.55:
                chosen[parameter.name] = self.value(parameter.name, kind)
        return chosen


def overloads():
    """The overloads that the families name, with their in-place and out= variants."""
    text = "".join((ROOT / f"schema/rules/{family}.yaml").read_text() for family in FAMILIES.split())
    listed = {
        entry for entries in re.findall(r"ops: \[(.*?)\]", text, re.S) for entry in re.findall(r"[\w.]+", entries)
    }
    dispatched = set(torch._C._dispatch_get_all_op_names())
    for name in sorted({entry.partition(".")[0] + ending for entry in listed for ending in ("", "_")}):
        for overload in getattr(torch.ops.aten, name).overloads() if hasattr(torch.ops.aten, name) else ():
            op = getattr(getattr(torch.ops.aten, name), overload)
            spellings = {f"{base}{end}" for base in (name, name[:-1]) for end in ("", f".{overload}")}
            if spellings & listed and op.name() in dispatched and not re.search(r"_foreach.*out$", op.name()):
                yield f"{name}.{overload}", op


def realize(name, value):
    if isinstance(value, Tensor):
        return value.filled(0 if name in ("target", "sorter") else 1)
    return [realize(name, item) for item in value] if isinstance(value, list) else value


class Graph:
    def __init__(self):
        self.inputs, self.lines, self.owners = {}, [], {}

    def spell(self, value):
        if isinstance(value, Tensor):
            name = f"x{len(self.inputs)}"
            self.inputs[name] = value
            return f"%{name}"
        return f"[{', '.join(map(self.spell, value))}]" if isinstance(value, list) else str(value)

    def add(self, call, target, arguments, result):
        name = f"n{len(self.lines)}"
        claim = f" : {result['type']}" if isinstance(result, dict) else ""
        self.lines.append(f"%{name}{claim} = call_function[target={target}]({arguments})")
        self.owners[name] = call
        for axis, stride in result.get("strides", ()) if claim else ():
            self.add(call, "aten.sym_stride.int", f"args = (%{name}, {axis})", {"type": f"Sym({stride})"})
        for index, item in enumerate(result) if isinstance(result, list) else ():
            self.add(call, "operator.getitem", f"args = (%{name}, {index})", item)

    def add_call(self, call, name, chosen, result):
        keywords = ", ".join(f"{key}: {self.spell(value)}" for key, value in chosen.items())
        self.add(call, f"aten.{name}", f"args = (), kwargs = {{{keywords}}}", result)

    def faults(self):
        """The first error of each call that has one. A stride that fxport does not know is only a warning."""
        spec = "".join(f"  {name}: {tensor}cpu\n" for name, tensor in self.inputs.items())
        lines = [f"%{name} = placeholder[target={name}]" for name in self.inputs] + self.lines + ["return ()"]
        text = f"---\ninputs:\n{spec}---\ngraph():\n" + "".join(f"    {line}\n" for line in lines)
        command = [FXPORT, "check", "-", "--target", "fxport", "--format", "json"]
        done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
        assert done.returncode in (0, 1), done.stderr
        found = json.loads(done.stdout)["diagnostics"]
        found = [fault for fault in found if fault["severity"] == "error" or "sym_stride" not in fault["message"]]
        assert all(fault.get("node") in self.owners for fault in found), found[:3]
        return {self.owners[fault["node"]]: fault for fault in reversed(found)}


def show(value):
    return f"[{', '.join(map(show, value))}]" if isinstance(value, list) else str(value)


def describe(result):
    if isinstance(result, torch.Tensor):
        strides = [(axis, result.stride(axis)) for axis in range(result.ndim) if result.shape[axis] > 1]
        return {"type": str(Tensor(result.dtype, result.shape)), "strides": strides if result.numel() else []}
    return [describe(item) for item in result or ()]


def attempt(op, candidates):
    """The result for the first of these arguments that PyTorch takes, or else its last refusal."""
    refusal = "nothing to try"
    for chosen in candidates:
        try:
            return {"result": describe(op(**{key: realize(key, value) for key, value in chosen.items()}))}
        except (RuntimeError, ValueError, IndexError, TypeError) as error:
            refusal = str(error).partition("\n")[0]
    return {"refusal": refusal}


def cap_memory():
    """A call that asks for gigabytes is to fail the test, not the machine."""
    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (in_use + MEMORY_FOR_CALLS,) * 2)


def outcomes(calls):
    """Runs the calls in child processes, because some invalid arguments crash PyTorch."""
    found = []
    while len(found) < len(calls):
        reading, writing = os.pipe()
        child = os.fork()
        if not child:
            try:
                cap_memory()
                # PyTorch's C++ side would print thousands of warnings.
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())
                for op, candidates in calls[len(found) :]:
                    os.write(writing, f"{json.dumps(attempt(op, candidates))}\n".encode())
            finally:
                os._exit(0)
        os.close(writing)
        with open(reading) as lines:
            found += map(json.loads, lines)
        os.waitpid(child, 0)
        found += [{"refusal": "a crash"}] * (len(found) < len(calls))
    return found


def draw_calls(name, op, options):
    rng = random.Random(f"{options.seed} {name}")
    drawn = (Arguments(rng, name).for_schema(op._schema) for _ in range(options.calls))
    return {f"{name}({', '.join(f'{key}={show(value)}' for key, value in call.items())})": call for call in drawn}


def differences(name, calls, results, counts):
    graph = Graph()
    # bcomplex32 is new in PyTorch 2.14, and no archive can hold it.
    judged = {call: outcome for call, outcome in zip(calls, results) if not re.search("bc32|BComplex", str(outcome))}
    for call, outcome in judged.items():
        graph.add_call(call, name, calls[call], outcome.get("result"))
    faults = graph.faults()
    for call, outcome in judged.items():
        counts["ran" if "result" in outcome else "refused"] += 1
        fault, args = faults.get(call), with_tensors(calls[call], lambda t: t._replace(dtype=dtype_abbrs[t.dtype]))
        if "result" in outcome and fault:
            kind = OTHER_TYPE if fault["code"] in ("annotation-mismatch", "data-dependent") else FXPORT_REFUSES
            yield call, Difference(kind, name, fault["message"], args)
        elif "refusal" in outcome and not fault:
            yield call, Difference(PYTORCH_REFUSES, name, outcome["refusal"], args)


def with_tensors(value, change):
    if isinstance(value, dict):
        return {key: with_tensors(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [with_tensors(item, change) for item in value]
    return change(value) if isinstance(value, Tensor) else value


def variations(op, chosen, difference):
    """Arguments like the call's, which show what a difference hangs on."""
    if difference.kind == FXPORT_REFUSES:
        yield with_tensors(chosen, lambda t: t._replace(shape=tuple(size or 2 for size in t.shape)))
        return
    outs = [each.name for each in op._schema.arguments if each.is_out and isinstance(chosen[each.name], Tensor)]
    for dtypes in itertools.product(dict.fromkeys([*DTYPES, *RARE_DTYPES, torch.int16]), repeat=len(outs)):
        yield chosen | {name: chosen[name]._replace(dtype=dtype) for name, dtype in zip(outs, dtypes)}


def facts_from(difference, varied):
    if difference.kind == FXPORT_REFUSES:
        return frozenset(["fails once no operand is empty"] if "refusal" in varied else [])
    return frozenset(["runs with another dtype of out="] if "result" in varied else [])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pattern", nargs="?", default="", metavar="REGEX", help="only these operators")
    parser.add_argument("--calls", type=int, default=40, help="for each overload")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    counts = collections.Counter()
    plan = [(name, op, draw_calls(name, op, options)) for name, op in overloads() if re.search(options.pattern, name)]
    results = iter(outcomes([(op, [chosen]) for _, op, calls in plan for chosen in calls.values()]))
    counts["overloads"] = len(plan)
    found = [
        (call, difference, (op, variations(op, calls[call], difference)))
        for name, op, calls in plan
        for call, difference in differences(name, calls, results, counts)
    ]
    faults = []
    for (call, difference, _), varied in zip(found, outcomes([experiment for _, _, experiment in found])):
        difference.facts = facts_from(difference, varied)
        if not excuse(ELEMENTWISE, difference, counts):
            faults.append(f"{call}: {difference.kind}: {difference.message}")
    if options == parser.parse_args([]):
        faults += outdated(ELEMENTWISE, counts)
    print(*faults, *(f"{count:8} {what}" for what, count in sorted(counts.items())), sep="\n")
    return int(bool(faults) or not counts["ran"])


if __name__ == "__main__":
    sys.exit(main())
