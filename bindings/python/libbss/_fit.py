"""Fitting: an array, segments, a source of blocks, or a set of matrices."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import _capi
from ._arrays import Array, matrix_view, signals, vector_view, view
from ._callbacks import Callbacks, Collective, Progress
from ._capi import View, c_string, lib
from ._context import borrow
from ._errors import ArgumentError, ConvergenceWarning, report
from ._model import Model, ModelHandle


class FitOptions(TypedDict, total=False):
    """The keywords that every fit takes."""

    steps: ArrayLike | None  # the quantisation step of each channel, for finding the rank
    start: Model | None  # the pipeline continues from this model's unmixing matrix
    threads: int  # 0, the default, is every core
    memory: int  # the bytes that the fit may allocate; 0 is half of those available
    progress: Progress | None  # progress(stage, fraction); an exception from it stops the fit
    collective: Collective | None


class Block(NamedTuple):
    """Samples from a source. `starts_segment` says that they do not follow the last in time."""

    samples: ArrayLike
    weights: ArrayLike | None = None
    starts_segment: bool = False


def fit(
    x: ArrayLike,
    pipeline: str | None = None,
    *,
    weights: ArrayLike | None = None,
    **options: Unpack[FitOptions],
) -> Model:
    """Separates `x`, which is real or complex and has one row per sample.

    `pipeline` is a descriptor such as "whiten(components=20) | jade | oforia"; None is "auto".
    `weights` has a value of 0 or more for each sample, and may be a boolean mask.
    """
    return fit_array(x, pipeline, weights, options, ConvergenceWarning)


def fit_array(
    x: ArrayLike,
    pipeline: str | None,
    weights: ArrayLike | None,
    options: FitOptions,
    warning: type[Warning],
) -> Model:
    given = view(signals(x).T), vector_view(weights, "weights"), 1
    return _run(lib.bss_fit_segments, pipeline, lambda _: given, options, warning, depth=5)


def fit_segments(
    segments: Iterable[ArrayLike],
    pipeline: str | None = None,
    *,
    weights: Sequence[ArrayLike | None] | None = None,
    **options: Unpack[FitOptions],
) -> Model:
    """Fits epochs or recordings as one data set. Lags and filters stay inside each."""
    samples = [view(signals(segment, "a segment").T) for segment in segments]
    vectors = [
        vector_view(each, "weights") or View() for each in (() if weights is None else weights)
    ]
    if weights is not None and len(vectors) != len(samples):
        raise ArgumentError(f"{len(samples)} segments need as many weights, not {len(vectors)}")
    given = _c_array(samples), _c_array(vectors) if vectors else None, len(samples)
    return _run(lib.bss_fit_segments, pipeline, lambda _: given, options)


def fit_source(
    source: Callable[[], Iterable[ArrayLike | Block]],
    pipeline: str | None = None,
    **options: Unpack[FitOptions],
) -> Model:
    """Fits samples that need not fit in memory.

    `source` is called for each reading, and must give the same blocks every time. A generator
    function will do.
    """
    if not callable(source):
        raise TypeError("source must be a function that returns the blocks, as they are read again")
    reader = _Reader(source)

    def arguments(callbacks: Callbacks) -> tuple[object, ...]:
        read = callbacks.wrap(_capi.ReadFn, reader.read)
        return read, callbacks.wrap(_capi.RewindFn, reader.rewind), None

    return _run(lib.bss_fit_source, pipeline, arguments, options)


def diagonalize(
    matrices: Iterable[ArrayLike],
    solver: str | None = None,
    *,
    weights: ArrayLike | None = None,
    threads: int = 0,
) -> Array:
    """The V, with rows of unit length, that makes every V @ M @ V.conj().T most nearly diagonal.

    `solver` is "jade" (the default, for a unitary V) or "acdc", with any options.
    """
    views = [matrix_view(matrix, "each matrix") for matrix in matrices]
    size = views[0].rows if views else 0
    is_complex = any(each.type in (_capi.C128, _capi.C64) for each in views)
    result = np.empty((size, size), np.complex128 if is_complex else np.float64)
    given = _c_array(views), vector_view(weights, "weights"), len(views), view(result)
    with borrow(threads) as context, Callbacks(context, None):
        status = lib.bss_diagonalize(context, c_string(solver), *given)
        message = context.message()
    report(status, message)
    return result


def _c_array(views: list[View]) -> Any:
    return (View * len(views))(*views)


class _Reader:
    def __init__(self, source: Callable[[], Iterable[ArrayLike | Block]]) -> None:
        self._source = source
        self._blocks: Iterator[ArrayLike | Block] = iter(())

    def rewind(self) -> None:
        self._blocks = iter(self._source())

    def read(self, target: Any) -> None:
        starts_segment = False
        for item in self._blocks:
            block = item if isinstance(item, Block) else Block(item)
            samples = signals(block.samples, "a block")
            starts_segment |= bool(block.starts_segment)
            if len(samples) > 0:  # the library takes an empty block for the end
                self._lent = view(samples.T), vector_view(block.weights, "weights") or View()
                target[0] = _capi.Block(*self._lent, starts_segment)
                return


def _run(
    function: Any,
    pipeline: str | None,
    samples: Callable[[Callbacks], tuple[object, ...]],
    options: FitOptions,
    warning: type[Warning] = ConvergenceWarning,
    depth: int = 4,
) -> Model:
    if unknown := options.keys() - FitOptions.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    start = options.get("start")
    if not isinstance(start, Model | None):
        raise TypeError("start must be a Model; Model(unmixing) makes one from a matrix")
    steps, handle = vector_view(options.get("steps"), "steps"), ModelHandle()
    with (
        borrow(options.get("threads", 0), options.get("memory", 0)) as context,
        Callbacks(context, options.get("progress"), options.get("collective")) as callbacks,
    ):
        status = function(context, c_string(pipeline), *samples(callbacks), steps, start, handle)
        message = context.message()
    report(status, message, warning, depth)
    return Model._adopt(handle)
