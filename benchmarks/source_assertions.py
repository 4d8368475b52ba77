"""Finds the assertions in C or C++ text, and says which concern an entry, an exit or a type.

It reads the text by itself, so an assertion that tacit could not read still counts.
"""

import re
from dataclasses import dataclass
from typing import Iterator, Optional, Sequence

NOT_CODE = re.compile(
    r"""//.*|/\*[\s\S]*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|^[ \t]*#(?:.*\\\n)*.*""", re.M
)
FUNCTION = re.compile(r"((?:\w+::)*(?:operator\s*(?:\(\)|[^\s(]+)|~?\w+))\s*\(([^()]*)\)")
CLASS = re.compile(r"\b(?:struct|class)\s+(?:\w+\s+)*?(\w+)\s*(?::[^:].*)?$", re.S)
DECLARATION = re.compile(r"(?!return\b|else\b)(?:[\w:<>]+[\s*&]+)+(\w+)\s*(?:=(.*)|[,\[].*)?", re.S)
TWO_FIELDS = re.compile(r"(\w+(?:->|\.))(\w+)\s*([<>]=?)\s*\1(\w+)")
CALL = re.compile(r"\b(?![A-Z_]+\b)\w+\s*\(")


@dataclass(frozen=True)
class Assertion:
    start: int
    opening: int  # just past its parenthesis
    kind: str  # entry, exit, type, or empty for any other
    function: str  # with its class
    parameters: list[str]
    names: dict[str, str]  # what each local stands for


def closing(code: str, at: int) -> int:
    """Of the bracket just before `at`."""
    depth = 1
    while depth > 0 and at < len(code):
        depth += (code[at] in "({") - (code[at] in ")}")
        at += 1
    return at - 1


def parameter_names(parameters: str) -> list[str]:
    words = [re.findall(r"\w+", each.split("=")[0].split("[")[0]) for each in parameters.split(",")]
    return [each[-1] for each in words if len(each) > 1]


def functions_in(code: str, at: int, end: int, scope: str) -> Iterator[tuple[str, str, int, int]]:
    """The name and the parameters of each, and where its body begins and ends."""
    while (brace := code.find("{", at, end)) >= 0:
        heading = code[at:brace].split(";")[-1].strip()
        at = closing(code, brace + 1) + 1
        if function := FUNCTION.search(heading):
            yield scope + function[1].replace(" ", ""), function[2], brace + 1, at - 1
        else:
            named = CLASS.search(heading)
            inner = f"{scope}{named[1]}::" if named else scope
            yield from functions_in(code, brace + 1, at - 1, inner)


def statements_in(text: str, call: re.Pattern[str]) -> list[str]:
    parts = [each.strip() for each in text.split(";")]
    return [each for each in parts if each and not call.match(each)]


def locals_on_entry(statements: Sequence[str], words: set[str]) -> Optional[dict[str, str]]:
    """Nothing unless all are declarations, and the words name none that a call gave its value."""
    names = {}
    for statement in statements:
        declared = DECLARATION.fullmatch(statement)
        if not declared or (declared[1] in words and CALL.search(declared[2] or "unset()")):
            return None
        if declared[2]:
            names[declared[1]] = declared[2].strip()
    return names


def classify(
    condition: str, before: list[str], after: list[str], is_nested: bool
) -> tuple[str, dict[str, str]]:
    words = set(re.findall(r"(?<![.>\w])[A-Za-z_]\w*", condition)) - {"false"}
    if not words:
        return "", {}
    if not is_nested and (names := locals_on_entry(before, words)) is not None:
        return "entry", names
    returned = re.fullmatch(r"return\b\s*(.*)", after[0], re.S) if len(after) == 1 else None
    if not is_nested and (returned or not after):
        matches = [DECLARATION.fullmatch(each.split("}")[-1].strip()) for each in before]
        declared = {each[1] for each in matches if each}
        result = returned[1] if returned else ""
        if not (words & declared) - {result}:
            return "exit", {result: "return"} if result in declared else {}
    return "type" if TWO_FIELDS.fullmatch(condition.strip()) else "", {}


def assertions_in(text: str, macros: Sequence[str]) -> list[Assertion]:
    code = NOT_CODE.sub(lambda found: " " * len(found[0]), text)
    call = re.compile(rf"\b(?:{'|'.join(map(re.escape, macros))})\s*\(")
    bodies = list(functions_in(code, 0, len(code), ""))
    assertions = []
    for found in call.finditer(code):
        name, parameters, begin, end = next(
            (each for each in bodies if each[2] <= found.start() < each[3]), ("", "", 0, 0)
        )
        last = closing(code, found.end())
        before = code[begin : found.start()]
        is_nested = before.count("{") != before.count("}") or before.rstrip()[-1:] not in ";}"
        kind, names = classify(
            code[found.end() : last],
            statements_in(before, call),
            statements_in(code[last + 1 : end], call),
            is_nested or not name,
        )
        assertions.append(
            Assertion(found.start(), found.end(), kind, name, parameter_names(parameters), names)
        )
    return assertions
