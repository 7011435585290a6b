"""Finds the kernels whose results differ between PyTorch releases. It takes minutes, and is not part of CI.

    NEWEST compare_releases.py record FOLDER    the aten calls of PyTorch's operator samples
    EACH compare_releases.py replay FOLDER      their results in the release of that interpreter
    ANY compare_releases.py compare FOLDER      the calls that two neighbouring releases answer differently

Each call is also made with zeros, tiny, large, tied and non-finite values in its operands. What `compare` lists
belongs in lib/torch/lower/changed_kernels.c.
"""

import collections
import itertools
import math
import os
import pickle
import random
import signal
import sys
import unittest
import warnings
from pathlib import Path

import numpy as np

SAMPLES = {"float32": 30, "float16": 8, "bfloat16": 3, "int64": 8, "int32": 3, "uint8": 3, "bool": 3, "complex64": 3}
MOST_ELEMENTS = 4096
UNDEFINED_VALUES = ("empty", "resize")

# Pickles hold these in place of PyTorch's own objects, so that every release reads them.
Values = collections.namedtuple("Values", "dtype array")
Constant = collections.namedtuple("Constant", "name")


def mapped(change, value):
    if isinstance(value, dict):
        return {key: mapped(change, item) for key, item in value.items()}
    if isinstance(value, list | tuple) and not isinstance(value, Values | Constant):
        return [mapped(change, item) for item in value]
    return change(value)


def frozen(value):
    if isinstance(value, torch.Tensor):
        if value.numel() > MOST_ELEMENTS:
            raise ValueError("too large")
        wide = value.float() if value.dtype == torch.bfloat16 else value
        return Values(str(value.dtype).removeprefix("torch."), wide.numpy(force=True).copy())
    if isinstance(value, torch.dtype | torch.layout | torch.memory_format):
        return Constant(str(value).removeprefix("torch."))
    return str(value) if isinstance(value, torch.device) else value


def thawed(value):
    if isinstance(value, Values):
        return torch.from_numpy(value.array.copy()).to(getattr(torch, value.dtype))
    return getattr(torch, value.name) if isinstance(value, Constant) else value


def with_edge(edge, value):
    if not isinstance(value, Values) or value.array.dtype.kind not in "bfc":
        return value
    array = value.array.copy()
    if array.dtype.kind == "b":
        array[...] = edge == "large"
    elif edge in ("nan", "inf"):
        array.flat[::3] = [math.nan] if edge == "nan" else [math.inf, -math.inf]
    else:
        array[...] = (
            np.round(array * 2) / 2 if edge == "ties" else array * {"zeros": 0, "tiny": 2**-9, "large": 99}[edge]
        )
    return Values(value.dtype, array)


def record(folder):
    sys.modules.setdefault("expecttest", unittest)  # the samples need no more of it than a TestCase
    from torch.testing._internal.common_methods_invocations import op_db
    from torch.utils._python_dispatch import TorchDispatchMode

    calls = {}

    class Recorder(TorchDispatchMode):
        def __torch_dispatch__(self, op, types, args=(), kwargs=None):
            operands = mapped(frozen, [args, kwargs or {}])
            calls.setdefault(described(str(op), "", operands), (str(op), operands))
            return op(*args, **(kwargs or {}))

    for info, (name, count) in itertools.product(op_db, SAMPLES.items()):
        dtype = getattr(torch, name)
        if not info.supports_dtype(dtype, "cpu"):
            continue
        # Without autograd, composite operators reach the recorder whole, as they stand in an exported graph.
        with torch.inference_mode():
            try:
                samples = list(itertools.islice(info.sample_inputs("cpu", dtype, set_seed=False), 8 * count))
            except Exception:
                continue
            for sample in random.Random(0).sample(samples, min(count, len(samples))):
                try:
                    with Recorder():
                        info.op(sample.input, *sample.args, **sample.kwargs)
                except Exception:
                    pass
    varied = {}
    for op, operands in calls.values():
        if op.startswith("aten.") and not any(word in op for word in UNDEFINED_VALUES):
            for edge in ("plain", "zeros", "tiny", "large", "ties", "nan", "inf"):
                edged = operands if edge == "plain" else mapped(lambda v, edge=edge: with_edge(edge, v), operands)
                varied.setdefault(pickle.dumps((op, edged)), (op, edge, edged))
    (folder / "calls").write_bytes(pickle.dumps(list(varied.values())))
    print(len(varied), "calls of", len({op for op, _, _ in varied.values()}), "overloads")


def outcome(op, operands):
    try:
        _, name, overload = op.split(".")
        args, kwargs = mapped(thawed, operands)
        torch.default_generator.manual_seed(0)
        return mapped(frozen, [getattr(getattr(torch.ops.aten, name), overload)(*args, **kwargs)])
    except Exception as error:
        return str(error).partition("\n")[0]


def results_in(path):
    with path.open("rb") as file:
        while file.peek(1):
            yield pickle.load(file)


def replay(folder):
    """Some kernels crash or hang on odd values, so the calls run in a child that can be replaced."""
    calls = pickle.loads((folder / "calls").read_bytes())
    path = folder / f"{'.'.join(torch.__version__.split('.')[:2])}.results"
    with path.open("wb", buffering=0) as file:
        while (done := sum(1 for _ in results_in(path))) < len(calls):
            if os.fork() == 0:
                os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
                os.dup2(2, 1)
                for op, _, operands in calls[done:]:
                    signal.setitimer(signal.ITIMER_VIRTUAL, 2)
                    file.write(pickle.dumps(outcome(op, operands)))
                os._exit(0)
            if os.wait()[1]:
                file.write(pickle.dumps("crashed"))


def difference(a, b):
    """What two results differ in, beyond rounding; None if nothing."""
    if isinstance(a, list) and isinstance(b, list):
        return "count" if len(a) != len(b) else next(filter(None, map(difference, a, b)), None)
    if not (isinstance(a, Values) and isinstance(b, Values)):
        return None if repr(a) == repr(b) else "values"
    if (a.dtype, a.array.shape) != (b.dtype, b.array.shape):
        return "type"
    if a.array.tobytes() == b.array.tobytes():
        return None
    if a.array.dtype.kind not in "fc":
        return "values"
    tolerance = {"float16": 2e-2, "bfloat16": 1e-1}.get(a.dtype, 1e-3)
    scale = np.abs(a.array[np.isfinite(a.array)]).max(initial=1e-3)
    return None if np.allclose(a.array, b.array, tolerance, tolerance * scale, equal_nan=True) else "values"


def described(op, edge, operands):
    shown = mapped(lambda v: f"{v.dtype}{list(v.array.shape)}" if isinstance(v, Values) else v, operands)
    return f"{op} {edge} {shown}".replace("'", "")


def compare(folder):
    calls = pickle.loads((folder / "calls").read_bytes())
    paths = sorted(folder.glob("*.results"), key=lambda path: int(path.stem.partition(".")[2]))
    found = collections.defaultdict(list)
    for number, (call, *results) in enumerate(zip(calls, *map(results_in, paths))):
        raising = [path.stem for path, result in zip(paths, results) if isinstance(result, str)]
        if call[1] == "plain" and 0 < len(raising) < len(paths):
            found[call[0], " ".join(raising), "raises"].append(number)
        ran = [(path.stem, result) for path, result in zip(paths, results) if not isinstance(result, str)]
        for (old, before), (new, after) in itertools.pairwise(ran):
            if what := difference(before, after):
                found[call[0], f"{old} to {new}", what].append(number)
    for (_, releases, what), numbers in sorted(found.items()):
        edges = collections.Counter(calls[number][1] for number in numbers)
        print(f"{releases}: {what} {dict(edges)}, as call {numbers[0]}: {described(*calls[numbers[0]])}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    if sys.argv[1] != "compare":
        import torch

        torch.set_num_threads(1)
    {"record": record, "replay": replay, "compare": compare}[sys.argv[1]](Path(sys.argv[2]))
