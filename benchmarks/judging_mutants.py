#!/usr/bin/env python3
"""How well `tacit explain` and `tacit runs` judge the runs of a real program's mutants.

The program must be built with --tacit-mutants, and take one file of the folder as its argument.
A run of a mutant fails if it ends well and prints something else than the program does. `runs`
is given all of a mutant's runs, as it would be by a user who does not know which fail.
"""

import argparse
import json
import os
import random
import subprocess
import tempfile
from itertools import islice
from pathlib import Path
from statistics import mean
from typing import Iterator, Optional

from harness import print_table, tacit
from judging_runs import PASSING, area_under_curve, balanced_accuracy, report

TRAINING = 100
FEWEST_FAILING, MOST_FAILING = 4, 20


def command_for(program: Path, inputs: list[Path], mutant: str = "") -> list[str | Path]:
    setting = f"TACIT_MUTANT={mutant}" if mutant else ""
    return ["sh", "-c", f'for input; do {setting} "$0" "$input"; done >/dev/null', program, *inputs]


def record(folder: Path, program: Path, inputs: list[Path], mutant: str = "") -> list[Path]:
    """A trace's name begins with its time, so they sort in the order of their inputs."""
    tacit("run", "--fresh", "-o", folder, "--", *command_for(program, inputs, mutant))
    return sorted(folder.iterdir())


def output_of(program: Path, path: Path, mutant: str = "0") -> Optional[bytes]:
    environment = os.environ | {"TACIT_MUTANT": mutant}
    try:
        return subprocess.check_output(
            [program, path], env=environment, timeout=2, stderr=subprocess.DEVNULL
        )
    except subprocess.SubprocessError:
        return None


def failing_mutants(
    options: argparse.Namespace, spec: Path, inputs: list[Path]
) -> Iterator[tuple[str, list[int]]]:
    """Each with the numbers of some inputs that it fails on. None of them crashes it."""
    flags = ["--mutants", str(options.drawn), "--format", "json"]
    command = command_for(options.program, inputs[:10])
    listing = json.loads(tacit("mutate", spec, *flags, "--", *command))
    expected = [output_of(options.program, each) for each in inputs]
    for mutant in (each for file in listing["files"].values() for each in file["mutants"]):
        failing: list[int] = []
        for number, path in enumerate(inputs if mutant["status"] in ("Killed", "Survived") else []):
            output = output_of(options.program, path, mutant["id"])
            if output is None:
                failing = []
            elif output != expected[number]:
                failing.append(number)
            if output is None or len(failing) == MOST_FAILING:
                break
        if len(failing) >= FEWEST_FAILING:
            yield mutant["id"], failing


def record_all(options: argparse.Namespace, work: Path) -> None:
    """The folder gets the spec, the traces, and last the inputs that each mutant fails on."""
    inputs = sorted(options.inputs.resolve().iterdir())
    random.Random(1).shuffle(inputs)
    training, others = inputs[:TRAINING], inputs[TRAINING : TRAINING + PASSING]
    spec = work / "scratch.tacit"
    tacit("infer", *record(work / "training", options.program, training), "-o", spec)
    record(work / "passing", options.program, others)
    mutants = dict(islice(failing_mutants(options, spec, others), options.mutants))
    listing = {}
    for mutant, numbers in mutants.items():
        outputs = [output_of(options.program, each, mutant) for each in others]
        ended = [i for i, output in enumerate(outputs) if output is not None]
        record(work / mutant, options.program, [others[i] for i in ended], mutant)
        right = [i for i in ended if outputs[i] == output_of(options.program, others[i])]
        listing[mutant] = {"recorded": ended, "failing": numbers, "right": right}
    (work / "mutants.json").write_text(json.dumps(listing))


def surprises(spec: Path, traces: dict[int, Path]) -> dict[int, float]:
    """Both are by the numbers of the inputs."""
    runs = report("runs", spec, *traces.values())["runs"]
    by_name = {run["name"]: run["surprise"] for run in runs}
    return {number: by_name[trace.name] for number, trace in traces.items()}


def judge(options: argparse.Namespace, work: Path) -> None:
    spec = work / "spec.tacit"
    spec.unlink(missing_ok=True)
    tacit("infer", work / "training", "-o", spec)
    passing = sorted((work / "passing").iterdir())
    usual = surprises(spec, dict(enumerate(passing)))
    accuracies, areas, own_areas = [], [], []
    for mutant, inputs in json.loads((work / "mutants.json").read_text()).items():
        traces = dict(zip(inputs["recorded"], sorted((work / mutant).iterdir()), strict=True))
        surprise = surprises(spec, traces)
        faulty = [surprise[i] for i in inputs["failing"]]
        areas.append(area_under_curve(faulty, [usual[i] for i in inputs["failing"]]))
        if inputs["right"]:
            own_areas.append(area_under_curve(faulty, [surprise[i] for i in inputs["right"]]))
        if not options.only_surprise:
            failing = [traces[i] for i in inputs["failing"]]
            accuracies.append(balanced_accuracy(passing, failing)[0] or 0)
        print(mutant, len(faulty), *(f"{x:.2f}" for x in accuracies[-1:] + areas[-1:]), flush=True)
    means = [f"{mean(each):.2f}" if each else "" for each in (accuracies, areas, own_areas)]
    print_table(
        ["mutants", "balanced accuracy", "AUC of surprise", "against the mutant's passing runs"],
        [[len(areas), *means]],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=lambda name: Path(name).resolve())
    parser.add_argument("inputs", type=Path)
    parser.add_argument("--mutants", type=int, default=12)
    parser.add_argument("--drawn", type=int, default=150, help="how many mutants to choose from")
    parser.add_argument("--only-surprise", action="store_true", help="leave out tacit explain")
    parser.add_argument("--work", type=Path, help="keep the traces here, and use them again")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = (options.work or Path(scratch)).resolve()
        work.mkdir(exist_ok=True)
        if not (work / "mutants.json").exists():
            record_all(options, work)
        judge(options, work)


if __name__ == "__main__":
    main()
