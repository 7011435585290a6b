"""Cuts parts out of random models, runs each in PyTorch, and compares with the values in a run of the whole.

A part that is one of the model's steps is also called at other sizes, where it must refuse or do as the step does.
"""

import argparse
import contextlib
import copy
import io
import logging
import random
import re
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path

import torch
from differential.layered import inputs_of, random_program
from torch.fx import Interpreter
from torch.utils import _pytree as pytree
from watched import FXPORT

ROWS = [(8, 8), (10, 14), (12, 4), (14, 14), (7, 7), (9, 5), (16, 6)]
TRACED_ROWS = [(6, 6), (6, 10)]
REFUSALS = "no output is computed|both start and end|writes to memory|is outside the part|computes no value"
RAISED = RuntimeError, AssertionError, ValueError, IndexError


def copied(values):
    return pytree.tree_map_only(torch.Tensor, torch.clone, values)


def fxport(*args):
    return subprocess.run([FXPORT, *map(str, args)], capture_output=True, text=True)


class Run:
    """By a node's name: the value that it `made`, the operands as it `found` them, and all values as it `left` them."""

    def __init__(self, ep, inputs):
        self.inputs, self.live, self.found, self.left, self.nodes = inputs, {}, {}, {}, []
        stored = {**ep.state_dict, **ep.constants}
        weights = [stored[spec.target].detach() for spec in ep.graph_signature.input_specs if spec.target]
        with torch.no_grad():
            Recorder(ep.graph_module, self).run(*copied([*weights, *inputs]))

    def made(self, name):
        return self.left[name][name]


class Recorder(Interpreter):
    """It goes into no_grad and autocast blocks, as `extract` does."""

    def __init__(self, graph_module, record):
        super().__init__(graph_module)
        self.record = record

    def get_attr(self, target, args, kwargs):
        held = super().get_attr(target, args, kwargs)
        return Recorder(held, self.record).run if target.startswith("submod") else held

    def call_function(self, target, args, kwargs):
        if target is torch.ops.higher_order.wrap_with_autocast:
            with torch.autocast(*args[:4]):
                return args[4](*args[5:])
        if target is torch.ops.higher_order.wrap_with_set_grad_enabled:
            return args[1](*args[2:])
        return super().call_function(target, args, kwargs)

    def run_node(self, node):
        record = self.record
        found = copied({operand.name: self.env[operand] for operand in node.all_input_nodes})
        result = super().run_node(node)
        if node.name not in record.live or node.op == "output":
            record.live[node.name] = result
            record.found[node.name], record.left[node.name] = found, copied(record.live)
            record.nodes.append(node)
        return result


def runs_of(ep, path, dice):
    """At two sizes that the whole takes."""
    runs = []
    for rows in dice.sample(ROWS, len(ROWS)) + TRACED_ROWS:
        if len(runs) < 2 and not fxport("shapes", path, f"--dim=x:0={rows[0]}", f"--dim=y:0={rows[1]}").returncode:
            with contextlib.suppress(*RAISED):
                runs.append(Run(ep, inputs_of(rows)))
    return runs


def modules_of(node):
    return {key: path for key, (path, _) in node.meta.get("nn_module_stack", {}).items()}


def random_cut(ep, run, dice):
    values = [node for node in ep.graph.nodes if node.op == "call_function" or node.name in ("x", "y")]
    values = [node for node in values if torch.is_tensor(run.live[node.name])]
    modules = sorted({path for node in values for path in modules_of(node).values() if path.startswith("steps")})
    if modules and dice.random() < 0.4:
        return "--module", f"{dice.choice(modules)}@0"
    starts = dice.sample(values, min(dice.choice([0, 1, 1, 2, 2, 3]), len(values)))
    reached = set(starts)
    for node in ep.graph.nodes:
        if not starts or reached & set(node.all_input_nodes) and not node.name.startswith("sym_size"):
            reached.add(node)
    later = [node for node in values if node in reached and node not in starts and node.op != "placeholder"]
    ends = dice.sample(later, min(dice.choice([1, 1, 2, 0] if starts else [1, 2]), len(later)))
    flagged = [("--from", node) for node in starts] + [("--to", node) for node in ends]
    return tuple(word for flag, node in flagged for word in (flag, node.name))


def as_first_found(part, run, name):
    graphs = [held.graph for path, held in part.named_modules() if re.fullmatch(r"(submod_\d+\.?)*", path)]
    calls = {node.name for graph in graphs for node in graph.nodes if node.op == "call_function"}
    readers = (node.name for node in run.nodes if node.name in calls and not node.name.startswith("sym_size"))
    return next((run.found[reader][name] for reader in readers if name in run.found[reader]), run.made(name))


def end_of_first_call(run, module):
    calls = [node for node in run.nodes if node.op == "call_function"]
    key = next(key for node in calls for key, path in modules_of(node).items() if path == module)
    return [node.name for node in calls if key in modules_of(node)][-1]


def call(part, given):
    """It leaves the part's buffers as they were."""
    before = copied(dict(part.state_dict()))
    try:
        with torch.no_grad():
            return copied(pytree.tree_leaves(part(*copied(given))))
    finally:
        part.load_state_dict(before)


def compare_with_whole(cut, said, part, run):
    """Gives the part's arguments and results."""
    inputs, outputs = (re.findall(rf"^{role} +(\w+)", said, re.M) for role in ("input", "output"))
    starts, ends = ([name for flag, name in zip(cut[::2], cut[1::2]) if flag == key] for key in ("--from", "--to"))
    given = [run.made(name) if name in starts else as_first_found(part, run, name) for name in inputs]
    last = end_of_first_call(run, cut[1].split("@")[0]) if cut[0] == "--module" else "output"
    wanted = [run.made(name) for name in ends] or [run.left[last][name] for name in outputs]
    torch.testing.assert_close(call(part, given), wanted, equal_nan=True)
    return given, wanted


def eagerly(module, *inputs):
    with torch.no_grad(), torch.compiler.set_stance("force_eager"):
        return copy.deepcopy(module)(*inputs)


def is_same(a, b):
    return torch.is_tensor(a) and a.shape == b.shape and a.dtype == b.dtype and torch.allclose(a, b, atol=1e-5)


def compare_with_step(model, index, part, run, given, results, dice, counts):
    """Only where the part takes the step's operands, and gives its result alone."""
    operands, watched = [], copy.deepcopy(model)
    watched.steps[index].register_forward_pre_hook(lambda _, args: operands.extend(copied(args)))
    eagerly(watched, *copied(run.inputs))
    step = model.steps[index]
    places = [next((i for i in (0, 1) if is_same(tensor, operands[i])), None) for tensor in given]
    if None in places or len(set(places)) < len(places) or len(results) > 1:
        return
    is_one = model.operands[index][0] == model.operands[index][1]
    for attempt in range(8):
        others = inputs_of([dice.choice([dice.randint(2, 20), dice.randint(2, 70)]) for _ in range(2)])
        others = operands if attempt == 0 else others
        taken = [others[i].clone() if i in places else None for i in (0, 1)]
        try:
            wanted = eagerly(step, taken[0], taken[0] if is_one else taken[1])
        except (*RAISED, AttributeError, TypeError):
            continue
        if attempt == 0 and not is_same(results[0], wanted):
            return
        try:
            got = call(part, [others[i] for i in places])
        except RAISED:
            counts["calls at other sizes that a part refuses"] += 1
            continue
        torch.testing.assert_close(got, [wanted], msg=f"not as the step, at {[len(others[i]) for i in places]} rows")
        counts["calls at other sizes that give the numbers of the step"] += attempt > 0


def judge(seed, cuts, folder, counts):
    dice, whole, part = random.Random(seed), folder / f"{seed}.pt2", folder / "part.pt2"
    with contextlib.redirect_stderr(io.StringIO()):
        model, ep = random_program(seed)
    try:
        torch.export.save(ep, whole)
    except Exception:
        counts["models that PyTorch cannot export or save"] += 1
        return
    runs = runs_of(ep, whole, dice)
    counts["models" if runs else "models that fxport refuses, or that do not run"] += 1
    if not runs:
        print(f"seed {seed} has no run", fxport("check", whole).stderr[:500])
    for cut in dict.fromkeys([random_cut(ep, runs[0], dice) for _ in range(cuts if runs else 0)]):
        done = fxport("extract", whole, "-o", part, *cut)
        refusal = re.search(REFUSALS, done.stderr)
        if done.returncode and refusal:
            counts[f"cuts refused: {refusal[0]}"] += 1
            continue
        try:
            assert not done.returncode, done.stderr[-600:]
            loaded = torch.export.load(part).module()
            for run in runs:
                given, results = compare_with_whole(cut, done.stderr, loaded, run)
            if step := re.fullmatch(r"steps\.(\d+)@0", cut[1]):
                compare_with_step(model, int(step[1]), loaded, run, given, results, dice, counts)
            counts["parts that give the numbers of the whole"] += 1
        except Exception as error:
            print(f"seed {seed}, {' '.join(cut)}: {type(error).__name__} {str(error)[:600]}", flush=True)
            counts["faults"] += 1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="of the first model; each next one adds 1")
    parser.add_argument("--count", type=int, default=15, help="how many models")
    parser.add_argument("--cuts", type=int, default=10, help="tries for each")
    parser.add_argument("--keep", type=Path, help="a folder for the archives")
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    logging.disable(logging.CRITICAL)
    counts = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for seed in range(given.seed, given.seed + given.count):
            judge(seed, given.cuts, given.keep or Path(scratch), counts)
    for what, count in sorted(counts.items()):
        print(f"{count:8} {what}")
    return bool(counts["faults"]) or not counts["parts that give the numbers of the whole"]


if __name__ == "__main__":
    sys.exit(main())
