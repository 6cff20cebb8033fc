"""The page in a real browser, with no network."""

import shutil
from itertools import combinations

import pytest
from playwright.sync_api import expect, sync_playwright

from dse.report import write_report

BROWSER = next(filter(None, map(shutil.which, ("chromium", "google-chrome", "chromium-browser"))), None)
pytestmark = pytest.mark.skipif(not BROWSER, reason="Chromium is not on PATH")
expect.set_options(timeout=300_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER)


@pytest.fixture
def visit(browser):
    """Opens a folder's report. The test fails on any console error, exception or request for another file."""
    context = browser.new_context(offline=True, viewport={"width": 1280, "height": 900})
    context.set_default_timeout(300_000)
    page = context.new_page()
    faults = []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("request", lambda request: request.url.endswith("report.html") or faults.append(request.url))

    def open_report(path):
        page.goto(write_report(path).as_uri())
        return page

    yield open_report
    context.close()
    assert [fault for fault in faults if not fault.startswith(("blob:", "data:"))] == []


def designs(page):
    return page.locator("#grid .line td:first-child").all_text_contents()


def drawn(figure):
    figure.scroll_into_view_if_needed()
    expect(figure).to_have_attribute("data-drawn", "")
    return figure


def test_sorting_filtering_and_provenance(visit, folder, row):
    rows = [
        row("nine", 9, 10, 1, run_id="abc123", tools={"yosys": "0.70"}),
        row("thousand", 1000, 5, 1),
        row("eighty", 80, 20, 1),
        row("fifty", 50, 8, target="fpga", area_unit="LUT"),
        {"design": "broken", "target": "asic", "status": "error", "note": "syntax error"},
    ]
    page = visit(folder(rows))
    expect(page.locator("main h3").first).to_have_text("Pick nine")

    page.click("[data-column=area]")
    assert designs(page) == ["nine", "eighty", "thousand", "fifty", "broken"]
    page.click("[data-column=area]")
    assert designs(page) == ["thousand", "eighty", "nine", "fifty", "broken"]
    page.click("[data-column=fmax_mhz]")
    assert designs(page) == ["thousand", "fifty", "nine", "eighty", "broken"]

    for text, kept in (("TY", ["fifty", "eighty"]), ("asic fmax >= 100", ["thousand", "nine"]), ("zzz", [])):
        page.fill("#filter", text)
        assert designs(page) == kept
    page.fill("#filter", "")
    page.select_option("#target", "fpga")
    assert designs(page) == ["fifty"]
    expect(page.locator("#count")).to_have_text("1 of 5 rows")

    page.select_option("#target", "")
    page.click("#grid >> text=nine")
    expect(page.locator(".detail")).to_contain_text("abc123")
    expect(page.locator(".detail")).to_contain_text("yosys0.70")


def test_every_figure_draws_and_no_text_overlaps(visit, folder, study):
    rows, trials = study(20)
    page = visit(folder([row | {"seed_spread_pct": 2.0} for row in rows if row["target"] == "asic"], trials))
    figures = page.locator("figure").all()
    assert len(figures) == 14
    for figure in figures:
        boxes = drawn(figure).evaluate(
            """figure => [...figure.querySelectorAll('.chart text')]
                .filter(text => text.textContent)
                .map(text => ({...text.getBoundingClientRect().toJSON(), text: text.textContent}))"""
        )
        assert boxes
        for a, b in combinations(boxes, 2):
            across = min(a["right"], b["right"]) - max(a["left"], b["left"])
            down = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
            assert min(across, down) <= 0.5, (a["text"], b["text"])

    space = drawn(page.locator("figure.space"))
    box = space.locator(".chart").bounding_box()
    page.mouse.move(box["x"] + 200, box["y"] + 250)
    page.mouse.down()
    page.mouse.move(box["x"] + 320, box["y"] + 250, steps=3)
    page.mouse.up()
    page.wait_for_function("Math.abs(document.querySelector('.space .chart').layout.scene.camera.eye.x - 1.1) > 0.1")

    with page.expect_download() as download:
        drawn(figures[0]).get_by_text("SVG").click()
    assert "Fmax (MHz)" in download.value.path().read_text()
    with page.expect_download() as download:
        page.locator("[data-stem=asic-planes]").get_by_role("button", name="LaTeX").click()
    assert r"\toprule" in download.value.path().read_text()


def test_names_stay_text(visit, folder, row):
    names = ["</script><img src=x>", '<a href="x">a</a> &amp;', "<!-- <b>{{ 7 }}</b> %{x}"]
    rows = [row(name, 100 * n, 12 - n, target="<i>t</i>", note=name) for n, name in enumerate(names, 1)]
    page = visit(folder(rows, name="<u>study"))
    assert designs(page) == names
    page.click("#grid .line")
    expect(page.locator("h1")).to_have_text("<u>study")
    for kind in ("bars", "plot"):
        assert set(names) <= set(drawn(page.locator(f"figure.{kind}").first).locator("text").all_text_contents())
    assert page.locator("main :is(img, b, i, u, a[href=x])").count() == 0


def test_two_thousand_rows(visit, folder, study):
    rows, _ = study(2000)
    page = visit(folder(rows))
    expect(page.locator("#count")).to_have_text("2,000 of 2,000 rows")
    page.click("[data-column=throughput_gbps]")
    assert designs(page)[0] == max(rows, key=lambda row: row["throughput_gbps"])["design"]
    page.fill("#filter", "fpga width=99")
    assert len(designs(page)) == 11
