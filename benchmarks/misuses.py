#!/usr/bin/env python3
"""How many of a manual's misuses the rules of order catch, and how many correct twins they accuse.

The commands run in a shell, in the checkout. The first builds the library and its tests with $CC,
and the second runs those. The third must link the program $SOURCE with the library, as $PROGRAM.
The manual is a file such as those in benchmarks/manuals.
"""

import argparse
import json
import os
import subprocess
import tempfile
import tomllib
from pathlib import Path

from harness import INSTRUMENTING, print_table, show, tacit


def shell(command: str, **variables: str) -> None:
    environment = os.environ | INSTRUMENTING | variables
    subprocess.run(["bash", "-c", command], env=environment, stdout=subprocess.DEVNULL, check=True)


def rules_broken(options: argparse.Namespace, source: str, spec: Path) -> list[str]:
    """A crash does not count, and neither does a line of another kind."""
    program = spec.with_name("program")
    program.with_suffix(".c").write_text(source)
    shell(options.link, SOURCE=f"{program}.c", PROGRAM=str(program))
    flags = ["--format", "json", *["--strict"] * options.strict]
    report = json.loads(tacit("check", *flags, spec, "--", program, statuses=(0, 1, 2, 3)))
    violations = [each for run in report["runs"] for each in run["violations"]]
    return [each["text"] for each in violations if each["point"] == "order"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("manual", type=Path)
    parser.add_argument("--build", required=True)
    parser.add_argument("--test", required=True)
    parser.add_argument("--link", required=True)
    parser.add_argument("--strict", action="store_true", help="count observed rules too")
    options = parser.parse_args()
    manual = tomllib.loads(options.manual.read_text())
    head = manual["program"]["head"]
    os.chdir(options.checkout)
    shell(options.build)
    caught = alarms = 0
    with tempfile.TemporaryDirectory() as work:
        spec = Path(work) / "spec.tacit"
        tacit("learn", "-o", spec, "--", "bash", "-c", f"({options.test}) > /dev/null 2>&1")
        rules = [each for each in show(spec)["invariants"] if each["point"] == "order"]
        for rule in rules:
            print(rule["function"], rule["text"], rule["runs"], "runs,", rule["grounds"])
        for name, bodies in manual["misuses"].items():
            misuse, twin = (
                rules_broken(options, f"{head}\nint main() {{ {each} }}\n", spec) for each in bodies
            )
            print(f"{name}: {misuse or 'missed'}" + (f"; its twin breaks {twin}" if twin else ""))
            caught += bool(set(misuse) - set(twin))
            alarms += bool(twin)
    enforced = sum(each["enforced"] for each in rules)
    print_table(
        ["rules", "enforced", "misuses caught", "alarms on twins"],
        [[len(rules), enforced, f"{caught} of {len(manual['misuses'])}", alarms]],
    )


if __name__ == "__main__":
    main()
