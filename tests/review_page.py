"""Uses what e2e/review_page.sh has made, as a reviewer would: review_page.py [SEED...]

With seeds, each browser has a long random session for each, in place of its short one.
"""

import signal
import subprocess
import sys
from pathlib import Path

import review_intent
from review_browser import BACKSPACE, ENTER, ESCAPE, SELECT_ALL, SHIFT_DOWN
from review_browser import Chromium, Firefox, Review, until
from review_random import random_session

INPUTS = ("few", "--violations", "report.json", "--report", "mutants.json")


def the_best_lines_are_enough(page, review):
    before = review.saved()
    page.click("#filters button", "Best")
    page.expect("#advice", "20 of 20 are left")
    first = page.chosen()
    page.press("a", "n", "mine", ENTER)
    page.expect("#evidence .note", "mine")
    page.press(ENTER)
    page.click("#actions button", "Reject", times=2)
    assert len(review.having("rejected")) == 1
    page.press("j", "uuu")
    assert review.saved() == before and page.chosen() == first

    # Enter comes round to the lines that were passed over.
    page.press("jjj", *["a", ENTER] * 20)
    page.expect("#advice", "That is enough")
    assert len(review.having("accepted")) == 20
    page.reload()
    page.press("u" * 20)
    assert review.saved() == before


def typed_text_is_kept(page, review):
    page.find(review.id_of("count >= 0"))
    page.expect("#evidence", "Closest to breaking it")
    page.expect("#source .chosen", "struct")
    page.expect("#source mark", "count")
    assert page.texts("svg rect")
    page.press("n", 'A "note" <b>')
    page.click("#actions button", "Accept")
    assert '# A "note" <b>\n  accepted   invariant count >= 0' in review.saved()

    page.find("queue_put")
    page.press("e", " && 1")
    page.click("#list .row .code", index=3)
    page.expect("#saving", "1 draft not saved")
    page.press("kkk")
    assert page.text("#text").endswith(" && 1") and page.focus() == "list"
    page.press("e", ESCAPE)
    assert "draft" not in page.text("#saving")


def edits_are_tested_and_undone(page, review):
    page.find(review.id_of("dropped >= 0"))
    page.press("n", "one note", ENTER)
    page.find(review.id_of("count >= 0"))
    page.press("n", "another", ENTER)
    before = review.saved()
    page.press("e", SELECT_ALL, "dropped>=0", ENTER)
    page.expect("#evidence .claim", "dropped >= 0")
    assert "# one note\n  # another\n  accepted   invariant dropped >= 0" in review.saved()
    page.press("u")
    assert review.saved() == before and page.chosen() == "count >= 0"
    page.press("e", BACKSPACE * len(">= 0"), " 3")
    page.expect("form .invalid", "Column")
    page.press(BACKSPACE * 2, "> -5")
    page.expect("form .held", "of 3 runs")
    page.press(ENTER, "n", "at once", ENTER)
    assert "at once\n  accepted   invariant count > -5" in review.saved()


def a_violation_refutes_an_edit_unless_overruled(page, review):
    page.find(review.id_of("capacity >= count"))
    page.press("e", SELECT_ALL, "capacity + 1 > count", ENTER)
    page.expect("form .refuted", "Refuted by the violation capacity = 28, count = 29")
    assert review.having("accepted") == []
    page.click("#overrule")
    assert review.having("accepted") == ["capacity + 1 > count"]


def errors_go_with_their_causes(page, review):
    line = review.id_of("q != NULL")
    page.find(line)
    subprocess.run(["tacit", "review", review.path, "--accept", line], check=True)
    page.press("r")
    page.expect("#problems", "has been changed elsewhere")
    page.press("u")
    page.expect("#saving", "Nothing was taken back")
    assert review.having("accepted") == ["q != NULL"]

    good = review.path.read_bytes()
    review.path.write_bytes(good + b"<<<<<<< HEAD\n")
    page.press("c")
    page.expect("#problems", "reviewed.tacit:")
    review.path.write_bytes(good)
    page.press("c")
    assert review.having("accepted") == [] and page.text("#problems") == ""

    # A note that is refused in two parts comes back whole.
    review.process.send_signal(signal.SIGSTOP)
    page.press("n", "one part")
    page.expect("#saving", "Saving")
    page.press(", another", ENTER)
    review.process.kill()
    page.expect("#problems", "another")
    assert page.text("#text") == "one part, another"


def a_mixed_selection_says_what_it_decides(page, review):
    page.click("#filters button", "Best")
    lines = page.listed()
    page.press("a", SHIFT_DOWN, SHIFT_DOWN)
    page.expect("#actions", "Reject 2")
    page.click("#actions button", "Reject", times=2)
    assert review.having("rejected") == sorted(lines[1:3])
    page.expect("#saving", "but not the 1")
    page.expect("#actions", "Reject 1")
    page.press("r")
    assert review.having("rejected") == sorted(lines[:3])


def searches_find_their_lines(page, review):
    page.find("64<=size&&size<=1500")
    page.expect("#filters", "All 1Undecided 0")
    page.expect("#source .chosen", "bool queue_put(Queue *q, int size)")
    page.expect("svg", ">= 64<= 1500")
    page.press("r")
    until(lambda: "1500" in page.script("return location.hash"))
    page.reload()
    page.expect("#list .rejected", "size <= 1500")

    page.click("#filters button", "Accepted")
    page.expect("#advice", "1 matching line outside Accepted")
    page.click("#advice .link")
    page.find("queue.c requires")
    assert set(page.texts("#list .keyword")) == {"requires"}

    # Each line of the file, as it is pasted, and without its comment.
    rows = review.saved().splitlines()
    paste = """const box = document.getElementById('search');
               return arguments[0].map((text) => {
                 box.value = text;
                 box.dispatchEvent(new Event('input'));
                 return document.querySelector('#evidence .claim')?.textContent;
               });"""
    lines = review.lines()
    pasted = [rows[line["line"] - 1] for line in lines]
    for texts in (pasted, ["+" + row.split("  # ")[0] for row in pasted]):
        assert page.script(paste, texts) == [line["text"] for line in lines]


def a_reload_loses_nothing(page):
    with Review(page, "many.tacit", "few") as review:
        page.find("x")
        page.press("rj" * 30)
        page.reload()
        page.expect("#filters", "Rejected 30")
        assert len(review.having("rejected")) == 30
        page.press("e", SELECT_ALL, "retrun > 5", ENTER)
        page.expect("form .invalid", "did you mean 'return'?")
        page.reload()
        page.press("*", "a")
        assert len(review.having("accepted")) == 370 and "retrun" not in review.saved()


def changes_open_with_the_losses(page):
    page.open(Path("changes.html").resolve().as_uri())
    page.expect("#other .filters", "All 500Lost 36Gained 464")
    assert page.texts(".change > :first-child") == ["lost"] * 36 + ["gained"] * 464
    page.press("f")
    assert len(page.texts(".change")) == 36
    page.find("x!=39")
    page.expect("#other", "matching changes of other kinds")
    page.click("#other .filters button", "Gained")
    page.click("#other .link", "f39")
    assert page.chosen() == "x != 390"
    page.expect("#evidence", "tacit learn -o many.tacit -- COMMAND")


def everything_leads_to_its_source(page):
    page.open(Path("page.html").resolve().as_uri())
    page.find("capacity >= count")
    page.expect("#evidence", "Violated in 1 run at queue.c:25")
    page.expect("#source .broken", "25")
    assert page.texts("svg .sample-mark")
    page.click("#evidence .link", "simulate.c")
    page.expect("#source .caller", "queue_put(")
    page.find("queue_label script")
    page.expect("#evidence .claim", "</script><img src=x")
    page.expect("#source", "</script><img src=x")
    assert not page.texts("img, .actions button, svg")
    page.press("?")
    assert not {"a", "r", "c", "e", "n", "u", "s"} & set(page.texts("dialog kbd"))
    page.expect("dialog", "Next line")
    page.press(ESCAPE, "2")
    page.expect("#other", "Crashed: ./faulty")
    page.press("3")
    page.expect("#other", "From old.tacit")
    page.expect("#other", "capacity > 7")
    page.click("#other .link", "queue_new")
    page.expect("#source .chosen", "queue_new")
    page.press("4")
    page.expect("#other", "Outward: queue_put got the same inputs")
    page.click("#other .link")
    page.expect("#file", "queue.c:25")
    page.press("5")
    page.expect("#other", "queue_get: a fault")
    page.press("6")
    page.expect("#other", "60 runs of simulate")

    page.resize(900, 700)
    assert page.script(
        """return [...document.querySelectorAll('header button')].every((tab) => {
             const {left, right, top} = tab.getBoundingClientRect();
             return [left + 4, right - 4].every((x) =>
               tab === document.elementFromPoint(x, top + 9));
           });"""
    )
    page.press("1", "i")
    assert page.focus() == "evidence"

    page.open(Path("forms.html").resolve().as_uri())
    for words, code in (
        ("total >= 0", "int total;"),
        ("a >= b", "T larger(T a, T b)"),
        ("i <= n", "while (i < n)"),
        ("low <= high", "typedef struct {"),
    ):
        page.find(words)
        page.expect("#source .chosen", code)

    page.open(Path("large.html").resolve().as_uri())
    page.expect("#filters", "All 20,000")
    assert len(page.texts(".row")) < 300
    page.find("x!=1999")
    assert page.chosen() == "x != 1999"


SERVED = [
    the_best_lines_are_enough,
    typed_text_is_kept,
    edits_are_tested_and_undone,
    a_violation_refutes_an_edit_unless_overruled,
    errors_go_with_their_causes,
    a_mixed_selection_says_what_it_decides,
    searches_find_their_lines,
]


def run_served(page, tests):
    page.resize(1000, 900)
    for test in tests:
        print(type(page).__name__, test.__name__, flush=True)
        with Review(page, "invariants.tacit", *INPUTS) as review:
            test(page, review)


def main():
    seeds = [int(word) for word in sys.argv[1:]]
    with Chromium() as page:
        run_served(page, review_intent.TESTS + SERVED)
        a_reload_loses_nothing(page)
        changes_open_with_the_losses(page)
        everything_leads_to_its_source(page)
        for seed in seeds or [1]:
            random_session(page, seed, 20 if seeds else 4)
    with Firefox() as page:
        run_served(page, review_intent.TESTS)
        for seed in seeds or [2]:
            random_session(page, seed, 20 if seeds else 1)


if __name__ == "__main__":
    main()
