"""Follows a page of the docs in the working directory: run_page.py PAGE [HEADING]

A block with `title=PATH` is written to that file. In a console block each command must succeed, or
fail if it ends in `# fails`, and must print the lines below it, in which `...` stands for anything.
"""

import pathlib
import re
import subprocess
import sys


def run(command, expected, shell):
    shell.stdin.write(f"{{ {command}\n}} < /dev/null 2>&1; printf '\\n\\0%d\\n' $?\n")
    shell.stdin.flush()
    output = ""
    while not (line := shell.stdout.readline()).startswith("\0"):
        assert line, f"the shell died in: {command}"
        output += line
    print(f"$ {command}\n{output}", end="", flush=True)
    assert (line != "\0" + "0\n") == command.endswith("# fails"), f"status {line[1:]}"
    for wanted in expected:
        pattern = ".*".join(re.escape(piece) for piece in wanted.split("..."))
        assert re.search(f"^(\\d+: )?{pattern}$", output, re.M), f"expected: {wanted}"


def main():
    text = pathlib.Path(sys.argv[1]).read_text()
    if len(sys.argv) > 2:
        text = text.split(f"## {sys.argv[2]}\n")[1].split("\n## ")[0]
    shell = subprocess.Popen("bash", stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    commands = 0
    blocks = re.findall(r"^```(\w*)(?: title=(\S+))?\n(.*?)^```", text, re.M | re.S)
    for language, title, body in blocks:
        if title:
            path = pathlib.Path(f"/proc/{shell.pid}/cwd", title)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(body)
        elif language == "console":
            for step in re.split(r"^\$ ", body, flags=re.M)[1:]:
                command, *expected = step.splitlines()
                run(command, expected, shell)
                commands += 1
    assert commands > 0, "the page has no commands"


main()
