#!/usr/bin/env python3
"""What `tacit compare --api` finds when real fixes are undone, and on commits that change nothing.

The command runs in a shell, in a copy of the checkout, and must build with $CC and $CXX and run
the tests. A fix is compared with its parent, and both have the parent's tests. Each version is
built once, as `compare --api` builds it, and seek-calls then makes that command's search. A search
ends at its first finding, or by the CPU time of all its processes, which a busy machine does not
shorten.
"""

import argparse
import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from harness import BIN, INSTRUMENTING, Clone, print_table

MOST_CALLS = 12
A_DAY = 24 * 60 * 60


@dataclass
class Search:
    report: str
    cpu_seconds: float

    def lengths_of_tests(self) -> list[int]:
        """0 stands for a finding without a test."""
        return [int(each) for each in re.findall(r"^finding of (\d+) calls", self.report, re.M)]

    def has_short_test(self) -> bool:
        return any(0 < each <= MOST_CALLS for each in self.lengths_of_tests())


def cpu_seconds_of(process: str) -> float:
    """With those of its descendants, living or not."""
    folder = Path("/proc", process)
    try:
        ticks = sum(map(int, (folder / "stat").read_text().rsplit(")")[-1].split()[11:15]))
        children = " ".join(each.read_text() for each in folder.glob("task/*/children")).split()
    except OSError:
        return 0
    return ticks / os.sysconf("SC_CLK_TCK") + sum(map(cpu_seconds_of, children))


class Trials(Clone):
    def without_its_tests(self, fix: str) -> str:
        self.git("checkout", "-qf", fix)
        self.git("restore", "--source", fix + "~", "--staged", "--worktree", *self.options.tests)
        identity = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid"]
        self.git(*identity, "commit", "-q", "--allow-empty", "-m", "The fix without its tests")
        return self.git("rev-parse", "HEAD").strip()

    def tests_show(self, base: str, change: str) -> bool:
        self.git("checkout", "-qf", change)
        outcome = self.report_of(base, "--exact")["outcome"]
        if outcome["status"] == 2:
            raise RuntimeError(f"{change}: {outcome['reason']}")
        return bool(outcome["status"] == 1)

    def build(self, commit: str, folder: Path, side: str) -> Path:
        """Returns the folder of the tests' calls."""
        tree, logs = folder / f"{side}-checkout", folder / f"{side}-calls"
        if logs.exists():
            return logs
        self.git("checkout", "-qf", commit)
        shutil.rmtree(tree, ignore_errors=True)
        shutil.copytree(self.tree, tree, symlinks=True, ignore=shutil.ignore_patterns(".git"))
        unfinished = tempfile.mkdtemp(dir=folder)
        settings = {
            "TACIT_FUZZ": "1",
            "TACIT_CALL_LOG": unfinished,
            "TACIT_CHECKOUT": str(tree),
            "TACIT_PREFIX_MAP": f"{tree}={folder / 'old-checkout'}",
        }
        with open(folder / f"{side}.log", "w") as log:
            subprocess.run(
                ["bash", "-c", self.options.command],
                cwd=tree,
                env=os.environ | INSTRUMENTING | settings,
                stdout=log,
                stderr=log,
                check=False,  # the parent's tests may fail on the fix
            )
        return Path(unfinished).rename(logs)

    def search(self, logs: list[Path], how: str) -> Search:
        """The generated tests go to a file beside the builds."""
        program = BIN.parent / "benchmarks" / "seek-calls"
        command = [str(each) for each in (program, BIN, *logs, A_DAY, self.options.seed, how)]
        errors = logs[0].parent / f"{how}.log"
        with open(errors, "w") as file:
            child = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=file, text=True)
        start, spent = None, 0.0
        while child.poll() is None and spent < self.options.cpu:
            used = cpu_seconds_of(str(child.pid))
            if start is None and errors.read_bytes().startswith(b"searching"):
                start = used
            spent = 0 if start is None else max(spent, used - start)
            time.sleep(0.25)
        child.send_signal(signal.SIGINT)
        report = child.communicate()[0]
        if child.returncode != 0:
            raise RuntimeError(errors.read_text(errors="replace"))
        return Search(report, spent)

    def measure(self, commit: str, is_fix: bool) -> list[bool]:
        """For each of the options' ways, whether it finds the change."""
        base = self.without_its_tests(commit) if is_fix else commit + "~"
        change = commit + "~" if is_fix else commit
        folder = (self.options.builds or self.work).resolve() / commit
        folder.mkdir(parents=True, exist_ok=True)
        found = []
        for way in self.options.ways:
            if way == "tests":
                found.append(self.tests_show(base, change))
                continue
            logs = [self.build(base, folder, "old"), self.build(change, folder, "new")]
            search = self.search(logs, way)
            print(f"{commit}, {way}, {search.cpu_seconds:.0f} CPU seconds\n{search.report}")
            found.append(search.has_short_test() if is_fix else bool(search.lengths_of_tests()))
        return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("command")
    parser.add_argument("--tests", nargs="+", required=True, help="the folders of the tests")
    parser.add_argument("--fixes", nargs="*", default=[], metavar="COMMIT")
    parser.add_argument("--same", nargs="*", default=[], metavar="COMMIT", help="refactorings")
    ways = ["guided", "blind", "tests"]
    parser.add_argument("--ways", nargs="+", choices=ways, default=ways)
    parser.add_argument("--cpu", type=float, default=120, help="seconds for each search")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--builds", type=Path, help="a folder that keeps them for another run")
    options = parser.parse_args()
    rows = []
    with tempfile.TemporaryDirectory() as work:
        trials = Trials(options, Path(work))
        for title, commits in ("undone fixes", options.fixes), ("other commits", options.same):
            found = [trials.measure(each, commits is options.fixes) for each in commits]
            rows += [[title, len(commits), *map(sum, zip(*found))]] if commits else []
    print_table(["", "commits", *options.ways], rows)


if __name__ == "__main__":
    main()
