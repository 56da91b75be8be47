"""The Fortran, Rust and Python declarations agree with <bss/bss.h>."""

import re
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from declarations import HEADER, TOP, Declarations, from_c, from_fortran, from_python, from_rust

SOURCES = {
    "fortran": TOP / "bindings/fortran/src/bss_c.f90",
    "rust": TOP / "bindings/rust/bss-sys/src/lib.rs",
    "python": TOP / "bindings/python/libbss/_capi.py",
}


def loosely_equal(declared: str, header: str) -> bool:
    """For languages with no `const`, in which `void *` may stand for any one level of pointer."""
    declared, header = (
        re.sub("const ?", "", kind).replace("bss_buffer", "bss_view") for kind in (declared, header)
    )
    untyped = "void*" if header.endswith("_fn") else re.sub(r"^\w+\*", "void*", header)
    return declared in (header, untyped)


def differences(
    header: Declarations, declared: Declarations, equal: Callable[[str, str], bool]
) -> Iterator[str]:
    if declared.constants != header.constants:
        yield f"constants: {sorted(declared.constants.items() ^ header.constants.items())}"
    for kind in ("structs", "callbacks", "functions"):
        ours, theirs = getattr(header, kind), getattr(declared, kind)
        for name in sorted(ours.keys() | theirs.keys()):
            wanted, found = ours.get(name, []), theirs.get(name, [])
            if len(wanted) != len(found) or not all(
                label in (None, wanted_label) and equal(spelled, wanted_type)
                for (label, spelled), (wanted_label, wanted_type) in zip(found, wanted, strict=True)
            ):
                yield f"{name}: the header has {wanted}, the binding {found}"


def compare(language: str, path: Path) -> list[str]:
    header = from_c(HEADER.read_text())
    if language == "rust":
        return list(differences(header, from_rust(path.read_text()), str.__eq__))
    if language == "python":
        del header.structs["bss_buffer"]  # one class serves for it and for bss_view
        return list(differences(header, from_python(path), loosely_equal))
    if shutil.which("gfortran") is None:
        pytest.skip("gfortran is not installed")
    header.callbacks.clear()  # c_funptr has no signature
    return list(differences(header, from_fortran(path.read_text()), loosely_equal))


@pytest.mark.parametrize("language", SOURCES)
def test_binding_agrees_with_header(language: str) -> None:
    assert compare(language, SOURCES[language]) == []


@pytest.mark.parametrize(
    ("language", "right", "wrong"),
    [
        ("rust", "threads: i64", "threads: i32"),
        ("rust", "x: *const bss_view", "x: *mut bss_view"),
        ("rust", "BSS_C64: i64 = 4", "BSS_C64: i64 = 5"),
        ("rust", "fraction: f64", "fraction: i64"),
        ("python", '"bss_model_rank": (_int,', '"bss_model_rank": (_status,'),
        ("python", '("rows", c_int64)', '("cols", c_int64)'),
        ("python", "_view, _out)", "_view, _model)"),
        ("fortran", "type(c_ptr), value ::", "type(c_ptr) ::"),
        ("fortran", "integer(c_int64_t), value ::", "integer(c_int64_t) ::"),
    ],
)
def test_a_slip_is_caught(language: str, right: str, wrong: str, tmp_path: Path) -> None:
    altered = tmp_path / SOURCES[language].name
    altered.write_text(SOURCES[language].read_text().replace(right, wrong, 1))
    assert compare(language, altered)
