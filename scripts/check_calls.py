#!/usr/bin/env python3
"""Checks that each name in profiles/calls.json stands once, and that the Ascend C calls look it up.

A row that nothing reads would let its call run on every chip. Run it from the top of the tree.
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

TABLE = Path("profiles/calls.json")
# A name in quotes, other than as the name of a call site; or the first argument of a macro that
# defines a call and looks it up.
LOOKUP = re.compile(
    r'(?<!CallSite\()"([\w.-]+)"|^TILEBENCH_(?:UNARY|BINARY|WITH_SCALAR|OF_\w+|CLAMP)\((\w+),',
    re.MULTILINE,
)


def faults() -> Iterator[str]:
    looked_up = {
        quoted or defined
        for file in Path("harness/toolkit/ascendc").glob("*/**/*.*")
        for quoted, defined in LOOKUP.findall(file.read_text())
    }
    architectures = {file.stem for file in Path("profiles/architectures").iterdir()}
    seen = set()
    for rows in json.loads(TABLE.read_text())["calls"].values():
        for names, row in rows.items():
            for number in sorted(set(" ".join(row).split()) - architectures):
                yield f"{names}: there is no architecture {number}"
            for name in names.split():
                if name in seen:
                    yield f"{name} stands in two rows"
                if name not in looked_up:
                    yield f"no call looks {name} up"
                seen.add(name)


def main() -> int:
    found = list(faults())
    for fault in found:
        print(f"{TABLE}: {fault}")
    return int(bool(found))


if __name__ == "__main__":
    sys.exit(main())
