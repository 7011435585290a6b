"""Save, check and load torch.export programs. Importing this package does not import PyTorch."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import IO, TYPE_CHECKING, Any

from ._check import BackendVerdict, Report, TargetVerdict, check, dims, graphs
from ._cost import Cost, cost
from ._errors import Diagnostic, DiagnosticWarning, Error
from ._native import library

if TYPE_CHECKING:
    import torch

__all__ = [
    "BackendVerdict",
    "Cost",
    "Diagnostic",
    "DiagnosticWarning",
    "Error",
    "Report",
    "TargetVerdict",
    "check",
    "cost",
    "dims",
    "dumps",
    "graphs",
    "load",
    "load_module",
    "save",
]
__version__: str = library.fxp_version().decode()


def save(
    ep: torch.export.ExportedProgram,
    f: str | os.PathLike[str] | IO[bytes],
    *,
    target: str | None = None,
    extra_files: Mapping[str, str | bytes] | None = None,
    strip: bool = False,
    plain_outputs: bool = False,
) -> None:
    """Write `ep` as an archive that `target`, such as "torch-2.6", loads; the default is the running release.

    `strip` leaves out source lines and example inputs, and `plain_outputs` turns output classes into tuples and
    dicts. After a failure, an earlier file at the path is whole.
    """
    from . import _save

    _save.save(ep, f, target, extra_files or {}, strip, plain_outputs)


def dumps(ep: torch.export.ExportedProgram) -> str:
    """The whole program in node form, but for the values of its weights."""
    from . import _node_form

    return _node_form.NodeForm(ep).text


def load(
    f: str | os.PathLike[str] | IO[bytes],
    *,
    extra_files: dict[str, Any] | None = None,
    allow_unsafe: bool = False,
    graph: str | int | None = None,
) -> torch.export.ExportedProgram:
    """Audit an archive of any release, and load it in this one.

    Content that would run code in PyTorch's loader is refused, unless `allow_unsafe` is set. `graph` picks a
    program of a package.
    """
    from . import _load

    return _load.load(f, extra_files, allow_unsafe, graph)


def load_module(
    f: str | os.PathLike[str] | IO[bytes],
    *,
    device: str | int | torch.device | None = None,
    graph: str | int | None = None,
) -> torch.nn.Module:
    """A module that runs the archive's program and checks its inputs. Weights are mapped copy-on-write."""
    from . import _module

    return _module.load_module(f, device, graph)
