#!/usr/bin/env python3
"""How many of a project's own assertions come back enforced, when they are deleted before learning.

Those count that are compiled, and that concern an entry, an exit or a type. One comes back if it
follows from the enforced lines. One that a spec cannot say, or whose function never ran, is missed.

Commands run in a shell, in a copy of the checkout. The build must use $CC and $CXX, and show the
compiler's warnings. Settings, such as the exclusion of the tests, go in the checkout's tacit.conf.
"""

import argparse
import os
import random
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import Sequence

from harness import BIN, INSTRUMENTING, Json, print_table, show, tacit
from source_assertions import TWO_FIELDS, Assertion, assertions_in, parameter_names

# In place of an assertion, the compiler prints its condition with the macros expanded.
DELETING = """#define TACIT_SAY(...) _Pragma(#__VA_ARGS__)
#define TACIT_QUOTE(number, ...) TACIT_SAY(message("deleted " #number ": " #__VA_ARGS__))
#define TACIT_DELETED(number, ...) TACIT_QUOTE(number, __VA_ARGS__) ((void)0)
"""
DELETED = re.compile(r"warning: deleted (\d+): (.*) \[-W#pragma-messages\]")
CAST = re.compile(r"\b\w+_cast<[^>]*>|\((?:const |unsigned )*(?:void|char|int|long|size_t) ?\**\)")
GETTER = re.compile(r"\b(\w+)\(\) const\s*\{\s*return (?:\w+_cast<\w+>)?\(?(\w+)\)?;\s*\}")
KINDS = ("entry", "exit", "type")


def delete_assertions(sources: Sequence[Path], macros: Sequence[str]) -> list[Assertion]:
    deleted: list[Assertion] = []
    for source in sources:
        text = source.read_text(encoding="latin-1")
        for each in reversed(assertions_in(text, macros)):
            text = f"{text[:each.start]}TACIT_DELETED({len(deleted)}, {text[each.opening:]}"
            deleted.append(each)
        source.write_text(DELETING + text, encoding="latin-1")
    return deleted


def getters_in(sources: Sequence[Path]) -> dict[str, str]:
    """The field that each returns, where the name leaves no doubt. A spec names the field."""
    found = {each for source in sources for each in GETTER.findall(source.read_text("latin-1"))}
    counts = Counter(name for name, _ in found)
    return {name: field for name, field in found if counts[name] == 1}


def run(command: Sequence[str | Path], tree: Path) -> str:
    done = subprocess.run(
        command, cwd=tree, env=os.environ | INSTRUMENTING, capture_output=True, check=False
    )
    output = (done.stdout + done.stderr).decode(errors="replace")
    if done.returncode != 0:
        raise RuntimeError(f"{command[-1]} failed: {output[-2000:]}")
    return output


def in_spec_syntax(condition: str, names: dict[str, str]) -> str:
    for name, value in reversed(names.items()):
        condition = re.sub(rf"(?<![.>\w]){re.escape(name)}\b", f"({value})", condition)
    condition = re.sub(r'&&\s*"[^"]*"|\bthis->', "", CAST.sub("", condition))
    condition = re.sub(r"\(&([^()]*)\)->", r"\1.", condition)
    return re.sub(r"\b(\d+)[uUlL]+\b", r"\1", condition).replace("__null", "NULL")


def parameters_of(line: Json) -> list[str]:
    """The section of a whole template has only their names."""
    listed = line["signature"][len(line["function"]) + 1 :].rpartition(")")[0]
    return re.findall(r"\w+", listed) if "<*>" in line["function"] else parameter_names(listed)


class Enforced:
    def __init__(self, spec: Path) -> None:
        text = spec.read_text(encoding="utf-8")
        self.path = spec.with_suffix(".enforced")
        self.path.write_text(re.sub(r"(?m)^ +observed .*\n", "", text), encoding="utf-8")
        self.constants = dict(re.findall(r"(?m)^constant (\S+) (\S+)$", text))
        self.lines: list[Json] = show(self.path)["invariants"]

    def implies(self, owner: str, claim: str) -> bool:
        # Two pointers are ordered by their distance.
        distance = re.sub(r"\b(\w+) <= (\w+)\b", r"distance(\1, \2) >= 0", claim)
        return any(
            " holds, and " in tacit("why", self.path, owner, each, statuses=(0, 1, 2))
            for each in {claim, distance}
        )

    def functions_like(self, assertion: Assertion) -> set[str]:
        """The instances of a template are several."""
        return {
            line["signature"]
            for line in self.lines
            if f"::{re.sub(r'(?<=[a-z_])(?<!operator)<.*>', '', line['function'])}".endswith(
                f"::{assertion.function}"
            )
            and parameters_of(line) == assertion.parameters
        }

    def has(self, assertion: Assertion, condition: str) -> bool:
        claim = in_spec_syntax(in_spec_syntax(condition, assertion.names), self.constants)
        if assertion.kind == "type":
            claim = TWO_FIELDS.sub(r"\2 \3 \4", claim)
            types = {line["signature"] for line in self.lines if line["point"] == "type"}
            return any(self.implies(each, claim) for each in types)
        keyword = "requires" if assertion.kind == "entry" else "ensures"
        owners = self.functions_like(assertion)
        return any(self.implies(each, f"{keyword} {claim}") for each in owners)


def print_sample(lines: list[Json], count: int, seed: int) -> None:
    shown = [line for line in lines if not line["detail"]]
    print(f"Of {len(lines)} enforced lines, `show` prints {len(shown)}. Drawn from those:")
    for line in random.Random(seed).sample(shown, min(count, len(shown))):
        print(f"  {line['function']}, {line['point']}: {line['text']}")


def measure(options: argparse.Namespace, work: Path) -> None:
    tree, spec, log = work / "tree", work / "spec.tacit", work / "build.log"
    shutil.rmtree(tree, ignore_errors=True)
    shutil.copytree(options.checkout, tree, symlinks=True)
    sources = sorted(path for pattern in options.source for path in tree.glob(pattern))
    deleted = delete_assertions(sources, options.macro or ["assert"])
    if not spec.exists():
        log.write_text(run(["bash", "-c", options.build], tree), encoding="utf-8")
        run([BIN / "tacit", "learn", "-o", spec, "--", "bash", "-c", options.test], tree)
    enforced, getters = Enforced(spec), getters_in(sources)
    results: dict[str, list[bool]] = {kind: [] for kind in KINDS}
    for number, condition in dict(DELETED.findall(log.read_text(encoding="utf-8"))).items():
        if (each := deleted[int(number)]).kind:
            plain = re.sub(r"(\w+)\(\)", lambda call: getters.get(call[1], call[0]), condition)
            results[each.kind].append(enforced.has(each, plain))
            verdict = "back  " if results[each.kind][-1] else "missed"
            print(f"{verdict} {each.function}, {each.kind}: {condition}")
    results["all"] = [result for kind in KINDS for result in results[kind]]
    rows = [(kind, len(each), sum(each)) for kind, each in results.items()]
    print_table(["assertions", "deleted", "come back enforced"], rows)
    if options.sample:
        print_sample(enforced.lines, options.sample, options.seed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--build", required=True, help="the command that builds it")
    parser.add_argument("--test", required=True, help="the tests to learn from")
    parser.add_argument("--source", required=True, action="append", help="a glob of its files")
    parser.add_argument("--macro", action="append", help="what it asserts with (default: assert)")
    parser.add_argument("--sample", type=int, default=0, help="print this many lines to review")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--work", type=Path, help="keep the spec here, and use it again")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure(options, (options.work or Path(folder)).resolve())


if __name__ == "__main__":
    main()
