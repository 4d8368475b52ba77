"""Fails if a .dtrace file breaks a rule that Daikon's reader enforces: dtrace_rules.py FILE..."""

import sys
from pathlib import Path


def check(text):
    points, calls = {}, {}
    for lines in (record.splitlines() for record in text.strip().split("\n\n")):
        if lines[0].startswith("ppt "):
            words = [line.split() for line in lines]
            names = [each[1] for each in words if each[0] == "variable"]
            assert len(set(names)) == len(names), lines[0]
            assert all(each[1] in names for each in words if each[0] == "enclosing-var"), lines[0]
            assert lines.count("    array 1") == sum(each[0] == "enclosing-var" for each in words)
            assert all(each[-2] in points for each in words if each[0] == "parent"), lines[0]
            function, _, tag = words[0][1].partition(":::")
            if tag.startswith("EXIT"):
                assert set(points[function + ":::ENTER"]) <= set(names), lines[0]
            points[words[0][1]] = names
        elif not lines[0].startswith("input-language"):
            function, _, tag = lines[0].partition(":::")
            assert lines[3::3] == points[lines[0]], lines[0]
            nonce = int(lines[2])
            assert 0 <= nonce < 2**31
            if tag == "ENTER":
                assert nonce not in calls
                calls[nonce] = function
            elif tag.startswith("EXIT"):
                assert calls.pop(nonce) == function
    assert not calls, calls


for path in sys.argv[1:]:
    check(Path(path).read_text(errors="replace"))
