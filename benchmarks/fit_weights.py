#!/usr/bin/python3
"""Fits the weights in inference/search/features.def to the mutants and new runs of some subjects.

A line's risk is a logistic regression on whether a correct run broke it, and its worth one on
whether it caught a mutant. The limit of what is enforced is the lowest at which no subject has an
alarm on too many of its new runs. Each subject's figures come from a fit to the others alone, and
from the spec that tacit then writes. subject.py says what a subject is.
"""

import argparse
import json
import math
import re
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Sequence

import numpy as np
from numpy.typing import NDArray

from harness import BIN, ROOT, Json, check, print_table, show
from subject import Subject

Array = NDArray[np.float64]
TABLE = ROOT / "inference" / "search" / "features.def"
ROW = re.compile(r"^TACIT_FEATURE\((\w+), (\S+), (\S+)\)$", re.M)
# The share of a subject's new runs that may raise an alarm.
TOLERATED = 0.05
# The worst lines have been tried too little for the subjects to vouch for them.
ALWAYS_REFUSED = 0.1
# How strongly weights are drawn to 0.
RIDGE = 2.0
# A line that fewer new runs tested is only in part an example of a true one.
ENOUGH_TESTS = 10
# Lines with these features count so many times, for what the mutants cannot show: that a contract
# documents the code, and that a broken link is found before the crash that rules its mutant out.
FURTHER_WORTH = {"is_a_contract": 3, "is_a_shape": 20}


def feature_names() -> list[str]:
    return [name for name, _, _ in ROW.findall(TABLE.read_text(encoding="utf-8"))]


def weigh_lines(*arguments: str | Path) -> bytes:
    return subprocess.check_output([BIN.parent / "benchmarks" / "weigh-lines", *arguments])


@dataclass
class Line:
    text: str
    features: list[float]
    tests: int  # correct runs that tested it
    alarms: set[str]  # those that broke it, each as its kind and its command
    catches: set[str]  # the mutants that broke it where the original did not


def new_runs(subject: Subject) -> list[Path]:
    return [subject.traces / kind for kind in ("held", "ordinary") if subject.commands(kind)]


def try_lines(subject: Subject, lines: list[Any]) -> list[Json]:
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as listing:
        json.dump(lines, listing)
        listing.flush()
        groups = (new_runs(subject), subject.mutant_traces())
        correct, faulty = (json.loads(weigh_lines("try", listing.name, *each)) for each in groups)

    def runs(tried: Json, folders: list[Path], line: int) -> list[tuple[str, str]]:
        return [
            (folders[tried["folders"][run]].name, tried["commands"][run])
            for run in tried["broken_by"][line]
        ]

    outcomes = []
    for line, tests in enumerate(correct["tested_by"]):
        alarms = set(runs(correct, groups[0], line))
        broken = runs(faulty, groups[1], line)
        catches = {mutant for mutant, command in broken if ("held", command) not in alarms}
        outcomes.append(
            {"tests": tests, "alarms": sorted(map(" ".join, alarms)), "catches": sorted(catches)}
        )
    return outcomes


def lines_of(subject: Subject) -> list[Line]:
    """What became of each line is kept with the traces, so only new lines are tried."""
    found = json.loads(weigh_lines("features", subject.traces / "tests"))
    store = subject.traces / "tried.json"
    tried = json.loads(store.read_text(encoding="utf-8")) if store.exists() else {}
    features = {json.dumps(each["line"]): each["features"] for each in found}
    if untried := [key for key in features if key not in tried]:
        tried |= zip(untried, try_lines(subject, [json.loads(key) for key in untried]))
        store.write_text(json.dumps(tried), encoding="utf-8")
    outcomes = [(key, values, tried[key]) for key, values in features.items()]
    return [
        Line(key, values, outcome["tests"], set(outcome["alarms"]), set(outcome["catches"]))
        for key, values, outcome in outcomes
    ]


def regress(features: Array, labels: Array, importance: Array) -> Array:
    """Logistic regression, by Newton's method. The first feature is the constant."""
    ridge = np.diag([0.0] + [RIDGE] * (features.shape[1] - 1))
    weights = np.zeros(features.shape[1])
    for _ in range(50):
        chance = 1 / (1 + np.exp(-features @ weights))
        slope = features.T @ (importance * (labels - chance)) - ridge @ weights
        curvature = (features.T * importance * chance * (1 - chance)) @ features + ridge
        step = np.linalg.solve(curvature, slope)
        weights += step
        if np.abs(step).max() < 1e-4:
            break
    return weights


def fit_risk(subjects: dict[Subject, list[Line]]) -> Array:
    """Runs that are like the tests break fewer lines, which a further constant allows for."""
    rows, labels, importance = [], [], []
    for subject, lines in subjects.items():
        lacks_ordinary = float(not subject.commands("ordinary"))
        for line in lines:
            rows.append([*line.features, lacks_ordinary])
            labels.append(float(bool(line.alarms)))
            importance.append(
                1 + math.log(len(line.alarms)) if line.alarms else min(1, line.tests / ENOUGH_TESTS)
            )
    return regress(np.array(rows), np.array(labels), np.array(importance))[:-1]


def fit_worth(subjects: dict[Subject, list[Line]]) -> Array:
    """A catch counts for less, the more lines made it."""
    rows, labels = [], []
    for subject, lines in subjects.items():
        sound = [line for line in lines if not line.alarms] if subject.mutant_traces() else []
        catchers = Counter(mutant for line in sound for mutant in line.catches)
        for line in sound:
            rows.append(line.features)
            labels.append(min(1.0, sum(catchers[mutant] ** -0.5 for mutant in line.catches)))
    features = np.array(rows)
    weights = regress(features, np.array(labels), np.ones(len(rows)))
    weights[0] -= np.median(features @ weights)
    return weights


def lowest_safe_merit(subject: Subject, lines: list[Line], merit: Array) -> float:
    """As a logarithm. Its real inputs decide, and a subject without any has no say."""
    allowed = TOLERATED * len(subject.commands("ordinary"))
    alarms: set[str] = set()
    scored = [(float(np.dot(line.features, merit)), line) for line in lines if line.alarms]
    for score, line in sorted(scored, key=lambda each: -each[0]):
        alarms |= {run for run in line.alarms if run.startswith("ordinary")}
        if len(alarms) > allowed:
            return score
    return -math.inf


def fit(subjects: dict[Subject, list[Line]]) -> tuple[Array, Array]:
    """The weights for worth and for risk."""
    worth, risk = fit_worth(subjects), fit_risk(subjects)
    table = [line.features for lines in subjects.values() for line in lines]
    worth += np.log([FURTHER_WORTH.get(name, 1) for name in feature_names()])
    worth, risk = worth.round(2), risk.round(2)
    limit = max(lowest_safe_merit(each, lines, worth - risk) for each, lines in subjects.items())
    limit = max(limit, np.quantile(np.array(table) @ (worth - risk), ALWAYS_REFUSED))
    risk[0] += math.ceil(100 * limit + 1) / 100
    return worth, risk


def alarmed_commands(spec: Path, traces: Path) -> set[str]:
    return {" ".join(run["command"]) for run in check(spec, traces) if run["violations"]}


def figures_of(subject: Subject, worth: Array, risk: Array) -> list[object]:
    spec = subject.folder / "left-out.tacit"
    numbers = [str(number) for pair in zip(worth, risk) for number in pair]
    spec.write_bytes(weigh_lines("infer", subject.traces / "tests", *numbers))
    alarms = {traces.name: alarmed_commands(spec, traces) for traces in new_runs(subject)}
    mutants = subject.mutant_traces()
    caught = sum(bool(alarmed_commands(spec, each) - alarms["held"]) for each in mutants)
    return [
        subject.name,
        sum(line["enforced"] for line in show(spec)["invariants"]),
        *(
            f"{len(alarms[kind])} of {len(subject.commands(kind))}" if kind in alarms else ""
            for kind in ("held", "ordinary")
        ),
        f"{caught} of {len(mutants)}" if mutants else "",
    ]


def write_table(worth: Sequence[float], risk: Sequence[float]) -> None:
    pairs = zip(worth, risk)

    def row(match: re.Match[str]) -> str:
        return "TACIT_FEATURE({}, {:.2f}, {:.2f})".format(match[1], *next(pairs))

    TABLE.write_text(ROW.sub(row, TABLE.read_text(encoding="utf-8")), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("subjects", type=Path, nargs="+")
    parser.add_argument("--mutants", type=int, default=200, help="for each subject")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--write", action="store_true", help="put the weights into the table")
    parser.add_argument("--no-figures", action="store_true", help="only fit")
    options = parser.parse_args()
    subjects: dict[Subject, list[Line]] = {}
    for subject in (Subject(folder.resolve()) for folder in options.subjects):
        subject.record(options.mutants, options.seed)
        subjects[subject] = lines_of(subject)
    worth, risk = fit(subjects)
    print_table(["feature", "worth", "risk"], list(zip(feature_names(), worth, risk.round(2))))
    if options.write:
        write_table(list(worth), list(risk))
    if not options.no_figures:
        rows = [
            figures_of(subject, *fit({key: own for key, own in subjects.items() if key != subject}))
            for subject in subjects
        ]
        print_table(["left out", "enforced", "held-out runs", "ordinary", "mutants caught"], rows)


if __name__ == "__main__":
    main()
