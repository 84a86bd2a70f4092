#!/usr/bin/python3
"""Draws measured against modelled task time: tilebench validate --json | plot_validation.py OUT"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from matplotlib import rcParams  # type: ignore[import]
from matplotlib.figure import Figure  # type: ignore[import]

# Each set's marker, fill and outline.
STYLES = {
    "library": ("^", "none", "#8c8c8c"),
    "calibration": ("o", "none", "#d9730d"),
    "validation": ("o", "#1f63b5", "#1f63b5"),
    "fitted": ("s", "none", "#d9730d"),
    "held_out": ("s", "#14804a", "#14804a"),
}
BAND_PERCENT = 25


def draw(document: dict[str, Any]) -> Figure:
    """The times themselves on the left, and the errors on the right."""
    figure = Figure(figsize=(9, 4), layout="constrained")
    times, errors = figure.add_subplot(1, 2, 1), figure.add_subplot(1, 2, 2)
    tasks = [row for row in document["rows"] if "task" in row.get("times", {})]
    for name, (marker, fill, outline) in STYLES.items():
        points = [row["times"]["task"] for row in tasks if row["set"] == name]
        measured = [point["measured_us"] for point in points]
        style: dict[str, Any] = {
            "s": 18,
            "marker": marker,
            "facecolors": fill,
            "edgecolors": outline,
        }
        label = f"{name}: mean error {document['sets'][name]['mean_error']:.1%}"
        times.scatter(measured, [point["modelled_us"] for point in points], label=label, **style)
        if name != "library":
            errors.scatter(measured, [100 * point["error"] for point in points], **style)

    times.axline((1, 1), (10, 10), color="black", linewidth=0.6, zorder=0)
    times.set(xscale="log", yscale="log", xlabel="measured (us)", ylabel="modelled (us)")
    times.legend(frameon=False)
    errors.axhspan(-BAND_PERCENT, BAND_PERCENT, color="#f0f0f0", zorder=0)
    errors.axhline(0, color="black", linewidth=0.6, zorder=1)
    errors.set(xscale="log", xlabel="measured (us)", ylabel="error (%)")
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the picture to write: .svg or .png")
    out = parser.parse_args().out
    try:
        figure = draw(json.load(sys.stdin))
    except (ValueError, KeyError, TypeError):
        parser.error("standard input is not what `tilebench validate --json` prints")
    # The same figures then give the same file.
    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "tilebench"})
    figure.savefig(out, metadata={"Date": None})


if __name__ == "__main__":
    main()
