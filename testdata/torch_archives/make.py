"""Saves a small program with the PyTorch that runs this script, as RELEASE.pt2 beside it."""

import math
from pathlib import Path

import torch
from torch.export import Dim


class Model(torch.nn.Module):
    """Tied, strided and constant tensors, a mutation, several results, a subgraph, and an infinite literal."""

    def __init__(self) -> None:
        super().__init__()
        self.weight = torch.nn.Parameter(torch.arange(6.0).reshape(3, 2).t())
        self.tied = self.weight
        self.register_buffer("calls", torch.tensor([7]))
        self.table = torch.tensor([0.5, 1.5, 2.5])

    def forward(self, x: torch.Tensor, scale: int, *, extra: dict[str, torch.Tensor]) -> tuple[torch.Tensor, ...]:
        self.calls.add_(1)
        y = (x @ self.weight + self.table) * scale + extra["shift"]
        _, where = y.clamp(max=math.inf).max(1)
        z = torch.cond(x.sum() > 0, lambda t: t.sin(), lambda t: t.cos(), (y,))
        return z.reshape(x.shape[0] * 3), where


def main() -> None:
    rows = Dim("rows", min=3, max=64)
    program = torch.export.export(
        Model(),
        (torch.ones(4, 2), 3),
        {"extra": {"shift": torch.ones(4, 1)}},
        dynamic_shapes={"x": {0: rows}, "scale": None, "extra": {"shift": {0: rows}}},
    )
    for module in program.graph_module.modules():
        for node in module.graph.nodes:
            node.meta.pop("from_node", None)
            if "stack_trace" in node.meta:
                node.meta["stack_trace"] = 'File "model.py", line 1, in forward\n    y = f(x)'
    release = ".".join(torch.__version__.split(".")[:2])
    torch.export.save(program, Path(__file__).with_name(f"{release}.pt2"), extra_files={"note.txt": "kept"})


if __name__ == "__main__":
    main()
