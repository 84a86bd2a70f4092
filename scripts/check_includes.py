#!/usr/bin/env python3
"""Checks that includes point down the layers, and that none reaches into another folder's detail/.

Tests may include anything. Run it from the top of the tree to be checked.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# A folder may include those listed after it. Folders in one tuple may not include each other.
# A * stands for each folder there that is not named.
LAYERS: list[tuple[str, ...]] = [
    ("kernels/*",),
    ("kernels/common",),
    ("reference", "harness/commands"),
    ("harness/commands/report",),
    ("harness/commands/nightly",),
    ("harness/commands/tune",),
    ("harness/commands/explain", "harness/commands/triage", "harness/commands/validate"),
    (
        "harness/commands/ab",
        "harness/commands/fixed_cost",
        "harness/commands/debug",
        "harness/commands/exec",
    ),
    ("harness/commands/run",),
    ("harness/commands/compare",),
    ("harness/commands/common",),
    ("harness/runner",),
    ("harness/toolkit/program", "harness/toolkit/project"),
    ("harness/toolkit/compiler",),
    ("harness/toolkit/host",),
    ("harness/toolkit/ascendc",),
    ("harness/toolkit/ascendc/matmul",),
    ("harness/toolkit/ascendc/library",),
    ("harness/toolkit/ascendc/basic",),
    ("harness/ops",),
    ("harness/chip/shadow",),
    ("harness/chip/emulator", "harness/chip/hazards", "harness/chip/timing"),
    ("harness/chip/trace",),
    ("harness/chip/device",),
    ("harness/values/diagnosis",),
    ("harness/values/precision",),
    ("harness/times/analysis",),
    ("harness/times/records",),
    ("harness/tensor",),
    ("harness/base",),
]
# Wings that lie side by side: none includes another.
APART = ("harness/chip/", "harness/values/", "harness/times/")
# A reference shares no code with what it judges.
REFERENCE_MAY_USE = ("harness/tensor", "harness/base")

DEPTH = {folder: depth for depth, layer in enumerate(LAYERS) for folder in layer}
INCLUDE = re.compile(r'^#\s*include\s*["<](.+?)[">]', re.MULTILINE)


def place(file: Path) -> tuple[str, int]:
    """The innermost folder of LAYERS that holds the file, and its depth."""
    for folder in file.parents:
        for name in (str(folder), str(folder.parent / "*")):
            if name in DEPTH:
                return str(folder), DEPTH[name]
    raise SystemExit(f"{file}: its folder is not among the LAYERS of {Path(__file__).name}")


def fault(source: Path, header: Path) -> str | None:
    (folder, depth), (used, used_depth) = place(source), place(header)
    if folder == used:
        return None
    wings = {wing for wing in APART for name in (folder, used) if name.startswith(wing)}
    barred = folder == "reference" and used not in REFERENCE_MAY_USE
    if used_depth <= depth or len(wings) > 1 or barred:
        return f"{folder} may not include {used}"
    return f"{used}/detail is private" if "detail" in header.parts else None


def faults(sources: list[Path]) -> Iterator[str]:
    # What lies under an include/ folder goes by the name that the vendor gives it.
    names = {re.sub("^harness/", "tilebench/", str(file)): file for file in sources}
    names |= {str(file).split("/include/")[1]: file for file in sources if "include" in file.parts}
    for source in sources:
        if re.search(r"^test_|_test$", source.stem):
            continue
        for name in INCLUDE.findall(source.read_text()):
            if name.startswith(("../", "harness/")):
                yield f"{source}: {name}: write its path under harness/ after tilebench/"
            elif name in names and (problem := fault(source, names[name])):
                yield f"{source}: {name}: {problem}"


def main() -> int:
    sources = [
        file
        for top in ("harness", "kernels", "reference")
        for file in sorted(Path(top).rglob("*"))
        if file.suffix in (".h", ".cpp") and "cmake" not in file.parts
    ]
    found = list(faults(sources))
    print(*found, sep="\n", end="\n" if found else "")
    return int(bool(found))


if __name__ == "__main__":
    sys.exit(main())
