"""The rules for numerical kernels against real calls, valid and damaged. ROUNDS and SEED widen the sweep."""

import json
import os
import re
import unittest
import warnings

import torch
from kernel_calls import Dice, damaged, valid_calls
from kernel_graph import describe, diagnostics, result_types

ROUNDS, SEED = int(os.environ.get("ROUNDS", "8")), int(os.environ.get("SEED", "0"))

# Failures that come from values, or from limits of one release or backend, which fxport does not state.
NOT_ABOUT_TYPES = re.compile(
    "`zero_point` must be between|Pivots given to|window overlap add|quantization range must include|"
    "Subtraction, the `-` operator|INTERNAL ASSERT|to be greater than 0, got 0|Expected LU_pivots to have shape|"
    "cannot reshape tensor of 0 elements"
)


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


def gives_nonsense(call):
    """On empty or broadcast operands, these return a shape that is not their definition's."""
    return call.op == "_trilinear" or (call.op == "addmv" and 0 in call.args[1].shape)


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
        wrong, stricter = [], 0
        for call, ran, said in compared([call for call in calls if not gives_nonsense(call)]):
            if "error" in ran and not said and not NOT_ABOUT_TYPES.search(ran["error"]):
                wrong.append(f"{describe(call)}: accepted, but {ran['error']}")
            elif "result" in ran and said and said[0]["code"] == "annotation-mismatch":
                wrong.append(f"{describe(call)}: {said[0]['message']}")
            stricter += "result" in ran and bool(said)
        self.assertEqual(wrong, [])
        # Some kernels check nothing, and read past a short operand; fxport refuses those calls.
        self.assertLess(stricter, 0.03 * len(calls))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    unittest.main()
