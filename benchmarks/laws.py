#!/usr/bin/env python3
"""How many of a manual's laws `tacit fuzz --api` finds, and whether another seed breaks any.

Both commands run in a shell, in the checkout. The first must build the tests with $CC and $CXX.
The manual is a file such as those in benchmarks/manuals. With --fixes, the laws of each fix are
then tested on its parent. A broken law counts if its test passes on the fix; --link must build the
test $SOURCE with the library's sources, as $PROGRAM. The checkout is left at the last fix.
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


def fuzz(options: argparse.Namespace, flag: str, spec: Path, seconds: float, seed: int) -> str:
    flags = [flag, str(spec), "--time", str(seconds), "--seed", str(seed)]
    tests = ["bash", "-c", f"({options.test}) > /dev/null 2>&1"]
    done = subprocess.run(
        [BIN / "tacit", "fuzz", "--api", "--laws", *flags, "--keep", spec.parent, "--", *tests],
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
    report = fuzz(options, "-o", spec, options.time, options.seed)
    near = re.findall(r"nearly a law.*?: (.*)", report)
    laws = [line["text"] for line in show(spec)["invariants"]]
    missed = [name for name, patterns in wanted.items() if not is_among(patterns, laws)]
    for name in missed:
        print("only nearly:" if is_among(wanted[name], near) else "missed:", name)
    broken = broken_in(fuzz(options, "--spec", spec, options.check_time, options.seed + 1))
    print_table(
        ["of the manual's", "laws", "near-laws", "broken with another seed"],
        [[f"{len(wanted) - len(missed)} of {len(wanted)}", len(laws), len(near), len(broken)]],
    )


def passes(options: argparse.Namespace, test: str) -> bool:
    variables = os.environ | PLAIN | {"SOURCE": test, "PROGRAM": f"{test}.out"}
    subprocess.run(["bash", "-c", options.link], cwd=options.checkout, env=variables, check=True)
    return subprocess.run([f"{test}.out"], capture_output=True, check=False).returncode == 0


def is_caught(options: argparse.Namespace, fix: str, spec: Path) -> bool:
    def check_out(commit: str) -> None:
        subprocess.run(["git", "checkout", "-qf", commit], cwd=options.checkout, check=True)

    check_out(fix)
    build(options)
    fuzz(options, "-o", spec, options.time, options.seed)
    check_out(fix + "~")
    build(options)
    report = fuzz(options, "--spec", spec, options.check_time, options.seed + 1)
    check_out(fix)
    tests = re.findall(r"this test fails, and is in (\S+)", report)
    showing = [test for test in tests if passes(options, test)]
    print(f"{fix}: {len(showing)} of {len(tests)} tests pass on the fix", *showing, sep="\n  ")
    return bool(showing)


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
        caught = [is_caught(options, fix, work / f"{fix}.tacit") for fix in options.fixes]
    if caught:
        print_table(["undone fixes", "caught by a law"], [[len(caught), sum(caught)]])


if __name__ == "__main__":
    main()
