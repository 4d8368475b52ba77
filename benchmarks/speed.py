#!/usr/bin/env python3
"""The time and memory of recording, inference and enforcement, each beside its baseline."""

import argparse
import math
import os
import random
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Callable, NamedTuple, Sequence

from harness import BIN, ROOT, print_table

SUBJECTS = ROOT / "benchmarks" / "subjects"
CALLS = 20_000_000
TACIT, TACIT_CC = BIN / "tacit", BIN / "tacit-cc"
Command = Sequence[str | Path]
Rows = list[list[str]]


class Cost(NamedTuple):
    seconds: float
    mebibytes: float


def cost(*command: str | Path) -> Cost:
    """Of one run, which must succeed. GNU time reports the memory, because a child of this
    process would be charged with the size of this process."""
    start = time.perf_counter()
    timed: Command = ["/usr/bin/time", "-f", "%M", "-o", "memory", *command]
    done = subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
    seconds = time.perf_counter() - start
    if done.returncode != 0:
        raise RuntimeError(f"{command}: {done.stderr.decode(errors='replace')}")
    return Cost(seconds, int(Path("memory").read_text(encoding="ascii")) / 1024)


def best(*commands: Command, rounds: int = 5) -> list[Cost]:
    """The commands take turns, so that a busy spell of the machine falls on all alike."""
    turns = [[cost(*command) for command in commands] for _ in range(rounds)]
    return [min(each) for each in zip(*turns)]


def bytes_in(folder: str) -> int:
    return sum(path.stat().st_size for path in Path(folder).iterdir())


def ratio(work: str, baseline: str, own: Cost, base: Cost) -> list[str]:
    return [work, f"{baseline}, {base.seconds:.3g} s", f"{own.seconds / base.seconds:.3g}×"]


def small_calls() -> Rows:
    cost("clang-19", SUBJECTS / "small_calls.c", "-o", "plain")
    cost(TACIT_CC, SUBJECTS / "small_calls.c", "-o", "subject")
    cost(TACIT, "run", "-o", "tenth", "--", "./subject", str(CALLS // 10))
    subject = ["./subject", str(CALLS)]
    # Removing the last round's trace is no part of recording, so each round has a folder.
    plain, record = best(
        ["./plain", str(CALLS)],
        ["sh", "-c", 'exec "$0" run -o "$(mktemp -d round.XXXX)" -- "$@"', TACIT, *subject],
        rounds=3,
    )
    first, *others = Path().glob("round.*")
    first.rename("calls")
    for folder in others:
        shutil.rmtree(folder)
    os.sync()
    infer, check, one_core, scalar, tenth, learn = best(
        [TACIT, "infer", "calls"],
        [TACIT, "check", "invariants.tacit", "calls"],
        [TACIT, "infer", "-j1", "calls"],
        [TACIT, "infer", "-j1", "--scalar", "calls"],
        [TACIT, "infer", "tenth", "-o", "tenth.tacit"],
        [TACIT, "learn", "--", *subject],
        rounds=3,
    )
    longer = cost(TACIT, "learn", "--", "./subject", str(10 * CALLS))
    size = bytes_in("calls") / CALLS
    shutil.rmtree("calls")

    def growth(work: str, large: Cost, small: Cost) -> list[str]:
        return [
            work,
            f"a tenth of them, {small.seconds:.2g} s and {small.mebibytes:.0f} MiB",
            f"{large.seconds / small.seconds:.2g}×, {large.mebibytes:.0f} MiB",
        ]

    return [
        ratio("Record 20 million calls", "plain -O0", record, plain),
        ["Size of that trace", "", f"{size:.1f} bytes a call"],
        ratio("Infer from it", "plain -O0", infer, plain),
        ratio("Check it", "inference", check, infer),
        ratio("Infer from it on two cores", "one core", infer, one_core),
        ratio("Infer from it on one core with Highway", "--scalar", one_core, scalar),
        growth("Infer from 20 million calls", infer, tenth),
        growth("Learn from 200 million calls, with no trace", longer, learn),
    ]


def corpus(folder: Path) -> Rows:
    unzip = infer = memory = 0.0
    for train in sorted(folder.glob("*/train")):
        own, base = best(
            [TACIT, "infer", train.parent / "program.decls", train, "-o", "corpus.tacit"],
            ["gzip", "-dc", *sorted(train.iterdir())],
            rounds=3,
        )
        unzip, infer, memory = unzip + base.seconds, infer + own.seconds, max(memory, own.mebibytes)
    return [
        [
            "Infer from the four Siemens programs",
            f"gzip -dc, {unzip:.3g} s",
            f"{infer / unzip:.3g}×, {memory:.0f} MiB",
        ]
    ]


def trivial_process() -> Rows:
    count = 500
    Path("empty.c").write_text("int main(int argc, char **argv) { return 0; }", encoding="ascii")
    cost("clang-19", "empty.c", "-o", "plain")
    cost(TACIT_CC, "empty.c", "-o", "subject")
    loop = ["sh", "-c", f'for i in $(seq {count}); do "$0"; done']
    plain, traced = best(
        [*loop, "./plain"], [TACIT, "run", "--fresh", "-o", "empty", "--", *loop, "./subject"]
    )
    more = 1000 * (traced.seconds - plain.seconds) / count
    return [
        [
            "A trivial traced process",
            f"a plain one, {1000 * plain.seconds / count:.2f} ms",
            f"{more:.2f} ms more, {bytes_in('empty') // count} bytes",
        ]
    ]


def build() -> Rows:
    source = Path("/usr/src/googletest/googletest")
    flags: Command = [
        "-O2",
        "-c",
        "-I",
        source,
        "-I",
        source / "include",
        source / "src/gtest-all.cc",
    ]
    plain, own = best(["clang++-19", *flags], [BIN / "tacit-c++", *flags], rounds=2)
    return [ratio("Build GoogleTest at -O2", "plain Clang", own, plain)]


def libraries() -> Rows:
    cost("clang-19", "-w", "-O2", "-fno-builtin", "-c", SUBJECTS / "repeat.c")
    costs: dict[str, list[Cost]] = {}
    for driver in sorted((ROOT / "benchmarks" / "libraries").glob("*.c")):
        shutil.copy(f"/usr/include/stb/{driver.stem}.h", ".")
        flags: Command = ["-w", "-O2", "-I.", "-Dmain=driver", driver, "repeat.o"]
        cost("clang-19", *flags, "-o", "plain")
        cost(TACIT_CC, *flags, "-o", "dormant")
        Path("library.tacit").unlink(missing_ok=True)
        cost(
            TACIT,
            "learn",
            "-o",
            "library.tacit",
            "--",
            "sh",
            "-c",
            "for i in $(seq 200); do ./dormant $i 1; done",
        )
        flags = [*flags, "--tacit-enforce=library.tacit", "--tacit-on-violation=continue"]
        cost(TACIT_CC, *flags, "-o", "enforcing")
        cost(TACIT_CC, *flags, "--tacit-enforce-sequences=no", "-o", "scalars")
        programs = ("./plain", "./dormant", "./enforcing", "./scalars")
        costs[driver.stem] = best(*([name, "1", "50000"] for name in programs), rounds=3)

    def row(work: str, index: int) -> list[str]:
        ratios = {name: each[index].seconds / each[0].seconds for name, each in costs.items()}
        parts = ", ".join(f"{name} {value:.3g}" for name, value in ratios.items())
        return [
            work,
            "plain -O2",
            f"{math.prod(ratios.values()) ** (1 / len(ratios)):.3g}× ({parts})",
        ]

    return [
        row("Libraries that are not recording", 1),
        row("Libraries with a spec compiled in", 2),
        row("The same, without the lines on sequences", 3),
    ]


def large_programs() -> Rows:
    dice = random.Random(1)
    lines = [",".join(f"v{column}" for column in range(1000))]
    lines += [
        ",".join(str(dice.randrange(10 + column)) for column in range(1000)) for _ in range(200)
    ]
    Path("wide.csv").write_text("\n".join(lines), encoding="ascii")

    functions = range(5000)
    source = "int rand(void), atoi(const char *); void srand(unsigned);\n"
    source += "".join(
        f"int f{i}(int a, int b) {{ return a > b ? a - b : {i}; }}\n" for i in functions
    )
    source += (
        "int main(int argc, char **argv) { srand(atoi(argv[1])); for (int i = 0; i < 3; i++) {\n"
    )
    source += "".join(f"f{i}(rand() % 100, rand() % 100);\n" for i in functions) + "} }\n"
    Path("many.c").write_text(source, encoding="ascii")
    cost(TACIT_CC, "many.c", "-o", "many")
    cost(TACIT, "run", "-o", "points", "--", "sh", "-c", "for i in $(seq 20); do ./many $i; done")
    rows = []
    for work, trace in (
        ("Infer at a point with 1,000 variables, 200 runs", "wide.csv"),
        ("Infer at 10,000 points, 20 runs", "points"),
    ):
        own = cost(TACIT, "infer", trace, "-o", f"{trace}.tacit")
        rows.append([work, "", f"{own.seconds:.1f} s, {own.mebibytes:.0f} MiB"])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "corpus", type=Path, nargs="?", help="the Siemens traces; see docs/oracle.md"
    )
    parser.add_argument("--only", help="the name of one of this file's measurements")
    options = parser.parse_args()
    parts: dict[str, Callable[[], Rows]] = {
        each.__name__: each
        for each in (small_calls, trivial_process, build, libraries, large_programs)
    }
    if options.corpus:
        folder = options.corpus.resolve()
        parts["corpus"] = lambda: corpus(folder)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        rows = [
            row for name, part in parts.items() if options.only in (None, name) for row in part()
        ]
    print_table(["work", "baseline", "measured"], rows)


if __name__ == "__main__":
    main()
