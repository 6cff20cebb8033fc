"""Rewrites the tables of studies.md from results/ and published.yaml, and the benchmarks'. `make tables` runs it."""

import re
from pathlib import Path
from typing import Literal

import yaml
from benchmark_tables import BENCHMARK_TABLES, RESULTS, by_name, read_rows
from layout import Column, Figures, numbers, plain_table, quotient, table

HERE = Path(__file__).resolve().parent
PAGE = HERE.parent / "measurements/studies.md"
PUBLISHED = yaml.safe_load((HERE / "published.yaml").read_text("utf-8"))

_MARKED_TABLE = re.compile(r"<!-- (\w+) -->\n(?:\|.*\n)*")


def ours(study: str, target: str, metric: str, constraint: str | None = None) -> Figures:
    """For a long message, where there are workloads. A row without an area shows its status there."""
    figures: dict[str, float | str] = {}
    for row in read_rows(RESULTS / study / "results.csv"):
        if row["target"] == target and constraint in (None, row["constraint"]) and row.get("workload") != "short":
            if row[metric]:
                figures[row["design"]] = float(row[metric])
            elif metric == "area":
                figures[row["design"]] = row["status"]
    return figures


def theirs(source: str, metric: str) -> Figures:
    return {design: figures[metric] for design, figures in PUBLISHED[source].items()}


def beside(
    own: dict[str, Figures], heading: str, published: Figures, decimals: int, best: Literal["lowest", "highest"]
) -> list[Column]:
    """Our columns, by heading, and then the published one."""
    columns = [Column(name, figures, decimals, best, (figures, published)) for name, figures in own.items()]
    return [*columns, Column(heading, published, decimals, best)]


def multipliers() -> str:
    asic, fpga = (ours("multipliers", target, "period_ns") for target in ("osu018", "ecp5"))
    columns = beside({"`osu018`, ns": asic}, "90 nm, ns", theirs("rossetti-multipliers", "asic_ns"), 1, "lowest")
    columns += beside({"`ecp5`, ns": fpga}, "UltraScale, ns", theirs("rossetti-multipliers", "fpga_ns"), 1, "lowest")
    return table(sorted(asic, key=numbers(asic).__getitem__), columns)


def blamka_asic() -> str:
    def pair(heading: str, metric: str, decimals: int, best: Literal["lowest", "highest"]) -> list[Column]:
        own = {heading: ours("blamka", "osu018", metric)}
        return beside(own, "Rossetti", theirs("rossetti-asic", metric), decimals, best)

    columns = pair("GE", "area", 0, "lowest")
    columns += pair("Gbps", "throughput_gbps", 2, "highest")
    columns += pair("mW", "power_mw", 2, "lowest")
    return table(PUBLISHED["rossetti-asic"], columns)


def blamka_fpga() -> str:
    luts, gbps = (ours("blamka", "ecp5", metric) for metric in ("area", "throughput_gbps"))
    columns = beside({"LUTs": luts}, "Rossetti, CLBs", theirs("rossetti-fpga", "area"), 0, "lowest")
    columns += beside({"Gbps": gbps}, "Rossetti", theirs("rossetti-fpga", "throughput_gbps"), 2, "highest")
    columns.append(Column("Modelled pJ/bit", ours("blamka", "ecp5", "energy_pj_per_bit"), 0, "lowest"))
    return table(PUBLISHED["rossetti-fpga"], columns)


def _beside_sugier(study: str, source: str, metric: str, unit: str, best: Literal["lowest", "highest"]) -> str:
    areas = {"`ecp5`, LUTs": ours(study, "ecp5", "area"), "`osu018`, GE": ours(study, "osu018", "area")}
    speeds = {f"`{target}`, {unit}": ours(study, target, metric) for target in ("ecp5", "osu018")}
    columns = beside(areas, "Sugier, LUTs", theirs(source, "area"), 0, "lowest")
    columns += beside(speeds, f"Sugier, {unit}", theirs(source, metric), 2, best)
    return table(PUBLISHED[source], columns)


def round_architectures() -> str:
    return _beside_sugier("round-architectures", "sugier-2018", "period_ns", "ns", "lowest")


def blake_unrolling() -> str:
    return _beside_sugier("blake-unrolling", "sugier-2016", "throughput_gbps", "Gbps", "highest")


def _beside_huang(target: str, constraint: str | None, source: str, units: tuple[str, str]) -> list[Column]:
    def own(metric: str) -> Figures:
        return ours("sha3-finalists", target, metric, constraint)

    def over_sha_256(figures: dict[str, float]) -> Figures:
        return {design: figure / figures["sha-256"] for design, figure in figures.items()}

    per_area = over_sha_256(quotient(own("throughput_gbps"), own("area")))
    his_per_area = over_sha_256(quotient(theirs(source, "throughput_gbps"), theirs(source, "area")))
    columns = beside({units[0]: own("area")}, units[1], theirs(source, "area"), 0, "lowest")
    columns += beside({"MHz": own("fmax_mhz")}, "Huang", theirs(source, "fmax_mhz"), 0, "highest")
    return columns + beside({"Gbps per area": per_area}, "Huang", his_per_area, 2, "highest")


def finalists_asic() -> str:
    power = ours("sha3-finalists", "osu018", "power_mw", "TradeOff1")
    columns = _beside_huang("osu018", "TradeOff1", "huang-asic", ("GE", "Huang"))
    return table(power, columns + beside({"mW": power}, "Huang", theirs("huang-asic", "power_mw"), 1, "lowest"))


def finalists_fpga() -> str:
    columns = _beside_huang("ecp5", None, "huang-fpga", ("LUTs", "Huang, slices"))
    power = ours("sha3-finalists", "ecp5", "power_mw")
    columns += beside({"Modelled mW": power}, "Huang", theirs("huang-fpga", "power_mw"), 0, "lowest")
    return table(columns[0].figures, columns)


def _on_both_targets(study: str, metrics: dict[str, tuple[str, int]]) -> str:
    """`metrics` has each column's heading and decimals, with {area} for the target's unit."""
    columns = []
    for target, unit in (("osu018", "GE"), ("ecp5", "LUT")):
        for metric, (heading, decimals) in metrics.items():
            columns.append(Column(f"`{target}`, {heading.format(area=unit)}", ours(study, target, metric), decimals))
    return table(columns[0].figures, columns)


def groestl_sbox() -> str:
    metrics = {"area": ("{area}", 0), "fmax_mhz": ("MHz", 1), "throughput_per_area": ("Mbps/{area}", 3)}
    return _on_both_targets("groestl-sbox", metrics)


def round2() -> str:
    return _on_both_targets("round2", {"area": ("{area}", 0), "fmax_mhz": ("MHz", 1), "throughput_gbps": ("Gbps", 2)})


def masking() -> str:
    verdicts = {(row["design"], row["order"]): row for row in read_rows(RESULTS / "masking/tvla.csv")}
    rows = []
    for row in read_rows(RESULTS / "masking/results.csv"):
        cells = [f"`{row['design']}`", f"{float(row['area']):,.0f}", row["latency_cycles"], row["random_bits"]]
        for verdict in (verdicts[row["design"], order] for order in "12"):
            highest = f"{float(verdict['max_t']):.1f}"
            cells.append(f"**{highest}**" if verdict["leaks"] == "yes" else highest)
        rows.append(cells)
    return plain_table(("Design",), ("GE", "Cycles", "Random bits", "Order 1", "Order 2"), rows)


def technology_scaling() -> str:
    columns = []
    for heading, metric, decimals in (("Area", "area", 2), ("Fmax", "fmax_mhz", 1), ("Power", "power_mw", 3)):
        for point in ("MinArea", "MaxSpeed"):
            newer, older = (ours("technology-scaling", target, metric, point) for target in ("nangate45", "osu018"))
            columns.append(Column(f"{heading}, {point}", quotient(newer, older), decimals, None, (newer, older)))
    return table(columns[0].figures, columns)


def _hls_study(metric: str) -> tuple[Figures, Figures]:
    """Our figures and Farahmand's."""
    if metric == "per_area":
        pairs = zip(_hls_study("throughput_gbps"), _hls_study("area"), strict=True)
        own, his = ({name: 1000 * each for name, each in quotient(gbps, area).items()} for gbps, area in pairs)
        return own, his
    return ours("hls-vs-rtl", "osu018", metric), theirs("farahmand-hls", metric)


def _of_style(figures: Figures, is_hls: bool) -> Figures:
    """By function."""
    return {name.removesuffix("-hls"): figure for name, figure in figures.items() if name.endswith("-hls") == is_hls}


def hls_designs() -> str:
    columns = []
    for metric, own_heading, his_heading, decimals in (
        ("cycles", "Cycles", "Farahmand", 0),
        ("area", "GE", "Farahmand, slices", 0),
        ("throughput_gbps", "Gbps", "Farahmand", 2),
    ):
        own, his = _hls_study(metric)
        columns += [Column(own_heading, own, decimals), Column(his_heading, his, decimals)]
    return table(sorted(PUBLISHED["farahmand-hls"]), columns)


def hls_ratios() -> str:
    columns = []
    for heading, metric in (("Area", "area"), ("Throughput", "throughput_gbps"), ("Throughput per area", "per_area")):
        for name, figures in zip((heading, "Farahmand"), _hls_study(metric), strict=True):
            columns.append(Column(name, quotient(_of_style(figures, False), _of_style(figures, True)), 2))
    return table(sorted(columns[0].figures), columns)


def hls_rankings() -> str:
    columns = []
    metrics: list[tuple[str, str, int, Literal["lowest", "highest"]]] = [
        ("GE", "area", 0, "lowest"),
        ("Gbps", "throughput_gbps", 2, "highest"),
        ("Mbps/GE", "per_area", 3, "highest"),
    ]
    for unit, metric, decimals, best in metrics:
        own, _ = _hls_study(metric)
        columns += beside({f"RTL, {unit}": _of_style(own, False)}, "HLS", _of_style(own, True), decimals, best)
    return table(sorted(columns[0].figures), columns)


def testbed() -> str:
    rows = read_rows(RESULTS / "testbed" / "testbed.csv")

    def at(size: int, column: str) -> Figures:
        sized = (row for row in rows if row["message_bytes"] == str(size))
        cells = {row["design"].removesuffix("-wide"): row[column] for row in sized}
        return {name: cell if cell.isalpha() else float(cell) for name, cell in cells.items()}

    static, experimental = at(10_000, "static_fmax_mhz"), at(10_000, "experimental_fmax_mhz")
    on_his_board = quotient(theirs("farahmand-testbed", "board_mhz"), theirs("farahmand-testbed", "static_mhz"))
    columns = [
        Column("Static MHz", static, 1),
        Column("Experimental MHz", experimental, 1),
        Column("Ratio", quotient(experimental, static), 2),
        Column("Farahmand", on_his_board, 2),
        Column("Formula Gbps", at(5_000_000, "formula_gbps"), 2),
        Column("Gbps at 5 MB", at(5_000_000, "measured_gbps"), 2),
        Column("Overhead % at 10 kB", at(10_000, "overhead_pct"), 1),
        Column("100 kB", at(100_000, "overhead_pct"), 1),
        Column("5 MB", at(5_000_000, "overhead_pct"), 2),
        Column("Limit", at(5_000_000, "limited_by")),
    ]
    return table(static, columns)


TABLES = by_name(
    *(multipliers, blamka_asic, blamka_fpga, round_architectures, blake_unrolling, finalists_asic, finalists_fpga),
    *(groestl_sbox, masking, technology_scaling, round2, hls_designs, hls_ratios, hls_rankings, testbed),
)


PAGES = {PAGE: TABLES} | {PAGE.with_name(name): tables for name, tables in BENCHMARK_TABLES.items()}


def rewritten(page: Path) -> str:
    """The page with a fresh table below each comment that names one."""
    tables = PAGES[page]
    return _MARKED_TABLE.sub(lambda mark: f"<!-- {mark[1]} -->\n{tables[mark[1]]()}\n", page.read_text("utf-8"))


if __name__ == "__main__":
    for path in PAGES:
        path.write_text(rewritten(path), "utf-8")
