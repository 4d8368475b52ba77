#!/usr/bin/env python3
"""The time and memory of recording, inference and enforcement, each beside its baseline."""

import argparse
import functools
import math
import os
import random
import shutil
import tempfile
from pathlib import Path
from typing import Callable

from costs import TACIT, TACIT_CC, TACIT_CXX, Command, Cost, Rows, best, cost, cpu_ratio, wall_ratio
from harness import INSTRUMENTING, PLAIN, ROOT, print_table

SUBJECTS = ROOT / "benchmarks" / "subjects"
CALLS = 20_000_000


def bytes_in(folder: str) -> int:
    return sum(path.stat().st_size for path in Path(folder).iterdir())


def check_nothing(*arguments: str | Path) -> Command:
    """With no lines, `check` costs what it takes to follow the calls, or to read the traces."""
    Path("no-lines.tacit").write_text("tacit 3\n", encoding="ascii")
    return ["sh", "-c", '"$@"; [ $? = 2 ]', "sh", TACIT, "check", "no-lines.tacit", *arguments]


def small_calls(rounds: int) -> Rows:
    cost("clang-19", SUBJECTS / "small_calls.c", "-o", "plain")
    cost(TACIT_CC, SUBJECTS / "small_calls.c", "-o", "subject")
    subject = ["./subject", str(CALLS)]
    # Removing the last round's trace is no part of recording, so each round has a folder.
    plain, record = best(
        ["./plain", str(CALLS)],
        ["sh", "-c", 'exec "$0" run -o "$(mktemp -d round.XXXX)" -- "$@"', TACIT, *subject],
        rounds=rounds,
    )
    first, *others = Path().glob("round.*")
    first.rename("calls")
    for folder in others:
        shutil.rmtree(folder)
    os.sync()
    infer, check, reading, writing, one_core, scalar = best(
        [TACIT, "infer", "calls"],
        [TACIT, "check", "invariants.tacit", "calls"],
        check_nothing("calls"),
        ["sh", "-c", 'head -c "$0" /dev/zero > "$(mktemp zeros.XXXX)"', str(bytes_in("calls"))],
        [TACIT, "infer", "-j1", "calls"],
        [TACIT, "infer", "-j1", "--scalar", "calls"],
        rounds=rounds,
    )
    size = bytes_in("calls") / CALLS
    shutil.rmtree("calls")
    for zeros in Path().glob("zeros.*"):
        zeros.unlink()
    live = learn_and_check("20 million calls", ["./plain", str(CALLS)], [*subject], rounds)
    cost(TACIT, "run", "-o", "old", "--", *subject)
    cost(TACIT_CC, SUBJECTS / "small_calls.c", "-DSTEP=2", "-o", "subject")
    cost(TACIT, "run", "-o", "new", "--", *subject)
    differing = cost(TACIT, "diff", "old", "new", statuses=(1,))
    shutil.rmtree("old")
    shutil.rmtree("new")
    both = record._replace(cpu=2 * record.cpu)
    return [
        wall_ratio("Record 20 million calls", "plain -O0", record, plain),
        ["Size of that trace", "", f"{size:.1f} bytes a call"],
        wall_ratio("Only write as many zeros", "plain -O0", writing, plain),
        wall_ratio("Infer from it", "plain -O0", infer, plain),
        wall_ratio("Only read it", "plain -O0", reading, plain),
        wall_ratio("Check it", "inference", check, infer),
        wall_ratio("Infer from it on two cores", "one core", infer, one_core),
        wall_ratio("Infer from it on one core with Highway", "--scalar", one_core, scalar),
        *live,
        *compare("20 million calls", subject, rounds),
        cpu_ratio("The same, where half of the calls differ", "making both", differing, both),
    ]


def threads(rounds: int) -> Rows:
    cost(TACIT_CC, SUBJECTS / "threads.c", "-pthread", "-o", "subject")
    record: Command = [TACIT, "run", "--fresh", "-o", "threads", "--", "./subject"]
    one, *more = best(*([*record, count, str(CALLS)] for count in ("1", "2", "16")), rounds=rounds)
    return [
        cpu_ratio(f"Record 20 million calls in {count} threads", "in one", each, one)
        for count, each in zip((2, 16), more)
    ]


def learn_and_check(name: str, plain: Command, traced: Command, rounds: int) -> Rows:
    """Also gives the time within the traced program, which no change to tacit's own part saves."""

    def timed(command: str) -> Command:
        return ["/usr/bin/time", "-a", "-f", "%U %S", "-o", f"{command}.times", *traced]

    def row(work: str, command: str, own: Cost) -> list[str]:
        times = Path(f"{command}.times")
        lines = times.read_text(encoding="ascii").splitlines()
        times.unlink()
        within = min(sum(map(float, line.split())) for line in lines)
        *names, measured = cpu_ratio(work, "plain", own, base)
        return [*names, f"{measured}; {within / base.cpu:.3g}× within the program"]

    afresh: Command = ["sh", "-c", 'rm -f own.tacit && exec "$@"', "sh"]
    base, learn, check, floor = best(
        plain,
        [*afresh, TACIT, "learn", "-o", "own.tacit", "--", *timed("learn")],
        [TACIT, "check", "own.tacit", "--", *timed("check")],
        check_nothing("--", *traced),
        rounds=rounds,
    )
    return [
        row(f"Learn from {name}", "learn", learn),
        row(f"Check {name}", "check", check),
        cpu_ratio("The same with no lines", "plain", floor, base),
    ]


def compare(name: str, traced: Command, rounds: int) -> Rows:
    record: list[Command] = [[TACIT, "run", "--fresh", "-o", side, "--", *traced] for side in "ab"]
    old, new, own = best(*record, [TACIT, "diff", "a", "b"], rounds=rounds)
    shutil.rmtree("a")
    shutil.rmtree("b")
    both = old._replace(cpu=old.cpu + new.cpu)
    return [cpu_ratio(f"Compare two recordings of {name}", "making both", own, both)]


def linked_tree(rounds: int) -> Rows:
    cost("clang++-19", SUBJECTS / "linked_tree.cc", "-o", "plain")
    cost(TACIT_CXX, SUBJECTS / "linked_tree.cc", "-o", "subject")
    traced: Command = ["./subject", "200"]
    rows = learn_and_check("a linked tree", ["./plain", "200"], traced, rounds)
    return rows + compare("a linked tree", traced, rounds)


def project(checkout: Path, building: str, testing: str, with_traces: bool, rounds: int) -> Rows:
    tests: list[Command] = []
    for folder, compilers in (("plain-tree", PLAIN), ("traced-tree", INSTRUMENTING)):
        shutil.copytree(checkout, folder, symlinks=True)
        settings = [f"{name}={path}" for name, path in compilers.items()]
        cost("env", "-C", folder, *settings, "bash", "-c", building)
        tests.append(["env", "-C", folder, "bash", "-c", testing])
    rows = learn_and_check(checkout.name, tests[0], tests[1], rounds)
    return rows + (compare(checkout.name, tests[1], rounds) if with_traces else [])


def corpus(folder: Path, rounds: int) -> Rows:
    unzip = infer = reading = memory = 0.0
    for train in sorted(folder.glob("*/train")):
        own, floor, base = best(
            [TACIT, "infer", train.parent / "program.decls", train, "-o", "corpus.tacit"],
            check_nothing(train.parent / "program.decls", train),
            ["gzip", "-dc", *sorted(train.iterdir())],
            rounds=rounds,
        )
        unzip, infer, memory = unzip + base.seconds, infer + own.seconds, max(memory, own.mebibytes)
        reading += floor.seconds
    return [
        [
            "Infer from the four Siemens programs",
            f"gzip -dc, {unzip:.3g} s",
            f"{infer / unzip:.3g}×, {memory:.0f} MiB",
        ],
        ["Only read them", f"gzip -dc, {unzip:.3g} s", f"{reading / unzip:.3g}×"],
    ]


def trivial_process(rounds: int) -> Rows:
    count = 500
    Path("empty.c").write_text("int main(int argc, char **argv) { return 0; }", encoding="ascii")
    cost("clang-19", "empty.c", "-o", "plain")
    cost(TACIT_CC, "empty.c", "-o", "subject")
    loop = ["sh", "-c", f'for i in $(seq {count}); do "$0"; done']
    plain, traced = best(
        [*loop, "./plain"],
        [TACIT, "run", "--fresh", "-o", "empty", "--", *loop, "./subject"],
        rounds=rounds,
    )
    more = 1000 * (traced.seconds - plain.seconds) / count
    return [
        [
            "A trivial traced process",
            f"a plain one, {1000 * plain.seconds / count:.2f} ms",
            f"{more:.2f} ms more, {bytes_in('empty') // count} bytes",
        ]
    ]


def build(rounds: int) -> Rows:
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
    plain, own = best(["clang++-19", *flags], [TACIT_CXX, *flags], rounds=rounds)
    return [wall_ratio("Build GoogleTest at -O2", "plain Clang", own, plain)]


def libraries(rounds: int) -> Rows:
    cost("clang-19", "-w", "-O2", "-fno-builtin", "-c", SUBJECTS / "repeat.c")
    costs: dict[str, list[Cost]] = {}
    for driver in sorted((ROOT / "benchmarks" / "libraries").glob("stb_*.c")):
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
        Path("empty.tacit").write_text("tacit 1\n", encoding="ascii")
        cost(TACIT_CC, *flags, "--tacit-enforce=empty.tacit", "-o", "empty")
        programs = ("./plain", "./dormant", "./enforcing", "./scalars", "./empty")
        costs[driver.stem] = best(*([name, "1", "200000"] for name in programs), rounds=rounds)

    def row(work: str, index: int) -> list[str]:
        ratios = {name: each[index].cpu / each[0].cpu for name, each in costs.items()}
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
        row("The same, with no lines at all", 4),
    ]


def allocators(rounds: int) -> Rows:
    host = SUBJECTS / "allocating_host.c"
    cost(TACIT_CC, "-shared", "-fPIC", SUBJECTS / "chain.c", "-o", "libchain.so")
    cost("clang-19", host, "-o", "host")
    cost("clang-19", host, "-fno-pie", "-no-pie", "-o", "fixed")
    cost("clang-19", host, "-lmimalloc", "-o", "mimalloc")
    cases: dict[str, Command] = {
        "a host that is not position-independent": ["./fixed", "malloc"],
        "mimalloc": ["./mimalloc", "malloc"],
        **{place: ["./host", place] for place in ("mmap", "sbrk", "mprotect", "stack", "file")},
    }
    record: Command = [TACIT, "run", "--fresh", "-o", "chain", "--"]
    usual, *others = best(
        *([*record, *case] for case in (["./host", "malloc"], *cases.values())), rounds=rounds
    )
    parts = ", ".join(f"{name} {each.cpu / usual.cpu:.2g}×" for name, each in zip(cases, others))
    return [["Record a list in other memory", f"from malloc, {usual.cpu:.2g} s of CPU", parts]]


def table(rounds: int) -> Rows:
    dice = random.Random(1)
    lines = [",".join(f"v{column}" for column in range(1000))]
    lines += [
        ",".join(str(dice.randrange(10 + column)) for column in range(1000)) for _ in range(200)
    ]
    Path("wide.csv").write_text("\n".join(lines), encoding="ascii")
    (own,) = best([TACIT, "infer", "wide.csv", "-o", "/dev/null"], rounds=rounds)
    measured = f"{own.seconds:.1f} s, {own.mebibytes:.0f} MiB"
    return [["Infer at a point with 1,000 variables, 200 runs", "", measured]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "corpus", type=Path, nargs="?", help="the Siemens traces; see docs/oracle.md"
    )
    parser.add_argument(
        "--project",
        nargs=3,
        metavar=("CHECKOUT", "BUILD", "TEST"),
        help="a real project, and its commands; BUILD must use $CC and $CXX",
    )
    parser.add_argument(
        "--traces", action="store_true", help="also record that project to disk, and compare"
    )
    parser.add_argument("--only", help="the name of one of this file's measurements")
    parser.add_argument("--rounds", type=int, default=3, help="take the best of this many")
    options = parser.parse_args()
    parts: dict[str, Callable[[int], Rows]] = {
        each.__name__: each
        for each in (small_calls, threads, linked_tree, trivial_process, build, libraries, table)
    }
    parts["allocators"] = allocators
    if options.corpus:
        parts["corpus"] = functools.partial(corpus, options.corpus.resolve())
    if options.project:
        checkout, *commands = options.project
        parts["project"] = functools.partial(
            project, Path(checkout).resolve(), commands[0], commands[1], options.traces
        )
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        chosen = [part for name, part in parts.items() if options.only in (None, name)]
        rows = [row for part in chosen for row in part(options.rounds)]
    print_table(["work", "baseline", "measured"], rows)


if __name__ == "__main__":
    main()
