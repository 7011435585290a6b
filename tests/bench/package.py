"""Times the Python package beside PyTorch, in one process: package.py (llama ARCHIVE | weights GIB) SCRATCH."""

from __future__ import annotations

import gc
import os
import re
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import fxport
import torch


def timed(label: str, step: Callable[[], Any], runs: int, beside: tuple[float, float] | None = None) -> Any:
    """The best wall time and the best CPU time, and the last result."""
    walls, cpus = [], []
    for _ in range(runs):
        result = None
        gc.collect()
        wall, cpu = time.perf_counter(), time.process_time()
        result = step()
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
    best = min(walls), min(cpus)
    ratios = f"   {beside[0] / best[0]:.1f} times as fast, {beside[1] / best[1]:.1f} in CPU time" if beside else ""
    print(f"{label:44}{best[0] * 1000:9.1f} ms {best[1] * 1000:9.1f} ms CPU{ratios}", flush=True)
    return best, result


def llama(archive: str, scratch: Path) -> None:
    loading, ep = timed("Llama: torch.export.load", lambda: torch.export.load(archive), 1)
    unlifting, _ = timed("Llama: its .module()", ep.module, 1)
    saving, _ = timed("Llama: torch.export.save", lambda: torch.export.save(ep, scratch / "theirs.pt2"), 1)
    timed("Llama: fxport.save", lambda: fxport.save(ep, scratch / "ours.pt2"), 5, saving)
    both = loading[0] + unlifting[0], loading[1] + unlifting[1]
    timed("Llama: load_module of that archive", lambda: fxport.load_module(scratch / "ours.pt2"), 5, both)
    timed("Llama: load_module of PyTorch's", lambda: fxport.load_module(archive), 5, both)

    # Tensors this small leave only the cost of the module itself.
    layer, x = torch.nn.TransformerEncoderLayer(8, 2, 16, batch_first=True), torch.randn(2, 3, 8)
    model = torch.nn.TransformerEncoder(layer, 4).eval()
    fxport.save(torch.export.export(model, (x,), dynamic_shapes=({0: torch.export.Dim.AUTO},)), scratch / "small.pt2")
    theirs, ours = torch.export.load(scratch / "small.pt2").module(), fxport.load_module(scratch / "small.pt2")
    calling, _ = timed("20 calls of PyTorch's module", lambda: [theirs(x) for _ in range(20)], 5)
    timed("20 calls of load_module's", lambda: [ours(x) for _ in range(20)], 5, calling)


def peak_growth(step: Callable[[], Any]) -> float:
    """In MiB of resident memory, mapped files included."""

    def status(key: str) -> float:
        return int(re.findall(rf"{key}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024

    Path("/proc/self/clear_refs").write_text("5")
    before = status("VmRSS")
    step()
    return status("VmHWM") - before


def weights(gib: str, scratch: Path) -> None:
    layers = (torch.nn.Linear(8192, 8192, bias=False, device="meta") for _ in range(4 * int(gib)))
    model = torch.nn.Sequential(*layers).to_empty(device="cpu")
    for weight in model.parameters():
        weight.detach().fill_(1)
    programs, path = [torch.export.export(model, (torch.ones(1, 8192),))], scratch / "heavy.pt2"
    del model, weight
    print(f"{f'save, {gib} GiB of weights':44}{peak_growth(lambda: fxport.save(programs.pop(), path)):9.1f} MiB more")
    gc.collect()
    print(f"{'load_module of that archive':44}{peak_growth(lambda: fxport.load_module(path)):9.1f} MiB more")


warnings.simplefilter("ignore")
(llama if sys.argv[1] == "llama" else weights)(sys.argv[2], Path(sys.argv[3]))
print(f"PyTorch {torch.__version__}, load average {os.getloadavg()[0]:.1f}")
