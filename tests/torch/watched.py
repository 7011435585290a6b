"""A real run of an exported program, for the tests of `cost` and `extract`."""

import json
import os
import re
import subprocess
from pathlib import Path

import torch
from torch.fx import Interpreter
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils import _pytree as pytree
from torch.utils.flop_counter import FlopCounterMode

FXPORT = os.environ.get("FXPORT", str(Path(__file__).resolve().parents[2] / "build/fxport"))


def storages(*values):
    tensors = [leaf for leaf in pytree.tree_leaves(values) if torch.is_tensor(leaf)]
    return {tensor.untyped_storage().data_ptr(): tensor.untyped_storage().nbytes() for tensor in tensors}


class Watched(Interpreter):
    """`peak` is the most bytes that results held at once, and `values` has each value as it was made."""

    def __init__(self, ep, *inputs):
        super().__init__(ep.graph_module)
        self.given, self.peak, self.values = set(), 0, {}
        stored = {**ep.state_dict, **ep.constants}
        weights = [stored[spec.target].detach().clone() for spec in ep.graph_signature.input_specs if spec.target]
        with torch.no_grad():
            self.run(*weights, *pytree.tree_leaves(inputs))

    def run_node(self, node):
        result = super().run_node(node)
        self.values[node.name] = result.clone() if torch.is_tensor(result) else result
        if node.op != "call_function":
            self.given |= set(storages(result))
            return result
        held = storages(result, *self.env.values())
        self.peak = max(self.peak, sum(size for start, size in held.items() if start not in self.given))
        return result if node.users else None


def counted_flops(model, *inputs):
    """PyTorch's counter has no formula for the CPU's fused attention, so attention runs as matrix products."""
    with sdpa_kernel(SDPBackend.MATH), FlopCounterMode(display=False) as counter:
        model(*inputs)
    return counter.get_total_flops()


def fxport(*args):
    done = subprocess.run([FXPORT, *map(str, args)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def cost(ep, path, *inputs):
    """At the sizes of these inputs."""
    given = zip(ep.graph_signature.user_inputs, pytree.tree_leaves(inputs))
    sizes = [f"--dim={name}:{axis}={size}" for name, tensor in given for axis, size in enumerate(tensor.shape)]
    return json.loads(fxport("cost", path, "--json", *sizes).stdout)


def extract(path, part, *flags):
    """The names of the part's inputs, and of its outputs."""
    said = fxport("extract", path, "-o", part, *flags).stderr
    return [re.findall(rf"^{role} +(\w+)", said, re.M) for role in ("input", "output")]
