"""The library and its headers keep the stored ABI."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from declarations import HEADER, TOP, from_c
from description import INCLUDE, STORED, SYMBOLS, build_probe

HEADERS = [*sorted(INCLUDE.glob("bss/*.h")), *TOP.glob("bindings/*/include/bss/*.h")]
REFRESH = "If the change is meant and compatible, run python3 tests/abi/description.py"


def abidiff(probe: Path) -> subprocess.CompletedProcess[str]:
    command = ["abidiff", "--no-architecture", "--harmless", "--leaf-changes-only"]
    return subprocess.run([*command, STORED, probe], capture_output=True, text=True)


def test_library_exports_the_listed_symbols_and_no_others() -> None:
    command = ["nm", "--dynamic", "--defined-only", "--just-symbols", os.environ["BSS_LIBRARY"]]
    exported = subprocess.check_output(command, text=True).split()
    assert sorted(exported) == SYMBOLS.read_text().split(), REFRESH
    assert set(exported) == set(from_c(HEADER.read_text()).functions)


def test_headers_keep_the_stored_abi(tmp_path: Path) -> None:
    result = abidiff(build_probe(tmp_path))
    assert result.returncode == 0, f"{result.stdout}{result.stderr}{REFRESH}"


@pytest.mark.parametrize(
    ("header", "right", "wrong", "named"),
    [
        ("bss.h", "type, rows, cols, row_stride", "type, cols, rows, row_stride", "bss_view"),
        ("bss.h", "int64_t threads", "int32_t threads", "bss_context_set_threads"),
        ("bss.h", "BSS_I16 = 5", "BSS_I16 = 9", "BSS_I16"),
        ("plugin.h", "int64_t length;", "int64_t spare, length;", "bss_tile"),
    ],
)
def test_a_break_is_caught(header: str, right: str, wrong: str, named: str, tmp_path: Path) -> None:
    path = shutil.copytree(INCLUDE, tmp_path / "include") / "bss" / header
    path.write_text(path.read_text().replace(right, wrong, 1))
    result = abidiff(build_probe(tmp_path, tmp_path / "include"))
    assert result.returncode != 0
    assert named in result.stdout


@pytest.mark.parametrize("header", HEADERS, ids=lambda h: h.name)
@pytest.mark.parametrize("language", ["c -std=c99", "c++ -std=c++11", "c++ -std=c++20"])
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_header_compiles_alone(header: Path, language: str, compiler: str) -> None:
    flags = [f"-I{INCLUDE}", f"-I{header.parents[1]}", "-Wall", "-Wextra", "-pedantic", "-Werror"]
    if header.name == "mpi.h":
        mpi = subprocess.check_output(["pkg-config", "--cflags-only-I", "mpi-c"], text=True)
        flags += ["-DOMPI_SKIP_MPICXX", *mpi.replace("-I/", "-isystem/").split()]
    twice = f"#include <bss/{header.name}>\n" * 2
    command = [compiler, "-fsyntax-only", *flags, "-x", *language.split(), "-"]
    subprocess.run(command, input=twice, text=True, check=True)
