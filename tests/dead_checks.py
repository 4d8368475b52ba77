"""Finds statements in shell tests whose failure `set -e` ignores: dead_checks.py SCRIPT...

tests/prelude.sh catches a failure in a substitution, and shellcheck one that `local` hides.
"""

import json
import pathlib
import subprocess
import sys

# These end with the status of their last statement, and `set -e` does see that.
PASS_STATUS_ON = ("FuncDecl", "Subshell", "CmdSubst", "ProcSubst")


def text_of(node, source):
    return source[node["Pos"]["Offset"]:node["End"]["Offset"]].decode()


def fault_of(statement, source, is_result):
    command = statement.get("Cmd") or {}
    operator = None
    if command.get("Type") == "BinaryCmd":
        operator = source[command["OpPos"]["Offset"]:][:2]
    if operator == b"&&" and not is_result:
        return "only the last command of `a && b` can fail the test; write two statements"
    if statement.get("Negated") and not is_result:
        return "`! a` cannot fail the test; use `exits` or `lacks`"
    if operator == b"||" and text_of(command["Y"], source) in ("true", ":"):
        if "--format" in text_of(command["X"], source):
            return "`jq -e` passes an empty report; use `keep_report`"
    return None


def faults_in(node, source, in_function=False):
    """Conditions, and the operands of `&&` and `||`, are in no list that is looked at."""
    if isinstance(node, list):
        for each in node:
            yield from faults_in(each, source)
    elif isinstance(node, dict):
        kind = node.get("Type")
        for key in ("Stmts", "Then", "Do"):
            statements = node.get(key) or []
            for statement in statements:
                is_result = statement is statements[-1] and (in_function or kind in PASS_STATUS_ON)
                if fault := fault_of(statement, source, is_result):
                    yield statement, fault
        if kind == "FuncDecl":
            yield from faults_in(node["Body"]["Cmd"], source, in_function=True)
        else:
            yield from faults_in(list(node.values()), source)


def main():
    count = 0
    for path in sys.argv[1:]:
        source = pathlib.Path(path).read_bytes()
        tree = subprocess.check_output(["shfmt", "-ln", "bash", "--to-json"], input=source)
        for statement, fault in faults_in(json.loads(tree), source):
            print(f"{path}:{statement['Pos']['Line']}: {fault}")
            count += 1
    sys.exit(count > 0)


if __name__ == "__main__":
    main()
