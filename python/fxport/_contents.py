"""Lends a live program's weights, example inputs and extra files to the library."""

from __future__ import annotations

import ctypes
import io
import pickle
from collections.abc import Mapping
from typing import Any

import torch
from torch._subclasses.fake_tensor import FakeTensor
from torch.utils import _pytree as pytree

from . import _native
from ._errors import Diagnostic, refusal, warn
from ._native import library
from ._program import Program, address, encoded
from ._types import dtype_text


def _is_plain(value: Any) -> bool:
    plain_types = (torch.Tensor, torch.nn.Parameter, FakeTensor)
    return (
        type(value) in plain_types and value.layout is torch.strided and not value.is_quantized and not value.is_nested
    )


def _has_values(tensor: torch.Tensor) -> bool:
    return not isinstance(tensor, FakeTensor) and not tensor.is_meta


def tie_key(value: Any) -> Any:
    """Equal for weights that are one tensor; None for what is not a plain one."""
    if not _is_plain(value):
        return None
    if not _has_values(value) or not value.numel():
        return id(value)
    return value.device, value.data_ptr(), value.dtype, value.shape, value.stride(), value.is_conj(), value.is_neg()


def _saved(value: Any) -> bytes:
    torch.save(value, buffer := io.BytesIO())
    return buffer.getvalue()


def _pickled(name: str, value: Any, is_constant: bool) -> bytes:
    """As PyTorch's loader reads each kind."""
    try:
        if isinstance(value, torch.Tensor):
            return _saved(value)
        if is_constant:
            return bytes(torch._C._pickle_save(value) if isinstance(value, torch.ScriptObject) else pickle.dumps(value))
    except Exception as error:
        raise refusal(f"'{name}' is not a plain tensor, and cannot be pickled: {error}") from error
    raise refusal(f"'{name}' in the state dict is a {type(value).__name__}, and not a tensor")


class _Lender:
    def __init__(self, program: Program, with_values: bool) -> None:
        self._program, self._with_values = program, with_values
        self._copies: dict[tuple[Any, ...], Any] = {}

    def _storage(self, tensor: torch.Tensor) -> Any:
        """In CPU memory. That of another device is copied, once; a mere check reads no values."""
        storage = tensor.untyped_storage()
        if tensor.is_cpu:
            self._program.borrowed.append(storage)
            return storage
        key = (storage.device, storage.data_ptr(), storage.nbytes())
        if key not in self._copies:
            self._copies[key] = storage.cpu() if self._with_values else torch.UntypedStorage(storage.nbytes())
            self._program.borrowed.append(self._copies[key])
        return self._copies[key]

    def tensor(self, name: str, value: Any, is_constant: bool) -> _native.Tensor:
        lent = _native.Tensor(name=encoded(name), flags=_native.CONSTANT * is_constant, identity=id(value))
        if isinstance(value, torch.Tensor):
            lent.dtype, lent.device, lent.rank = (
                dtype_text(value.dtype).encode(),
                str(value.device).encode(),
                value.ndim,
            )
            lent.sizes = (ctypes.c_int64 * value.ndim)(*value.shape)
            lent.flags |= _native.PARAMETER * isinstance(value, torch.nn.Parameter)
            lent.flags |= _native.REQUIRES_GRAD * value.requires_grad
        if not _is_plain(value):
            self._program.borrowed.append(data := _pickled(name, value, is_constant))
            lent.flags |= _native.PICKLED
            lent.storage, lent.storage_size = address(data), len(data)
            return lent
        lent.flags |= _native.CONJUGATED * value.is_conj() | _native.NEGATED * value.is_neg()
        lent.strides, lent.offset = (ctypes.c_int64 * value.ndim)(*value.stride()), value.storage_offset()
        if _has_values(value):
            storage = self._storage(value)
            lent.storage, lent.storage_size = storage.data_ptr(), storage.nbytes()
        return lent


def _example_inputs(ep: torch.export.ExportedProgram) -> bytes:
    """Without them the library makes zeros."""
    examples = ep.example_inputs
    if examples is None or any(isinstance(leaf, FakeTensor) for leaf in pytree.tree_leaves(examples)):
        return b""
    try:
        return _saved(examples)
    except (pickle.PicklingError, AttributeError, TypeError, RuntimeError) as error:
        warn(Diagnostic("unserializable", "warning", f"the example inputs are left out: {error}"))
        return b""


def lend(
    program: Program,
    ep: torch.export.ExportedProgram,
    extra_files: Mapping[str, str | bytes],
    with_examples: bool,
    with_values: bool,
) -> bool:
    """False if they do not fit the graph."""
    lender = _Lender(program, with_values)
    tensors = [lender.tensor(name, value, False) for name, value in ep.state_dict.items()]
    tensors += [lender.tensor(name, value, True) for name, value in ep.constants.items()]
    files = [program.file(name, data.encode() if isinstance(data, str) else data) for name, data in extra_files.items()]
    program.borrowed.append(examples := _example_inputs(ep) if with_examples else b"")
    contents = _native.Contents(
        (_native.Tensor * len(tensors))(*tensors),
        len(tensors),
        (_native.File * len(files))(*files),
        len(files),
        address(examples),
        len(examples),
    )
    return program.attempt(library.fxp_program_attach_contents, contents)
