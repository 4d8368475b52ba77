#!/usr/bin/env python3
"""How many of a manual's laws `tacit fuzz --api` finds, and whether another seed breaks any.

Both commands run in a shell, in the checkout. The first must build the tests with $CC and $CXX.
The manual is a file such as those in benchmarks/manuals. With --fixes, a whole spec is learned on
each fix and tested on its parent. A broken line counts if its test passes on the fix; --link must
build the test $SOURCE with $CC and the library's sources, as $PROGRAM. The checkout is left at the
last fix.
"""

import argparse
import os
import re
import subprocess
import tempfile
import tomllib
from pathlib import Path

from harness import BIN, INSTRUMENTING, PLAIN, print_table, show


def build(options: argparse.Namespace) -> None:
    compilers = {name: f"{path} --tacit-fuzz" for name, path in INSTRUMENTING.items()}
    subprocess.run(
        ["bash", "-c", options.build],
        cwd=options.checkout,
        env=os.environ | compilers,
        stdout=subprocess.DEVNULL,
        check=True,
    )


def fuzz(options: argparse.Namespace, flag: str, spec: Path, *more: str) -> str:
    """The search of a spec gets another seed than the one that it was learned with."""
    seconds = options.time if flag == "-o" else options.check_time
    seed = options.seed if flag == "-o" else options.seed + 1
    flags = [*more, flag, str(spec), "--time", str(seconds), "--seed", str(seed)]
    tests = ["bash", "-c", f"({options.test}) > /dev/null 2>&1"]
    done = subprocess.run(
        [BIN / "tacit", "fuzz", "--api", *flags, "--keep", spec.parent, "--", *tests],
        cwd=options.checkout,
        stdout=subprocess.PIPE,
        check=False,
    )
    report = done.stdout.decode(errors="replace")
    if done.returncode not in (0, 1):
        raise RuntimeError(f"tacit fuzz: {report}")
    print(report if options.show else report.splitlines()[-1])
    return report


def broken_in(report: str) -> set[str]:
    return set(re.findall(r"broken law: (.*)", report))


def is_among(patterns: list[str], laws: list[str]) -> bool:
    return any(all(re.search(each, law) for each in patterns) for law in laws)


def score(options: argparse.Namespace, spec: Path) -> None:
    wanted = tomllib.loads(options.manual.read_text())["laws"]
    report = fuzz(options, "-o", spec, "--laws")
    near = re.findall(r"nearly a law.*?: (.*)", report)
    laws = [line["text"] for line in show(spec)["invariants"]]
    missed = [name for name, patterns in wanted.items() if not is_among(patterns, laws)]
    for name in missed:
        print("only nearly:" if is_among(wanted[name], near) else "missed:", name)
    broken = broken_in(fuzz(options, "--spec", spec, "--laws"))
    print_table(
        ["of the manual's", "laws", "near-laws", "broken with another seed"],
        [[f"{len(wanted) - len(missed)} of {len(wanted)}", len(laws), len(near), len(broken)]],
    )


def passes(options: argparse.Namespace, test: str, spec: Path | None = None) -> bool:
    """The test of a law asserts it. That of another line must run under the spec."""
    names = {"SOURCE": test, "PROGRAM": f"{test}.out"}
    variables = os.environ | (INSTRUMENTING if spec else PLAIN) | names
    subprocess.run(["bash", "-c", options.link], cwd=options.checkout, env=variables, check=True)
    checker: list[str | Path] = [BIN / "tacit", "check", spec, "--"] if spec else []
    command = [*checker, names["PROGRAM"]]
    done = subprocess.run(command, cwd=options.checkout, capture_output=True, check=False)
    return done.returncode == 0


def catch(options: argparse.Namespace, fix: str, spec: Path) -> tuple[bool, bool]:
    """Whether a law shows the bug, and whether another line does."""

    def check_out(commit: str) -> None:
        subprocess.run(["git", "checkout", "-qf", commit], cwd=options.checkout, check=True)

    check_out(fix)
    build(options)
    fuzz(options, "-o", spec)
    check_out(fix + "~")
    build(options)
    report = fuzz(options, "--spec", spec)
    check_out(fix)
    of_laws = re.findall(r"this test fails, and is in (\S+)", report)
    of_others = re.findall(r"in these calls, which are in (\S+)", report)
    by_laws = [test for test in of_laws if passes(options, test)]
    by_others = [test for test in of_others if passes(options, test, spec)]
    showing, tests = by_laws + by_others, of_laws + of_others
    print(f"{fix}: {len(showing)} of {len(tests)} tests pass on the fix", *showing, sep="\n  ")
    return bool(by_laws), bool(by_others)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--build", required=True)
    parser.add_argument("--test", required=True)
    parser.add_argument("--manual", type=Path)
    parser.add_argument("--fixes", nargs="*", default=[], metavar="COMMIT")
    parser.add_argument("--link", help="needed with --fixes")
    parser.add_argument("--time", type=float, default=300)
    parser.add_argument("--check-time", type=float, default=60)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--work", type=Path, help="a new folder, for the specs and the tests")
    parser.add_argument("--show", action="store_true", help="print each report in full")
    options = parser.parse_args()
    if options.fixes and not options.link:
        parser.error("--fixes needs --link")
    with tempfile.TemporaryDirectory() as scratch:
        work = (options.work or Path(scratch) / "work").resolve()
        work.mkdir()
        if options.manual:
            build(options)
            score(options, work / "laws.tacit")
        caught = [catch(options, fix, work / f"{fix}.tacit") for fix in options.fixes]
    if caught:
        print_table(
            ["undone fixes", "caught", "by a law", "by another line"],
            [[len(caught), sum(map(any, caught)), *map(sum, zip(*caught))]],
        )


if __name__ == "__main__":
    main()
