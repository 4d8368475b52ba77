#!/usr/bin/env python3
"""How much of each textbook contract tacit finds, and how much of what it enforces is true."""

import re
import subprocess
import tempfile
from pathlib import Path

from harness import BIN, ROOT, check, print_table, show, tacit

TRAINING_RUNS = 100
WIDER_RUNS = 100 * TRAINING_RUNS
WIDER_SCALE = 4


def record(program: Path, folder: Path, seeds: range, scale: int) -> None:
    loop = f'for seed in $(seq {seeds.start} {seeds.stop - 1}); do "$0" "$seed" {scale}; done'
    tacit("run", "-o", folder, "--", "sh", "-c", loop, program)


def measure(source: Path, work: Path) -> tuple[int, list[str], int, list[str]]:
    """The clauses and those missed, then the enforced lines and those that wider inputs break."""
    program, spec = work / "program", work / "spec.tacit"
    subprocess.run(
        [
            BIN / "tacit-cc",
            "-O1",
            "--tacit-loops",
            "--tacit-exclude-function=main",
            source,
            "-o",
            program,
        ],
        check=True,
    )
    record(program, work / "train", range(TRAINING_RUNS), 1)
    tacit("infer", work / "train", "-o", spec)
    clauses = re.findall(r"^[/ ]\* (\w+): (.*)$", source.read_text(encoding="utf-8"), re.M)
    missed = [
        f"{name}: {clause}"
        for name, clause in clauses
        if not re.search(" holds, and ", tacit("why", spec, name, clause, work / "train"))
    ]
    enforced = {line["id"]: line for line in show(spec)["invariants"] if line["enforced"]}
    record(program, work / "wider", range(TRAINING_RUNS, TRAINING_RUNS + WIDER_RUNS), WIDER_SCALE)
    broken = {
        violation["id"] for run in check(spec, work / "wider") for violation in run["violations"]
    }
    texts = [
        f"{line['function']}, {line['point']}: {line['text']}"
        for key, line in enforced.items()
        if key in broken
    ]
    return len(clauses), missed, len(enforced), texts


def main() -> None:
    rows: list[list[object]] = []
    notes = []
    totals = [0, 0, 0, 0]
    for source in sorted((ROOT / "benchmarks" / "textbook").glob("*.c")):
        with tempfile.TemporaryDirectory() as work:
            clauses, missed, enforced, broken = measure(source, Path(work))
        counts = [clauses, clauses - len(missed), enforced, enforced - len(broken)]
        rows.append([source.stem, *counts])
        totals = [total + count for total, count in zip(totals, counts)]
        notes += [f"missed  {text}" for text in missed] + [f"broken  {text}" for text in broken]
    clauses, found, enforced, survived = totals
    rows.append(
        [
            "all",
            clauses,
            f"{found} ({found / clauses:.1%})",
            enforced,
            f"{survived} ({survived / enforced:.1%})",
        ]
    )
    print_table(["routine", "clauses", "found", "enforced", "survive"], rows)
    print("\n".join(notes))


if __name__ == "__main__":
    main()
