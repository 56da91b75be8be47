"""Models: what a fit returns."""

import operator
import os
from collections.abc import Iterable
from ctypes import c_char_p, c_int64
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _capi
from ._arrays import Array, matrix_view, output, signals, vector_view, view
from ._capi import c_string, lib
from ._context import Handle, borrow, call


class ModelHandle(Handle):
    destructor = "bss_model_destroy"


class StageReport(NamedTuple):
    """A stage that ran. `criterion` is the value that it optimises, or NaN."""

    name: str
    iterations: int
    converged: bool
    criterion: float


class Model:
    """sources = (x - mean) @ unmixing.T, for x with one row per sample.

    A model is immutable: threads may share it, and its arrays are copies. It can be pickled.
    """

    def __init__(
        self, unmixing: ArrayLike, *, mean: ArrayLike | None = None, mixing: ArrayLike | None = None
    ) -> None:
        """Keeps the matrices as given. The defaults are zeros and the pseudo-inverse."""
        self._as_parameter_ = ModelHandle()
        call(
            lib.bss_model_create,
            vector_view(mean, "mean"),
            matrix_view(unmixing, "unmixing"),
            None if mixing is None else matrix_view(mixing, "mixing"),
            self._as_parameter_,
        )

    @classmethod
    def _adopt(cls, handle: ModelHandle) -> "Model":
        model = cls.__new__(cls)
        model._as_parameter_ = handle
        return model

    @classmethod
    def _made_by(cls, function: Any, *arguments: object) -> "Model":
        handle = ModelHandle()
        call(function, *arguments, handle)
        return cls._adopt(handle)

    def __repr__(self) -> str:
        return f"<Model: {self.channels} channels, {self.components} components, {self.pipeline!r}>"

    def transform(self, x: ArrayLike, *, out: Array | None = None, threads: int = 0) -> Array:
        """The sources, (samples, components), in the precision of `x`."""
        return self._map(lib.bss_transform, signals(x), self.components, out, threads)

    def inverse_transform(
        self, sources: ArrayLike, *, out: Array | None = None, threads: int = 0
    ) -> Array:
        """sources @ mixing.T + mean"""
        given = signals(sources, "sources")
        return self._map(lib.bss_inverse_transform, given, self.channels, out, threads)

    def remove(
        self, x: ArrayLike, components: Iterable[int], *, out: Array | None = None, threads: int = 0
    ) -> Array:
        """`x` without the given components, counted from 0. What whitening dropped is kept."""
        listed = list(components)
        if any(isinstance(index, bool | np.bool_) for index in listed):
            raise TypeError("components are indices: for a mask, pass np.flatnonzero(mask)")
        indices = (c_int64 * len(listed))(*map(operator.index, listed))
        return self._map(
            lib.bss_remove, signals(x), self.channels, out, threads, indices, len(indices)
        )

    def _map(
        self, function: Any, x: Array, columns: int, out: Array | None, threads: int, *more: object
    ) -> Array:
        result = output(out, x, columns, self.is_complex or x.dtype.kind == "c")
        call(function, self, view(x.T), *more, view(result.T), threads=threads)
        return result

    @property
    def is_complex(self) -> bool:
        return bool(lib.bss_model_type(self) == _capi.C128)

    @property
    def channels(self) -> int:
        return int(lib.bss_model_channels(self))

    @property
    def components(self) -> int:
        return int(lib.bss_model_components(self))

    @property
    def channel_names(self) -> list[str] | None:
        names = [lib.bss_model_channel_name(self, channel) for channel in range(self.channels)]
        return None if None in names else [name.decode() for name in names]

    def with_names(self, names: Iterable[str]) -> "Model":
        """A copy with a name for each channel."""
        encoded = [c_string(name) for name in names]
        array = (c_char_p * len(encoded))(*encoded)
        return self._made_by(lib.bss_model_with_names, self, array, len(encoded))

    @property
    def mean(self) -> Array:
        """(channels,)"""
        return self._read(lib.bss_model_mean, self.is_complex, self.channels)

    @property
    def unmixing(self) -> Array:
        """(components, channels), with the whitening included."""
        return self._read(lib.bss_model_unmixing, self.is_complex, self.components, self.channels)

    @property
    def mixing(self) -> Array:
        """(channels, components)"""
        return self._read(lib.bss_model_mixing, self.is_complex, self.channels, self.components)

    def _read(self, getter: Any, is_complex: bool, *shape: int) -> Array:
        result = np.empty(shape, np.complex128 if is_complex else np.float64)
        call(getter, self, view(result.reshape(-1, shape[-1])))
        return result

    @property
    def pipeline(self) -> str:
        """The resolved descriptor, which gives the same result when passed to a fit."""
        return str(lib.bss_model_pipeline(self).decode())

    @property
    def rank(self) -> int:
        return int(lib.bss_model_rank(self))

    @property
    def samples(self) -> int:
        """How many samples of nonzero weight were fitted."""
        return int(lib.bss_model_samples(self))

    @property
    def notes(self) -> list[str]:
        """Why the rank is low, what is too Gaussian to separate. The text counts from 1."""
        return str(lib.bss_model_notes(self).decode()).splitlines()

    @property
    def stages(self) -> list[StageReport]:
        return [
            StageReport(
                lib.bss_model_stage_name(self, stage).decode(),
                lib.bss_model_stage_iterations(self, stage),
                bool(lib.bss_model_stage_converged(self, stage)),
                lib.bss_model_stage_criterion(self, stage),
            )
            for stage in range(lib.bss_model_stages(self))
        ]

    @property
    def converged(self) -> bool:
        return all(stage.converged for stage in self.stages)

    @property
    def kurtosis(self) -> Array:
        """The excess kurtosis of each component."""
        return self._read(lib.bss_model_kurtosis, False, self.components)

    @property
    def explained_variance(self) -> Array:
        """Each component's fraction of the channels' total variance."""
        return self._read(lib.bss_model_explained_variance, False, self.components)

    @property
    def interference(self) -> Array:
        """The predicted power of the other sources in each component, as a fraction of its own."""
        return self._read(lib.bss_model_interference, False, self.components)

    @property
    def correlation(self) -> Array:
        """Of the sources, (components, components): the identity after an orthogonal method."""
        size = self.components
        return self._read(lib.bss_model_correlation, self.is_complex, size, size)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a model file. A failure leaves an older file whole."""
        call(lib.bss_model_save, self, c_string(os.fsencode(path)))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Model":
        return cls._made_by(lib.bss_model_load, c_string(os.fsencode(path)))

    def to_json(self) -> str:
        text = c_char_p()
        with borrow() as context:
            context.check(lib.bss_model_to_json(context, self, text))
            return (text.value or b"").decode()

    @classmethod
    def from_json(cls, text: str) -> "Model":
        encoded = text.encode()
        return cls._made_by(lib.bss_model_from_json, encoded, len(encoded))

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_json, (self.to_json(),)
