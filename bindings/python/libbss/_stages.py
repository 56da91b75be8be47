"""The registry of stages."""

import json
import os
from ctypes import c_int64
from typing import Any

from ._capi import c_string, lib
from ._context import borrow, call


def stages() -> dict[str, dict[str, Any]]:
    """Each stage's table, by name: help, needs, provides, traits and options."""
    count = c_int64()
    with borrow() as context:
        context.check(lib.bss_list_stages(context, count))
        tables = [json.loads(lib.bss_stage_json(context, stage)) for stage in range(count.value)]
    return {table["name"]: table for table in tables}


def check_pipeline(pipeline: str) -> None:
    """Raises PipelineError if the descriptor's syntax, stages or options are wrong."""
    call(lib.bss_check_pipeline, c_string(pipeline))


def add_plugin_directory(directory: str | os.PathLike[str]) -> None:
    """Adds the stages of a folder's modules for the whole process, ahead of the built-in ones."""
    call(lib.bss_add_plugin_directory, c_string(os.fsencode(os.path.abspath(directory))))
