"""The rules for numerical kernels against real calls, valid and damaged. ROUNDS and SEED widen the sweep."""

import json
import os
import unittest
import warnings

import torch
from kernel_calls import Dice, damaged, valid_calls
from kernel_graph import describe, diagnostics, result_types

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


def compared(calls):
    ran = outcomes(calls)
    return zip(calls, ran, diagnostics(calls, [each.get("result") for each in ran]))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    unittest.main()
