"""Make report.png, the first screen of a study's page: `python docs/scripts/screenshot.py results/blamka`."""

import shutil
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from dse.report import write_report

with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
    report = write_report(shutil.copytree(sys.argv[1], Path(scratch, "results")))
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1220, "height": 1080})
    page.set_default_timeout(300_000)
    page.goto(report.as_uri())
    page.wait_for_function("!document.querySelector('.overview:not([data-drawn])')")
    # The picture ends below the cards, whose height depends on their text.
    bottom = page.evaluate("document.getElementById('conclusion').getBoundingClientRect().bottom")
    frame = {"x": 0, "y": 0, "width": 1220, "height": bottom + 20}
    page.screenshot(path=Path(__file__).parents[1] / "images/report.png", full_page=True, clip=frame)
