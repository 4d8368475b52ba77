#!/usr/bin/env python3
"""Misuses and faults that rules about the order of calls, and relations between calls, catch."""

import subprocess
import tempfile
from pathlib import Path

from harness import BIN, ROOT, check, print_table, record, show, tacit

TRAINING, HELD, TESTS = range(1, 201), range(1001, 1201), range(2001, 2006)
FAULTS = range(1, 12)
PUBLIC = (
    "XXH*32_createState",
    "XXH*32_freeState",
    "XXH*32_reset",
    "XXH*32_update",
    "XXH*32_digest",
    "stbcc_[a-z]*",
    "stbrp_[a-z]*",
)
SUBJECTS = {
    "misuses": (
        "order",
        [
            "--tacit-system-header=stb",
            "--tacit-system-header=xxhash.h",
            *(f"--tacit-include-function={name}" for name in PUBLIC),
        ],
    ),
    "relations": ("relation", ["--tacit-exclude-function=fault"]),
}


def measure(name: str, work: Path) -> list[object]:
    point, flags = SUBJECTS[name]
    program, spec, traces = work / name, work / f"{name}.tacit", work / "traces"
    subprocess.run(
        [
            BIN / "tacit-cc",
            "-w",
            *flags,
            ROOT / "benchmarks" / "subjects" / f"{name}.c",
            "-o",
            program,
        ],
        check=True,
    )
    record(traces, [program], TRAINING)
    tacit("infer", traces, "-o", spec)

    def points_broken(seeds: range, fault: int = 0) -> list[set[str]]:
        record(traces, ["env", f"FAULT={fault}", program], seeds)
        return [{each["point"] for each in run["violations"]} for run in check(spec, traces)]

    alarms = sum(map(bool, points_broken(HELD)))
    twins = points_broken(TESTS)
    found = [
        set().union(*(own for own, twin in zip(points_broken(TESTS, fault), twins) if not twin))
        for fault in FAULTS
    ]
    missed = [str(fault) for fault, points in zip(FAULTS, found) if point not in points]
    return [
        name,
        f"{len(FAULTS) - len(missed)} of {len(FAULTS)}",
        ", ".join(missed),
        sum(bool(points - {point}) for points in found),
        f"{alarms} of {len(HELD)}",
        f"{show(spec)['false_alarms']['upper']:.1%}",
    ]


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        print_table(
            [
                "subject",
                "caught across calls",
                "missed",
                "caught within one call",
                "false alarms",
                "stated bound",
            ],
            [measure(name, Path(scratch)) for name in SUBJECTS],
        )


if __name__ == "__main__":
    main()
