#!/usr/bin/env python3
"""False alarms and mutants caught on real libraries, through tacit-cc."""

import argparse
import json
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Iterable, Optional

from harness import BIN, ROOT, chance_of_at_least, check, print_table, record, show, tacit
from mutation import covered_lines, draw_mutants

HEADERS = Path("/usr/include/stb")
TRAINING, HELD, TESTS = range(1, 201), range(1001, 1201), range(2001, 2021)
BUDGETS = (0.01, 0.02, 0.05, 0.10)
TRAINING_RUNS = (20, 50, 200)
DEFAULT = (200, 0.02)


class Library:
    """A library with its driver, its mutants and their traces, in a folder of its own."""

    def __init__(self, driver: Path, work: Path) -> None:
        self.driver = driver
        self.name = driver.stem
        self.folder = work / self.name
        self.header = self.folder / f"{self.name}.h"
        self.program = self.folder / "program"
        self.listing = self.folder / "mutants.json"

    def build(self, source: str) -> bool:
        self.header.write_text(source, encoding="latin-1")
        command: list[str | Path] = [
            BIN / "tacit-cc",
            "-w",
            "-I",
            self.folder,
            self.driver,
            "-o",
            self.program,
        ]
        return subprocess.run(command, capture_output=True, check=False).returncode == 0

    def outputs(self) -> Optional[list[bytes]]:
        """Nothing, if some test crashes or hangs."""
        try:
            return [
                subprocess.run(
                    [self.program, str(seed)], capture_output=True, check=True, timeout=0.5
                ).stdout
                for seed in TESTS
            ]
        except subprocess.SubprocessError:
            return None

    def prepare(self, wanted: int, seed: int) -> None:
        """Records the original, and the first mutants that change an output without crashing."""
        self.folder.mkdir(parents=True, exist_ok=True)
        source = shutil.copy(HEADERS / self.header.name, self.header).read_text(encoding="latin-1")
        candidates = draw_mutants(source, covered_lines(self.driver, self.header, TESTS), seed)
        self.build(source)
        expected = self.outputs() or []
        for name, seeds in (("train", TRAINING), ("held", HELD), ("tests", TESTS)):
            record(self.folder / name, [self.program], seeds)
        kept: list[dict[str, object]] = []
        for mutant in candidates:
            outputs = self.outputs() if self.build(mutant.apply(source)) else None
            if outputs is not None and outputs != expected:
                record(self.folder / f"mutant{len(kept)}", [self.program], TESTS)
                failing = [
                    seed for seed, own, right in zip(TESTS, outputs, expected) if own != right
                ]
                kept.append(
                    {
                        "function": mutant.function,
                        "line": mutant.line,
                        "text": mutant.text,
                        "failing": failing,
                    }
                )
            if len(kept) == wanted:
                break
        self.listing.write_text(json.dumps(kept), encoding="utf-8")

    def mutants(self) -> list[tuple[Path, str]]:
        kept = json.loads(self.listing.read_text(encoding="utf-8"))
        return [(self.folder / f"mutant{i}", mutant["function"]) for i, mutant in enumerate(kept)]

    def measure(self, runs: int, budget: float) -> tuple[int, float, int]:
        """False alarms, their stated bound, and mutants caught."""
        spec = self.folder / "spec.tacit"
        spec.unlink(missing_ok=True)
        tacit(
            "infer",
            *sorted((self.folder / "train").iterdir())[:runs],
            "--false-alarms",
            str(budget),
            "-o",
            spec,
        )

        def alarmed(traces: Path) -> set[str]:
            return {run["command"][1] for run in check(spec, traces) if run["violations"]}

        noisy = alarmed(self.folder / "tests")
        caught = sum(bool(alarmed(traces) - noisy) for traces, _ in self.mutants())
        return len(alarmed(self.folder / "held")), show(spec)["false_alarms"]["upper"], caught

    def compare(self) -> tuple[int, int]:
        """The mutants that diff catches, and those whose function it names first."""
        caught = named = 0
        for traces, function in self.mutants():
            report = tacit("diff", self.folder / "tests", traces, statuses=(0, 1))
            if not report.endswith(": 0 differ.\n"):
                caught += 1
                named += f" {function} got the same inputs" in report.splitlines()[0]
        return caught, named


def report(libraries: list[Library], settings: list[tuple[int, float]]) -> None:
    total = sum(len(library.mutants()) for library in libraries)

    def cell(counts: Iterable[int], whole: int) -> str:
        parts = list(counts)
        return f"{sum(parts)} of {whole}, {sum(parts) / whole:.1%} ({', '.join(map(str, parts))})"

    rows = []
    least_chance = 1.0
    for runs, budget in settings:
        alarms, uppers, caught = zip(*(library.measure(runs, budget) for library in libraries))
        least_chance = min(
            least_chance,
            *(chance_of_at_least(count, len(HELD), upper) for count, upper in zip(alarms, uppers)),
        )
        rows.append(
            [
                runs,
                f"{budget:.0%}",
                f"{max(uppers):.1%}",
                cell(alarms, len(HELD) * len(libraries)),
                cell(caught, total),
            ]
        )
    print(
        "In brackets: "
        + ", ".join(f"{each.name} ({len(each.mutants())} mutants)" for each in libraries)
        + ".\n"
    )
    print_table(["training runs", "budget", "highest stated bound", "false alarms", "caught"], rows)
    count = len(settings) * len(libraries)
    print(
        f"The rate furthest above its bound has p = {least_chance:.3f}; "
        f"over {count} settings, below {0.05 / count:.4f} would be significant."
    )
    differing, named = zip(*(library.compare() for library in libraries))
    print(
        f"On the same tests, diff catches {cell(differing, total)}, "
        f"and names the mutated function first for {cell(named, total)}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mutants", type=int, default=52, help="for each library")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--work", type=Path, help="keep the traces here, and use them again")
    parser.add_argument("--quick", action="store_true", help="only 200 runs at the default budget")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = (options.work or Path(scratch)).resolve()
        libraries = [
            Library(driver, work)
            for driver in sorted((ROOT / "benchmarks" / "libraries").glob("stb_*.c"))
        ]
        for library in libraries:
            if not library.listing.exists():
                library.prepare(options.mutants, options.seed)
        report(
            libraries,
            [DEFAULT]
            if options.quick
            else [(runs, budget) for runs in TRAINING_RUNS for budget in BUDGETS],
        )


if __name__ == "__main__":
    main()
