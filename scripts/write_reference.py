#!/usr/bin/env python3
"""Writes the generated parts of the manual, or with --check fails if one is stale.

docs/reference/commands.md           from each command's --help
docs/reference/case-keys.md          from profiles/schemas/case.schema.json
docs/reference/device-keys.md        from profiles/schemas/device.schema.json
the constants in device.schema.json  from the shipped devices, with the ranges that tilebench takes
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SCHEMAS = ROOT / "profiles/schemas"
# For each family, the shipped device that gives every constant with its meaning.
FAMILIES = {"ascend": "ascend910b1", "dsp": "ft78ne"}
# An option that this many commands have, with the same help, is listed once.
SHARED_BY = 4

Json = dict[str, Any]


def ask(*words: str, folder: Path | None = None) -> Json:
    """The document that tilebench prints, which is an error's if it refuses."""
    command = [str(ROOT / "build/tilebench"), *words, "--json"]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    document: Json = json.loads(result.stdout)
    return document


def refusal(case: Json, device: Json | None = None) -> str:
    """Why tilebench refuses this case file, beside which lie device.json and empty sources."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "case.json").write_text(json.dumps(case))
        (folder / "device.json").write_text(json.dumps(device))
        for name in ("empty.cpp", "empty.py"):
            (folder / name).touch()
        return str(ask("run", "case.json", folder=folder).get("error", ""))


def device_refusal(device: Json) -> str:
    return refusal({"op": "addcustom", "params": {"shape": [8]}, "device": "device.json"}, device)


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    cells = ([cell.replace("|", r"\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def page(title: str, source: str, parts: Iterable[str]) -> str:
    notice = f"<!-- scripts/write_reference.py writes this page from {source}. -->"
    return "\n\n".join([f"# {title}", notice, *parts]) + "\n"


class Help:
    """A command's --help, taken apart."""

    def __init__(self, name: str) -> None:
        text, _, examples = ask(name, "--help")["help"].partition("\nExamples:\n")
        self.name = name
        self.summary, self.usage = text.splitlines()[:2]
        self.examples = [line.strip() for line in examples.splitlines()]
        # A long name pushes its help to the next line.
        self.options: list[tuple[str, str]] = re.findall(r"(?m)^  (\S.*?)(?:  +|\n +)(\S.*)$", text)


def option_table(options: Iterable[tuple[str, str]]) -> str:
    return table(["Option", "Meaning"], ([f"`{name}`", text] for name, text in options))


def commands_page() -> str:
    helps = [Help(name) for name in ask("--help")["commands"]]
    uses = Counter(option for each in helps for option in each.options if option[0][0] == "-")
    shared = [option for option, count in uses.items() if count >= SHARED_BY]
    parts = [
        "Exit status 0 means that all is well, 1 that a case failed or regressed, and 2 that the "
        "request or an input file is wrong. Options may come in any order.",
        table(["Command", "Does"], ([f"[`{h.name}`](#{h.name})", h.summary] for h in helps)),
        "## Shared options",
        option_table(shared),
    ]
    for each in helps:
        own = [option for option in each.options if option not in shared]
        others = [
            f"`{option[0].split()[0]}`"
            for option in each.options
            if option in shared and uses[option] < len(helps)
        ]
        usage = each.usage.removeprefix("Usage: ")
        parts += [f"## {each.name}", f"{each.summary.removesuffix('.')}.", f"`{usage}`"]
        parts += [option_table(own)] if own else []
        parts += [f"[Shared options](#shared-options): {', '.join(others)}."] if others else []
        parts.append("\n".join(["```bash", *each.examples, "```"]))
    return page("Commands", "each command's --help", parts)


def follow(schema: Json, reference: str) -> Json:
    node = schema
    for name in reference.split("/")[1:]:
        node = node[name]
    return node


def literal(value: object) -> str:
    return f"`{value if isinstance(value, str) else json.dumps(value)}`"


def link(node: Json) -> str:
    return f"[{node['title'].lower()}](#{node['title'].lower().replace(' ', '-')})"


def forms(schema: Json, node: Json) -> list[str]:
    """The forms that a value may take, in words. Any key may be null, so that is left out."""
    if "$ref" in node:
        target = follow(schema, node["$ref"])
        return [link(target)] if "title" in target else forms(schema, target)
    if "anyOf" in node:
        return [form for each in node["anyOf"] for form in forms(schema, each)]
    if "enum" in node or "const" in node:
        return [literal(each) for each in node.get("enum", [node.get("const")]) if each is not None]
    types = node.get("type", [])
    found = []
    for name in [types] if isinstance(types, str) else types:
        inner = node.get({"array": "items", "object": "additionalProperties"}.get(name, "")) or {}
        targets = [follow(schema, e["$ref"]) for e in inner.get("anyOf", [inner]) if "$ref" in e]
        links = [link(target) for target in targets if "title" in target]
        word = "list" if name == "array" else name
        found += [f"{word} of {links[0]}" if links else word] if name != "null" else []
    return found


def key_sections(schema: Json) -> list[str]:
    """A section for each definition that has a title."""
    parts = []
    for definition in (each for each in schema["$defs"].values() if "title" in each):
        parts.append(f"## {definition['title']}")
        if "enum" in definition:
            parts.append(", ".join(forms(schema, definition)) + ".")
            continue
        rows = []
        for key, node in definition["properties"].items():
            described = node if "description" in node else follow(schema, node["$ref"])
            meaning = described["description"]
            meaning += f" Default: {literal(node['default'])}." if "default" in node else ""
            meaning += " Required." if key in definition.get("required", []) else ""
            rows.append([f"`{key}`", ", ".join(dict.fromkeys(forms(schema, node))), meaning])
        parts += [definition["description"], table(["Key", "Value", "Meaning"], rows)]
    return parts


def editor_hint(name: str) -> str:
    return (
        f"For completion and checks in an editor, set `$schema` to the path of "
        f"`profiles/schemas/{name}`. An installation has it under `share/tilebench`."
    )


def shipped_constants(family: str) -> Json:
    file = ROOT / f"profiles/devices/{FAMILIES[family]}.json"
    constants: Json = json.loads(file.read_text())["constants"]
    return constants


def constant_schema(family: str, name: str, entry: Json) -> Json:
    value: Json = {"type": "boolean"}
    if entry["unit"] != "boolean":
        message = device_refusal(
            {"format": 1, "extends": FAMILIES[family], "constants": {name: -1}}
        )
        limits = re.search(r"expected (\S+) to (\S+) \(", message)
        if not limits:
            sys.exit(f"write_reference: no range for {name} in: {message}")
        low, high = map(json.loads, limits.groups())
        value = {"type": "number", "minimum": low, "maximum": high}
    long_form = {
        "type": "object",
        "$ref": "#/$defs/constant",
        "properties": {"value": value, "unit": {"const": entry["unit"]}},
    }
    return {"description": f"{entry['meaning']} ({entry['unit']})", "anyOf": [value, long_form]}


def device_schema_text() -> str:
    text = (SCHEMAS / "device.schema.json").read_text()
    for family in FAMILIES:
        lines = [
            f'        "{name}": {json.dumps(constant_schema(family, name, entry))}'
            for name, entry in shipped_constants(family).items()
        ]
        start = text.index("{\n", text.index('"properties"', text.index(f'    "{family}": {{'))) + 1
        end = text.index("\n      }", start)
        text = text[:start] + "\n" + ",\n".join(lines) + text[end:]
    return text


def device_page(schema: Json) -> str:
    shipped = [
        [f"`{each['name']}`", "yes" if each["calibrated"] else "no", each["summary"]]
        for each in ask("list", "devices")["devices"]
    ]
    parts = [
        f"{schema['description']} {editor_hint('device.schema.json')} "
        "[A guide](../guides/chip-profiles.md#describe-your-own-chip) has an example.",
        "## Shipped devices",
        "[Methods](../methods.md#timing-model) says how each was calibrated. Values and findings "
        "do not depend on calibration.",
        table(["Device", "Calibrated", "Chip"], shipped),
        *key_sections(schema),
    ]
    for family, device in FAMILIES.items():
        rows = [
            [f"`{name}`", each["unit"], json.dumps(each["value"]), each["mark"], each["meaning"]]
            for name, each in shipped_constants(family).items()
        ]
        headings = ["Constant", "Unit", f"`{device}`", "Mark", "Meaning"]
        parts += [f"## Constants of the family `{family}`", table(headings, rows)]
    return page("Device files", "the device schema and the shipped devices", parts)


def generated_files() -> dict[Path, str]:
    cases = json.loads((SCHEMAS / "case.schema.json").read_text())
    devices = device_schema_text()
    case_parts = [
        f"{cases['description']} [Cases](cases.md) explains suites, sweeps and tensors.",
        editor_hint("case.schema.json"),
        *key_sections(cases),
    ]
    pages = ROOT / "docs/reference"
    return {
        SCHEMAS / "device.schema.json": devices,
        pages / "commands.md": commands_page(),
        pages / "case-keys.md": page("Case files", "the case schema", case_parts),
        pages / "device-keys.md": device_page(json.loads(devices)),
    }


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--check", action="store_true", help="write nothing")
    check = parser.parse_args().check
    stale = {
        path: text
        for path, text in generated_files().items()
        if not path.exists() or path.read_text() != text
    }
    for path, text in stale.items():
        if check:
            print(f"{path.relative_to(ROOT)} is stale; run scripts/write_reference.py")
        else:
            path.write_text(text)
            print(f"wrote {path.relative_to(ROOT)}")
    return 1 if check and stale else 0


if __name__ == "__main__":
    sys.exit(main())
