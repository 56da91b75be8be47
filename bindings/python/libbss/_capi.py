"""The declarations of <bss/bss.h>, and the library that they are bound to."""

import ctypes
import os
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_double, c_int32, c_int64, c_void_p
from pathlib import Path
from typing import Any

OK, NOT_CONVERGED = 0, 1
ERROR_ARGUMENT, ERROR_PIPELINE, ERROR_DATA, ERROR_MEMORY, ERROR_NUMERICAL = -1, -2, -3, -4, -5
ERROR_PLUGIN, ERROR_IO, ERROR_FORMAT, ERROR_CANCELLED, ERROR_INTERNAL = -6, -7, -8, -9, -10
F64, F32, C128, C64, I16, I32, U8 = 1, 2, 3, 4, 5, 6, 7


class View(ctypes.Structure):
    """bss_view, and bss_buffer, which differs from it only in `const`."""

    _fields_ = (
        ("data", c_void_p),
        ("type", c_int64),
        ("rows", c_int64),
        ("cols", c_int64),
        ("row_stride", c_int64),
        ("col_stride", c_int64),
    )


class Block(ctypes.Structure):
    _fields_ = (("samples", View), ("weights", View), ("starts_segment", c_int64))


ProgressFn = CFUNCTYPE(c_int32, c_void_p, c_char_p, c_double)
ReduceFn = CFUNCTYPE(c_int32, c_void_p, POINTER(c_double), c_int64)
BroadcastFn = CFUNCTYPE(c_int32, c_void_p, c_void_p, c_int64, c_int64)
ReadFn = CFUNCTYPE(c_int32, c_void_p, POINTER(Block))
RewindFn = CFUNCTYPE(c_int32, c_void_p)

_status, _int, _text, _view = c_int32, c_int64, c_char_p, POINTER(View)
_context = _model = _stream = _user = c_void_p
_out = POINTER(c_void_p)

# The result, then the arguments.
PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "bss_version": (_text,),
    "bss_context_create": (_status, _out),
    "bss_context_destroy": (None, _context),
    "bss_context_error": (_text, _context),
    "bss_context_set_threads": (_status, _context, _int),
    "bss_context_set_memory": (_status, _context, _int),
    "bss_context_set_progress": (_status, _context, ProgressFn, _user),
    "bss_context_set_collective": (_status, _context, _int, _int, ReduceFn, BroadcastFn, _user),
    "bss_fit": (_status, _context, _text, _view, _out),
    "bss_fit_weighted": (_status, _context, _text, _view, _view, _out),
    "bss_fit_segments": (_status, _context, _text, _view, _view, _int, _view, _model, _out),
    "bss_fit_source": (_status, _context, _text, ReadFn, RewindFn, _user, _view, _model, _out),
    "bss_check_pipeline": (_status, _context, _text),
    "bss_diagonalize": (_status, _context, _text, _view, _view, _int, _view),
    "bss_transform": (_status, _context, _model, _view, _view),
    "bss_inverse_transform": (_status, _context, _model, _view, _view),
    "bss_remove": (_status, _context, _model, _view, POINTER(_int), _int, _view),
    "bss_model_type": (_int, _model),
    "bss_model_channels": (_int, _model),
    "bss_model_components": (_int, _model),
    "bss_model_channel_name": (_text, _model, _int),
    "bss_model_mean": (_status, _context, _model, _view),
    "bss_model_unmixing": (_status, _context, _model, _view),
    "bss_model_mixing": (_status, _context, _model, _view),
    "bss_model_destroy": (None, _model),
    "bss_model_pipeline": (_text, _model),
    "bss_model_rank": (_int, _model),
    "bss_model_samples": (_int, _model),
    "bss_model_notes": (_text, _model),
    "bss_model_stages": (_int, _model),
    "bss_model_stage_name": (_text, _model, _int),
    "bss_model_stage_iterations": (_int, _model, _int),
    "bss_model_stage_converged": (_int, _model, _int),
    "bss_model_stage_criterion": (c_double, _model, _int),
    "bss_model_kurtosis": (_status, _context, _model, _view),
    "bss_model_explained_variance": (_status, _context, _model, _view),
    "bss_model_interference": (_status, _context, _model, _view),
    "bss_model_correlation": (_status, _context, _model, _view),
    "bss_model_create": (_status, _context, _view, _view, _view, _out),
    "bss_model_with_names": (_status, _context, _model, POINTER(_text), _int, _out),
    "bss_model_save": (_status, _context, _model, _text),
    "bss_model_load": (_status, _context, _text, _out),
    "bss_model_to_json": (_status, _context, _model, POINTER(_text)),
    "bss_model_from_json": (_status, _context, _text, _int, _out),
    "bss_stream_create": (_status, _context, _text, _int, _int, _out),
    "bss_stream_create_from": (_status, _context, _text, _int, _model, _out),
    "bss_stream_components": (_int, _stream),
    "bss_stream_push": (_status, _context, _stream, _view, _view),
    "bss_stream_freeze": (_status, _context, _stream, _int),
    "bss_stream_model": (_status, _context, _stream, _out),
    "bss_stream_destroy": (None, _stream),
    "bss_list_stages": (_status, _context, POINTER(_int)),
    "bss_stage_name": (_text, _context, _int),
    "bss_stage_help": (_text, _context, _int),
    "bss_stage_json": (_text, _context, _int),
    "bss_register_plugin": (_status, _context, c_void_p),
    "bss_add_plugin_directory": (_status, _context, _text),
}


class _Library(ctypes.CDLL):
    """Declares each function when it is first used. A call through CDLL releases the GIL."""

    def __getitem__(self, name: str) -> Any:
        function = super().__getitem__(name)
        function.restype, *arguments = PROTOTYPES[name]
        function.argtypes = arguments
        return function


# A wheel carries its own copy; without one, the package uses the installed library.
_bundled = Path(__file__).with_name("libbss-python.so")
_default = str(_bundled) if _bundled.exists() else "libbss.so.1"
lib = _Library(os.environ.get("BSS_LIBRARY") or _default)


def c_string(text: str | bytes | None) -> bytes | None:
    """Text for the library, which would take a null character for its end."""
    encoded = text.encode() if isinstance(text, str) else text
    if encoded is not None and b"\0" in encoded:
        raise ValueError(f"{text!r} contains a null character")
    return encoded
