#!/usr/bin/env python3
"""How many faults in a store of a link the lines on linked objects catch, on new runs.

Each assignment to one of the named links gives two mutants: it is dropped, or it stores the object
one step further on. A spec is learned from the library's own tests. The new runs are those of a
program that edits at random through the public interface, as those in libraries/*_edits.* do. A
mutant counts if it changes how one of them ends or what it prints. It is caught if a line that a
walk checks breaks in such a run, and holds there without the mutant; a crash alone does not count.
"""

import argparse
import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from harness import BIN, INSTRUMENTING, outcome_of, print_table

CHECKED_RUNS = 3
LONGEST_SECONDS = 0.2
# The sources are C or C++, and may need to define macros before any header.
CHOOSER = """char *link_getenv(const char *) __asm__("getenv");
int link_atoi(const char *) __asm__("atoi");
__attribute__((no_instrument_function)) static int link_mutant(void) {
  static int chosen = -1;
  return chosen >= 0 ? chosen : (chosen = link_atoi(link_getenv("LINK_MUTANT")));
}
#line 1
"""


@dataclass(frozen=True)
class Mutant:
    number: int
    place: str
    change: str


def plant(path: Path, steps: dict[str, str], mutants: list[Mutant]) -> None:
    text = path.read_text(encoding="utf-8")
    store = re.compile(rf"(?<![\w>.])((?:\w+(?:->|\.))+({'|'.join(steps)})) = ([^;]+);")

    def mutated(match: re.Match[str]) -> str:
        link, name, value = match.groups()
        place = f"{path.name}:{text.count(chr(10), 0, match.start()) + 1}: {link}"
        first = len(mutants) + 1
        mutants.extend([Mutant(first, place, "dropped"), Mutant(first + 1, place, "misdirected")])
        return (
            f"({{ __typeof__({link}) to = {value}; if (link_mutant() != {first}) "
            f"{link} = link_mutant() == {first + 1} && to ? to->{steps[name]} : to; }});"
        )

    path.write_text(CHOOSER + store.sub(mutated, text), encoding="utf-8")


@dataclass(frozen=True)
class Library:
    folder: Path
    program: str

    def run(self, command: list[str | Path], mutant: int = 0) -> bytes:
        settings = os.environ | INSTRUMENTING | {"LINK_MUTANT": str(mutant)}
        done = subprocess.run(
            command, cwd=self.folder, env=settings, capture_output=True, check=False
        )
        if not done.stdout and done.returncode != 0:
            raise RuntimeError(done.stderr.decode(errors="replace"))
        return done.stdout

    def outcome(self, seed: int, mutant: int) -> tuple[int, bytes]:
        settings = {"LINK_MUTANT": str(mutant)}
        return outcome_of([self.program, str(seed)], self.folder, settings, LONGEST_SECONDS)

    def broken_lines(self, seed: int, mutant: int) -> set[str]:
        script = f"ulimit -t 1; exec {self.program} {seed} > /dev/null"
        check: list[str | Path] = [BIN / "tacit", "check", "--format", "json", "types.tacit"]
        report = json.loads(self.run([*check, "--", "sh", "-c", script], mutant))
        return {
            violation["text"]
            for run in report["runs"]
            for violation in run["violations"]
            if "object" in violation["values"]
        }

    def learn(self, tests: str) -> None:
        self.run([BIN / "tacit", "learn", "-o", "all.tacit", "--", "sh", "-c", tests])
        text = (self.folder / "all.tacit").read_text(encoding="utf-8")
        types = re.findall(r"^type .*?\n\n", text, re.MULTILINE | re.DOTALL)
        (self.folder / "types.tacit").write_text(
            text.splitlines(keepends=True)[0] + "".join(types), encoding="utf-8"
        )


def measure(library: Library, mutants: list[Mutant], runs: int) -> None:
    seeds = range(1, runs + 1)
    expected = {seed: library.outcome(seed, 0) for seed in seeds}
    alarms = {seed: library.broken_lines(seed, 0) for seed in seeds}
    for line in sorted(set().union(*alarms.values())):
        print(f"false alarm: {line}")

    def fate_of(mutant: Mutant) -> str:
        fate = "unseen"
        outcomes = ((seed, library.outcome(seed, mutant.number)) for seed in seeds)
        changed = ((seed, outcome) for seed, outcome in outcomes if outcome != expected[seed])
        for seed, (status, _) in islice(changed, CHECKED_RUNS):
            if library.broken_lines(seed, mutant.number) - alarms[seed]:
                return "caught"
            fate = "missed" if status >= 0 or fate == "missed" else "died"
            if status == -signal.SIGPROF:
                break
        if fate != "unseen":
            print(f"{fate}: {mutant.place} {mutant.change}", flush=True)
        return fate

    fates = Counter(map(fate_of, mutants))
    print_table(
        ["mutants that show", "caught", "crash or hang first", "missed", "false alarms"],
        [
            [len(mutants) - fates["unseen"], fates["caught"], fates["died"], fates["missed"]]
            + [f"{sum(map(bool, alarms.values()))} of {runs} runs"]
        ],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--sources", nargs="+", required=True, help="the files to mutate")
    parser.add_argument(
        "--links", nargs="+", required=True, metavar="LINK:STEP", help="such as first_child:next"
    )
    parser.add_argument("--build", required=True, help="builds the tests and PROGRAM with $CC")
    parser.add_argument("--tests", required=True, help="runs the library's tests")
    parser.add_argument("--program", required=True, help="takes a seed")
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--keep", type=Path, help="work in this new folder, and leave it")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        library = Library(options.keep or Path(scratch) / "library", options.program)
        shutil.copytree(options.checkout, library.folder, ignore=shutil.ignore_patterns(".git"))
        mutants: list[Mutant] = []
        for source in options.sources:
            plant(library.folder / source, dict(each.split(":") for each in options.links), mutants)
        library.run(["sh", "-ec", f"({options.build}) >&2"])
        library.learn(options.tests)
        measure(library, mutants, options.runs)


if __name__ == "__main__":
    main()
