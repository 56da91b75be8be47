"""Python callbacks under a C call. Their exceptions stop the call, and are raised after it."""

import ctypes
import sys
import threading
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _capi
from ._capi import lib
from ._context import Context

Progress = Callable[[str, float], object]


class Collective(NamedTuple):
    """Makes a fit collective: each rank passes its share, and all get the same model.

    `reduce(values)` replaces the values by their sum over the ranks, in place.
    `broadcast(data, root)` replaces the bytes by those of rank `root`, in place.
    """

    rank: int
    ranks: int
    reduce: Callable[[NDArray[np.float64]], object]
    broadcast: Callable[[NDArray[np.uint8], int], object]


class Callbacks:
    """Installs the callbacks of one call in a context, for the length of a `with` block.

    Python runs signal handlers on the main thread, and only between bytecodes. So there a progress
    callback is always installed: it is what lets Ctrl-C through.
    """

    def __init__(
        self, context: Context, progress: Progress | None, collective: Collective | None = None
    ) -> None:
        self._context = context
        self._progress = progress
        self._collective = collective
        self._on_main_thread = threading.current_thread() is threading.main_thread()
        self._error: BaseException | None = None
        self._alive: list[object] = []

    def wrap(self, prototype: Any, function: Callable[..., object]) -> Any:
        """A C function that calls `function` without the user pointer, and fails if that raises."""

        def guarded(_user: int, *arguments: object) -> int:
            try:
                function(*arguments)
            except BaseException as error:
                self._error = self._error or error
                return 1
            return 0

        self._alive.append(prototype(guarded))
        return self._alive[-1]

    def __enter__(self) -> "Callbacks":
        if self._collective is not None:
            self._join(self._collective)
        if self._progress is not None or self._on_main_thread:
            report = self.wrap(_capi.ProgressFn, self._report)
            lib.bss_context_set_progress(self._context, report, None)
        if self._on_main_thread:
            self._outer_hook, sys.unraisablehook = sys.unraisablehook, self._catch_signal
        return self

    def __exit__(self, *exception: object) -> None:
        try:
            lib.bss_context_set_progress(self._context, _capi.ProgressFn(), None)
            if self._collective is not None:
                alone = (0, 1, _capi.ReduceFn(), _capi.BroadcastFn())
                lib.bss_context_set_collective(self._context, *alone, None)
        finally:
            if self._on_main_thread:
                sys.unraisablehook = self._outer_hook
        self._alive.clear()
        if self._error is not None:
            raise self._error

    def _report(self, stage: bytes, fraction: float) -> None:
        if self._error is not None:
            raise self._error
        if self._progress is not None:
            self._progress(stage.decode(), fraction)

    def _catch_signal(self, unraisable: "sys.UnraisableHookArgs") -> None:
        # A signal that arrived while the library ran is handled on entry to `guarded`, ahead of
        # its `try`. ctypes sends what the handler raised here, and would otherwise drop it.
        trace = unraisable.exc_traceback
        if trace is not None and trace.tb_frame.f_globals is globals():
            self._error = self._error or unraisable.exc_value
        else:
            self._outer_hook(unraisable)

    def _join(self, collective: Collective) -> None:
        def reduce(values: Any, count: int) -> None:
            collective.reduce(np.ctypeslib.as_array(values, (count,)))

        def broadcast(address: int, count: int, root: int) -> None:
            data = (ctypes.c_uint8 * count).from_address(address or 0)
            collective.broadcast(np.ctypeslib.as_array(data), root)

        hooks = self.wrap(_capi.ReduceFn, reduce), self.wrap(_capi.BroadcastFn, broadcast)
        self._context.check(
            lib.bss_context_set_collective(
                self._context, collective.rank, collective.ranks, *hooks, None
            )
        )
