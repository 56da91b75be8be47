"""Contexts, which callers never see: each call borrows an idle one, so any thread may call."""

import operator
from ctypes import c_void_p
from typing import Any

from ._capi import OK, lib
from ._errors import Error, report


class Handle(c_void_p):
    """Owns an object of the library, and destroys it when it is collected."""

    destructor: str
    _library = lib  # the module's name for it may be gone when the interpreter exits

    def __del__(self) -> None:
        getattr(self._library, self.destructor)(self)


class Context(Handle):
    """Use it in a `with` block, which hands it back with its worker threads still alive."""

    destructor = "bss_context_destroy"
    threads = 0
    memory = 0

    def __enter__(self) -> "Context":
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        # A foreign exception, such as Ctrl-C, may have struck before the callbacks were removed.
        if kind is None or issubclass(kind, Error):
            _idle.append(self)

    def message(self) -> str:
        text: bytes = lib.bss_context_error(self)
        return text.decode(errors="replace")

    def check(self, status: int) -> None:
        if status != OK:
            report(status, self.message())


_idle: list[Context] = []


def borrow(threads: int = 0, memory: int = 0) -> Context:
    try:
        context = _idle.pop()
    except IndexError:
        context = Context()
        if lib.bss_context_create(context) < 0:
            raise MemoryError("no memory for a libbss context") from None
    if threads != context.threads:
        context.check(lib.bss_context_set_threads(context, operator.index(threads)))
        context.threads = threads
    if memory != context.memory:
        context.check(lib.bss_context_set_memory(context, operator.index(memory)))
        context.memory = memory
    return context


def call(function: Any, *arguments: object, threads: int = 0) -> None:
    """Calls a function that takes a context and returns a status."""
    with borrow(threads) as context:
        context.check(function(context, *arguments))
