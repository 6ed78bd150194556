"""The means by family as an SVG bar chart, one panel for each of the two large sizes."""

import math
from html import escape

from bench.cases import LARGE, MEDIUM
from bench.results import LIBRARY_NAMES, Result, Run, mean_speedup
from bench.summary import SIZE_NAMES, families

SERIES = (
    ("over NumPy", ("numpy",), "#9ecae1"),
    ("over the best library", LIBRARY_NAMES, "#08519c"),
)
LEFT, TOP, PANEL, ROW, BAR = 110, 76, 340, 34, 13
DOUBLING = 42  # pixels, on a logarithmic axis
TICKS = (1, 2, 4, 8, 16, 32, 64)


def _text(x: float, y: float, text: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{escape(text)}</text>'


def _box(x: float, y: float, width: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y}" width="{width:.1f}" height="{BAR}" fill="{colour}"/>'


def _panel(left: int, n: int, groups: dict[str, list[Result]]) -> list[str]:
    bottom = TOP + ROW * len(groups)
    shapes = [_text(left, TOP - 10, f"{SIZE_NAMES[n]} elements", 'font-weight="bold"')]
    for tick in TICKS:
        x = left + DOUBLING * math.log2(tick)
        shapes.append(f'<path d="M{x:.0f} {TOP}V{bottom}" stroke="#ddd"/>')
        shapes.append(_text(x, bottom + 14, f"{tick}x", 'text-anchor="middle"'))
    for row, members in enumerate(groups.values()):
        for index, (_, names, colour) in enumerate(SERIES):
            if mean := mean_speedup([r for r in members if r["n"] == n], names):
                y, width = TOP + ROW * row + BAR * index + 4, DOUBLING * math.log2(mean)
                shapes.append(_box(left + min(width, 0), y, abs(width), colour))
                shapes.append(_text(left + max(width, 0) + 4, y + 11, f"{mean:.1f}x"))
    return shapes


def chart(run: Run) -> str:
    groups = families([r for r in run["results"] if r["n"] in (MEDIUM, LARGE)])
    width, height = LEFT + 2 * PANEL, TOP + ROW * len(groups) + 24
    title = f"kbench's speed-up on one thread of {run['setup']['CPU']} (geometric means)"
    shapes = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        'font-family="sans-serif" font-size="12" fill="#222">',
        f'<title>{escape(title)}</title><rect width="100%" height="100%" fill="white"/>',
        _text(10, 20, title, 'font-size="14" font-weight="bold"'),
    ]
    for index, (label, _, colour) in enumerate(SERIES):
        shapes += [
            _box(LEFT + 120 * index, 32, BAR, colour),
            _text(LEFT + 120 * index + 18, 43, label),
        ]
    for row, family in enumerate(groups):
        shapes.append(_text(LEFT - 10, TOP + ROW * row + 21, family, 'text-anchor="end"'))
    shapes += _panel(LEFT, MEDIUM, groups) + _panel(LEFT + PANEL, LARGE, groups)
    return "\n".join([*shapes, "</svg>\n"])
