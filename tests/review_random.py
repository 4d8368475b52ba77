"""Makes random keys and clicks, and holds the file against a model of what the reviewer meant.

The model knows what the manual says, and reads from the page only the order of a new list. Keys are
sent in bursts, with no wait for the server.
"""

import json
import random
from pathlib import Path

from review_browser import ENTER, ESCAPE, SELECT_ALL, SHIFT_DOWN, SHIFT_UP, Review, until

# For each section of the spec, a variable that is never below -1.
VARIABLES = {"Queue": "count", "queue_put": "size", "queue_get": "return"}
LINES_IN_SECTION = 3
MOST_EDITS = 5  # so that the list never scrolls
STATUS_OF_KEY = {"a": "accepted", "r": "rejected", "c": "inferred"}
STATUS_OF_FILTER = {"Undecided": "inferred", "Accepted": "accepted", "Rejected": "rejected"}
COMMAND_LETTERS = "arcujksen"


def write_small_spec(lines, violated, path):
    """A few inferred lines of each section, with different texts and some violations among them."""
    ids, texts = set(), set()
    for section in VARIABLES:
        fitting = [
            line
            for line in sorted(lines, key=lambda line: line["id"] not in violated)
            if line["function"] == section and line["point"] in ("type", "exit")
            if line["status"] == "inferred" and "modifies" not in line["text"]
            if line["text"] not in texts
        ][:LINES_IN_SECTION]
        assert len(fitting) == LINES_IN_SECTION, (section, fitting)
        ids |= {line["id"] for line in fitting}
        texts |= {line["text"] for line in fitting}
    kept = [
        row
        for row in Path("invariants.tacit").read_text(errors="replace").splitlines()
        if not row.startswith(" ") or any(each in row for each in ids)
    ]
    Path(path).write_text("\n".join(kept) + "\n")


class Reviewer:
    """Each move acts on the page, and does to the model what the reviewer expects of it."""

    def __init__(self, page, review, violations, seed):
        self.page, self.review, self.random = page, review, random.Random(seed)
        lines = review.lines()
        self.sections = {line["text"]: line["function"] for line in lines}
        self.written = set()
        self.spec = self.read_spec()
        self.earlier = []  # for each action, the spec before it and the line that it was about
        texts = {line["id"]: line["text"] for line in lines}
        self.violations = [texts.get(each) for each in violations]
        self.keys, self.log = [], []
        self.filter, self.search, self.chosen = "Violated", "", None
        self.look_at_list()

    def read_spec(self):
        return {line["text"]: (line["status"], line["note"]) for line in self.review.lines()}

    def press(self, *keys):
        self.keys += keys

    def look(self):
        if self.keys:
            self.log.append(self.keys)
            self.page.press(*self.keys)
        self.keys = []
        return self.page

    def click(self, selector, **options):
        self.look().click(selector, **options)
        self.log.append((selector, options))

    def shown(self):
        return [line for line in self.listed if line in self.spec]

    def choose(self, line):
        self.chosen = self.anchor = line
        self.selected = [line] if line else []

    def look_at_list(self):
        def passes(line):
            if self.filter == "Violated":
                return line in self.violations
            return self.filter == "All" or self.spec[line][0] == STATUS_OF_FILTER[self.filter]

        self.listed = self.look().listed()
        wanted = [line for line in self.spec if passes(line)]
        wanted = [line for line in wanted if self.search in ("", self.sections[line])]
        assert sorted(self.listed) == sorted(wanted), (self.listed, wanted)
        self.choose(self.chosen if self.chosen in self.listed else next(iter(self.listed), None))

    def go_to(self, line):
        if line and line not in self.listed:
            self.filter, self.search = "All", ""
            self.look_at_list()
        self.choose(line)

    def neighbour(self, direction):
        lines = self.shown()
        index = lines.index(self.chosen) + direction if self.chosen else 0
        return lines[index] if 0 <= index < len(lines) else self.chosen

    def extend(self, line):
        if line:
            lines, self.anchor = self.shown(), self.anchor or line
            first, last = sorted((lines.index(self.anchor), lines.index(line)))
            self.chosen, self.selected = line, lines[first : last + 1]

    def change(self, lines, about):
        self.earlier.append((self.spec, about))
        self.spec = {line: state for line, state in {**self.spec, **lines}.items() if state}

    def key_or_button(self, key, label):
        if label and self.random.random() < 0.2:
            self.click("#actions button", text=label)
        else:
            self.press(key)

    def pick(self, *choices):
        return self.random.choice(choices)

    def letters(self):
        """Taken for a command, the first would decide on a line."""
        return self.pick("a", "r") + "".join(self.random.choices(COMMAND_LETTERS, k=2))

    def step(self):
        key, direction = self.pick(("j", 1), ("j", 1), ("k", -1), (ESCAPE, 0))
        self.press(key)
        self.choose(self.neighbour(direction) if direction else self.chosen)

    def step_to_undecided(self):
        self.key_or_button(ENTER, "Next")
        lines = self.shown()
        after = lines[lines.index(self.chosen) + 1 :] if self.chosen else []
        undecided = (line for line in after + lines if self.spec[line][0] == "inferred")
        self.choose(next(undecided, self.chosen))

    def select_range(self):
        for _ in range(self.random.randint(1, 5)):
            key, direction = self.pick((SHIFT_DOWN, 1), (SHIFT_UP, -1))
            self.press(key)
            self.extend(self.neighbour(direction))
        self.decide()

    def select_many(self):
        key = self.pick("s", "*")
        self.press(key)
        if self.chosen:
            section = self.sections[self.chosen]
            self.choose(self.chosen)
            self.selected = [
                line for line in self.shown() if key == "*" or self.sections[line] == section
            ]

    def click_line(self, may_extend=True):
        if lines := self.shown():
            index, shift = self.random.randrange(len(lines)), may_extend and self.pick(False, True)
            self.click("#list .row .code", index=index, shift=shift)
            (self.extend if shift else self.choose)(lines[index])

    def click_elsewhere(self):
        self.click(self.pick("#source", "h1", "#progress"))

    def decide(self):
        key, label = self.pick(("a", "Accept"), ("r", "Reject"), ("c", None))
        self.key_or_button(key, label)
        wanted = {
            line: "written" if key == "c" and line in self.written else STATUS_OF_KEY[key]
            for line in self.selected
        }
        lines = [line for line in wanted if self.spec[line][0] != wanted[line]]
        lines = [each for each in lines if self.spec[each][0] in ("inferred", "written")] or lines
        if lines:
            about = self.chosen if self.chosen in lines else lines[0]
            self.change({line: (wanted[line], self.spec[line][1]) for line in lines}, about)

    def undo(self):
        self.key_or_button("u", "Undo")
        if self.earlier:
            self.spec, line = self.earlier.pop()
            self.go_to(line)

    def write_note(self):
        if not (line := self.chosen):
            return
        text = self.letters()
        self.press("n", text)
        self.choose(line)
        status, note = self.spec[line]
        ending = self.pick(ENTER, ESCAPE, "line", "view")
        if ending != ESCAPE:
            self.change({line: (status, note + text)}, line)
        if ending == "line":
            self.click_line(may_extend=False)
        elif ending == "view":
            self.click("#tabs button", text="Provenance")
            self.press("1")
        else:
            self.press(ending)

    def edit_wrongly(self):
        if not (line := self.chosen):
            return
        self.press("e", SELECT_ALL, f"{VARIABLES[self.sections[line]]}<-9", ENTER)
        if self.pick(False, True, True):
            self.click_elsewhere()
        self.press(self.letters())
        if self.pick(False, True):
            self.press(ESCAPE)
        else:
            self.click_line(may_extend=False)
            self.press("u")
        self.choose(line)

    def edit(self):
        if not (line := self.chosen) or len(self.written) == MOST_EDITS:
            return
        new = f"{VARIABLES[self.sections[line]]} > -{len(self.written) + 2}"
        self.press("e", SELECT_ALL, new, ENTER)
        until(lambda: not self.look().is_shown("#form"))
        old = None if line in self.written else ("rejected", "")
        self.change({line: old, new: ("accepted", self.spec[line][1])}, line)
        self.written.add(new)
        self.sections[new] = self.sections[line]
        self.listed.insert(self.listed.index(line) + 1, new)
        self.choose(new)

    def click_filter(self, name=None):
        self.filter = name or self.pick("All", "Violated", *STATUS_OF_FILTER)
        self.click("#filters button", text=self.filter)
        self.look_at_list()

    def search_function(self):
        search = self.pick("queue_put", "queue_get", "")
        if search or self.search:
            self.look().find(search)
            self.log.append(("search", search))
            self.search, self.chosen = search, None
            self.filter = "All" if self.filter == "Violated" else self.filter
            self.look_at_list()

    def follow_violation(self):
        index = self.random.randrange(len(self.violations))
        self.press("2", self.letters())
        self.click("#other .card .bad .link", index=index)
        self.go_to(self.violations[index])
        if not self.chosen:  # the spec no longer has that line, so there is nothing to decide on
            self.press("r", ESCAPE)

    def compare(self):
        self.look().settle()
        assert self.read_spec() == self.spec, set(self.read_spec().items()) ^ set(self.spec.items())
        chosen = [self.chosen] if self.chosen else []
        expected = {
            "#list .row .code": self.shown(),
            "#list .chosen .code": chosen,
            "#evidence .claim": chosen,
            "#list .selected .code": self.selected,
            "#problems p": [],
        }
        seen = dict(zip(expected, self.page.texts_of_each(*expected)))
        assert seen == expected, (seen, expected)

    def work(self, rounds):
        """Each round has every kind of move, in a new order."""
        moves = [self.step, self.decide] * 3 + [self.select_range, self.undo, self.click_line] * 2
        moves += [self.step_to_undecided, self.select_many, self.click_elsewhere, self.write_note]
        moves += [self.edit_wrongly, self.edit, self.follow_violation]
        moves += [self.click_filter, self.search_function]
        for _ in range(rounds):
            for move in self.random.sample(moves, len(moves)):
                was_idle = not self.chosen
                move()
                # A look waits for the server, so none interrupts a run of plain keys.
                if move not in (self.step, self.decide, self.undo, self.select_many):
                    self.compare()
                if was_idle and not self.chosen:
                    self.click_filter("All")
        self.compare()


def random_session(page, seed, rounds):
    report = json.loads(Path("report.json").read_text())
    violations = [each["id"] for run in report["runs"] for each in run["violations"]]
    violations = list(dict.fromkeys(violations))
    write_small_spec(Review(page, "invariants.tacit").lines(), violations, "small.tacit")
    page.resize(1000, 1500)
    with Review(page, "small.tacit", "few", "--violations", "report.json") as review:
        reviewer = Reviewer(page, review, violations, seed)
        try:
            reviewer.work(rounds)
        except AssertionError:
            print(f"Seed {seed} ended with:", *reviewer.log[-12:], sep="\n  ")
            raise
