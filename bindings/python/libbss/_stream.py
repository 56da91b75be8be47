"""Streams, which separate samples as they arrive."""

import threading
from typing import NoReturn

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ._arrays import TYPES, Array, output, readable_type, signals, view
from ._capi import c_string, lib
from ._context import Handle, call
from ._model import Model


class StreamHandle(Handle):
    destructor = "bss_stream_destroy"


class Stream:
    """An adaptive separator. Any thread may take its model or freeze it while another pushes."""

    def __init__(
        self, start: int | Model, pipeline: str | None = None, *, dtype: DTypeLike = np.float64
    ) -> None:
        """`start` is the number of channels, or a model whose outputs the stream continues.

        `pipeline` ends in a streaming stage; None is "aijo", or "easi" for a complex `dtype`.
        """
        self._dtype = readable_type(dtype)
        self._pushing = threading.Lock()
        self._handle = StreamHandle()
        descriptor, element = c_string(pipeline), TYPES[self._dtype]
        create = lib.bss_stream_create_from if isinstance(start, Model) else lib.bss_stream_create
        call(create, descriptor, element, start, self._handle)
        self._components = int(lib.bss_stream_components(self._handle))

    @property
    def components(self) -> int:
        """Fixed at creation. Outputs beyond the current rank are zero."""
        return self._components

    def push(self, x: ArrayLike, *, out: Array | None = None) -> Array:
        """Learns from a block of (samples, channels), and returns its sources."""
        block = signals(x)
        sources = output(out, block, self._components, self._dtype.kind == "c")
        with self._pushing:
            call(lib.bss_stream_push, self._handle, view(block.T), view(sources.T))
        return sources

    def learn(self, x: ArrayLike) -> None:
        """As `push`, without computing the sources."""
        with self._pushing:
            call(lib.bss_stream_push, self._handle, view(signals(x).T), None)

    def freeze(self, frozen: bool = True) -> None:
        """While frozen, pushes apply the current model and learn nothing."""
        call(lib.bss_stream_freeze, self._handle, bool(frozen))

    def model(self) -> Model:
        """The current model, in the order and with the signs of the stream's outputs."""
        return Model._made_by(lib.bss_stream_model, self._handle)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a running stream cannot be pickled or copied; take its model instead")
