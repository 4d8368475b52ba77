#!/usr/bin/env python3
"""What tacit learns of a real project from its own tests, and what that catches.

Commands run in a shell, in a copy of the checkout. The build must use $CC and $CXX, and rebuild
what has changed. Settings, such as the exclusion of the tests, go in the checkout's tacit.conf.
"""

import argparse
import dataclasses
import difflib
import json
import os
import random
import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Optional

from harness import BIN, INSTRUMENTING, PLAIN, Json, print_table, show, tacit
from mutation import COVERAGE_FLAGS, Mutant, draw_mutants, lines_in_profiles

TACIT = shlex.quote(str(BIN / "tacit"))
# A mutant may loop, or write without end.
LIMITED = "ulimit -c 0 -t 2 -f 20000; "
TOP = 50
FRAME_OR_NULLNESS = re.compile(r"^(.* ==> )?(unchanged\(.*\)|\S+ [!=]= NULL)$|^modifies")


class Project:
    def __init__(self, options: argparse.Namespace, work: Path) -> None:
        self.options = options
        self.work = work
        self.spec = work / "spec.tacit"
        self.tree = work / "tree"

    def run(self, command: str, more: Optional[dict[str, str]] = None) -> tuple[int, bytes]:
        with tempfile.TemporaryFile() as output:
            status = subprocess.run(
                ["bash", "-c", command],
                cwd=self.tree,
                env=os.environ | (more or {}),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.DEVNULL,
                check=False,
            ).returncode
            output.seek(0)
            return status, output.read()

    def build_afresh(self, compilers: dict[str, str], before: str = "true") -> None:
        shutil.rmtree(self.tree, ignore_errors=True)
        shutil.copytree(self.options.checkout, self.tree, symlinks=True)
        status, output = self.run(f"({before} && {self.options.build}) 2>&1", compilers)
        if status != 0:
            raise RuntimeError(f"the build failed: {output.decode(errors='replace')[-2000:]}")

    def under(self, verb: str, command: str, path: Optional[Path] = None) -> str:
        spec = shlex.quote(str(path or self.spec))
        return f"{TACIT} {verb} {spec} -- bash -c {shlex.quote(f'({command}) > /dev/null')}"

    def learn(self) -> str:
        status, output = self.run(self.under("learn -o", self.options.test) + " 2>&1")
        if status != 0:
            raise RuntimeError(f"learning failed: {output.decode(errors='replace')[-2000:]}")
        return self.spec.read_text(encoding="utf-8")

    def alarms(self, spec: Path) -> tuple[dict[str, set[str]], int]:
        """The ids of the lines that each held-out run breaks, and how many runs there are."""
        _, report = self.run(self.under("check --format json", self.options.held_out, spec))
        runs = json.loads(report)["runs"]
        return {
            run["test"] or " ".join(run["command"]): {each["id"] for each in run["violations"]}
            for run in runs
            if run["violations"]
        }, len(runs)

    def weigh(self) -> tuple[Path, set[str]]:
        """The spec as it is learned again after tacit mutate, and the ids of its old top lines."""
        weighed = Path(shutil.copy(self.spec, self.work / "weighed.tacit"))
        self.build_afresh({name: f"{cc} --tacit-mutants" for name, cc in INSTRUMENTING.items()})
        verb = f"mutate --fresh --time {self.options.weigh}"
        print(self.run(self.under(verb, self.options.test, weighed))[1].decode()[:600], flush=True)
        top = json.loads(tacit("show", "--top", str(TOP), "--format", "json", weighed))
        self.build_afresh(INSTRUMENTING)
        self.run(self.under("learn -o", self.options.test, weighed))
        return weighed, {line["id"] for line in top["invariants"]}

    def with_mutant(self, mutant: Mutant, compilers: dict[str, str]) -> bool:
        source = (self.options.checkout / self.options.mutate).read_text(encoding="latin-1")
        (self.tree / self.options.mutate).write_text(mutant.apply(source), encoding="latin-1")
        return self.run(self.options.build, compilers)[0] == 0

    def choose_mutants(self) -> list[Mutant]:
        """The first that change the held-out tests' output, without a crash or a hang."""
        listing = self.options.listing or self.work / "mutants.json"
        if listing.exists():
            return [Mutant(**each) for each in json.loads(listing.read_text(encoding="utf-8"))]
        flags = " ".join(COVERAGE_FLAGS)
        self.build_afresh({name: f"{path} {flags}" for name, path in PLAIN.items()})
        self.run(self.options.held_out, {"LLVM_PROFILE_FILE": str(self.work / "%m.profraw")})
        source = self.tree / self.options.mutate
        covered = lines_in_profiles(self.work, self.tree / self.options.program, source)
        self.build_afresh(PLAIN)
        expected = self.run(self.options.held_out)
        chosen: list[Mutant] = []
        text = source.read_text(encoding="latin-1")
        for mutant in draw_mutants(text, covered, self.options.seed):
            if len(chosen) < self.options.mutants and self.with_mutant(mutant, PLAIN):
                status, output = self.run(LIMITED + self.options.held_out)
                chosen += [mutant] if status == expected[0] and output != expected[1] else []
        listing.write_text(json.dumps([dataclasses.asdict(each) for each in chosen]), "utf-8")
        return chosen


def describe(spec: Json) -> list[tuple[str, object]]:
    lines = spec["invariants"]
    enforced = [line for line in lines if line["enforced"]]
    reached = spec["provenance"]["reached"]["functions"]
    described = {
        line["signature"]
        for line in enforced
        if line["point"] == "exit" and not FRAME_OR_NULLNESS.search(line["text"])
    }
    stated = "{estimate:.1%}, at most {upper:.1%}".format(**spec["false_alarms"])
    return [
        ("runs", spec["runs"]),
        ("functions reached", reached),
        ("lines", len(lines)),
        ("lines for each function", f"{len(lines) / reached:.1f}"),
        ("enforced", len(enforced)),
        ("functions with an enforced postcondition, frames and nullness aside", len(described)),
        ("stated false alarms", stated),
    ]


def print_samples(spec: Json, count: int, seed: int) -> None:
    lines = spec["invariants"]
    for title, pool in (("all", lines), ("enforced", [each for each in lines if each["enforced"]])):
        print(f"Drawn from {title} lines:")
        for line in random.Random(seed).sample(pool, min(count, len(pool))):
            print(f"  {line['function']}, {line['point']}: {line['text']}")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--build", required=True, help="the command that builds it")
    parser.add_argument("--test", required=True, help="the tests to learn from")
    parser.add_argument("--held-out", help="other tests, to count false alarms and catch mutants")
    parser.add_argument("--mutate", type=Path, help="a source file, within the checkout")
    parser.add_argument("--program", type=Path, help="the executable that has that file's code")
    parser.add_argument("--mutants", type=int, default=200)
    parser.add_argument("--listing", type=Path, help="keep the choice of mutants in this file")
    parser.add_argument("--weigh", type=int, help="also rank the lines, in so many seconds")
    parser.add_argument("--change", help="a command that edits the tree, to learn again after")
    parser.add_argument("--sample", type=int, default=0, help="print this many lines to review")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--work", type=Path, help="keep the spec and the build here")
    options = parser.parse_args()
    if options.mutate and not (options.held_out and options.program):
        parser.error("--mutate needs --held-out and --program")
    return options


def try_held_out(project: Project, mutants: list[Mutant]) -> list[tuple[str, object]]:
    specs = {"": project.spec}
    top: set[str] = set()
    if project.options.weigh:
        specs[", by measured worth"], top = project.weigh()
    noise = {name: project.alarms(spec) for name, spec in specs.items()}
    caught = dict.fromkeys([*specs, *([f", by the top {TOP} lines"] if top else [])], 0)
    for mutant in mutants:
        for name, spec in specs.items() if project.with_mutant(mutant, INSTRUMENTING) else ():
            broken = project.alarms(spec)[0]
            ids = {each for run in broken.keys() - noise[name][0].keys() for each in broken[run]}
            caught[name] += bool(ids)
            if name == "" and ids & top:
                caught[f", by the top {TOP} lines"] += 1
    rows: list[tuple[str, object]] = []
    for name, (noisy, runs) in noise.items():
        rows.append((f"false alarms on held-out runs{name}", f"{len(noisy)} of {runs}"))
    for name, count in caught.items() if mutants else ():
        rows.append((f"mutants caught{name}", f"{count} of {len(mutants)}"))
    return rows


def measure(project: Project) -> None:
    options = project.options
    mutants = project.choose_mutants() if options.mutate else []
    project.build_afresh(INSTRUMENTING)
    project.spec.unlink(missing_ok=True)
    text = project.learn()
    spec = show(project.spec)
    rows = describe(spec)
    if options.held_out:
        rows += try_held_out(project, mutants)
    if options.change:
        project.build_afresh(INSTRUMENTING, options.change)
        edits = difflib.SequenceMatcher(None, text.split("\n"), project.learn().split("\n"), False)
        spans = [spans for tag, *spans in edits.get_opcodes() if tag != "equal"]
        changed = sum(max(b - a, d - c) for a, b, c, d in spans)
        rows.append(("lines that learning again changes", changed))
    print_table(["figure", "value"], rows)
    if options.sample:
        print_samples(spec, options.sample, options.seed)


def main() -> None:
    options = parse_options()
    with tempfile.TemporaryDirectory() as scratch:
        work = (options.work or Path(scratch)).resolve()
        work.mkdir(parents=True, exist_ok=True)
        measure(Project(options, work))


if __name__ == "__main__":
    main()
