"""Finds links, headings and source files that the manual names and the checkout lacks.

Run it at the top of the checkout: doc_links.py PAGE...
"""

import pathlib
import re
import sys


def prose_of(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def missing_from(page):
    text = prose_of(page)
    for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", text):
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            yield f"{name}#{anchor}" if anchor else name
    for path, folder in re.findall(r"`((\w+)/[\w./-]*)[` ]", text):
        is_in_source = folder != "build" and pathlib.Path(folder).is_dir()
        # A page may name a file from the folder that it is describing.
        if is_in_source and not pathlib.Path(path).exists() and not any(
            pathlib.Path().glob(f"*/{path}")
        ):
            yield path


faults = [f"{page}: there is no {each}"
          for page in sys.argv[1:] for each in missing_from(pathlib.Path(page))]
sys.exit("\n".join(faults) or None)
