#!/usr/bin/env python3
"""How the CPU time and the memory of each command grow with ten times the runs, calls, functions
and lines of a spec."""

import os
import tempfile
from pathlib import Path
from typing import Callable

from costs import TACIT, TACIT_CC, Command, Cost, cost
from harness import ROOT, print_table

COMMANDS = ("run", "learn", "infer", "check", "diff", "export")


def program(functions: int) -> None:
    """./subject SEED ROUNDS calls each function once in a round."""
    source = "int rand(void), atoi(const char *); void srand(unsigned);\n"
    for i in range(functions):
        source += f"int f{i}(int a, int b) {{ return a > b ? a - b : {i}; }}\n"
    source += f"int (*const all[])(int, int) = {{{', '.join(f'f{i}' for i in range(functions))}}};"
    source += """int main(int argc, char **argv) {
      srand(atoi(argv[1]));
      for (int round = atoi(argv[2]); round > 0; round--)
        for (int i = 0; i < sizeof all / sizeof *all; i++) all[i](rand() % 100, rand() % 100);
    }"""
    Path("subject.c").write_text(source, encoding="ascii")
    cost(TACIT_CC, "--tacit-exclude-function=main", "subject.c", "-o", "subject")


def on_traces(*workload: str) -> dict[str, Cost]:
    commands: list[Command] = [
        ["-o", "traces", "--", *workload],
        ["-o", "learned.tacit", "--", *workload],
        ["traces"],
        ["--strict", "invariants.tacit", "traces"],
        ["traces", "traces"],
        ["--to", "dtrace", "traces", "-o", "all.dtrace"],
    ]
    return {name: cost(TACIT, name, *words) for name, words in zip(COMMANDS, commands)}


def runs(count: int) -> dict[str, Cost]:
    program(10)
    return on_traces("sh", "-c", f"for i in $(seq {count}); do ./subject $i 20; done")


def calls(count: int) -> dict[str, Cost]:
    cost(TACIT_CC, ROOT / "benchmarks" / "subjects" / "small_calls.c", "-o", "subject")
    return on_traces("./subject", str(count))


def functions(count: int) -> dict[str, Cost]:
    program(count)
    return on_traces("sh", "-c", "for i in $(seq 20); do ./subject $i 3; done")


def lines(count: int) -> dict[str, Cost]:
    """Nearly all are of functions that the program lacks."""
    program(10)
    for name, limit in (("old", 100), ("new", 101)):
        text = "tacit 2\n" + "".join(f"known absent{i}\n" for i in range(10, count // 2))
        for i in range(count // 2):
            text += f"function {'f' if i < 10 else 'absent'}{i}(int a, int b)\n  requires a >= 0\n"
            text += f"  requires b < {limit if i == 0 else 100}\n"
        Path(f"{name}.tacit").write_text(text, encoding="ascii")
    return {
        "check": cost(TACIT, "check", "old.tacit", "--", "./subject", "1", "20"),
        "diff": cost(TACIT, "diff", "old.tacit", "new.tacit", statuses=(1,)),
    }


def row(measure: Callable[[int], dict[str, Cost]], count: int) -> list[str]:
    costs = []
    for size in (count, 10 * count):
        with tempfile.TemporaryDirectory() as scratch:
            os.chdir(scratch)
            costs.append(measure(size))
    small, large = costs
    cells = {
        name: f"{each.cpu / max(small[name].cpu, 0.01):.2g}×, "
        f"{small[name].mebibytes:.0f} to {each.mebibytes:.0f} MiB"
        for name, each in large.items()
    }
    title = f"{count:,} to {10 * count:,} {measure.__name__}"
    return [title, *(cells.get(name, "") for name in COMMANDS)]


def main() -> None:
    sizes = ((runs, 100), (calls, 200_000), (functions, 300), (lines, 4000))
    print_table(["", *COMMANDS], [row(measure, count) for measure, count in sizes])


if __name__ == "__main__":
    main()
