"""A run as Markdown tables, which also read well in a terminal."""

from bench.cases import APART, LARGE, MEDIUM, SMALL
from bench.results import (
    LIBRARY_NAMES,
    VARIANT_NAMES,
    Result,
    Run,
    best_of,
    mean_speedup,
    nanoseconds,
    speedup,
)

SIZE_NAMES = {SMALL: "1k", MEDIUM: "100k", LARGE: "16M"}
ALL = "all ops"
TIE = 1.05
RIVALS = {
    "over NumPy": ("numpy",),
    "over best library": LIBRARY_NAMES,
    "over plain C": ("c",),
    "over other variants": VARIANT_NAMES,
    "of ceiling": ("ceiling",),
}
Row = dict[str, str]


def _table(title: str, rows: list[Row]) -> str:
    """Columns that are empty throughout are left out, and so is a table without rows."""
    if not rows:
        return ""
    columns = [column for column in rows[0] if any(row[column] for row in rows)]
    widths = {c: max(len(c), *(len(row[c]) for row in rows)) for c in columns}
    lines = [{c: c for c in columns}, {c: "-" * widths[c] for c in columns}, *rows]
    text = "".join(
        f"| {' | '.join(line[c].ljust(widths[c]) for c in columns)} |\n" for line in lines
    )
    return f"## {title}\n\n{text}\n"


def _ratio(column: str, ratio: float | None) -> str:
    if ratio is None:
        return ""
    return f"{ratio:.0%}" if column == "of ceiling" else f"{ratio:.2f}x"


def families(results: list[Result]) -> dict[str, list[Result]]:
    groups: dict[str, list[Result]] = {}
    for result in sorted(results, key=lambda r: r["family"]):
        groups.setdefault(result["family"], []).append(result)
    apart = {name: groups.pop(name, []) for name in ("fused", *APART)}
    groups[ALL] = [result for members in groups.values() for result in members]
    return {name: members for name, members in (groups | apart).items() if members}


def _means(title: str, results: list[Result]) -> str:
    rows = [
        {"family": family, "cases": str(sum(not r["stops_early"] for r in members))}
        | {column: _ratio(column, mean_speedup(members, names)) for column, names in RIVALS.items()}
        for family, members in families(results).items()
    ]
    return _table(title, rows)


def _case_row(result: Result) -> Row:
    row = {"case": result["name"], "ns": f"{nanoseconds(result):,.1f}"}
    for column, names in RIVALS.items():
        best = best_of(result, names)
        row[column] = _ratio(column, speedup(result, best) if best else None)
        if best and len(names) > 1:
            row[column] += f" {best}"
        if best and result["entries"][best]["same_bits"] is False:
            row[column] += " ≠"
    return row


def _lowest(results: list[Result], names: tuple[str, ...], below: float) -> list[Row]:
    """The cases where kbench leads the best rival by least."""
    leads = [(speedup(r, best), r) for r in results if (best := best_of(r, names))]
    return [_case_row(r) for lead, r in sorted(leads, key=lambda pair: pair[0]) if lead < below]


def _above_ceiling(results: list[Result]) -> list[Row]:
    return [
        _case_row(r)
        for r in results
        if r["n"] >= MEDIUM and "ceiling" in r["entries"] and speedup(r, "ceiling") > TIE
    ]


def summary(run: Run, every_case: bool) -> str:
    calls = [r for r in run["results"] if r["family"] == "call"]
    results = [r for r in run["results"] if r["family"] != "call"]
    if all(r["n"] in SIZE_NAMES for r in results):
        sizes = {f"Means at {name}": n for n, name in SIZE_NAMES.items()}
        parts = [_means(title, [r for r in results if r["n"] == n]) for title, n in sizes.items()]
    else:
        parts = [_means("Means", results)]
    worst = _lowest(results, LIBRARY_NAMES, float("inf"))
    close = _lowest(results, LIBRARY_NAMES, TIE)
    parts += [
        _table("Ties and losses", close)
        if len(close) >= 10
        else _table("The ten worst cases", worst[:10]),
        _table("Over 10% behind another variant", _lowest(results, VARIANT_NAMES, 1 / 1.1)),
        _table("Above 105% of the ceiling, from 100k elements", _above_ceiling(results)),
        _table("Calls on 8 elements", [_case_row(r) for r in calls]),
        _table("Every case", [_case_row(r) for r in results] if every_case else []),
        _table("Setup", [{"what": key, "which": value} for key, value in run["setup"].items()]),
    ]
    legend = (
        "Each ratio is a rival's time over kbench's, and means are geometric. "
        "A case that stops early is in no mean. ≠ marks a rival whose bits differ.\n\n"
    )
    return (legend + "".join(parts)).rstrip() + "\n"
