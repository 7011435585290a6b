"""The rules for numerical kernels against real calls, valid and damaged. ROUNDS and SEED widen the sweep."""

import json
import os
import unittest
import warnings
from collections import Counter

import torch
from kernel_calls import Dice, damaged, overload, valid_calls
from kernel_graph import describe, diagnostics, result_types
from known_differences import FXPORT_REFUSES, KERNELS, OTHER_TYPE, PYTORCH_REFUSES, Difference, excuse, outdated

ROUNDS, SEED = int(os.environ.get("ROUNDS", "8")), int(os.environ.get("SEED", "0"))


def outcome(call):
    try:
        return {"result": result_types(call)}
    except torch.linalg.LinAlgError:
        return {}
    except Exception as error:
        return {"error": str(error).partition("\n")[0]}


def outcomes(calls):
    """Some kernels crash on bad arguments, so each call runs in a child that can be replaced."""
    found = []
    while len(found) < len(calls):
        reading, writing = os.pipe()
        if (child := os.fork()) == 0:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
            os.dup2(2, 1)
            for call in calls[len(found) :]:
                os.write(writing, json.dumps(outcome(call)).encode() + b"\n")
            os._exit(0)
        os.close(writing)
        with os.fdopen(reading) as lines:
            found += map(json.loads, lines)
        if os.waitpid(child, 0)[1]:
            found.append({})
    return found[: len(calls)]


def difference_in(call, ran, said):
    args = dict(zip((each.name for each in overload(call.op)._schema.arguments), call.args)) | call.kwargs
    if "error" in ran and not said:
        return Difference(PYTORCH_REFUSES, call.op, ran["error"], args)
    if "result" in ran and said:
        kind = OTHER_TYPE if said[0]["code"] == "annotation-mismatch" else FXPORT_REFUSES
        return Difference(kind, call.op, said[0]["message"], args)
    return None


def compared(calls):
    ran = outcomes(calls)
    return zip(calls, ran, diagnostics(calls, [each.get("result") for each in ran]))


class KernelTest(unittest.TestCase):
    maxDiff = None

    def test_valid_calls_have_pytorch_s_types(self):
        wrong = [
            f"{describe(call)}: {said[0]['message'] if said else ran}"
            for call, ran, said in compared(valid_calls(ROUNDS, SEED))
            if said or "error" in ran
        ]
        self.assertEqual(wrong, [])

    def test_damaged_calls_get_pytorch_s_verdict(self):
        dice = Dice(SEED)
        calls = [damaged(call, dice) for call in valid_calls(ROUNDS, SEED) for _ in range(4)]
        wrong, counts = [], Counter()
        for call, ran, said in compared(calls):
            difference = difference_in(call, ran, said)
            if difference and not excuse(KERNELS, difference, counts):
                wrong.append(f"{describe(call)}: {difference.kind}: {difference.message}")
        self.assertEqual(wrong, [])
        if (ROUNDS, SEED) == (8, 0):
            self.assertEqual(outdated(KERNELS, counts), [])


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    unittest.main()
