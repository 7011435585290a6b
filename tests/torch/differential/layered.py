"""Random live models made of submodules. Each value is a matrix of four columns, and its rows vary."""

import copy
import random

import torch
import torch.nn.functional as F
from torch import nn
from torch.export import Dim


def without_grad(s, a, b):
    with torch.no_grad():
        return s.fc(a.cos()) + b.sum(0)


def in_bfloat16(s, a, b):
    with torch.autocast("cpu", torch.bfloat16):
        return s.fc(a.sin()).tanh().float()


def filled(s, a, b):
    out = a.new_zeros(a.shape[0], 4)
    out[:, :2] = a[:, 2:]
    out[:, 1:] += b.sum(0)[1:]
    return out


def counted(s, a, b):
    count = (a[:, 0] > 0).sum().item()
    torch._check(count >= 0)
    torch._check(count <= a.shape[0])
    return torch.cat([b, b.new_ones(count, 4)])


def looped(s, a, b):
    start = torch.tensor(0), a.contiguous()
    return torch.while_loop(lambda i, t: i < 2, lambda i, t: (i + 1, s.fc(t).tanh()), start)[1]


def buffered(s, a, b):
    s.total.add_(a.detach().sum(0).tanh())
    return b + s.total


VIEWS_AND_WRITES = [
    lambda s, a, b: a[1:],
    lambda s, a, b: a[::2],
    lambda s, a, b: a.T.contiguous().T,
    lambda s, a, b: a.reshape(a.shape[0], 2, 2).flatten(1),
    lambda s, a, b: a.contiguous(),
    lambda s, a, b: torch.cat(a.chunk(2, 1)[::-1], 1),
    lambda s, a, b: a.mul_(0.5),
    lambda s, a, b: a.add_(b.sum(0).tanh()),
    lambda s, a, b: (a[:, 1].neg_(), b.cos())[1],
    lambda s, a, b: a[1:].clamp_(-0.5, 0.5),
    lambda s, a, b: a.clone().t_().sin().t_(),
    filled,
    buffered,
    lambda s, a, b: torch.ones(5, 4)[1:].add_(a.sum(0)),
    lambda s, a, b: (t := torch.ones(5, 4), t[1:].mul_(a.sum(0)), t)[2],
    lambda s, a, b: a.sin() + b.sum(0),
]
STEPS = [
    lambda s, a, b: s.fc(a),
    lambda s, a, b: s.fc(s.fc(a).relu_()),
    lambda s, a, b: a.sin() * s.fc.bias.exp(),
    lambda s, a, b: a + b,
    lambda s, a, b: a - b.sum(0).tanh(),
    lambda s, a, b: (a @ b.T).softmax(1) @ b,
    lambda s, a, b: a / b.shape[0] + torch.arange(a.shape[0])[:, None],
    lambda s, a, b: a * (b.shape[0] / 3),
    lambda s, a, b: a.max(1, keepdim=True).values + a.sort(0).values,
    lambda s, a, b: s.norm(a),
    # Sizes
    lambda s, a, b: torch.cat([a, b]),
    lambda s, a, b: a.repeat(2, 1),
    lambda s, a, b: torch.cat([a, b, a]).sin(),
    lambda s, a, b: (a[:, None] * b[None]).flatten(0, 1),
    lambda s, a, b: F.pad(a, (0, 0, 1, 2)),
    lambda s, a, b: F.max_pool1d(a.T, 2).T,
    lambda s, a, b: (a[:, None] * b[None, :2]).reshape(-1, 4),
    lambda s, a, b: a.new_ones(b.shape[0] // 2 + a.shape[0], 4),
    *VIEWS_AND_WRITES,
    # Guards
    lambda s, a, b: a.cos() if a.shape[0] < 40 else a.sin(),
    lambda s, a, b: a.cos() if b.shape[0] % 2 else a.sin(),
    lambda s, a, b: a.cos() if a.shape[0] % 5 != 3 else a.sin(),
    lambda s, a, b: a.cos() if a.shape[0] != 19 else a.sin(),
    lambda s, a, b: (a.cos() if a.shape[0] >= b.shape[0] else a.sin()) + b.sum(0),
    lambda s, a, b: a.reshape(-1, 2, 4).sum(1),
    lambda s, a, b: a + s.table[: a.shape[0]],
    # Data
    lambda s, a, b: a[a[:, 0] > -0.3],
    lambda s, a, b: b * a.sum().tanh().item(),
    lambda s, a, b: a.index_select(0, (a[:, 1] < 0.5).nonzero()[:, 0]),
    counted,
    # Subgraphs
    lambda s, a, b: torch.cond(b.sum() > 0, lambda t: s.fc(t), lambda t: t.cos().contiguous(), (a,)),
    lambda s, a, b: torch.cond(b.shape[0] > 7, lambda t: t + b.shape[0], lambda t: t.sin(), (a,)),
    looped,
    without_grad,
    in_bfloat16,
]


class Step(nn.Module):
    def __init__(self, step):
        super().__init__()
        self.step, self.fc, self.norm = step, nn.Linear(4, 4), nn.BatchNorm1d(4)
        self.register_buffer("total", torch.randn(4))
        self.register_buffer("table", torch.randn(64, 4))

    def forward(self, a, b):
        return self.step(self, a, b)


class Layered(nn.Module):
    def __init__(self):
        super().__init__()
        self.steps, self.operands = nn.ModuleList(), []

    def forward(self, x, y):
        values = [x, y]
        for step, (a, b) in zip(self.steps, self.operands):
            values.append(step(values[a], values[b]))
        used = {index for pair in self.operands for index in pair}
        return [value for index, value in enumerate(values) if index > 1 and index not in used]


def inputs_of(rows):
    return tuple(torch.randn(count, 4) for count in rows)


def random_program(seed):
    """It is traced with 6 rows in x, and 6 or 10 in y. The program is None if PyTorch cannot export it."""
    dice = random.Random(seed)
    torch.manual_seed(seed)
    model, rows, count = Layered(), (6, dice.choice([6, 10])), dice.randint(3, 7)
    steps = VIEWS_AND_WRITES if seed % 3 == 0 else STEPS
    while len(model.steps) < count:
        known = len(model.steps) + 2
        longer = copy.deepcopy(model)
        longer.steps.append(Step(dice.choice(steps)).train(dice.random() < 0.3))
        longer.operands.append((dice.randrange(max(known - 2, 0), known), dice.randrange(known)))
        try:
            with torch.no_grad(), torch.compiler.set_stance("force_eager"):
                copy.deepcopy(longer)(*inputs_of(rows))
            model = longer
        except (RuntimeError, IndexError, ValueError):
            pass
    try:
        ep = torch.export.export(copy.deepcopy(model), inputs_of(rows), dynamic_shapes=({0: Dim.AUTO}, {0: Dim.AUTO}))
        return model, ep.run_decompositions({}) if dice.random() < 0.25 else ep
    except Exception:
        return model, None
