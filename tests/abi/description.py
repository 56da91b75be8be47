"""The stored ABI. After a deliberate change, refresh it: python3 tests/abi/description.py

The description is of a probe that has a variable of each function's type and an enumerator for each
constant. So it covers what the headers promise, and is the same for every build of the library.
"""

import re
import subprocess
import tempfile
from pathlib import Path

from declarations import HEADER, from_c

STORED = Path(__file__).with_name("libbss.abi")
SYMBOLS = Path(__file__).with_name("symbols.txt")
INCLUDE = HEADER.parents[1]


def build_probe(folder: Path, include: Path = INCLUDE) -> Path:
    text = "".join((include / "bss" / name).read_text() for name in ("bss.h", "plugin.h"))
    constants = ", ".join(f"ABI_{name} = {name}" for name in re.findall(r"\b(BSS_\w+) =", text))
    lines = [
        "#include <bss/plugin.h>",
        f"enum abi_constants {{ {constants} }} abi_constants;",
        *(f"__typeof__({name}) *abi_{name};" for name in from_c(text).functions),
    ]
    (folder / "probe.c").write_text("\n".join(lines))
    command = ["gcc", "-g", "-shared", "-fPIC", f"-I{include}", "probe.c", "-o", "probe.so"]
    subprocess.run(command, cwd=folder, check=True)
    return folder / "probe.so"


def refresh() -> None:
    SYMBOLS.write_text("\n".join(sorted(from_c(HEADER.read_text()).functions)) + "\n")
    portable = ["--no-architecture", "--no-corpus-path", "--no-comp-dir-path", "--no-show-locs"]
    with tempfile.TemporaryDirectory() as folder:
        command = ["abidw", *portable, "--type-id-style", "hash", "--out-file", str(STORED)]
        subprocess.run([*command, build_probe(Path(folder))], check=True)


if __name__ == "__main__":
    refresh()
