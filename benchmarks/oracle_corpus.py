#!/usr/bin/env python3
"""False alarms and faulty versions caught on the Siemens corpus, beside Daikon's."""

import argparse
import csv
import tempfile
from dataclasses import dataclass
from pathlib import Path

from curve import draw_curves
from harness import chance_of_at_least, check, print_table, show, tacit

BUDGETS = (0.01, 0.02, 0.05, 0.10)
TRAINING_RUNS = (20, 50, 200)


@dataclass
class Result:
    alarms: int
    held: int
    caught: int
    versions: int
    upper: float = 1.0


def score(alarmed: dict[tuple[str, str], bool]) -> Result:
    """A version is caught if a faulty run raises an alarm and its correct twin raises none."""
    held = [alarm for (folder, _), alarm in alarmed.items() if folder == "held"]
    faulty = [name for folder, name in alarmed if folder == "faulty"]
    caught = [name for name in faulty if alarmed["faulty", name] and not alarmed["twin", name]]

    def versions(names: list[str]) -> int:
        return len({name.split("-")[0] for name in names})

    return Result(sum(held), len(held), versions(caught), versions(faulty))


def daikon_result(program: Path) -> Result:
    with open(program / "daikon-verdicts.tsv", encoding="utf-8") as table:
        rows = list(csv.reader(table, delimiter="\t"))[1:]
    return score({(Path(row[0]).parent.name, Path(row[0]).name): int(row[1]) > 0 for row in rows})


def tacit_result(program: Path, runs: int, budget: float, spec: Path) -> Result:
    declarations = program / "program.decls"
    training = sorted((program / "train").iterdir())[:runs]
    spec.unlink(missing_ok=True)
    tacit("infer", declarations, *training, "--false-alarms", str(budget), "-o", spec)
    result = score(
        {
            (folder, run["name"]): run["verdict"] != "pass"
            for folder in ("held", "faulty", "twin")
            for run in check(spec, declarations, program / folder)
        }
    )
    result.upper = show(spec)["false_alarms"]["upper"]
    return result


def totals(results: list[Result]) -> tuple[int, int, int, int]:
    return (
        sum(each.alarms for each in results),
        sum(each.held for each in results),
        sum(each.caught for each in results),
        sum(each.versions for each in results),
    )


def cells(results: list[Result]) -> list[str]:
    alarms, held, caught, versions = totals(results)
    return [
        f"{alarms} of {held} ({', '.join(str(each.alarms) for each in results)})",
        f"{caught} of {versions} ({', '.join(str(each.caught) for each in results)})",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--curve", type=Path, help="an SVG file to draw")
    parser.add_argument("--runs", type=int, nargs="+", default=TRAINING_RUNS)
    parser.add_argument("--budgets", type=float, nargs="+", default=BUDGETS)
    options = parser.parse_args()
    programs = sorted(path.parent for path in options.corpus.glob("*/program.decls"))
    daikon = [daikon_result(program) for program in programs]
    rows: list[list[object]] = [["Daikon, 200", "", "", *cells(daikon)]]
    curves: dict[str, list[tuple[float, float]]] = {}
    least_chance = 1.0
    with tempfile.TemporaryDirectory() as folder:
        for runs in options.runs:
            for budget in options.budgets:
                results = [
                    tacit_result(each, runs, budget, Path(folder) / "s") for each in programs
                ]
                upper = max(each.upper for each in results)
                rows.append([runs, f"{budget:.0%}", f"{upper:.1%}", *cells(results)])
                alarms, held, caught, _ = totals(results)
                curves.setdefault(f"{runs} runs", []).append((100 * alarms / held, caught))
                least_chance = min(
                    least_chance,
                    *(chance_of_at_least(each.alarms, each.held, each.upper) for each in results),
                )
    print(f"In brackets: {', '.join(program.name for program in programs)}.\n")
    print_table(["training runs", "budget", "highest stated bound", "false alarms", "caught"], rows)
    settings = len(programs) * len(options.runs) * len(options.budgets)
    print(
        f"The rate furthest above its bound has p = {least_chance:.3f}; "
        f"over {settings} settings, below {0.05 / settings:.4f} would be significant."
    )
    if options.curve:
        alarms, held, caught, _ = totals(daikon)
        draw_curves(options.curve, curves | {"Daikon, 200 runs": [(100 * alarms / held, caught)]})


if __name__ == "__main__":
    main()
