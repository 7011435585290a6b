"""Exports the program of a seed for each target, and holds what the archive computes against the program itself."""

from __future__ import annotations

import functools
import io
import json
import random
import re
import struct
import subprocess
import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterator
from typing import Any

import torch
from known_differences import PYTORCH_REFUSES, RELEASES, Difference, excuse

from .effects import build
from .judge import sizes_to_try
from .program import Point, Unsuitable
from .release import Crashed, Outcome, Release, run_eagerly

# The targets that each release must load.
TARGETS = {
    "2.4": ["torch-2.4"],
    "2.6": ["torch-2.6", "torch-2.7"],
    "2.8": ["torch-2.8", "torch-2.7", "torch-2.9"],
    "2.10": ["torch-2.10", "torch-2.9", "torch-2.11", "torch"],
    "2.13": ["torch-2.13", "torch-2.12", "torch"],
    "2.14": ["torch-2.14", "torch"],
}
VERSIONS = re.compile(rb'"minor": ?\d+|"torch_version": ?"[^"]*"')
TOLERANCES = {torch.float16: 1e-2, torch.bfloat16: 5e-2}


def safetensors(tensors: dict[str, torch.Tensor]) -> bytes:
    header, data = {}, b""
    for name, tensor in tensors.items():
        code, dtype = ("d", "F64") if tensor.dtype == torch.float64 else ("f", "F32")
        values = struct.pack(f"<{tensor.numel()}{code}", *tensor.flatten().tolist())
        header[name] = {"dtype": dtype, "shape": tensor.shape, "data_offsets": [len(data), len(data) + len(values)]}
        data += values
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + data


def contents(archive: bytes) -> tuple[bytes, ...]:
    """What PyTorch reads of an archive, less the version numbers that no loader looks at."""
    with zipfile.ZipFile(io.BytesIO(archive)) as entries:
        return tuple(VERSIONS.sub(b"", entries.read(name)) for name in entries.namelist() if "proto/" not in name)


def is_same(got: Any, wanted: Any) -> bool:
    if not torch.is_tensor(got) or not torch.is_tensor(wanted):
        return type(got) is type(wanted) and got == wanted
    if (got.dtype, got.shape) != (wanted.dtype, wanted.shape):
        return False
    if not got.is_floating_point() and not got.is_complex():
        return torch.equal(got, wanted)
    tolerance = TOLERANCES.get(got.dtype, 1e-4)
    return torch.allclose(got.to(torch.complex128), wanted.to(torch.complex128), tolerance, tolerance, equal_nan=True)


def brief(value: Any) -> str:
    return f"{value.dtype}{list(value.shape)} {value.flatten()[:8].tolist()}" if torch.is_tensor(value) else repr(value)


def difference(got: Outcome, wanted: Outcome) -> str | None:
    if isinstance(got, str) or isinstance(wanted, str):
        return f"raises {got}"
    name = next((name for name in wanted if not is_same(got.get(name), wanted[name])), None)
    return name and f"{name} is {brief(got.get(name))}, not {brief(wanted[name])}"


class ExportTrial:
    def __init__(self, fxport: str, seed: int, counts: Counter[str]) -> None:
        self.fxport, self.counts = fxport, counts
        self.program = build(seed)
        self.text = self.program.text()
        dims = self.program.used_dims()
        self.points: list[Point] = []
        self.wanted: list[Outcome] = []
        for point in sizes_to_try(random.Random(seed), dims) if dims else [self.program.example]:
            try:
                outcome = run_eagerly(self.program, self.program.example | point)
            except Unsuitable:
                continue
            if not isinstance(outcome, str):
                self.points.append(self.program.example | point)
                self.wanted.append(outcome)
        self.export = functools.cache(self.export)  # type: ignore[method-assign]

    def ask(self, *args: str) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run([self.fxport, *args, "-"], input=self.text.encode(), capture_output=True, check=False)

    def export(self, target: str) -> subprocess.CompletedProcess[bytes]:
        weights = [node for node in self.program.inputs() if node.kind != "user_input"]
        if not weights:
            return self.ask("export", "--target", target)
        with tempfile.NamedTemporaryFile(suffix=".safetensors") as file:
            file.write(safetensors({node.name: self.program.input_tensor(node, {}) for node in weights}))
            file.flush()
            return self.ask("export", "--target", target, "--weights", file.name)

    def rejects(self, point: Point) -> bool:
        dims = [f"--dim={dim.name}={point[dim.name]}" for dim in self.program.used_dims()]
        return self.ask("shapes", *dims).returncode == 1

    def compare(self, release: Release, point: Point, got: Outcome, wanted: Outcome) -> str | None:
        """Counts what is right, and returns what is not."""
        wrong = difference(got, wanted)
        if not wrong:
            self.counts["calls that give the numbers of eager"] += 1
            return None
        if isinstance(got, str) and self.rejects(point):
            self.counts["calls that raise at sizes which `shapes --dim` rejects"] += 1
            return None
        (own,) = release.ask(self.program, [point])
        if isinstance(own, str) and isinstance(got, str):
            target, _, message = own.removeprefix("aten.").partition(": ")
            if excuse(RELEASES, Difference(PYTORCH_REFUSES, target, message), self.counts):
                return None
        if difference(own, wanted):
            return f"kernel differs at {point}: {difference(own, wanted)}"
        return f"{'wrongly raises' if isinstance(got, str) else 'wrong numbers'} at {point}: {wrong}"

    def blame(self, release: Release, crash: Crashed) -> str | None:
        """Some kernels crash on empty tensors, with or without an archive."""
        try:
            release.ask(self.program, self.points)
        except Crashed:
            self.counts["archives whose program crashes that release when run eagerly too"] += 1
            return None
        return f"PyTorch crashed: {crash}"

    def load(self, release: Release, archive: bytes) -> str | None:
        reread = subprocess.run([self.fxport, "check", "--target=fxport", "-"], input=archive, capture_output=True)
        if reread.returncode:
            return f"fxport refuses its own archive: {reread.stderr.decode().partition('error')[2][:300]!r}"
        try:
            outcomes = release.ask(self.program, self.points, archive)
            if isinstance(outcomes, str):
                return f"does not load: {outcomes}"
            faults = [self.compare(release, *each) for each in zip(self.points, outcomes, self.wanted)]
        except Crashed as crash:
            return self.blame(release, crash)
        return next(filter(None, faults), None)

    def faults(self, releases: dict[str, Release]) -> Iterator[str]:
        self.counts["programs"] += 1
        verdict = self.ask("check", "--target=fxport")
        if verdict.returncode not in (0, 1) or re.search(rb"\[(syntax|bad-spec|unknown-op)\]", verdict.stderr):
            yield f"not judged: {verdict.stderr.decode().partition(chr(10))[0]}"
        if verdict.returncode or not self.points:
            self.counts["programs that `check` refuses" if self.points else "programs that eager cannot run"] += 1
            return
        for name, release in releases.items():
            seen = set()
            for target in TARGETS[name]:
                done = self.export(target)
                refused = done.returncode == 1 and b"error[unserializable]" in done.stderr
                if target == f"torch-{name}":
                    self.counts[f"exports for {name}: {'refused' if refused else 'written'}"] += 1
                if done.returncode and not refused:
                    yield f"{target}: export fails with exit {done.returncode}: {done.stderr.decode()[:300]}"
                if done.returncode or contents(done.stdout) in seen:
                    continue
                seen.add(contents(done.stdout))
                self.counts["archives loaded"] += 1
                if fault := self.load(release, done.stdout):
                    yield f"{target} in {name}: {fault}"
