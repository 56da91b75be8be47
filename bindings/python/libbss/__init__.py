"""Blind source separation. Signals are arrays with one row per sample, and are not copied.

`ICA` is a scikit-learn estimator. `fit`, `Model` and `Stream` give the whole of the library.
"""

from typing import TYPE_CHECKING

from ._callbacks import Collective
from ._capi import lib as _lib
from ._errors import (
    ArgumentError,
    CancelledError,
    ConvergenceWarning,
    DataError,
    Error,
    FileError,
    FormatError,
    MemoryLimitError,
    NumericalError,
    PipelineError,
    PluginError,
)
from ._fit import Block, FitOptions, diagonalize, fit, fit_segments, fit_source
from ._model import Model, StageReport
from ._stages import add_plugin_directory, check_pipeline, stages
from ._stream import Stream

if TYPE_CHECKING:
    from ._ica import ICA
else:

    def __getattr__(name: str) -> object:
        # ICA imports scikit-learn if it is there, which takes longer than most fits.
        if name != "ICA":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from ._ica import ICA

        globals()[name] = ICA
        return ICA


__version__: str = _lib.bss_version().decode()

__all__ = [
    "ICA",
    "ArgumentError",
    "Block",
    "CancelledError",
    "Collective",
    "ConvergenceWarning",
    "DataError",
    "Error",
    "FileError",
    "FitOptions",
    "FormatError",
    "MemoryLimitError",
    "Model",
    "NumericalError",
    "PipelineError",
    "PluginError",
    "StageReport",
    "Stream",
    "add_plugin_directory",
    "check_pipeline",
    "diagonalize",
    "fit",
    "fit_segments",
    "fit_source",
    "stages",
]
