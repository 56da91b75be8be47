"""The library's statuses as exceptions. Each also derives from the built-in one that fits."""

import warnings

from . import _capi


class Error(Exception):
    """Any failure that the library reports."""


class ArgumentError(Error, ValueError):
    """A wrong shape or type, or arrays that overlap."""


class PipelineError(Error, ValueError):
    """A descriptor that is malformed or does not suit the call."""


class DataError(Error, ValueError):
    """Samples that cannot be separated: NaN, too few, too low a rank."""


class MemoryLimitError(Error, MemoryError):
    """Past the memory budget or a size limit."""


class NumericalError(Error, ArithmeticError):
    """A solver broke down."""


class PluginError(Error):
    """A module broke the rules of the plugin interface."""


class FileError(Error, OSError):
    """A file could not be read or written."""


class FormatError(Error, ValueError):
    """A model file is damaged or too new."""


class CancelledError(Error):
    """Another rank of a collective fit was stopped."""


class ConvergenceWarning(UserWarning):
    """A stage reached its iteration limit, and the result is its best."""


_BY_STATUS: dict[int, type[Error]] = {
    _capi.ERROR_ARGUMENT: ArgumentError,
    _capi.ERROR_PIPELINE: PipelineError,
    _capi.ERROR_DATA: DataError,
    _capi.ERROR_MEMORY: MemoryLimitError,
    _capi.ERROR_NUMERICAL: NumericalError,
    _capi.ERROR_PLUGIN: PluginError,
    _capi.ERROR_IO: FileError,
    _capi.ERROR_FORMAT: FormatError,
    _capi.ERROR_CANCELLED: CancelledError,
}


def report(
    status: int, message: str, warning: type[Warning] = ConvergenceWarning, depth: int = 3
) -> None:
    """Raises for an error. For a caveat, warns the caller who is `depth` frames up."""
    if status < 0:
        raise _BY_STATUS.get(status, Error)(message)
    if status > 0:
        warnings.warn(message, warning, stacklevel=depth)
