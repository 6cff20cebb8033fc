"""How fast the report of a large study is written, and how fast its page answers a filter in a real browser."""

import itertools
import random
import shutil
import statistics
import time
from pathlib import Path

from dse.errors import InputError
from dse.files import write_atomically
from dse.model.columns import COLUMNS
from dse.model.row import PARAMETER_PREFIX, Row, derived
from dse.model.status import Status
from dse.report import write_report
from dse.results.csv_text import to_csv

_PARAMETERS = ("WIDTH", "STAGES", "LANES")
_FILTERS = ("area<15k", "STAGES>=3 fmax>100", "met", "ffs<300", "LANES=2|4 area<40,000", "")
_ROUNDS = 3

# From the input event to the paint of the table, and then to the paint of the linked views.
_TIME_A_FILTER = """async (text) => {
  const painted = () => new Promise((resolve) => requestAnimationFrame(() => {
    const channel = new MessageChannel();
    channel.port1.onmessage = resolve;
    channel.port2.postMessage(0);
  }));
  const input = document.getElementById("filter");
  const start = performance.now();
  input.value = text;
  input.dispatchEvent(new Event("input"));
  await painted();
  const table = performance.now() - start;
  while (!document.querySelector("#parallel[data-drawn]")) await new Promise((resolve) => setTimeout(resolve));
  await painted();
  return [table, performance.now() - start];
}"""


def filter_time(folder: Path, rows: int) -> dict[str, object]:
    """Write the report of that many invented rows with three parameters, and time its filter with the network off."""
    browser = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    try:
        from playwright.sync_api import sync_playwright
    except ImportError as error:
        raise InputError("This benchmark needs Playwright: pip install playwright") from error
    if browser is None:
        raise InputError("This benchmark needs Chromium on PATH: sudo apt install chromium")

    columns = [*COLUMNS, *(PARAMETER_PREFIX + name for name in _PARAMETERS)]
    write_atomically(folder / "results.csv", to_csv(map(Row.cells, _invented_rows(rows)), columns))
    started = time.process_time()
    report = write_report(folder)
    writing_seconds = time.process_time() - started

    requests: list[str] = []
    with sync_playwright() as playwright:
        # The window is tall enough to hold the table and the linked views at once.
        page = playwright.chromium.launch(executable_path=browser).new_page(
            offline=True, viewport={"width": 1280, "height": 1400}
        )
        page.on("request", lambda request: requests.append(request.url))
        page.goto(f"{report.absolute().as_uri()}#results", timeout=0)
        page.wait_for_selector("#scatter[data-drawn]", timeout=0)
        devtools = page.context.new_cdp_session(page)
        devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

        def busy_ms() -> float:
            """The CPU time of the page's main thread, which other work on the machine changes least."""
            metrics = devtools.send("Performance.getMetrics")["metrics"]
            return next(1000 * float(metric["value"]) for metric in metrics if metric["name"] == "TaskDuration")

        timings = []
        for text in _FILTERS * _ROUNDS:
            before = busy_ms()
            timings.append((*page.evaluate(_TIME_A_FILTER, text), busy_ms() - before))
    table_ms, views_ms, cpu_ms = zip(*timings, strict=True)
    return {
        "rows": rows,
        "writing_cpu_seconds": round(writing_seconds, 2),
        "page_mb": round(report.stat().st_size / 1e6, 1),
        "files_requested": len(requests),
        "table_median_ms": round(statistics.median(table_ms)),
        "table_worst_ms": round(max(table_ms)),
        "with_linked_views_median_ms": round(statistics.median(views_ms)),
        "with_linked_views_worst_ms": round(max(views_ms)),
        "cpu_median_ms": round(statistics.median(cpu_ms)),
        "cpu_worst_ms": round(max(cpu_ms)),
    }


def _invented_rows(count: int) -> list[Row]:
    chance = random.Random(1)
    points = itertools.product(range(4, 4 + count), range(1, 11), range(1, 9))
    rows = []
    for width, stages, lanes in itertools.islice(points, count):
        period_ns = (1 + width / stages) * chance.uniform(0.9, 1.1)
        area = width * lanes * (150 + 20 * stages) * chance.uniform(0.9, 1.1)
        row = Row(
            design=f"core(WIDTH={width}, STAGES={stages}, LANES={lanes})",
            target="asic",
            constraint="adaptive",
            status=Status.MET,
            run_id=f"{chance.getrandbits(48):012x}",
            period_ns=period_ns,
            cycles=1,
            bits=width * lanes,
            area=area,
            area_unit="GE",
            ffs=width * lanes * stages,
            power_mw=area / period_ns / 50,
            power_clock_mhz=1000 / period_ns,
            parameters=dict(zip(_PARAMETERS, (width, stages, lanes), strict=True)),
        )
        rows.append(row | derived(row))
    return rows
