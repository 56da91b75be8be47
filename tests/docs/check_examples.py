"""Checks that the code in the manual is the code that the tests run.

A fenced block names its source file, from the top of the tree, on the line before it:

    <!-- example: bindings/c/first.c -->

The block must be consecutive lines of that file, at any indentation. A line that holds only `...`,
bare or in a comment, skips ahead. Blocks in a programming language must name a file.

A block of shell commands may instead name the test that reads it from the page and runs it:

    <!-- run by: tests/install/pip.sh -->
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from textwrap import dedent

LANGUAGES = {"c", "cpp", "c++", "fortran", "python", "rust", "meson", "cmake", "sh"}
BLOCK = re.compile(
    r"^(?:<!-- (?:example: (?P<source>\S+)|run by: (?P<runner>\S+)) -->\n+)?"
    r"```(?P<language>[^\s,]*).*\n(?P<code>(?s:.*?))^```$",
    re.MULTILINE,
)
GAP = re.compile(r"^ *(?:(?://|/\*|#|!) )?\.\.\.(?: \*/)?\n", re.MULTILINE)


def is_excerpt(code: str, source: str) -> bool:
    lines = source.splitlines()
    position = 0
    for part in GAP.split(code):
        wanted = dedent(part).strip("\n")
        length = len(wanted.splitlines())
        for start in range(position, len(lines) - length + 1):
            if dedent("\n".join(lines[start : start + length])) == wanted:
                position = start + length
                break
        else:
            return False
    return position > 0


def faults(root: Path, page: Path) -> Iterator[str]:
    text = page.read_text(encoding="utf-8")
    for block in BLOCK.finditer(text):
        line = text.count("\n", 0, block.start()) + 1
        place = f"{page.relative_to(root)}:{line}"
        source = block["source"]
        if runner := block["runner"]:
            if page.name not in (root / runner).read_text(encoding="utf-8"):
                yield f"{place}: {runner} does not read this page"
        elif source is None:
            if block["language"] in LANGUAGES:
                yield f"{place}: no <!-- example: FILE --> line names this block's source"
        elif not (root / source).is_file():
            yield f"{place}: {source} does not exist"
        elif not is_excerpt(block["code"], (root / source).read_text(encoding="utf-8")):
            yield f"{place}: this block is not in {source}"


def main() -> int:
    root = Path(__file__).resolve().parents[2]
    pages = [*root.glob("README.md"), *sorted(root.glob("docs/**/*.md"))]
    found = [fault for page in pages for fault in faults(root, page)]
    print("\n".join(found) or f"The examples of {len(pages)} pages match their sources.")
    return 1 if found or not pages else 0


if __name__ == "__main__":
    sys.exit(main())
