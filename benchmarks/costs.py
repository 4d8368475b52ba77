"""Measures the time and the memory of commands."""

import subprocess
import time
from pathlib import Path
from typing import NamedTuple, Sequence

from harness import BIN

TACIT, TACIT_CC, TACIT_CXX = BIN / "tacit", BIN / "tacit-cc", BIN / "tacit-c++"
Command = Sequence[str | Path]
Rows = list[list[str]]


class Cost(NamedTuple):
    seconds: float
    cpu: float
    mebibytes: float


def cost(*command: str | Path, statuses: Sequence[int] = (0,)) -> Cost:
    """Of one run, with its children. GNU time reports the memory, because a child of this process
    would be charged with the size of this process."""
    start = time.perf_counter()
    timed: Command = ["/usr/bin/time", "-f", "%U %S %M", "-o", "cost", *command]
    done = subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
    seconds = time.perf_counter() - start
    if done.returncode not in statuses:
        raise RuntimeError(f"{command}: {done.stderr.decode(errors='replace')}")
    user, system, memory = map(float, Path("cost").read_text(encoding="ascii").split()[-3:])
    return Cost(seconds, user + system, memory / 1024)


def best(*commands: Command, rounds: int) -> list[Cost]:
    """The commands take turns, so that a busy spell of the machine falls on all alike."""
    turns = [[cost(*command) for command in commands] for _ in range(rounds)]
    return [min(each) for each in zip(*turns)]


def wall_ratio(work: str, baseline: str, own: Cost, base: Cost) -> list[str]:
    return [work, f"{baseline}, {base.seconds:.3g} s", f"{own.seconds / base.seconds:.3g}×"]


def cpu_ratio(work: str, baseline: str, own: Cost, base: Cost) -> list[str]:
    measured = f"{own.cpu / base.cpu:.3g}×, {own.mebibytes:.0f} MiB"
    return [work, f"{baseline}, {base.cpu:.3g} s of CPU", measured]
