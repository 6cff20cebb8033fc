"""The page in a real browser with no network, at the widths of a laptop and a phone.

A page takes seconds to load, so most tests share one. Its rows are those of `rich_study`.
"""

import re
import shutil
import subprocess
from contextlib import contextmanager
from itertools import combinations, product

import pytest
from fixtures.tables import measured_row, write_folder
from playwright.sync_api import expect, sync_playwright

from dse.analysis.findings import analyze
from dse.analysis.load.table import load_table
from dse.analysis.metrics import number
from dse.analysis.question import Question
from dse.model.explanation import Explanation, InstanceFigures
from dse.report import write_report
from dse.report.page.html import write_page
from dse.report.style import Style

BROWSER = next(filter(None, map(shutil.which, ("chromium", "google-chrome", "chromium-browser"))), None)
pytestmark = pytest.mark.skipif(not BROWSER, reason="Chromium is not on PATH")
expect.set_options(timeout=120_000)
SCREENS = {"laptop": {"width": 1280, "height": 900}, "phone": {"width": 390, "height": 800}}


def rich_study():
    """On `asic`: eight explored points of a core, a reference and a row of area 0. On `lib45`: design points."""
    rows = []
    for index, (width, mode, stages) in enumerate(product((8, 512), ("ripple", "prefix"), (1, 2)), 1):
        area = 100 * width * (1.5 if mode == "prefix" else 1) * (1.2 if stages == 2 else 1)
        period = (6 if mode == "prefix" else 10) / stages * (1.5 if width == 512 else 1)
        name = f"masked_multiplier(OPERAND_WIDTH={width}, FINAL_ADDER={mode}, PIPELINE_STAGES={stages})"
        parameters = {"param_OPERAND_WIDTH": width, "param_FINAL_ADDER": mode, "param_PIPELINE_STAGES": stages}
        power = {"dynamic_mw": index, "glitch_mw": index / 2, "clock_mw": index / 4, "leakage_mw": 0.5}
        others = {"bits": 8 * width, "ffs": width * stages, "run_id": f"{index}bc123def456", "explored": index}
        rows.append(measured_row(name, area, period, index + 0.5, **parameters, **power, **others))
    rows += [measured_row("baseline", 500, 1, 0.1, tools={"yosys": "0.70"}), measured_row("wires", 0, 0.5, 0.01)]
    rows = [row | {"power_method": "timed", "power_clock_mhz": 25, "cross_checked": "icarus"} for row in rows]
    rows.append({"design": "broken", "target": "asic", "status": "error", "note": "syntax error"})
    for size, design in enumerate(("sha", "keccak"), 2):
        for point, area, period in (("MinArea", 9000, 9), ("MaxSpeed", 14_000, 4), ("TradeOff1", 14_000, 4)):
            rows.append(measured_row(design, area * size, period / size**2, target="lib45", constraint=point))
    rows[0] |= {"seed_spread_pct": 2.0}
    return rows, [rows[0] | {"trial": trial, "fmax_mhz": 97 + trial, "area": 500 + 100 * trial} for trial in (1, 2, 3)]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER)


@contextmanager
def opened(browser, folder, write=write_report):
    """A folder's report. It is a fault to log an error, to throw, or to ask for another file."""
    context = browser.new_context(offline=True, viewport=SCREENS["laptop"])
    context.set_default_timeout(120_000)
    page = context.new_page()
    page.faults = faults = []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("request", lambda request: re.match("blob:|data:|.*report.html", request.url) or faults.append(request.url))
    page.goto(write(folder).as_uri())
    yield page
    context.close()
    assert faults == []


@pytest.fixture(scope="module")
def shared_page(browser, tmp_path_factory):
    with opened(browser, write_folder(tmp_path_factory.mktemp("study"), *rich_study(), reference="baseline")) as page:
        yield page


def resize(page, screen):
    page.set_viewport_size(SCREENS[screen])
    page.evaluate("new Promise(resolve => requestAnimationFrame(() => requestAnimationFrame(resolve)))")


@pytest.fixture(scope="module", params=SCREENS)
def sized_page(request, shared_page):
    resize(shared_page, request.param)
    return shared_page


@pytest.fixture
def page(sized_page):
    yield sized_page
    sized_page.emulate_media(media="screen", color_scheme="light")
    sized_page.fill("#filter", "")
    assert sized_page.faults == []


def designs(page):
    return page.locator("#grid .line td:first-child").all_text_contents()


def kept(page):
    return int(page.inner_text("#count").split()[0].replace(",", ""))


def drawn(page, selector):
    """The figure, once it is drawn at the width that it now has."""
    figure = page.locator(selector).first
    figure.evaluate("figure => figure.scrollIntoView()")
    page.wait_for_function(
        """figure => 'drawn' in figure.dataset
            && [...figure.querySelectorAll('.chart')].every(chart => chart.layout.width === chart.clientWidth)""",
        arg=figure.element_handle(),
    )
    return figure


def texts(figure, selector="text"):
    """The figure's texts, with their lines joined."""
    return figure.locator(selector).evaluate_all(
        """texts => texts.map(text => [...text.childNodes].map(line => line.textContent).join(' ').replace('( ', '('))
            .filter(Boolean)"""
    )


def cut_off(page):
    """The cells and figures that reach beyond the page's width."""
    return page.evaluate(
        """() => [...document.querySelectorAll('td, th, figure, .card, .main-svg, #parallel svg')]
            .filter(each => each.checkVisibility())
            .filter(each => each.getBoundingClientRect().right > document.body.getBoundingClientRect().right + 1)
            .map(each => each.textContent.slice(0, 40))"""
    )


def test_the_first_screen_picks_neither_the_reference_nor_an_area_of_zero(page):
    card = page.locator(".card").first
    expect(card.locator("h3")).to_contain_text("Pick masked_multiplier(")
    for words in ("baseline is the reference", "An area of 0", "Power at 25 MHz", "Cross-checked by icarus"):
        expect(card).to_contain_text(words)
    assert not re.search("wires|baseline", card.locator(".extremes").inner_text())


def test_the_first_screen_has_a_chart_and_the_pick_heads_the_table(page):
    drawn(page, ".card figure")
    page.evaluate("scrollTo(0, 0)")
    expect(page.locator(".card .chart").first).to_be_in_viewport(ratio=0.5)
    assert page.locator("#grid .line").first.get_attribute("class") == "line pick"
    assert designs(page)[8:10] == ["baseline", "wires"]
    expect(page.locator("#grid .reference")).to_contain_text("baseline")


def test_the_filter_takes_what_people_type(page):
    counts = {
        "area<15,000": 6, "area<15k": 6, "area < 15 kGE": 6, "Area ≤ 15 000": 6, "area<1.5e4": 6, "15k>area": 6,
        "900 < area < 1300": 2, "ffs<300": 4, "3bc123": 1, "run_id=3bc123def456": 1, "KECCAK": 3, "-masked asic": 3,
        "fmax>=1GHz, lib45": 5, "fmax>=1000 MHz and lib45": 5, "power<0,2": 2, "status=error": 1, "syntax": 1,
        "OPERAND_WIDTH=8": 4, "operand_width>8 final_adder=prefix": 2, "PIPELINE_STAGES=1|2": 8, "sha @ MinArea": 1,
        "masked_multiplier(OPERAND_WIDTH=8, FINAL_ADDER=ripple, PIPELINE_STAGES=1)": 1, "constraint != adaptive": 7,
        "masked*": 8, "*_multiplier": 8, "s?a": 3, "-kec*": 14, "design=k*": 3, "m*=8*": 4, "constraint=M*": 4,
        "OPERAND_WIDTH=8,512": 8, "PIPELINE_STAGES=1,2": 8, "PIPELINE_STAGES = 2, 3": 4, "area=1,200": 1,
        "design=sha,keccak": 6, "design!=sha,keccak": 11, "target=asic,area<900": 3, "OPERAND_WIDTH=8,ffs>8": 2,
        "Fmax (MHz) >= 1000": 7, "Fmax MHz>=1000": 7, "Fmax (GHz) >= 1": 7, "Area (kGE) < 15": 6, "area (GE)<15k": 6,
        "900 < Area (GE) < 1300": 2, "Cross-checked by = icarus": 10, "Power at 25 MHz (mW) < 0.2": 2,
        "Throughput per area (Mbps/GE) > 100": 1, "asic throughput per area>100": 1, "Power clock=25": 10,
    }  # fmt: skip
    found = page.evaluate(
        """texts => Object.fromEntries(texts.map(text => {
            Object.assign(document.getElementById('filter'), {value: text}).dispatchEvent(new Event('input'));
            return [text, document.getElementById('problems').textContent
                || parseInt(document.getElementById('count').textContent)];
        }))""",
        list(counts),
    )
    assert found == counts


def test_the_filter_says_what_is_wrong(page):
    for text, message, count in (
        ("aera<100 lib45", "Did you mean “area”?", 6),
        ("area<big", "area needs a number", 17),
        ("area<3 MHz", "area is in GE", 17),
        ("dsps>0", "No row has a value for dsps", 17),
        ("Area (MHz) < 3", "area is in GE", 17),
        ("ultiplier*", "No row contains", 0),
        ("status=error,missed", "No row has the status “missed”", 1),
        ("status=missed", "No row has the status “missed”", 0),
        ("area<", "Put a value after", 17),
        ("zzz", "No row contains “zzz”", 0),
        ("area<1 lib45", "No row meets all of this", 0),
    ):
        page.fill("#filter", text)
        assert message in page.inner_text("#problems")
        assert kept(page) == count


def test_back_brings_the_rows_with_the_filter(page):
    page.fill("#filter", "keccak")
    page.click("nav >> text=lib45")
    page.fill("#filter", "broken")
    page.go_back()
    expect(page.locator("#filter")).to_have_value("keccak")
    assert designs(page) == ["keccak"] * 3
    page.goto("about:blank")
    page.go_back()
    expect(page.locator("#filter")).to_have_value("keccak")
    assert designs(page) == ["keccak"] * 3


def test_sorting_and_provenance(page):
    page.select_option("#target", "asic")
    if page.is_visible("#sort"):
        page.select_option("#sort", "area")
        page.click("#reverse")
        expect(page.locator("#reverse")).to_contain_text("Descending")
        assert page.locator("#grid .line td[data-label='Area (GE)']").first.inner_text() == "92,160"
        page.click("#reverse")
    else:
        page.click("#grid [data-column=area]")
        page.click("#grid [data-column=area]")
        assert designs(page)[-3:] == ["baseline", "wires", "broken"]
        page.click("#grid [data-column=fmax_mhz]")
        page.click("#grid [data-column=area]")
    assert designs(page)[:2] == ["wires", "baseline"]
    page.click("#grid >> text=baseline")
    for words in ("yosys0.70", "Power methodtimed"):
        expect(page.locator(".detail")).to_contain_text(words)
    page.click("#grid .line >> text=baseline")
    page.select_option("#target", "")
    page.evaluate("Object.assign(document.getElementById('sort'), {value: ''}).dispatchEvent(new Event('input'))")


def test_the_page_rounds_as_the_exported_tables_do(shared_page):
    values = [13_044.5, 13_045.5, 2.675, 0.125, 1e-5]
    assert shared_page.evaluate("values => values.map(value => Page.number(value, 2))", values) == [
        f"{value:,.2f}" for value in values
    ]
    assert shared_page.evaluate("[13044.5, 0.00012345, 0].map(value => Page.number(value))") == list(
        map(number, [13_044.5, 0.00012345, 0])
    )


def test_parameters_have_columns_and_charts(page):
    assert page.locator("#grid th[data-column^=param_]").count() == 3
    chart = drawn(page, "[data-stem=asic-effect-pipeline-stages]")
    expect(chart).to_contain_text("differ in nothing else")
    lines = chart.locator(".chart").evaluate("chart => Object.fromEntries(chart.data.map(line => [line.name, line.y]))")
    assert (lines["Area"], lines["Fmax"]) == (pytest.approx([100, 120]), pytest.approx([100, 200]))
    assert "Designs measured" in texts(drawn(page, "[data-stem=asic-growth]"))


def test_the_scatter_is_coloured_and_joined_by_any_parameter(page):
    page.select_option("#colour", "param_FINAL_ADDER")
    page.select_option("#join", "param_OPERAND_WIDTH")
    scatter = drawn(page, "#scatter")
    assert {"FINAL_ADDER=prefix", "FINAL_ADDER=ripple"} <= set(texts(scatter, ".legendtext"))
    areas = scatter.locator(".chart").evaluate("chart => chart.data[0].x")
    assert [wide / narrow for narrow, wide in zip(areas[::3], areas[1::3], strict=True)] == pytest.approx([64] * 4)


def test_a_drag_on_the_parallel_coordinates_filters_everything(page):
    strip = drawn(page, "#parallel").locator("[data-column=param_OPERAND_WIDTH]")
    box = strip.bounding_box()
    page.mouse.move(box["x"] + 0.55 * box["width"], box["y"] + 14)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.95 * box["width"], box["y"] + 14, steps=2)
    page.mouse.up()
    expect(page.locator("#filter")).to_have_value("OPERAND_WIDTH=512")
    assert kept(page) == 4
    expect(drawn(page, "#scatter")).to_contain_text("4 of 10 rows")
    assert (
        page.locator("#parallel .kept").evaluate_all("paths => paths.reduce((n, path) => n + +path.dataset.rows, 0)")
        == 4
    )
    strong = "marks => marks.filter(mark => mark.style.fillOpacity > 0.5 && mark.style.fill !== 'none').length"
    assert page.locator("#scatter .scatterlayer .point").evaluate_all(strong) == 4
    strip.click()
    assert kept(page) == 17


def test_marks_say_their_design_point_and_library_and_equal_ones_share_a_label(page):
    figure = drawn(page, "figure[data-stem^=lib45-front]")
    labels = [f"{design} @ {points}" for design in ("sha", "keccak") for points in ("MinArea", "MaxSpeed, TradeOff1")]
    assert {*labels, "Area (GE) on lib45"} <= set(texts(figure))


def test_long_names_keep_what_differs_and_power_has_its_clock(page):
    shown = texts(drawn(page, "[data-stem=asic-bars-power-mw]"))
    for width, mode, stages in product((8, 512), ("ripple", "prefix"), (1, 2)):
        assert any(re.search(f"={width}.*={mode}.*={stages}", text) for text in shown)
    assert "Power at 25 MHz (mW) on asic" in shown
    split = texts(drawn(page, "figure[data-stem=asic-power-split]"))
    assert {"Useful switching", "Glitches", "Clock", "Leakage", "1.5 at 25 MHz"} <= set(split)


def click_legend(figure, name):
    figure.locator(".legend .traces", has_text=name).locator(".legendtoggle").click()


def test_a_click_on_a_legend_hides_its_marks_and_their_labels(shared_page):
    shared_page.select_option("#colour", "param_FINAL_ADDER")
    shared_page.select_option("#join", "param_OPERAND_WIDTH")
    for selector, name, hidden, label in (
        ("#scatter", "FINAL_ADDER=prefix", 4, None),
        ("figure[data-stem^=lib45-front]", "sha", 3, "sha @ MinArea"),
        ("figure[data-stem^=lib45-front]", "MinArea", 2, "keccak @ MinArea"),
        ("figure[data-stem^=asic-front-area]", "Reference", 1, "baseline"),
    ):
        figure = drawn(shared_page, selector)
        marks, lines = figure.locator(".scatterlayer .point"), figure.locator(".scatterlayer .js-line")
        before, joins = marks.count(), lines.count()
        click_legend(figure, name)
        expect(marks).to_have_count(before - hidden)
        assert label not in texts(figure) if label else lines.count() == joins - 2
        click_legend(figure, name)
        expect(marks).to_have_count(before)
        assert not label or label in texts(figure)


def test_lines_that_run_together_all_show(shared_page):
    chart = drawn(shared_page, "[data-stem=asic-effect-pipeline-stages]").locator(".scatterlayer .js-line")
    lines = chart.evaluate_all("lines => lines.map(it => [it.getAttribute('d'), parseFloat(it.style.strokeWidth)])")
    equal = [(below, above) for (path, below), (other, above) in combinations(lines, 2) if path == other]
    assert equal
    assert all(below >= above + 3 for below, above in equal)
    paths = drawn(shared_page, "#parallel").locator(".kept")
    assert len(set(paths.evaluate_all("paths => paths.map(it => it.getAttribute('transform'))"))) == paths.count() > 1


def test_charts_show_the_spread_of_noise_and_each_design_s_area_delay_curve(shared_page):
    spreads = "chart => chart.data.filter(trace => trace.meta === 'spread').flatMap(trace => trace.x)"
    figure = drawn(shared_page, "[data-stem=asic-bars-fmax-mhz]")
    ends = figure.locator(".chart").evaluate(spreads)
    assert len(ends) == 3 * 8  # the rows with a run ID; no noise is known for the others
    assert ends[0] < 1000 / 3 < ends[1]
    expect(figure).to_contain_text("19 of 20 runs")
    assert drawn(shared_page, "figure[data-stem^=asic-front-area]").locator(".chart").evaluate(spreads)
    curve = drawn(shared_page, "[data-stem=asic-area-delay]").locator(".chart")
    assert curve.evaluate("chart => chart.data.find(trace => trace.mode.includes('lines')).y") == [800, 700, 600]


def test_a_zoomed_log_axis_keeps_its_ticks(page):
    figure = drawn(page, "figure[data-stem^=asic-front-area]")
    chart = figure.locator(".chart")
    assert chart.evaluate("chart => chart.layout.xaxis.type") == "log"
    before = texts(figure, ".xtick text")
    chart.evaluate("async chart => { await Plotly.relayout(chart, {'xaxis.range': [1100, 1900].map(Math.log10)}) }")
    ticks = [int(text.replace(",", "")) for text in texts(figure, ".xtick text")]
    assert len(ticks) >= 3
    assert all(1100 <= tick <= 1900 for tick in ticks)
    chart.evaluate("async chart => { await Plotly.relayout(chart, {'xaxis.autorange': true}) }")
    assert texts(figure, ".xtick text") == before


def test_every_kind_of_figure_fits_the_screen_and_no_text_overlaps(page):
    stems = page.locator("#target-1 figure").evaluate_all("figures => figures.map(figure => figure.dataset.stem)")
    kinds = {stem.split("-")[1]: stem for stem in stems}
    assert list(kinds) == ["growth", "front", "effect", "bars", "power", "space", "area", "search", "seed"]
    for stem in ["scatter", *kinds.values()]:
        figure = drawn(page, f"figure[data-stem={stem}]")
        boxes = figure.evaluate(
            """figure => [...figure.querySelectorAll('.chart text')]
                .filter(text => text.textContent)
                .map(text => ({...text.getBoundingClientRect().toJSON(), text: text.textContent}))"""
        )
        frame = figure.bounding_box()
        assert boxes
        assert [
            box["text"] for box in boxes if not frame["x"] <= box["left"] < box["right"] <= frame["x"] + frame["width"]
        ] == []
        for a, b in combinations(boxes, 2):
            across = min(a["right"], b["right"]) - max(a["left"], b["left"])
            down = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
            assert min(across, down) <= 0.5, (stem, a["text"], b["text"])
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]


def test_the_dark_theme_follows_the_system_and_its_button(page):
    def brightness(selector, style):
        colour = page.locator(selector).first.evaluate(f"each => getComputedStyle(each).{style}")
        return sum(map(int, re.findall(r"\d+", colour)[:3])) / 3

    selector = "[data-stem=asic-bars-area]"
    drawn(page, selector)
    page.emulate_media(color_scheme="dark")
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    assert max(brightness("body", "backgroundColor"), brightness(f"{selector} .main-svg", "backgroundColor")) < 50
    assert min(brightness("h1", "color"), brightness(f"{selector} .xtick text", "fill")) > 200
    page.click("#theme")
    assert brightness("body", "backgroundColor") == 255
    page.evaluate("Page.remember('dark', null)")


def test_a_phone_shows_every_value_of_every_table(shared_page):
    size = shared_page.viewport_size
    resize(shared_page, "phone")
    shared_page.evaluate("document.querySelectorAll('details').forEach(each => { each.open = true })")
    expect(shared_page.locator("[data-stem=asic-figures] table")).to_have_class("stacked")
    assert cut_off(shared_page) == []
    expect(shared_page.locator("#grid .line td[data-label='Area (GE)']").first).to_be_visible()
    shared_page.set_viewport_size(size)


def test_rotating_and_saving(shared_page):
    page = shared_page
    box = drawn(page, "figure.space").locator(".chart").bounding_box()
    eye = "document.querySelector('.space .chart').layout.scene.camera.eye.x"
    before = page.evaluate(eye)
    page.mouse.move(box["x"] + 120, box["y"] + 200)
    page.mouse.down()
    page.mouse.move(box["x"] + 240, box["y"] + 200, steps=3)
    page.mouse.up()
    page.wait_for_function(f"Math.abs({eye} - {before}) > 0.1")

    with page.expect_download() as download:
        drawn(page, "[data-stem=asic-bars-fmax-mhz]").get_by_text("SVG").click()
    assert "Fmax (MHz)" in download.value.path().read_text()
    with page.expect_download() as download:
        page.locator("[data-stem=asic-planes]").get_by_role("button", name="LaTeX").click()
    assert r"\toprule" in download.value.path().read_text()


def test_block_ram_is_in_the_table_the_card_and_a_saved_picture(browser, folder, row):
    rows = [row("c(N=1)", 27, 10, brams=24, param_N=1), row("c(N=2)", 900, 5, repairs=1, param_N=2)]
    with opened(browser, folder(rows)) as page:
        assert "24 block RAMs" in page.locator("#grid .line").first.inner_text()
        assert "27 GE [24 block RAMs]" in page.locator(".card").inner_text()
        for stem in ("scatter", "asic-front-area-throughput-gbps"):
            with page.expect_download() as download:
                drawn(page, f"[data-stem={stem}]").get_by_text("SVG").click()
            assert "repair" in download.value.path().read_text()


def test_paper_gets_every_row_column_and_figure_and_names_stay_text(browser, folder, row):
    names = ["</script><img src=x>", '<a href="x">a</a> &amp;', "<!-- <b>{{ 7 }}</b> %{x}"]
    wide = {f"param_PARAMETER{index}": 1 for index in range(12)}
    rows = [row(f"d{n}", 1000 + n, None, target="<i>t</i>", **wide) for n in range(120)]
    rows += [row(name, 100 * n, None, target="<i>t</i>", note=name, param_X=name) for n, name in enumerate(names, 1)]
    with opened(browser, folder(rows, name="<u>study")) as page:
        assert designs(page)[:3] == names
        page.click("#grid .line")
        expect(page.locator("h1")).to_have_text("<u>study")
        for selector in ("figure.bars", "figure.plot", "#parallel"):
            assert set(names) <= set(texts(drawn(page, selector)))
        assert page.locator("main :is(img, b, i, u, a[href=x])").count() == 0

        page.emulate_media(color_scheme="dark")
        for screen in SCREENS:
            resize(page, screen)
            assert len(designs(page)) < 123
            page.evaluate("dispatchEvent(new Event('beforeprint'))")
            expect(page.locator("html")).to_have_attribute("data-theme", "light")
            assert len(designs(page)) == 123
            expect(page.locator("[data-stem$=-ranks]")).to_be_hidden()
            expect(page.locator("figure:not([data-drawn])")).to_have_count(0)
            assert cut_off(page) == []
            page.evaluate("dispatchEvent(new Event('afterprint'))")


@pytest.fixture(scope="module")
def long_page(browser, tmp_path_factory):
    """The page of a bare CSV of 2,000 rows with no status. Those with LOSS=0 are the front."""
    lines = [f"seq-{n}-{loss},{1000 + 10 * n + loss},{100 + n},{n},{loss}" for n in range(100) for loss in range(20)]
    folder = tmp_path_factory.mktemp("long")
    (folder / "results.csv").write_text("\n".join(["design,area,fmax_mhz,param_N,param_LOSS", *lines]))
    with opened(browser, folder) as page:
        yield page


def test_a_long_front_is_a_table_a_column_and_a_filter(long_page):
    page, front = long_page, [f"seq-{n}-0" for n in range(100)]
    table = page.locator("[data-stem$=-fronts]")
    table.get_by_text("Show all 100 rows").click()
    assert table.locator("tbody td:first-child").all_text_contents() == front
    assert table.locator("tbody tr").last.locator("td").all_text_contents() == ["seq-99-0", "1,990", "199", "A"]
    expect(table.locator("tbody tr").nth(50)).to_be_focused()
    expect(page.locator("#grid th").nth(1)).to_have_text("Front")
    for text, count in (("front", 100), ("Front=a", 100), ("-front", 1900), ("front LOSS>0", 0), ("", 2000)):
        page.fill("#filter", text)
        assert kept(page) == count
    page.select_option("#front", "front=A")
    assert kept(page) == 100
    assert set(designs(page)) <= set(front)
    page.select_option("#front", "")


def test_the_box_s_own_example_keeps_rows_of_a_csv(long_page):
    example = long_page.get_attribute("#filter", "placeholder").removeprefix("Filter, as in: ")
    assert re.fullmatch(r"seq\* area<\d+ fmax>\d+", example)
    long_page.fill("#filter", example)
    assert long_page.inner_text("#problems") == ""
    assert 0 < kept(long_page) < 2000
    long_page.fill("#filter", "")


def test_more_rows_leave_the_focus_and_the_open_row_alone(long_page):
    page, buttons = long_page, long_page.locator("#grid .line button")
    buttons.nth(2).focus()
    page.keyboard.press("Enter")
    page.locator(".scroll.tall").evaluate("box => { box.scrollTop = box.scrollHeight }")
    expect(buttons).to_have_count(160)
    for _ in range(2):
        expect(buttons.nth(2)).to_be_focused()
        expect(page.locator("#grid .line:has(:focus) + .detail")).to_have_count(1)
        page.evaluate("Page.toggleTheme()")
    page.keyboard.press("Enter")
    page.locator("#more").press("Enter")
    expect(buttons.nth(160)).to_be_focused()
    page.fill("#filter", "seq")


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not on PATH")
def test_a_long_page_prints_on_a_few_sheets_with_its_headings_and_the_filter_s_error(long_page, tmp_path):
    long_page.fill("#filter", "aera<5")
    long_page.pdf(path=tmp_path / "page.pdf", format="A4")
    long_page.fill("#filter", "")
    text = subprocess.check_output(["pdftotext", "-layout", tmp_path / "page.pdf", "-"], text=True)
    sheets = text.split("\f")
    assert len(sheets) <= 16
    assert all(re.search("Design +Front", sheet) for sheet in sheets[:3])
    for words in ("There is no column “aera”", "the first 200 of 2,000 rows"):
        assert words in sheets[0]
    assert "Rank on each metric" not in text


def test_a_reload_during_a_sweep_keeps_the_open_row_the_axes_and_the_theme(browser, folder, row):
    rows = [row(f"c(N={n})", 100 * n, 100 / n, 1, param_N=n) for n in range(1, 46)]
    with opened(browser, folder(rows, partial_sweep="45 of 46 rows")) as page:
        page.click("#theme")
        page.click("#more")
        page.click("#grid .line >> nth=43")
        name = designs(page)[43]
        page.select_option("#y", "power_mw")
        page.click("nav >> text=Linked views")
        chart = drawn(page, "#scatter").locator(".chart")
        chart.evaluate("async chart => { await Plotly.relayout(chart, {'xaxis.range': [3, 3.5]}) }")
        expect(page.locator("#partial")).to_contain_text("45 of 46 rows")
        assert page.title().startswith("Partial: ")
        write_report(folder([row("c(N=50)", 1, 1, 1, param_N=50), *rows]))
        page.reload()
        expect(page.locator("#partial")).to_have_count(0)
        expect(page.locator("html")).to_have_attribute("data-theme", "dark")
        expect(page.locator("#grid .line:has(+ .detail) td").first).to_have_text(name)
        expect(page.locator("#y")).to_have_value("power_mw")
        drawn(page, "#scatter")
        assert chart.evaluate("chart => chart.layout.xaxis.range") == pytest.approx([3, 3.5])


def test_treemaps_side_by_side_have_one_scale_unless_their_units_differ(browser, folder, row):
    def write(path):
        table = load_table(path)
        explained = [Explanation(each, None, (InstanceFigures("", "top", None, each.area),)) for each in table.rows]
        return write_page(analyze(table, Question()), path, Style(), explained)

    def covered():
        boxes = [tile.bounding_box() for tile in page.locator(".panel:visible .slice path").all()]
        return boxes[1]["width"] * boxes[1]["height"] / (boxes[0]["width"] * boxes[0]["height"])

    rows = [row("a", 400, 5), row("b", 100, 5), row("a", 10, 5, target="fpga", area_unit="LUT")]
    with opened(browser, folder(rows), write) as page:
        expect(page.locator(".area-map[data-drawn]")).to_have_count(2)
        assert covered() == pytest.approx(0.25, abs=0.01)
        page.select_option("#right", "2")
        expect(page.locator(".area-map[data-drawn]")).to_have_count(3)
        assert covered() == pytest.approx(1, abs=0.01)
        expect(page.locator(".panel").first).to_contain_text("no common scale")


def test_own_metrics_labels_groups_and_prior_work_show(browser, folder, row, run, csv_file):
    def write(path):
        prior = "Design,Reference,Technology,Area (kGE),Throughput (Mbps),Year of work\nold,lee09,90 nm,0.9,1500,2009"
        assert run("report", path, csv_file(prior), "--group-by", "Q", "--format", "html", "--out", path).exit_code == 0
        return path / "report.html"

    rows = [
        row(f"c(Q={q}, RED={red})", 100 * q + 50 * red, 10 - red, param_Q=q, param_RED=red)
        for q, red in product((3, 5), (0, 1))
    ]
    margin = {"name": "margin", "better": "higher", "formula": "320 - area", "unit": "GE", "label": "Room left"}
    study = folder(rows, metrics=[margin], labels={"RED": {"0": "Barrett", "1": "Montgomery"}})
    with opened(browser, study, write) as page:
        expect(page.locator("header")).to_contain_text("1 row quoted, and 4 of 4 rows measured")
        assert page.locator(".card .target").all_text_contents() == ["asic, Q=3", "asic, Q=5"]
        assert {"Quoted", "old (90 nm) [quoted]", "c(Q=3, RED=Barrett)"} <= set(texts(drawn(page, ".overview")))
        expect(page.locator("#grid .line").last).to_have_class("line quoted")
        for text, count in (("Room left (GE) < -100", 3), ("RED=Montgomery", 2), ("Year of work<2010 lee09", 1)):
            page.fill("#filter", text)
            assert (kept(page), page.inner_text("#problems")) == (count, "")
        bars = drawn(page, "[data-stem=asic-q-5-bars-margin]")
        assert {"-180", "-230"} <= set(texts(bars, ".annotation text"))
        assert "-100" in texts(bars, ".xtick text")
