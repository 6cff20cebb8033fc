"""The tables of docs/studies.md are those of results/."""

import re
import runpy
from pathlib import Path

STUDIES = Path(__file__).resolve().parents[1] / "docs/studies"


def test_the_page_is_up_to_date(monkeypatch):
    monkeypatch.syspath_prepend(STUDIES)
    script = runpy.run_path(str(STUDIES / "tables.py"))
    page = script["PAGE"].read_text("utf-8")
    assert page == script["rewritten"](page), "run `make tables`, and read the text around what has changed"
    assert re.findall(r"<!-- (\w+) -->", page) == list(script["TABLES"])
    assert page.count("\n|---") == len(script["TABLES"])
