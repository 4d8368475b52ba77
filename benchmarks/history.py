#!/usr/bin/env python3
"""How `tacit compare` judges a project's real commits, and mutants that its tests miss.

The command runs in a shell, in a clone of the checkout. It must build with $CC and $CXX, run the
tests, and fail if one of them does. --shows names a second command, which runs after a plain build
and prints what public functions show after the tests' inputs: only mutants that change that count.
"""

import argparse
import os
import resource
import subprocess
import tempfile
from pathlib import Path
from typing import Callable, Iterator

from harness import PLAIN, Clone, Json, print_table
from mutation import COVERAGE_FLAGS, Mutant, draw_wider_mutants, lines_in_profiles

Rows = list[tuple[str, object]]
# A mutant may loop, or write without end.
LIMITED = "ulimit -c 0 -t 20 -f 200000; "


class History(Clone):
    def switch(self, commit: str) -> None:
        self.git("checkout", "-qf", commit)
        self.git("clean", "-qdfx")

    def passes(self, environment: dict[str, str]) -> bool:
        done = subprocess.run(
            ["bash", "-c", LIMITED + self.options.command],
            cwd=self.tree,
            env=os.environ | environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
        return done.returncode == 0

    def shown(self) -> bytes:
        return subprocess.run(
            ["bash", "-c", LIMITED + self.options.shows],
            cwd=self.tree,
            env=os.environ | PLAIN,
            capture_output=True,
            check=False,
        ).stdout

    def compare(self, base: str) -> Json:
        self.git("clean", "-qdfx")
        return self.report_of(base)

    def breaks_old_tests(self, commit: str) -> bool:
        """Only a commit that edits or deletes lines of the tests can, if its own tests pass."""
        tests, parent = self.options.tests, commit + "~"
        changes = self.git("diff", "--numstat", parent, commit, "--", *tests).splitlines()
        if all(line.split()[1] == "0" for line in changes):
            return False
        self.switch(commit)
        self.git("checkout", "-q", parent, "--", *tests)
        if self.passes(PLAIN):
            return False
        self.switch(parent)
        return self.passes(PLAIN)

    def replay(self) -> Rows:
        paths = self.options.code + self.options.tests
        log = ["log", "--first-parent", "--reverse", f"-{self.options.commits}", "--format=%h %s"]
        verdicts = []
        for line in self.git(*log, "--", *paths).splitlines():
            commit = line.split()[0]
            is_shown = self.breaks_old_tests(commit)
            self.switch(commit)
            report = self.compare("HEAD~")
            status = report["outcome"]["status"]
            verdicts.append((is_shown, status))
            causes = [each["function"] for each in report["findings"] if each["fails"]]
            print(status, "shown" if is_shown else "", line[:80], *causes[:3], flush=True)
        shown = [status for is_shown, status in verdicts if is_shown]
        others = [status for is_shown, status in verdicts if not is_shown]
        return [
            ("commits", len(verdicts)),
            ("failed, of those that break their old tests", f"{shown.count(1)} of {len(shown)}"),
            ("failed, of the others", f"{others.count(1)} of {len(others)}"),
            ("could not be compared", (shown + others).count(2)),
        ]

    def survivors(self) -> Iterator[Mutant]:
        """Each is in the tree while it is looked at."""
        source = self.tree / self.options.mutate
        text = source.read_text(encoding="latin-1")
        flags = " ".join(COVERAGE_FLAGS)
        measuring = {name: f"{path} {flags}" for name, path in PLAIN.items()}
        if not self.passes(measuring | {"LLVM_PROFILE_FILE": str(self.work / "%m.profraw")}):
            raise RuntimeError("the command fails without any mutant")
        covered = lines_in_profiles(self.work, self.tree / self.options.program, source)
        original = self.shown() if self.options.shows else None
        self.git("clean", "-qdfx")
        for mutant in draw_wider_mutants(text, covered, self.options.seed):
            source.write_text(mutant.apply(text), encoding="latin-1")
            if self.passes(PLAIN) and (original is None or self.shown() != original):
                yield mutant

    def mutate(self) -> Rows:
        firsts = []
        for _, mutant in zip(range(self.options.mutants), self.survivors()):
            findings = self.compare("HEAD")["findings"]
            names = [findings[0]["function"], *findings[0]["edited_data"]] if findings else []
            firsts.append((mutant.function, names))
            print(mutant, firsts[-1][1], flush=True)
        return [
            ("mutants that the tests miss", len(firsts)),
            ("reported", sum(bool(names) for _, names in firsts)),
            ("with the edit named first", sum(own in names for own, names in firsts)),
        ]

    def costs(self) -> Rows:
        def seconds(work: Callable[[], object]) -> float:
            before = resource.getrusage(resource.RUSAGE_CHILDREN)
            work()
            after = resource.getrusage(resource.RUSAGE_CHILDREN)
            return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

        plain = seconds(lambda: self.passes(PLAIN))
        cold, cached = (seconds(lambda: self.compare("HEAD")) for _ in range(2))
        kept = sum(each.stat().st_size for each in self.work.glob("cache/*/bases/*"))
        return [
            ("CPU time against a plain build and test, cold", f"{cold / plain:.1f}"),
            ("with the base cached", f"{cached / plain:.1f}"),
            ("cache for the base, in kB", kept // 1000),
            ("peak memory, in MiB", resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024),
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--command", required=True, help="builds it and runs its tests")
    parser.add_argument("--code", nargs="+", default=["."], help="the paths of its code")
    parser.add_argument("--tests", nargs="+", default=["tests"], help="the paths of its tests")
    parser.add_argument("--commits", type=int, default=30)
    parser.add_argument("--mutate", type=Path, help="try mutants of this file, in place of commits")
    parser.add_argument("--program", type=Path, help="the executable that has that file's code")
    parser.add_argument("--shows", help="prints what a user could see after the tests")
    parser.add_argument("--costs", action="store_true", help="measure time and space instead")
    parser.add_argument("--mutants", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if options.mutate and not options.program:
        parser.error("--mutate needs --program")
    with tempfile.TemporaryDirectory() as scratch:
        clone = History(options, Path(scratch))
        measure = clone.costs if options.costs else clone.mutate if options.mutate else clone.replay
        print_table(["figure", "value"], measure())


if __name__ == "__main__":
    main()
