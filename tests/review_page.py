"""Uses the pages that e2e/review_page.sh has made, as a reviewer would: review_page.py URL"""

import os
import shutil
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


def find(words):
    press("/", words, Keys.ENTER)


def id_of(claim):
    lines = Path("invariants.tacit").read_text(errors="replace").splitlines()
    return next(line for line in lines if f"  {claim} " in line).split("# ")[1].split()[0]


def served(url):
    browser.get(url)
    find(id_of("capacity >= count"))
    expect("#evidence", "Closest to breaking it")
    assert browser.find_elements(By.CSS_SELECTOR, "svg circle")
    press("n", 'A "note" <b>', Keys.ENTER)
    expect("#evidence .note", 'A "note" <b>')
    press("a")
    expect("#progress", "3 of")

    find("queue_put size <= 1500")
    expect("#source .chosen", "bool queue_put(Queue *q, int size)")
    expect("svg", ">= 64<= 1500")
    press("r")
    expect("#list .rejected", "size <= 1500")

    find(id_of("count >= 0"))
    press("e", Keys.BACKSPACE * len(">= 0"), " 3")
    expect("form .invalid", "Column")
    press(Keys.BACKSPACE * 2, "> 3")
    expect("form .refuted", "Refuted by count = ")
    press(Keys.BACKSPACE, "-5")
    expect("form .held", "of 60 runs")
    press(Keys.ENTER)
    expect("#evidence .claim", "count > -5")


def stored():
    browser.get(Path("page.html").resolve().as_uri())
    find("queue_label script")
    expect("#evidence .claim", "</script><img src=x")
    expect("#source", "</script><img src=x")
    assert not browser.find_elements(By.CSS_SELECTOR, "img, .actions button")
    press("3")
    expect("#other", "capacity > 7")
    press("4")
    expect("#other", "60 runs of simulate")
    press("2")
    browser.find_element(By.CSS_SELECTOR, ".card button").click()
    expect("#evidence", "Violated in 1 run at queue.c")

    browser.get(Path("large.html").resolve().as_uri())
    expect("#filters", "All 20,000")
    assert len(browser.find_elements(By.CSS_SELECTOR, ".row")) < 300
    find("19998")
    expect("#evidence .claim", "x != 19998")


if __name__ == "__main__":
    with start() as browser:
        served(sys.argv[1])
        stored()
        assert browser.get_log("browser") == []
