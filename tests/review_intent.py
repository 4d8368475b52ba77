"""The page decides on the line that the reviewer means, and on no other, in any browser."""

import json
from pathlib import Path
from urllib.parse import urlparse

from review_browser import ENTER, ESCAPE, SELECT_ALL, SHIFT_DOWN, SHIFT_UP, TAB, until


def a_link_chooses_its_violation(page, review):
    violations = json.loads(Path("report.json").read_text())["runs"][0]["violations"]
    first = violations[0]
    index, other = next(
        (index, each) for index, each in enumerate(violations) if each["line"] != first["line"]
    )
    assert page.chosen() == first["text"]
    page.press("2")
    page.click("#other .card .bad .link", index=index)
    assert page.chosen() == other["text"]
    values = ", ".join(f"{name} = {value}" for name, value in other["values"].items())
    assert page.text("#evidence .bad code") == values
    assert page.text("#source .broken .number") == str(other["line"])
    page.expect("#evidence", "If the run that broke it was correct")
    page.press("r")
    assert review.having("rejected") == [other["text"]]

    # No key decides on a line that another view hides, nor beside the source of something else.
    page.press("u", "2", "r", "3", "a")
    page.click("#other .link")
    page.expect("#file", "queue.c:30")
    page.press("r")
    assert page.chosen() == "" and review.having("rejected") == review.having("accepted") == []


def a_refused_edit_keeps_the_keys(page, review):
    before = review.saved()
    page.find(review.id_of("count >= 0"))
    page.press("e", SELECT_ALL, "count > 3", ENTER)
    page.expect("form .refuted", "Refuted by count = ")
    page.press(" || return")
    page.click("#source")
    page.press(" + rr")
    assert page.text("#text") == "count > 3 || return + rr"
    page.press(ESCAPE)
    assert not page.is_shown("#form") and page.focus() == "list"
    # Nor does it matter whether the answer has come.
    page.press("e", SELECT_ALL, "count > 4", ENTER, "ra", ESCAPE)
    assert review.saved() == before and page.text("#problems") == ""


def a_clicked_button_takes_no_keys(page, review):
    page.click("#filters button", "Best")
    lines = page.listed()
    page.press("j", "a", ENTER, "r")
    assert (review.having("accepted"), review.having("rejected")) == ([lines[1]], [lines[2]])
    # One that is reached with Tab takes Enter, and no letter decides from there.
    page.press("/", TAB, "ar", ENTER)
    page.expect('#filters [aria-pressed="true"]', "Violated")
    assert (review.having("accepted"), review.having("rejected")) == ([lines[1]], [lines[2]])
    assert page.focus() == "list"


def a_note_outlasts_its_window(page, review):
    home = page.new_tab(review.url)
    page.press("a", "n", "before a view")
    page.click("#tabs button", "Provenance")
    page.close_tab(home)
    until(lambda: "# before a view\n" in review.path.read_text(errors="replace"))

    # "Saved" is true even of a note that was never left, and Escape still cancels all of it.
    page.press("j", "n", "never")
    page.expect("#saving", "Saved")
    page.press(" left")
    page.expect("#saving", "Saved")
    assert "# never left\n" in review.path.read_text(errors="replace")
    page.press(ESCAPE, "u")
    assert "never" not in review.saved() and "nothing to take back" in page.text("#saving")

    # After a look at another window, the keys are still the note's.
    page.press("n", "one ")
    page.close_tab(page.new_tab("about:blank"))
    page.press("or two", ENTER)
    assert "# one or two\n" in review.saved() and review.having("rejected") == []


def a_selection_is_what_is_shown(page, review):
    page.click("#filters button", "Best")
    lines = page.listed()
    page.press(*[SHIFT_DOWN] * 3, SHIFT_UP)
    page.expect("#actions", "Reject 3")
    page.press("r")
    assert review.having("rejected") == sorted(lines[:3])
    page.press("u")
    page.find(review.id_of("count >= 0"))
    page.press("s", "r")
    page.click("#list .heading")
    page.press("r")
    assert review.having("rejected") == ["count >= 0"]


def undo_is_this_tabs_last_action(page, review):
    first = page.chosen()
    page.press("a")
    page.find(review.id_of("count >= 0"))
    page.press("e", SELECT_ALL, "count > 3", ENTER)
    page.expect("form .refuted", "Refuted")
    page.click("#list .chosen")
    page.press("u")
    page.expect("#saving", "Taken back: the edit `count > 3`")
    assert review.having("accepted") == [first] and not page.is_shown("#form")

    home = page.new_tab(review.url)
    page.press("u", "j", "r")
    second = page.chosen()
    assert (review.having("accepted"), review.having("rejected")) == ([first], [second])
    page.close_tab(home)
    page.press("u")
    page.expect("#saving", f"Taken back: accepted `{first}`")
    page.press("u")
    page.expect("#saving", "nothing to take back")
    assert (review.having("accepted"), review.having("rejected")) == ([], [second])


def an_old_tab_shows_nothing_as_saved(page, review):
    review.stop()
    page.press("r")
    page.expect("#problems", "no longer running")
    review.start("--port", str(urlparse(review.url).port))
    page.press("a")
    page.expect("#problems", "has been started again")
    assert "Accepted 0Rejected 0" in page.text("#filters") and page.texts("#list .accepted") == []
    assert "Saved" not in page.text("#saving") and "no longer running" not in page.text("#problems")

    # What was typed there comes along to the new address.
    page.press("n", "kept", ENTER)
    page.expect("#problems", "“kept”")
    page.open(review.url)
    page.press("n", ENTER)
    assert "# kept\n" in review.saved() and review.having("accepted") == []


TESTS = [
    a_link_chooses_its_violation,
    a_refused_edit_keeps_the_keys,
    a_clicked_button_takes_no_keys,
    a_note_outlasts_its_window,
    a_selection_is_what_is_shown,
    undo_is_this_tabs_last_action,
    an_old_tab_shows_nothing_as_saved,
]
