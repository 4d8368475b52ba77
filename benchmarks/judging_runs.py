#!/usr/bin/env python3
"""How well tacit runs ranks and reduces the Siemens runs, and tacit explain judges the mutants."""

import argparse
import json
import tempfile
from pathlib import Path
from typing import Optional

from harness import Json, print_table, tacit
from oracle_mutants import TESTS

PASSING = 180


def report(*arguments: str | Path) -> Json:
    result: Json = json.loads(tacit(*arguments, "--format", "json"))
    return result


def area_under_curve(faulty: list[float], correct: list[float]) -> float:
    return sum((a > b) + (a == b) / 2 for a in faulty for b in correct) / (
        len(faulty) * len(correct)
    )


def rank_corpus(corpus: Path, spec: Path) -> None:
    rows: list[list[object]] = []
    pooled: tuple[list[float], list[float]] = ([], [])
    for declarations in sorted(corpus.glob("*/program.decls")):
        program = declarations.parent
        tacit("infer", declarations, program / "train", "-o", spec)
        faulty, twin = (
            [
                run["surprise"]
                for run in report("runs", spec, declarations, program / folder)["runs"]
            ]
            for folder in ("faulty", "twin")
        )
        pooled[0].extend(faulty)
        pooled[1].extend(twin)
        subset = report("runs", "--reduce", spec, declarations, program / "train")
        rows.append(
            [
                program.name,
                f"{area_under_curve(faulty, twin):.2f}",
                f"{len(subset['runs'])} of {subset['all_runs']}",
                f"{subset['recovered']} of {subset['enforced']}",
                subset["refuted"],
            ]
        )
    rows.append(["all", f"{area_under_curve(*pooled):.2f}", "", "", ""])
    print_table(
        [
            "program",
            "AUC",
            "reduced set",
            "enforced lines that it implies",
            "its lines that other runs refute",
        ],
        rows,
    )


def balanced_accuracy(
    passing: list[Path], failing: list[Path]
) -> tuple[Optional[float], list[str]]:
    """A tenth of each kind is labelled, and it is of the others. Also gives the suspects."""
    good, bad = len(passing) // 10, -(-len(failing) // 10)
    result = report(
        "explain",
        "--pass",
        *passing[:good],
        "--fail",
        *failing[:bad],
        "--predict",
        *passing[good:],
        *failing[bad:],
    )
    functions = [each["function"] for each in result["functions"]]
    flagged = {run["name"] for run in result["runs"] if run["probability"] >= 0.5}
    shares = [
        sum(path.name in flagged for path in paths) / len(paths)
        for paths in (failing[bad:], passing[good:])
        if paths
    ]
    return (shares[0] + 1 - shares[1]) / 2 if len(shares) == 2 else None, functions


def judge_mutant(library: Path, number: int, mutant: Json) -> tuple[Optional[float], bool]:
    """Correct runs pass, and the mutant's fail where its output differs. Returns the balanced
    accuracy, and whether its function is named."""
    passing = sorted((library / "held").iterdir())[:PASSING]
    # A trace's name begins with its time, so they sort in the order of their seeds.
    failing = [
        path
        for seed, path in zip(TESTS, sorted((library / f"mutant{number}").iterdir()))
        if seed in mutant["failing"]
    ]
    accuracy, functions = balanced_accuracy(passing, failing)
    return accuracy, mutant["function"] in functions[:3]


def judge_mutants(work: Path) -> None:
    results = {
        listing.parent.name: [
            judge_mutant(listing.parent, *each)
            for each in enumerate(json.loads(listing.read_text(encoding="utf-8")))
        ]
        for listing in sorted(work.glob("*/mutants.json"))
    }
    results["all"] = [each for some in results.values() for each in some]
    rows = []
    for name, some in results.items():
        scores = [score for score, _ in some if score is not None]
        rows.append(
            [
                name,
                len(some),
                f"{sum(scores) / len(scores):.2f}",
                f"{sum(named for _, named in some) / len(some):.0%}",
            ]
        )
    print_table(["library", "mutants", "balanced accuracy", "function among the first three"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path)
    parser.add_argument("--work", type=Path, help="the folder that oracle_mutants.py --work filled")
    options = parser.parse_args()
    if options.corpus:
        with tempfile.TemporaryDirectory() as scratch:
            rank_corpus(options.corpus, Path(scratch) / "spec.tacit")
    if options.work:
        judge_mutants(options.work)


if __name__ == "__main__":
    main()
