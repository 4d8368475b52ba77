#!/usr/bin/env python3
"""What `tacit compare --api` finds when real fixes are undone, and on commits that change nothing.

The command runs in a shell, in a clone of the checkout, and must build with $CC and $CXX and run
the tests. A fix is compared with its parent, and both have the parent's tests.
"""

import argparse
import re
import tempfile
import time
from pathlib import Path

from harness import Clone, Json, print_table

MOST_CALLS = 12


class Trials(Clone):
    def compare(self, base: str, change: str) -> Json:
        options = self.options
        self.git("checkout", "-qf", change)
        flags = ["--exact", "--api", "--time", str(options.time), "--seed", str(options.seed)]
        return self.report_of(base, *flags, *["--unguided"] * options.blind)

    def undo(self, fix: str) -> Json:
        self.git("checkout", "-qf", fix)
        self.git("restore", "--source", fix + "~", "--staged", "--worktree", *self.options.tests)
        identity = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid"]
        self.git(*identity, "commit", "-q", "--allow-empty", "-m", "The fix without its tests")
        return self.compare(self.git("rev-parse", "HEAD").strip(), fix + "~")


def calls_in(finding: Json) -> int:
    return int(finding["test"]["calls"])


def summarize(commit: str, report: Json, seconds: float, shows_tests: bool) -> tuple[bool, bool]:
    """Whether the search gave a short test, and whether the tests alone showed the change."""
    found = [each for each in report["findings"] if "test" in each]
    by_tests = any(
        each["fails"] and not each["runs"][0].startswith("a new sequence")
        for each in report["findings"]
    )
    reach = [each for each in report["notes"] if re.match(r"[\d,]+ new sequence", each)]
    causes = [f"{each['function']} ({calls_in(each)} calls)" for each in found]
    print(commit, f"status {report['outcome']['status']}", f"{seconds:.0f} s", *causes, sep=", ")
    print("   ", "the tests show it;" * by_tests, *reach, report["outcome"]["reason"][:300])
    for each in found if shows_tests else ():
        print(each["what"], each["test"]["source"], sep="\n")
    return any(calls_in(each) <= MOST_CALLS for each in found), by_tests


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("command")
    parser.add_argument("--tests", nargs="+", required=True, help="the folders of the tests")
    parser.add_argument("--fixes", nargs="*", default=[], metavar="COMMIT")
    parser.add_argument("--same", nargs="*", default=[], metavar="COMMIT", help="refactorings")
    parser.add_argument("--time", type=float, default=60)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--blind", action="store_true", help="search with --unguided")
    parser.add_argument("--show", action="store_true", help="print each test")
    options = parser.parse_args()
    fixes, same = [], []
    with tempfile.TemporaryDirectory() as work:
        clone = Trials(options, Path(work))
        for commit in options.fixes + options.same:
            start = time.monotonic()
            is_fix = commit in options.fixes
            report = clone.undo(commit) if is_fix else clone.compare(commit + "~", commit)
            result = summarize(commit, report, time.monotonic() - start, options.show)
            if is_fix:
                fixes.append(result)
            else:
                same.append(any("test" in each for each in report["findings"]))
    print_table(
        ["undone fixes", "with a short test", "shown by the tests", "other commits", "findings"],
        [[len(fixes), sum(a for a, _ in fixes), sum(b for _, b in fixes), len(same), sum(same)]],
    )


if __name__ == "__main__":
    main()
