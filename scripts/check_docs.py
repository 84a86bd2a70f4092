#!/usr/bin/env python3
"""Follows the manual as a reader would: checks its links, and runs its `sh` blocks.

Each page starts in an empty folder that sees the checkout's docs, scripts and results/baseline.

- Each command of an `sh` block has a shell of its own, and must exit with 0. One that should not
  ends with a comment such as `# exits 1`.
- A `text` block shows all that the `sh` block before it prints. A line of `...` stands for any
  lines, and `...` inside a line for any part of it, such as a host time.
"""

import difflib
import os
import re
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FENCED_BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)


class PageError(Exception):
    """The page says something that is not so."""


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page: Path) -> list[str]:
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    problems = []
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            problems.append(f"the link to {link} is broken")
    return problems


def run_block(block: str, folder: Path) -> str:
    """What its commands print, on both streams."""
    # Debian's python3 is the one that has NumPy.
    path = os.pathsep.join([str(ROOT / "build"), "/usr/bin", os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "TILEBENCH_CACHE": str(folder / ".cache")}
    printed = ""
    for command in re.split(r"(?<!\\)\n", block):
        result = subprocess.run(
            ["bash", "-e", "-o", "pipefail", "-c", command],
            cwd=folder,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        marker = re.search(r"# exits (\d+)", command)
        expected = int(marker[1]) if marker else 0
        if result.returncode != expected:
            raise PageError(
                f"this exits with {result.returncode}, not {expected}:\n{command}\n{result.stdout}"
            )
        printed += result.stdout
        if printed and not printed.endswith("\n"):  # as after gdb's prompt
            printed += "\n"
    return printed


def line_pattern(shown: str) -> str:
    if shown.strip() == "...":
        return r"(?:.*\n)*"
    return ".*".join(map(re.escape, shown.rstrip().split("..."))) + r" *\n"


def compare_output(shown: str, printed: str | None) -> None:
    if printed is None:
        raise PageError(f"no `sh` block comes before this output:\n{shown}")
    if not re.fullmatch("".join(map(line_pattern, shown.splitlines())), printed):
        lines = difflib.ndiff(shown.splitlines(), printed.splitlines())
        raise PageError("the page shows (-), but the commands print (+):\n" + "\n".join(lines))


def failed_blocks(page: Path) -> list[str]:
    text = page.read_text()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "results").mkdir()
        for name in ("build", "docs", "scripts", "results/baseline"):
            (folder / name).symlink_to(ROOT / name)
        printed = None
        for block in FENCED_BLOCK.finditer(text):
            language, content = block[1], textwrap.dedent(block[2])
            try:
                if language == "text":
                    compare_output(content, printed)
                printed = run_block(content, folder) if language == "sh" else None
            except PageError as error:
                line = text.count("\n", 0, block.start()) + 1
                return [f"line {line}: {error}"]
    return []


def main() -> int:
    pages = [Path(name).resolve() for name in sys.argv[1:]]
    pages = pages or [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
    problems = [
        f"{os.path.relpath(page)}: {problem}"
        for page in pages
        for problem in broken_links(page) + failed_blocks(page)
    ]
    print("\n".join(problems) or f"docs: {len(pages)} pages are sound")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
