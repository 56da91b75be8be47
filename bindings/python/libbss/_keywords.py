"""FastICA's keywords as a pipeline descriptor."""

import functools
import re
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

from ._stages import stages

if TYPE_CHECKING:
    from ._ica import ICA

_STAGE = re.compile(r"\s*(\w+)\s*(?:\((.*)\))?\s*", re.DOTALL)


def check_keywords(ica: "ICA") -> None:
    """Refuses what cannot be honoured, and says what to write instead."""
    for name in ("n_components", "max_iter"):
        value = getattr(ica, name)
        if value is not None and not (isinstance(value, Integral) and int(value) >= 1):
            raise ValueError(f"{name} must be a positive integer or None, not {value!r}")
    if ica.tol is not None and not (isinstance(ica.tol, Real) and ica.tol >= 0):
        raise ValueError(f"tol must be a number of 0 or more, or None, not {ica.tol!r}")
    if ica.whiten not in ("unit-variance", "arbitrary-variance", False):
        raise ValueError(f"whiten={ica.whiten!r} is unknown: write 'unit-variance' or False")
    if ica.whiten_solver not in ("svd", "eigh"):
        raise ValueError(f"whiten_solver={ica.whiten_solver!r} is unknown: leave it out")
    if ica.algorithm != "parallel":
        raise ValueError(
            f"algorithm={ica.algorithm!r} is not offered, as all components are fitted together: "
            "write algorithm='parallel'"
        )
    if ica.fun not in (None, "logcosh", "exp", "cube"):
        raise ValueError(
            f"fun={ica.fun!r} is not offered: write 'logcosh', 'exp' or 'cube', or leave it out, "
            "and the default pipeline learns a nonlinearity for each source"
        )
    if ica.fun is not None and ica.pipeline is not None:
        raise ValueError(f"fun and pipeline conflict: write pipeline='fastica(fun={ica.fun})'")
    if ica.fun_args not in (None, {}, {"alpha": 1}):
        raise ValueError(
            f"fun_args={ica.fun_args!r} is not offered: leave it out, for logcosh with alpha=1"
        )


@functools.lru_cache(maxsize=64)
def descriptor(
    pipeline: str, components: int | None, max_iter: int | None, tol: float | None
) -> str:
    """`pipeline` with each limit given to the stages that take it and do not set their own."""
    if components is None and max_iter is None and tol is None:
        return pipeline
    matches = [_STAGE.fullmatch(stage) for stage in pipeline.split("|")]
    parsed = [(match[1], (match[2] or "").strip()) for match in matches if match]
    if len(parsed) < len(matches):
        return pipeline  # the library says what is wrong with it
    if components is not None:
        whiten = next((options for name, options in parsed if name == "whiten"), None)
        if whiten is None:
            parsed.insert(0, ("whiten", ""))
        elif _sets(whiten, "components"):
            raise ValueError("n_components and the pipeline both set components: leave one out")
    tables = stages()
    limits = {"max_iter": max_iter, "tol": tol}

    def extend(name: str, options: str) -> str:
        wanted = {"components": components} if name == "whiten" else limits
        added = [
            f"{key}={_nearest_allowed(value, option):.15g}"
            for option in tables.get(name, {}).get("options", ())
            if (value := wanted.get(key := option["name"])) is not None and not _sets(options, key)
        ]
        listed = ", ".join(filter(None, [options, *added]))
        return f"{name}({listed})" if listed else name

    return " | ".join(extend(name, options) for name, options in parsed)


def _sets(options: str, key: str) -> bool:
    return re.search(rf"\b{key}\s*=", options) is not None


def _nearest_allowed(value: float, option: dict[str, Any]) -> float:
    """FastICA takes values that a stage may not, such as tol=0."""
    return float(min(max(value, option.get("minimum", value)), option.get("maximum", value)))
