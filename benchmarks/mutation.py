"""Draws mutants of a C file, by seed and without tacit."""

import itertools
import os
import random
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Iterable

REPLACEMENTS = {
    "<": ["<=", ">"],
    "<=": ["<"],
    ">": [">=", "<"],
    ">=": [">"],
    "==": ["!="],
    "!=": ["=="],
    "+": ["-"],
    "-": ["+"],
    "+=": ["-="],
    "-=": ["+="],
    "++": ["--"],
    "--": ["++"],
    "&&": ["||"],
    "||": ["&&"],
    "<<": [">>"],
    ">>": ["<<"],
    "|=": ["&="],
    "|": ["&"],
}
COVERAGE_FLAGS = ("-fprofile-instr-generate", "-fcoverage-mapping")
TOKEN = re.compile(
    r"""//.*|/\*.*|"(?:\\.|[^"])*"|'(?:\\.|[^'])*'|[A-Za-z_]\w*|\d[\w.]*"""
    r"|->|<<=|>>=|<<|>>|\+\+|--|&&|\|\||[-+<>=!|]=|\S"
)


@dataclass(frozen=True)
class Mutant:
    function: str
    line: int
    start: int
    end: int
    text: str

    def apply(self, source: str) -> str:
        lines = source.split("\n")
        old = lines[self.line - 1]
        lines[self.line - 1] = old[: self.start] + self.text + old[self.end :]
        return "\n".join(lines)


def covered_lines(driver: Path, header: Path, seeds: Iterable[int]) -> dict[int, str]:
    """The lines of the header that these inputs execute, each with its function."""
    folder = header.parent
    program = folder / "covered"
    subprocess.run(
        [
            "clang-19",
            "-w",
            *COVERAGE_FLAGS,
            "-I",
            folder,
            driver,
            "-o",
            program,
        ],
        check=True,
    )
    environment = os.environ | {"LLVM_PROFILE_FILE": str(folder / "%m.profraw")}
    for seed in seeds:
        subprocess.run([program, str(seed)], env=environment, capture_output=True, check=True)
    return lines_in_profiles(folder, program, header)


def lines_in_profiles(folder: Path, program: Path, source: Path) -> dict[int, str]:
    """The same, from the raw profiles that the program has left in a folder."""
    profile = folder / "profile"
    subprocess.run(
        ["llvm-profdata-19", "merge", *folder.glob("*.profraw"), "-o", profile], check=True
    )
    report = subprocess.check_output(
        ["llvm-cov-19", "export", "--format=lcov", f"--instr-profile={profile}", program, source],
        text=True,
    )
    starts = {
        int(line): name.split(":")[-1] for line, name in re.findall(r"^FN:(\d+),(.*)", report, re.M)
    }
    lines = [int(line) for line in re.findall(r"^DA:(\d+),[1-9]", report, re.M)]
    return {
        line: starts[max(start for start in starts if start <= line)]
        for line in lines
        if line > min(starts)
    }


def draw_mutants(source: str, covered: dict[int, str], seed: int) -> list[Mutant]:
    """Every change of one operator or one small constant, in a random order."""
    lines = source.split("\n")
    mutants = []
    for line, function in sorted(covered.items()):
        if lines[line - 1].lstrip().startswith("#") or lines[line - 2].endswith("\\"):
            continue
        for token in TOKEN.finditer(lines[line - 1]):
            word = token.group()
            is_small = word.isdigit() and len(word) <= 2
            for text in [str(int(word) + 1)] if is_small else REPLACEMENTS.get(word, []):
                mutants.append(Mutant(function, line, token.start(), token.end(), text))
    random.Random(seed).shuffle(mutants)
    return mutants


POINTER_STORE = re.compile(r"\s*\w+(->\w+)+ = (NULL|[a-z_]\w*(->\w+)*);")
DEFINITION = re.compile(r"(?:#\s*define\s+|static const [\w ]*?)(\w+)(?:\[\w*\])*\s*[=\s]")
NUMBER = re.compile(r"(?<![\w.'])\d+(?![\w.'])")


def draw_wider_mutants(source: str, covered: dict[int, str], seed: int) -> list[Mutant]:
    """Those above, dropped stores of fields, and numbers in tables and macros, in turns."""
    stores, numbers = [], []
    table = ""
    for line, text in enumerate(source.split("\n"), 1):
        if line in covered and POINTER_STORE.fullmatch(text):
            stores.append(Mutant(covered[line], line, 0, len(text), ";"))
        definition = DEFINITION.match(text)
        name = definition[1] if definition else table
        for number in NUMBER.finditer(text, definition.end() if definition else 0) if name else []:
            numbers.append(Mutant(name, line, *number.span(), str(int(number[0]) + 1)))
        table = name if not text.startswith("#") and ";" not in text else ""
    kinds = [draw_mutants(source, covered, seed), stores, numbers]
    for kind in kinds[1:]:
        random.Random(seed).shuffle(kind)
    return [each for turn in itertools.zip_longest(*kinds) for each in turn if each]
