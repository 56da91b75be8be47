"""Reads the declarations of the C API as each language states them, with types spelled as in C."""

import ctypes
import re
import runpy
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

TOP = Path(__file__).parents[2]
HEADER = TOP / "libbss/include/bss/bss.h"

# The result or a field, then the parameters or the other fields. A name may be unknown.
Members = list[tuple[str | None, str]]


@dataclass
class Declarations:
    constants: dict[str, int] = field(default_factory=dict)
    structs: dict[str, Members] = field(default_factory=dict)
    callbacks: dict[str, Members] = field(default_factory=dict)
    functions: dict[str, Members] = field(default_factory=dict)


def _c_type(text: str) -> str:
    text = " ".join(text.replace("struct ", "").replace("bss_status", "int32_t").split())
    return re.sub(r"\s*\*\s*", "*", text)


def _c_signature(result: str, parameters: str) -> Members:
    named = re.findall(r"([^,]*[ *])(\w+)\s*(?:,|$)", parameters)
    return [(None, _c_type(result)), *((name, _c_type(kind)) for kind, name in named)]


def from_c(text: str) -> Declarations:
    text = re.sub(r"/\*.*?\*/|^#[^\n]*", "", text, flags=re.S | re.M)
    found = Declarations({k: int(v) for k, v in re.findall(r"\b(BSS_\w+) = (-?\d+)", text)})
    for body, name in re.findall(r"typedef struct (?:\w+ )?\{(.*?)\} (\w+);", text, re.S):
        fields = re.findall(r"([^;,]*[ *])(\w+(?:, \w+)*);", body)
        found.structs[name] = [(n, _c_type(kind)) for kind, ns in fields for n in ns.split(", ")]
    for result, name, parameters in re.findall(r"typedef (\w+) \(\*(\w+)\)\((.*?)\);", text, re.S):
        found.callbacks[name] = _c_signature(result, parameters)
    prototype = r"^(?:BSS_API )?(\w[\w *]*[ *])(bss_\w+) ?\(([^{;]*)\);"
    for result, name, parameters in re.findall(prototype, text, re.M):
        found.functions[name] = _c_signature(result, parameters)
    return found


def from_fortran(source: str) -> Declarations:
    # GFortran writes `void *` for a C pointer whether or not it is passed by value. A float, which
    # the API never uses, stands in for it and shows the difference.
    marked = re.sub(r"type\(c_(fun)?ptr\)", "real(c_float)", source)
    marked = re.sub(r"= *c_null_\w+", "", marked)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "marked.f90").write_text(marked)
        command = ["gfortran", "-fc-prototypes", "-fsyntax-only", "marked.f90"]
        text = subprocess.check_output(command, cwd=folder, text=True)
    for printed, meant in ("long", "int64_t"), ("int", "int32_t"), ("float", "void *"):
        text = re.sub(rf"\b{printed}\b", meant, text)
    found = from_c(text)
    found.constants = {k: int(v) for k, v in re.findall(r":: (BSS_\w+) = (-?\d+)", source)}
    return found


def _rust_type(text: str) -> str:
    *pointers, base = re.sub(r"\*(const|mut) ", r"\1 ", text).split()
    names = {"i32": "int32_t", "i64": "int64_t", "f64": "double", "c_char": "char"}
    result = _c_type(names.get(base, base).replace("c_void", "void"))
    for pointer in reversed(pointers):
        if pointer == "const":
            result = f"{result}const" if "*" in result else f"const {result}"
        result += "*"
    return result


def _rust_members(text: str) -> Members:
    return [(n.rstrip("_"), _rust_type(kind)) for n, kind in re.findall(r"(\w+): ([^,]+)", text)]


def from_rust(source: str) -> Declarations:
    constants = re.findall(r"pub const (\w+): \w+ = (-?\d+);", source)
    found = Declarations({name: int(value) for name, value in constants})
    for name, body in re.findall(r"#\[repr\(C\)\][^{;]*struct (\w+) \{(.*?)\}", source, re.S):
        found.structs[name] = _rust_members(body)
    signature = r"\(([^)]*)\)(?: -> ([\w* ]+))?"
    for table, start in (
        (found.callbacks, r'pub type (\w+) =\s*Option<\s*unsafe extern "C" fn'),
        (found.functions, r"pub fn (\w+)"),
    ):
        for name, parameters, result in re.findall(start + signature, source):
            table[name] = [(None, _rust_type(result or "void")), *_rust_members(parameters)]
    return found


def _c_name(python_class: str) -> str:
    return "bss" + re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), python_class)


def from_python(path: Path) -> Declarations:
    module = runpy.run_path(str(path))
    names = {
        None: "void",
        ctypes.c_int32: "int32_t",
        ctypes.c_int64: "int64_t",
        ctypes.c_double: "double",
        ctypes.c_char_p: "char*",
        ctypes.c_void_p: "void*",
    }
    classes = {_c_name(name): it for name, it in module.items() if name[0].isupper()}
    structs = {name: it for name, it in classes.items() if hasattr(it, "_fields_")}
    callbacks = {name: it for name, it in classes.items() if name.endswith("_fn")}
    names |= {it: name for name, it in structs.items()}

    def spell(kind: Any) -> str:
        if kind in callbacks.values():
            return next(name for name, it in callbacks.items() if it is kind)
        return names[kind] if kind in names else spell(kind._type_) + "*"

    def signature(*kinds: Any) -> Members:
        return [(None, spell(kind)) for kind in kinds]

    return Declarations(
        {f"BSS_{name}": value for name, value in module.items() if isinstance(value, int)},
        {name: [(n, spell(kind)) for n, kind in it._fields_] for name, it in structs.items()},
        {name: signature(it._restype_, *it._argtypes_) for name, it in callbacks.items()},
        {name: signature(*kinds) for name, kinds in module["PROTOTYPES"].items()},
    )
