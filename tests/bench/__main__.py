"""Runs the suites and prints their tables as Markdown."""

import argparse
import importlib
import pkgutil
import sys
import time

from bench import machine, suites
from bench.tables import Table


def main() -> None:
    names = [module.name for module in pkgutil.iter_modules(suites.__path__)]
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("suite", nargs="*", help=f"any of {', '.join(names)}; all by default")
    chosen = parser.parse_args().suite or names
    for name in set(chosen) - set(names):
        parser.error(f"there is no suite '{name}'; choose from {', '.join(names)}")

    print(f"# Benchmarks\n\n{machine.describe()}\n", flush=True)
    tables: list[Table] = []
    for name in chosen:
        start = time.perf_counter()
        for table in importlib.import_module(f"bench.suites.{name}").run():
            print(table.markdown(), flush=True)
            tables.append(table)
        print(f"[{name} took {time.perf_counter() - start:.0f} s]", file=sys.stderr)

    verdicts = [verdict for table in tables for verdict in table.verdicts()]
    print(f"## Targets\n\n{sum(holds for _, holds in verdicts)} of {len(verdicts)} hold.\n")
    for where, holds in verdicts:
        if not holds:
            print(f"- {where}")


if __name__ == "__main__":
    main()
