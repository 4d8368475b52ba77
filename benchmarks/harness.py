"""What the benchmarks share: running tacit, and printing tables."""

import argparse
import json
import math
import os
import resource
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Iterable, Sequence

ROOT = Path(__file__).resolve().parent.parent
BIN = Path(os.environ.get("TACIT_BIN", ROOT / "build" / "bin"))
INSTRUMENTING = {"CC": str(BIN / "tacit-cc"), "CXX": str(BIN / "tacit-c++")}
PLAIN = {"CC": "clang-19", "CXX": "clang++-19"}
LONGEST_OUTPUT = 1 << 22
MOST_MEMORY = 1 << 29
Json = dict[str, Any]


def tacit(*arguments: str | Path, statuses: Sequence[int] = (0,)) -> str:
    """Runs tacit, and returns what it prints."""
    done = subprocess.run([BIN / "tacit", *arguments], capture_output=True, check=False)
    if done.returncode not in statuses:
        raise RuntimeError(f"tacit {arguments[0]}: {done.stderr.decode(errors='replace')}")
    return done.stdout.decode(errors="replace")


def outcome_of(
    command: Sequence[str], folder: Path, settings: dict[str, str], seconds: float
) -> tuple[int, bytes]:
    """How a mutant ends, and what it prints. It may loop, or write without end."""

    def limit_resources() -> None:
        signal.setitimer(signal.ITIMER_PROF, seconds)
        resource.setrlimit(resource.RLIMIT_FSIZE, (LONGEST_OUTPUT, LONGEST_OUTPUT))
        resource.setrlimit(resource.RLIMIT_AS, (MOST_MEMORY, MOST_MEMORY))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    with tempfile.TemporaryFile() as output:
        status = subprocess.run(
            command,
            cwd=folder,
            env=os.environ | settings,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.DEVNULL,
            preexec_fn=limit_resources,
            check=False,
        ).returncode
        output.seek(0)
        return status, output.read()


def record(folder: Path, command: Sequence[str | Path], seeds: Iterable[int]) -> None:
    """Replaces the folder's traces by one run for each seed, which is the last argument."""
    loop = f'for seed in {" ".join(map(str, seeds))}; do timeout 3 "$@" "$seed"; done; true'
    tacit(
        "run", "--fresh", "--max-size", "200M", "-o", folder, "--", "sh", "-c", loop, "sh", *command
    )


def show(spec: Path) -> Json:
    shown: Json = json.loads(tacit("show", "--format", "json", spec))
    return shown


def check(spec: Path, *traces: Path) -> list[Json]:
    """The report of each run, in the order given."""
    report = tacit("check", "--format", "json", spec, *traces, statuses=(0, 1, 2))
    runs: list[Json] = json.loads(report)["runs"]
    return runs


class Clone:
    """Of the checkout that the options name, in a folder for scratch work."""

    def __init__(self, options: argparse.Namespace, work: Path) -> None:
        self.options = options
        self.work = work
        self.tree = work / "clone"
        subprocess.run(["git", "clone", "-q", options.checkout, self.tree], check=True)

    def git(self, *words: str) -> str:
        return subprocess.check_output(["git", *words], cwd=self.tree, text=True, errors="replace")

    def report_of(self, base: str, *flags: str) -> Json:
        """What `tacit compare` says of the clone as it is, with the options' command."""
        command = ["compare", base, *flags, "--format", "json", "--cache", str(self.work / "cache")]
        done = subprocess.run(
            [BIN / "tacit", *command, "--", "bash", "-c", self.options.command],
            cwd=self.tree,
            capture_output=True,
            check=False,
        )
        report: Json = json.loads(done.stdout)
        return report


def chance_of_at_least(events: int, trials: int, rate: float) -> float:
    return sum(
        math.comb(trials, k) * rate**k * (1 - rate) ** (trials - k)
        for k in range(events, trials + 1)
    )


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """In Markdown, as the docs have it."""
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(str(cell) for cell in row) + " |")
    print()
