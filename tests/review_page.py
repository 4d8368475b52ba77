"""Uses the pages that e2e/review_page.sh has made, as a reviewer would: review_page.py URL"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait


def start():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in (
        "headless",
        "disable-gpu",
        "disable-quic",
        "no-first-run",
        "disable-sync",
        "disable-background-networking",
        "disable-component-update",
        "disable-dev-shm-usage",
        "window-size=1440,960",
        *(["no-sandbox"] if os.geteuid() == 0 else []),
    ):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


def press(*keys):
    webdriver.ActionChains(browser).send_keys(*keys).perform()


def text_of(selector):
    return browser.execute_script(
        "return document.querySelector(arguments[0])?.textContent", selector
    )


def expect(selector, text):
    WebDriverWait(browser, 20, 0.05).until(
        lambda _: text in (text_of(selector) or "\0"),
        f"{selector} lacks {text}: {text_of(selector)}",
    )


def click(selector, text="", twice=False):
    # Rows are built anew when they are drawn, so this goes by where the element is.
    x, y = browser.execute_script(
        """const node = [...document.querySelectorAll(arguments[0])]
             .find((each) => each.textContent.includes(arguments[1]));
           node.closest('#other') && node.scrollIntoView({block: 'center'});
           const box = node.getBoundingClientRect();
           return [box.left + box.width / 2, box.top + box.height / 2];""",
        selector,
        text,
    )
    actions = webdriver.ActionChains(browser, duration=0)
    actions.w3c_actions.pointer_action.move_to_location(int(x), int(y))
    (actions.double_click() if twice else actions.click()).perform()


def find(words):
    press("/", words, Keys.ENTER)


def spec():
    return Path("invariants.tacit").read_text(errors="replace")


def saved():
    expect("#saving", "Saved")
    return spec()


def id_of(claim):
    return next(line for line in spec().splitlines() if f"  {claim} " in line).split("# ")[1][:10]


def has_focus():
    return browser.execute_script("return document.activeElement !== document.body")


def decisions_stay_with_their_line():
    before = spec()
    expect("#advice", "20 of 20 are left")
    first = text_of("#evidence .claim")
    press("a", "n", "mine", Keys.ENTER)
    expect("#evidence .note", "mine")
    assert text_of("#evidence .claim") == first
    press(Keys.ENTER)
    click("#actions button", "Reject", twice=True)
    assert saved().count("rejected ") == 1 and has_focus()
    press("j", "u")
    assert "rejected " not in saved() and "accepted " in spec()
    press("u", "u")
    assert saved() == before and text_of("#evidence .claim") == first

    press(*["a", Keys.ENTER] * 20)
    expect("#advice", "That is enough")
    assert saved().count("accepted ") == 20
    press(*"u" * 20)
    assert saved() == before


def typed_text_is_kept():
    find(id_of("capacity >= count"))
    expect("#evidence", "Closest to breaking it")
    assert browser.find_elements(By.CSS_SELECTOR, "svg circle")
    expect("#source .chosen", "struct")
    expect("#source mark", "c")
    press("n", 'A "note" <b>')
    click("#actions button", "Accept")
    assert '# A "note" <b>\n  accepted   invariant capacity >= count' in saved()

    find("queue_put")
    press("n", "left behind")
    click("#list .row:nth-child(5)")
    assert "# left behind" in saved()
    press("e", " && 1")
    click("#list .row:nth-child(2)")
    click("#list .row:nth-child(5)")
    assert browser.find_element(By.ID, "text").get_property("value").endswith(" && 1")
    press("e", Keys.ESCAPE)


def edits_are_tested_and_undone():
    find(id_of("count >= 0"))
    press("n", "first note", Keys.ENTER)
    before = saved()
    press("e", Keys.BACKSPACE * len("count >= 0"), "capacity >= count", Keys.ENTER)
    assert 'A "note" <b>' in saved() and "first note" in spec()
    press("u")
    assert saved() == before
    expect("#evidence .claim", "count >= 0")
    press("e", Keys.BACKSPACE * len(">= 0"), " 3")
    expect("form .invalid", "Column")
    press(Keys.BACKSPACE * 2, "> 3")
    expect("form .refuted", "Refuted by count = ")
    press(Keys.BACKSPACE, "-5")
    expect("form .held", "of 60 runs")
    press(Keys.ENTER)
    expect("#evidence .claim", "count > -5")


def changes_elsewhere_are_not_overwritten():
    line = id_of("q != NULL")
    find(line)
    subprocess.run(["tacit", "review", "invariants.tacit", "--accept", line], check=True)
    press("r")
    expect("#problems", "has been changed elsewhere")
    assert "accepted   requires q != NULL" in saved()
    press("c")
    assert "accepted   requires q != NULL" not in saved()
    expect("#problems", "has been changed elsewhere")
    click("#problems button")
    assert text_of("#problems") == "" and has_focus()


def search_and_select():
    find("64<=size&&size<=1500")
    expect("#filters", "All 1Undecided 0")
    expect("#source .chosen", "bool queue_put(Queue *q, int size)")
    expect("svg", ">= 64<= 1500")
    press("r")
    expect("#list .rejected", "size <= 1500")
    before = saved()
    WebDriverWait(browser, 5).until(lambda _: "1500" in browser.current_url)
    browser.refresh()
    expect("#evidence .claim", "size <= 1500")

    find("queue_get")
    press("a", "s", "r")
    assert saved().split("function queue_get")[1].split("\n\n")[0].count("accepted ") == 1
    press("u", "u")
    expect("#saving", "Taken back")
    press("s", "r")
    section = saved().split("function queue_get")[1].split("\n\n")[0].splitlines()[1:]
    assert len(section) > 2 and all(line.startswith("  rejected") for line in section)
    press("u")
    assert saved() == before
    find("queue.c requires")
    assert {each.text for each in browser.find_elements(By.CLASS_NAME, "keyword")} == {"requires"}

    browser.set_window_size(900, 700)
    press("i")
    assert browser.switch_to.active_element.get_attribute("id") == "evidence"
    browser.set_window_size(1440, 960)


def a_reload_loses_nothing(url):
    browser.get(url)
    find("x")
    press(*"rj" * 127)
    browser.refresh()
    expect("#filters", "Rejected 127")
    assert Path("many.tacit").read_text().count("rejected ") == 127
    press("e", Keys.HOME, "retrun >= 5000 || ", Keys.ENTER)
    expect("#problems", "does not know 'retrun'")
    assert "retrun" in browser.find_element(By.ID, "text").get_property("value")
    assert "retrun" not in Path("many.tacit").read_text()


def everything_leads_to_its_source():
    browser.get(Path("page.html").resolve().as_uri())
    expect("#evidence", "Violated in 1 run at queue.c:25")
    expect("#source .broken", "25")
    assert browser.find_elements(By.CSS_SELECTOR, "svg .sample-mark")
    click("#evidence .link", "simulate.c")
    expect("#source .caller", "queue_put(")
    find("queue_label script")
    expect("#evidence .claim", "</script><img src=x")
    expect("#source", "</script><img src=x")
    assert not browser.find_elements(By.CSS_SELECTOR, "img, .actions button, svg")
    press("2")
    expect("#other", "Crashed: ./faulty")
    press("3")
    expect("#other", "From old.tacit")
    expect("#other", "capacity > 7")
    click("#other .link", "queue_new")
    expect("#source .chosen", "queue_new")
    press("4")
    expect("#other", "Outward: queue_put got the same inputs")
    click("#other .link")
    expect("#file", "queue.c:25")
    press("5")
    expect("#other", "queue_get: a fault")
    press("6")
    expect("#other", "60 runs of simulate")

    browser.get(Path("forms.html").resolve().as_uri())
    for words, code in (
        ("total >= 0", "int total;"),
        ("a >= b", "T larger(T a, T b)"),
        ("i <= n", "while (i < n)"),
        ("low <= high", "typedef struct {"),
    ):
        find(words)
        expect("#source .chosen", code)

    browser.get(Path("large.html").resolve().as_uri())
    expect("#filters", "All 20,000")
    assert len(browser.find_elements(By.CSS_SELECTOR, ".row")) < 300
    find("x!=1999")
    assert text_of("#evidence .claim") == "x != 1999"


if __name__ == "__main__":
    with start() as browser:
        browser.get(sys.argv[1])
        decisions_stay_with_their_line()
        typed_text_is_kept()
        edits_are_tested_and_undone()
        changes_elsewhere_are_not_overwritten()
        search_and_select()
        a_reload_loses_nothing(sys.argv[2])
        everything_leads_to_its_source()
        assert browser.get_log("browser") == []
