"""What the package raises and warns of."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Diagnostic:
    """One finding, with the fields of `fxport check --format json`."""

    code: str
    severity: str
    message: str
    node: str | None = None
    line: int | None = None
    column: int | None = None
    origin: str | None = None
    help: str | None = None
    path: str | None = None
    graph: int | None = None

    def __str__(self) -> str:
        lines = [f"{self.severity}[{self.code}]: {self.message}"]
        details = {"node": self.node, "from": self.origin, "help": self.help}
        lines += [f"  = {label}: {text}" for label, text in details.items() if text]
        # Messages quote files, which may hold a terminal's escapes.
        return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in "\n".join(lines))


class Error(RuntimeError):
    """A call failed. `diagnostics` is empty where the program is not at fault, as for a missing file."""

    def __init__(self, message: str, diagnostics: Iterable[Diagnostic] = ()) -> None:
        super().__init__(message)
        self.diagnostics = list(diagnostics)


class DiagnosticWarning(UserWarning):
    """Its one argument is a Diagnostic."""


def refusal(message: str, help: str | None = None, node: str | None = None, code: str = "unserializable") -> Error:
    found = Diagnostic(code, "error", message, node=node, help=help)
    return Error(str(found), [found])


def warn(found: Diagnostic) -> None:
    """The warning points at the caller of the package."""
    level, frame = 1, sys._getframe()
    while frame.f_back and os.path.dirname(frame.f_code.co_filename) == os.path.dirname(__file__):
        level, frame = level + 1, frame.f_back
    warnings.warn(DiagnosticWarning(found), stacklevel=level)
