"""Draws the figures of a tilebench report.

Standard input is the JSON that harness/commands/common/figure.h describes. Standard
output is one SVG data URL a line. The exit status is 3 without matplotlib.
"""

from __future__ import annotations

import base64
import io
import itertools
import json
import re
import sys
import warnings
from typing import Any, TypedDict

try:
    import matplotlib  # type: ignore[import]
    from matplotlib import colors, ticker
    from matplotlib.figure import Figure  # type: ignore[import]
except ImportError:
    sys.exit(3)


class Axis(TypedDict):
    label: str
    log: bool
    from_zero: bool
    names: list[str]


class Layer(TypedDict):
    mark: str
    tone: str
    label: str
    x: list[float]
    y: list[float]
    end: list[float]
    shade: list[float]
    texts: list[str]


class Plot(TypedDict):
    wide: bool
    x: Axis
    y: Axis
    layers: list[Layer]


PALETTE = ["#2f6fb3", "#e08a1e", "#2a9d8f", "#8a5fbf", "#c2528b", "#6b8e23"]
TONES = {"plain": "#7c8797", "good": "#1f8a58", "doubtful": "#c98a00", "bad": "#cf3a30"}
STYLE = {
    "font.size": 9,
    "font.family": ["DejaVu Sans", "sans-serif"],
    "svg.fonttype": "none",  # the browser sets the text, so every script shows
    "svg.hashsalt": "tilebench",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#aab2bd",
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e9ecf1",
    "legend.frameon": False,
    "legend.fontsize": 8,
}
MOST_NAMES_ACROSS = 12
MOST_LETTERS_ACROSS = 64
MOST_NAMED_POINTS = 12
# Of a point's name, as fractions of the axes.
LETTER_WIDTH = 0.013
LETTER_HEIGHT = 0.05


def plain(text: str, width: int = 52) -> str:
    """The text, or its two ends, with nothing in it that matplotlib or XML interprets."""
    if len(text) > width:
        text = f"{text[: width // 2]}…{text[-(width // 2 - 1) :]}"
    return re.sub("[\ufffe\uffff]", "\ufffd", text).replace("$", r"\$")


def draw_cells(axes: Any, layer: Layer, colour: str) -> None:
    columns, rows = int(layer["x"][0]), int(layer["y"][0])
    shades = layer["shade"]
    image = axes.imshow(
        [shades[row * columns : (row + 1) * columns] for row in range(rows)],
        cmap=colors.LinearSegmentedColormap.from_list("", ["#f5f7fa", colour]),
        # Without numbers in the cells, a faint share must still show.
        norm=colors.PowerNorm(1 if layer["texts"] else 0.4, vmin=0, vmax=1),
        aspect="auto",
        interpolation="none",
    )
    axes.grid(False)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(ticker.MaxNLocator(integer=True, min_n_ticks=1))
    for index, text in enumerate(layer["texts"]):
        ink = "white" if shades[index] > 0.6 else "#1c2430"
        row, column = divmod(index, columns)
        axes.text(column, row, plain(text), ha="center", va="center", color=ink)
    if layer["label"]:
        axes.figure.colorbar(image, label=plain(layer["label"]))


def draw_layer(axes: Any, layer: Layer, colour: str) -> None:
    mark, x, y = layer["mark"], layer["x"], layer["y"]
    style = {"color": colour, "label": plain(layer["label"])}
    if mark == "points":
        axes.plot(x, y, "o", ms=5, mew=0, alpha=0.8, **style)
    elif mark == "rings":
        axes.plot(x, y, "o", ms=5.5, fillstyle="none", **style)
    elif mark in ("line", "dashes"):
        axes.plot(x, y, "-" if mark == "line" else "--", lw=1.3, **style)
    elif mark == "columns":
        axes.bar(x, y, **style)
    elif mark == "whiskers":
        axes.hlines(y, x, layer["end"], lw=2, alpha=0.6, **style)
    elif mark == "bars":
        spans = [(begin, layer["end"][i] - begin) for i, begin in enumerate(x)]
        fills = [colors.to_rgba(colour, max(shade, 0.1)) for shade in layer["shade"]]
        axes.broken_barh(spans, (y[0] - 0.38, 0.76), facecolors=fills, linewidth=0)
    else:
        draw_cells(axes, layer, colour)


def label_log_axis(axis: Any) -> None:
    low, high = axis.get_view_interval()
    steps = (1, 2, 5) if high < 300 * low else (1,)
    axis.set_major_locator(ticker.LogLocator(subs=steps))
    axis.set_major_formatter(ticker.FormatStrFormatter("%g"))
    axis.set_minor_locator(ticker.NullLocator())


def label_axes(axes: Any, plot: Plot) -> None:
    across, down = plot["x"]["names"], plot["y"]["names"]
    axes.set(xlabel=plot["x"]["label"], ylabel=plot["y"]["label"])
    if plot["x"]["from_zero"]:
        axes.set_xlim(left=0)
    if plot["y"]["from_zero"]:
        axes.set_ylim(bottom=0)
    if plot["x"]["log"]:
        label_log_axis(axes.xaxis)
    if plot["y"]["log"]:
        label_log_axis(axes.yaxis)
    if across:
        names = [plain(name, 20) for name in across]
        letters = sum(len(name) + 2 for name in names) // (2 if plot["wide"] else 1)
        stride = 1 + len(names) // MOST_NAMES_ACROSS
        places = range((len(names) - 1) % stride, len(names), stride)
        axes.set_xticks(places)
        slant = {"rotation": 30, "ha": "right"} if letters // stride >= MOST_LETTERS_ACROSS else {}
        axes.set_xticklabels([names[place] for place in places], **slant)
        axes.set_xlim(-0.5, len(names) - 0.5)
    if down:
        axes.set_yticks(range(len(down)))
        axes.set_yticklabels([plain(name) for name in down])
        axes.set_ylim(len(down) - 0.5, -0.5)


def name_points(axes: Any, plot: Plot) -> None:
    """Names the points from the top down, and leaves out a name that would cover another."""
    axes.autoscale_view()
    to_fractions = axes.transScale + axes.transLimits
    points = [
        (layer["y"][i], layer["x"][i], plain(text, 28))
        for layer in plot["layers"]
        if layer["mark"] == "points"
        for i, text in enumerate(layer["texts"])
    ]
    taken: list[tuple[float, float, float]] = []
    for y, x, text in sorted(points, reverse=True):
        across, up = to_fractions.transform((x, y))
        width = LETTER_WIDTH * (len(text) + 2)
        flipped = across + width > 1
        left = across - width if flipped else across
        if len(taken) == MOST_NAMED_POINTS or any(
            abs(up - level) < LETTER_HEIGHT and left < end and begin < left + width
            for begin, end, level in taken
        ):
            continue
        taken.append((left, left + width, up))
        axes.annotate(
            text,
            (x, y),
            xytext=(-5 if flipped else 5, 0),
            textcoords="offset points",
            ha="right" if flipped else "left",
            va="center",
            fontsize=7,
        )


def draw(plot: Plot) -> str:
    rows = len(plot["y"]["names"])
    size = (11.2 if plot["wide"] else 5.5, 0.75 + 0.22 * rows if rows else 3.1)
    figure = Figure(figsize=size, constrained_layout=True)
    axes = figure.add_subplot()
    axes.grid(True)
    axes.set_xscale("log" if plot["x"]["log"] else "linear")
    axes.set_yscale("log" if plot["y"]["log"] else "linear")
    palette = itertools.cycle(PALETTE)
    for layer in plot["layers"]:
        # An empty layer takes its colour too, so that figures side by side agree.
        colour = TONES.get(layer["tone"]) or next(palette)
        if layer["x"]:
            draw_layer(axes, layer, colour)
    if not rows and any(layer["mark"] == "points" for layer in plot["layers"]):
        name_points(axes, plot)
    label_axes(axes, plot)
    if axes.get_legend_handles_labels()[0]:
        # Among rows, a legend's marker would pass for a point.
        axes.legend(**({"loc": "upper left", "bbox_to_anchor": (1, 1)} if rows else {}))
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()


def main() -> None:
    warnings.simplefilter("ignore")  # of glyphs that only the browser needs
    matplotlib.rcdefaults()
    matplotlib.rcParams.update(STYLE)
    for plot in json.load(sys.stdin.buffer)["figures"]:
        print(draw(plot))


if __name__ == "__main__":
    main()
