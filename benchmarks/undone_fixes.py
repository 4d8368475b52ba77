#!/usr/bin/env python3
"""Whether `tacit fuzz --against` tells each of some commits from its parent, and how soon.

Commands run in a shell, in a clone of the checkout. The examples are the parent's, and those on
which the two versions differ are set aside.
"""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path

from harness import BIN, INSTRUMENTING, Json, print_table


class Trial:
    def __init__(self, options: argparse.Namespace, work: Path, commit: str) -> None:
        self.options = options
        self.tree = work / "clone"
        self.inputs = work / "inputs"
        is_new = not work.exists()
        if is_new:
            work.mkdir(parents=True)
            self.build(commit)
        self.arguments = self.shell(f"printf '%s\\n' {options.arguments}").split()
        for path in self.inputs.iterdir() if is_new else ():
            if self.behaviour("fixed", path) != self.behaviour("faulty", path):
                path.unlink()

    def build(self, commit: str) -> None:
        options = self.options
        subprocess.run(["git", "clone", "-q", options.checkout, self.tree], check=True)
        for revision, name in ((commit, "fixed"), (commit + "~", "faulty")):
            self.shell(f"git checkout -qf {revision} && {options.build} && mv program ../{name}")
        self.inputs.mkdir()
        self.shell(options.inputs)

    def shell(self, command: str) -> str:
        settings = {name: f"{path} --tacit-fuzz" for name, path in INSTRUMENTING.items()}
        environment = os.environ | settings | {"INPUTS": str(self.inputs)}
        return subprocess.check_output(
            ["bash", "-c", command], cwd=self.tree, env=environment, errors="replace"
        )

    def behaviour(self, name: str, path: Path) -> tuple[int, bytes]:
        words = [word.replace("@@", str(path)) for word in self.arguments]
        done = subprocess.run(
            ["timeout", "2", self.tree.parent / name, *words],
            input=path.read_bytes(),
            capture_output=True,
            check=False,
        )
        return done.returncode, done.stdout

    def search(self, *flags: str) -> Json:
        command = ["fuzz", "--inputs", "inputs", "--time", str(self.options.time), "--first"]
        command += [*flags, "--format", "json"]
        command += ["--against", "./fixed", "--", "./faulty", *self.arguments]
        done = subprocess.run(
            [BIN / "tacit", *command], cwd=self.tree.parent, stdout=subprocess.PIPE, check=False
        )
        report: Json = json.loads(done.stdout)
        return report


def describe(report: Json) -> str:
    if not report["findings"]:
        return f"none in {report['tried']:,} inputs"
    first = report["findings"][0]
    edited = "" if first["edited"] else " (not edited)"
    return f"{first['seconds']:.1f} s, {first['function']}{edited}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("commits", nargs="+")
    parser.add_argument("--build", required=True, help="builds ./program with $CC or $CXX")
    parser.add_argument("--inputs", required=True, help="writes the examples to the folder $INPUTS")
    parser.add_argument("--arguments", default="", help="the program's; @@ is the input's file")
    parser.add_argument("--time", type=float, default=60)
    parser.add_argument("--unguided", action="store_true", help="also try with coverage alone")
    parser.add_argument("--work", type=Path, help="keep the builds here, and use them again")
    options = parser.parse_args()
    rows = []
    for commit in options.commits:
        with tempfile.TemporaryDirectory() as scratch:
            trial = Trial(options, (options.work or Path(scratch)).resolve() / commit, commit)
            rows.append([commit, describe(trial.search())])
            rows[-1] += [describe(trial.search("--unguided")) if options.unguided else ""]
            print(*rows[-1], flush=True)
    print_table(["commit", "first finding", "with coverage alone"], rows)


if __name__ == "__main__":
    main()
