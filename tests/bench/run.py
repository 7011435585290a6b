"""Times whole fxport processes: run.py [PART]..., where a part is small, llama, onnx, deep, scaling, weights or python.

The llama, onnx and python parts read their model from ../shared, and time PyTorch or ONNX beside it where those can be
installed.
"""

from __future__ import annotations

import json
import os
import resource
import shutil
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import graphs

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
FXPORT = os.environ.get("FXPORT", str(ROOT / "build/fxport"))
WEIGHT_GIB = int(os.environ.get("WEIGHT_GIB", "8"))


@dataclass
class Cost:
    seconds: float
    cpu: float
    mib: float

    def __str__(self) -> str:
        return f"{self.seconds * 1000:9.1f} ms {self.cpu * 1000:9.1f} ms CPU {self.mib:7.1f} MiB"


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(*command: object, runs: int = 20, status: int = 0, before: Callable[[], None] = lambda: None) -> Cost:
    """The best wall and CPU times of several runs, and the peak memory of one more under GNU time."""
    words, times, cpus = [str(word) for word in command], [], []
    for _ in range(runs):
        before()
        start, cpu = time.perf_counter(), cpu_of_children()
        code = subprocess.call(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        times.append(time.perf_counter() - start)
        cpus.append(cpu_of_children() - cpu)
        if code != status:
            sys.exit(f"exit {code} from: {' '.join(words)}")
    before()
    with tempfile.NamedTemporaryFile("r") as peak:
        timed = ["time", "-q", "-f", "%M", "-o", peak.name, *words]
        subprocess.call(timed, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        return Cost(min(times), min(cpus), int(peak.read()) / 1024)


def written(path: Path, lines: Iterable[str]) -> Path:
    with path.open("w") as file:
        file.writelines(f"{line}\n" for line in lines)
    return path


def small(scratch: Path) -> None:
    graph = written(scratch / "small.fx", graphs.nodes(12))
    print(f"{'check, 12 nodes':44}{measure(FXPORT, 'check', graph, runs=200)}   goal: under 3 ms")


def find_pytorch(environment: str = "2.14") -> str | None:
    found = subprocess.run([SHARED / "tools/torch-env", environment], stdout=subprocess.PIPE, text=True, check=False)
    if found.returncode:
        print("skipped: the comparison with PyTorch, which could not be installed")
        return None
    return found.stdout.strip()


def find_llama() -> Path | None:
    if not SHARED.exists():
        print("skipped: the Llama, because ../shared is absent")
        return None
    return Path(subprocess.check_output([SHARED / "score", "--where"], text=True).strip()) / "bench/llama_126_layers"


def time_pytorch(archive: Path) -> dict[str, float] | None:
    if not (interpreter := find_pytorch()):
        return None
    timer = [interpreter, str(SHARED / "tools/time_torch.py"), str(archive)]
    timed: dict[str, float] = json.loads(subprocess.check_output(timer, stderr=subprocess.DEVNULL))
    print(f"PyTorch {timed['torch']}: load {timed['load']} s, save {timed['save']} s, peak {timed['peak_mib']} MiB")
    return timed


def llama(scratch: Path) -> None:
    if not (model := find_llama()):
        return
    own = scratch / "own.pt2"
    pytorch = None if os.environ.get("NO_PYTORCH") else time_pytorch(model / "torch.pt2")
    measure(FXPORT, "export", model / "torch.pt2", "--target", "fxport", "-o", own, runs=1)
    export = ["export", model / "program.txt", "--assume-complete", "-o"]
    rows: list[tuple[str, list[object], str, int]] = [
        ("check torch.pt2", ["check", model / "torch.pt2"], "load", 1200),
        ("export program.txt", [*export, scratch / "out.pt2"], "save", 500),
        ("the same to /dev/null", [*export, os.devnull], "save", 0),
        ("check of the --target fxport archive", ["check", own], "load", 2000),
        ("check program.txt", ["check", model / "program.txt"], "", 0),
        ("cost torch.pt2", ["cost", model / "torch.pt2"], "", 0),
    ]
    for label, arguments, step, goal in rows:
        cost = measure(FXPORT, *arguments)
        ratio = f"   {pytorch[step] / cost.seconds:.0f} times {step}" if pytorch and step else ""
        print(f"{'Llama: ' + label:44}{cost}{ratio}{f', goal: {goal}' if ratio and goal else ''}")


def onnx(scratch: Path) -> None:
    if os.environ.get("NO_PYTORCH") or not (model := find_llama()) or not (interpreter := find_pytorch("onnx")):
        return
    archive = scratch / "loadable.pt2"
    measure(FXPORT, "export", model / "torch.pt2", "-o", archive, runs=1)
    converted = Path(FXPORT).parent / "onnx/llama.onnx"
    timer = [interpreter, str(Path(__file__).with_name("onnx_tools.py")), str(archive), str(converted)]
    theirs = json.loads(subprocess.check_output(timer))
    ours = measure(FXPORT, "check", model / "torch.pt2")
    print(f"{theirs['title']}\n{'Llama: check torch.pt2':44}{ours}")
    for label, (wall, cpu) in theirs["steps"].items():
        ratios = f"{wall / ours.seconds:.1f} times as long, {cpu / ours.cpu:.1f} in CPU time"
        print(f"{'Llama: ' + label:44}{wall * 1000:9.1f} ms {cpu * 1000:9.1f} ms CPU   {ratios}")


def deep(scratch: Path) -> None:
    for what, (generate, count) in graphs.DEEP.items():
        cost = measure(FXPORT, "check", "--strict", written(scratch / "deep.fx", generate(count)), runs=5)
        print(f"{f'check, {count:,} {what}':44}{cost}   goal: under 1 s")


def scaling(scratch: Path) -> None:
    for kind, (generate, counts) in graphs.SCALED.items():
        first = None
        for count in counts:
            graph = written(scratch / "scaled.fx", generate(count))
            cost = measure(FXPORT, "check", graph, runs=3, status=int(kind == "diagnostics"))
            each = Cost(cost.seconds / count, cost.cpu / count, cost.mib / count)
            first = first or each
            growth = f"   each: CPU time x{each.cpu / first.cpu:.2f}, memory x{each.mib / first.mib:.2f}"
            print(f"{f'check, {count:,} {kind}':44}{cost}{growth if count > counts[0] else ''}")


def weights(scratch: Path) -> None:
    names, gib = [f"w{i}" for i in range(WEIGHT_GIB)], 1 << 30
    types = {name: f'{{type: "f32[{gib // 4}]", kind: parameter, target: {name}}}' for name in names}
    graph = written(scratch / "heavy.fx", graphs.program(["n: {}"], types | {"x": "f32[n]"}, [], "x"))
    entries = {
        name: {"dtype": "F32", "shape": [gib // 4], "data_offsets": [i * gib, (i + 1) * gib]}
        for i, name in enumerate(names)
    }
    source, out, header = scratch / "heavy.safetensors", scratch / "heavy.pt2", json.dumps(entries).encode()
    with source.open("wb") as file:
        file.write(struct.pack("<Q", len(header)) + header)
        file.writelines([os.urandom(1 << 20)] * (WEIGHT_GIB << 10))

    def start_afresh() -> None:
        out.unlink(missing_ok=True)
        os.sync()

    copy = measure("cp", "--reflink=never", source, out, runs=2, before=start_afresh)
    export = measure(FXPORT, "export", graph, "--weights", source, "-o", out, runs=2, before=start_afresh)
    print(f"{f'cp, {WEIGHT_GIB} GiB':44}{copy}")
    ratio = f"   {export.seconds / copy.seconds:.2f} times cp, goal: 1.5"
    print(f"{f'export, {WEIGHT_GIB} GiB of weights':44}{export}{ratio}")
    print(f"{'inspect of that archive':44}{measure(FXPORT, 'inspect', out)}")


def python(scratch: Path) -> None:
    if os.environ.get("NO_PYTORCH") or not (model := find_llama()) or not (interpreter := find_pytorch()):
        return
    shutil.copytree(ROOT / "python/fxport", scratch / "fxport")
    shutil.copy(Path(FXPORT).with_name("libfxport.so"), scratch / "fxport")
    for part in (["llama", model / "torch.pt2"], ["weights", min(WEIGHT_GIB, 4)]):
        command = [interpreter, Path(__file__).with_name("package.py"), *part, scratch]
        subprocess.run([*map(str, command)], env=os.environ | {"PYTHONPATH": str(scratch)}, check=True)


PARTS = {part.__name__: part for part in (small, llama, onnx, deep, scaling, weights, python)}
if not set(sys.argv[1:]) <= set(PARTS):
    sys.exit(__doc__)
for chosen in sys.argv[1:] or PARTS:
    with tempfile.TemporaryDirectory() as folder:
        PARTS[chosen](Path(folder))
