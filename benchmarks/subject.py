"""Records the runs that the weights of a spec's lines are fitted to, and measured on.

A subject is a folder with lists of commands, one on each line, which run in that folder. Each
starts a program that was built with `tacit-cc --tacit-mutants`.

    tests.txt     what is learned from
    held.txt      other inputs of the same sort; mutants run on these
    ordinary.txt  real inputs, which are larger than tests

The last two may be missing. Traces go to the subject's `traces`, and are used again.
"""

import json
import os
import random
import shlex
import shutil
import struct
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Optional, Sequence

from harness import BIN, outcome_of

# A mutant is checked on at most so many of the inputs whose output it changes.
RUNS_OF_A_MUTANT = 10
LONGEST_SECONDS = 1


@dataclass(frozen=True)
class Subject:
    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def traces(self) -> Path:
        return self.folder / "traces"

    def commands(self, kind: str) -> list[str]:
        listing = self.folder / f"{kind}.txt"
        return listing.read_text(encoding="utf-8").splitlines() if listing.exists() else []

    def mutant_traces(self) -> list[Path]:
        return sorted(self.traces.glob("mutant-*"))

    def outcome(self, command: str, settings: dict[str, str]) -> tuple[int, bytes]:
        return outcome_of(shlex.split(command), self.folder, settings, LONGEST_SECONDS)

    def affected_commands(self) -> dict[str, list[str]]:
        """For each mutant, the held-out commands in which it would change some value."""
        affected: dict[str, list[str]] = {}
        for command in self.commands("held"):
            with tempfile.TemporaryDirectory() as log:
                self.outcome(command, {"TACIT_MUTANT_LOG": log})
                ids = b"".join(path.read_bytes() for path in Path(log).glob("*/infected"))
            for (number,) in set(struct.iter_unpack("<Q", ids)):
                affected.setdefault(f"{number:016x}", []).append(command)
        return affected

    def changed_commands(
        self, mutant: str, commands: Sequence[str], expected: dict[str, tuple[int, bytes]]
    ) -> Optional[list[str]]:
        """The first whose output it changes. Nothing, if it crashes or hangs before those."""
        changed: list[str] = []
        for command in commands:
            outcome = self.outcome(command, {"TACIT_MUTANT": mutant})
            if outcome[0] < 0:
                return None
            if outcome != expected[command]:
                changed.append(command)
            if len(changed) == RUNS_OF_A_MUTANT:
                break
        return changed

    def choose_mutants(self, wanted: int, seed: int) -> dict[str, list[str]]:
        """Those that change an output without a crash, drawn at random, with their commands."""
        listing = self.folder / "mutants.json"
        if not listing.exists():
            expected = {command: self.outcome(command, {}) for command in self.commands("held")}
            affected = sorted(self.affected_commands().items())
            dice = random.Random(seed)
            chosen: dict[str, list[str]] = {}
            for mutant, commands in dice.sample(affected, len(affected)):
                if len(chosen) == wanted:
                    break
                order = dice.sample(commands, len(commands))
                if changed := self.changed_commands(mutant, order, expected):
                    chosen[mutant] = changed
            listing.write_text(json.dumps(chosen), encoding="utf-8")
        kept: dict[str, list[str]] = json.loads(listing.read_text(encoding="utf-8"))
        return kept

    def record_commands(self, traces: Path, commands: Sequence[str], mutant: str = "") -> None:
        # Recording paints unset memory, so a mutant that ended without it may now loop.
        limit, size = ("ulimit -t 1; ulimit -c 0; ", "20M") if mutant else ("", "4G")
        subprocess.run(
            [BIN / "tacit", "run", "--max-size", size, "-o", traces, "--", "sh"],
            cwd=self.folder,
            env=os.environ | ({"TACIT_MUTANT": mutant} if mutant else {}),
            input="".join(f"({limit}{each} < /dev/null)\n" for each in commands).encode(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            check=False,
        )

    def record(self, mutants: int, seed: int) -> None:
        if self.traces.exists():
            return
        unfinished = self.folder / "recording"
        shutil.rmtree(unfinished, ignore_errors=True)
        for kind in ("tests", "held", "ordinary"):
            if commands := self.commands(kind):
                self.record_commands(unfinished / kind, commands)
        for mutant, commands in self.choose_mutants(mutants, seed).items():
            self.record_commands(unfinished / f"mutant-{mutant}", commands, mutant)
        unfinished.rename(self.traces)
