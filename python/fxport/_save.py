"""Hands a live program to the library, which verifies and writes it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import torch

from . import _native
from ._contents import lend
from ._native import library
from ._node_form import NodeForm
from ._operators import describe, running_target
from ._program import Program, collection_paused, encoded, is_path


@collection_paused()
def load_live(
    program: Program,
    ep: torch.export.ExportedProgram,
    ops: Iterable[_native.File] = (),
    spec: _native.File | None = None,
    extra_files: Mapping[str, str | bytes] | None = None,
    with_examples: bool = True,
    with_values: bool = True,
) -> bool:
    """Whether the program is sound."""
    form = NodeForm(ep)
    program.call(library.fxp_program_advise_in_python)
    schemas = describe(form.operators)
    # A later description replaces an earlier one, and the caller's says more than a schema.
    for file in [program.file("<schemas>", schemas), *ops] if schemas else ops:
        program.attempt(library.fxp_program_add_ops, file)
    if not program.attempt(library.fxp_program_load, program.file(program.name, form.text.encode()), spec):
        return False
    return lend(program, ep, extra_files or {}, with_examples, with_values)


def save(
    ep: torch.export.ExportedProgram,
    f: Any,
    target: str | None,
    extra_files: Mapping[str, str | bytes],
    strip: bool,
    plain_outputs: bool,
) -> None:
    if not is_path(f) and not hasattr(f, "write"):
        raise TypeError(f"expected a path or a binary file, not {type(f).__name__}")
    with Program("<program>") as program:
        if not load_live(program, ep, extra_files=extra_files, with_examples=not strip):
            raise program.error()
        if strip:
            program.call(library.fxp_program_strip)
        if plain_outputs:
            program.call(library.fxp_program_make_outputs_plain)
        # What the caller's own program holds is for whoever loads it to refuse.
        how = encoded(target or running_target()), _native.EXPORT_KEEP_UNSAFE
        if is_path(f):
            program.call(library.fxp_program_export_file, *how, encoded(f))
        else:
            program.write(f, library.fxp_program_export, *how)
        # The types that fxport took on trust are PyTorch's own.
        program.warn(lambda found: found.code != "unchecked-op")
