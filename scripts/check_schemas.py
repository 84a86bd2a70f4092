#!/usr/bin/python3
"""Checks the JSON Schemas against tilebench's readers, and the repository's files against them.

A reader that refuses a key or a name lists those that it knows. So each object and each enum of a
schema is probed with a wrong one, and the two lists must be equal. Given files, the script only
validates those.
"""

import json
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from jsonschema import Draft202012Validator, exceptions  # type: ignore[import]
from write_reference import FAMILIES, ROOT, SCHEMAS, Json, ask, device_refusal, follow, refusal

WRONG = "zzz"
UNKNOWN = {WRONG: 1}
ADD: Json = {"op": "addcustom", "params": {"shape": [8]}}
CUSTOM: Json = {"op": "custom", "outputs": {"y": {}}}
DEVICE: Json = {"format": 1, "extends": FAMILIES["ascend"]}
# For a case of each family.
OPERATORS: Json = {
    "ascend": ADD,
    "dsp": {
        "op": "conv2d_backprop_input_fusion",
        "params": {"input": [1, 4, 4, 8], "weight": [8, 1, 1, 8]},
    },
}


def kernel(keys: Json) -> Json:
    return ADD | {"kernel": {"source": "empty.cpp"} | keys}


# For each place under a schema's $defs, a file that is wrong there.
CASE_PROBES: dict[str, Json] = {
    "case": ADD | UNKNOWN,
    "case/properties/distribution": ADD | {"distribution": WRONG},
    "case/properties/standard": ADD | {"standard": WRONG},
    "suite": {"cases": []} | UNKNOWN,
    "input": ADD | {"inputs": {"x": UNKNOWN}},
    "output": ADD | {"outputs": {"z": UNKNOWN}},
    "file": ADD | {"outputs": {"z": {"expected": UNKNOWN}}},
    "tolerance": ADD | {"outputs": {"z": {"tolerance": UNKNOWN}}},
    "reference": CUSTOM | {"reference": {"function": "empty.py:f"} | UNKNOWN},
    "reference/properties/tensors": CUSTOM
    | {"reference": {"function": "empty.py:f", "tensors": WRONG}},
    "kernel": kernel(UNKNOWN),
    "kernel/properties/core": kernel({"core": WRONG}),
    "field": kernel({"tiling": [UNKNOWN]}),
    "scalar": kernel({"args": [UNKNOWN]}),
    "program": {"program": {"sources": ["empty.cpp"]} | UNKNOWN},
    "dtype": ADD | {"dtype": WRONG},
    "layout": ADD | {"inputs": {"x": {"layout": WRONG}}},
    "finding": ADD | {"allow_findings": [WRONG]},
}
DEVICE_PROBES: dict[str, Json] = {
    "device": DEVICE | UNKNOWN,
    "device/properties/family": {"format": 1, "family": WRONG},
    "device/properties/soc": DEVICE | {"soc": WRONG},
    "constant": DEVICE | {"constants": {"clock": UNKNOWN}},
    "constant/properties/mark": DEVICE | {"constants": {"clock": {"value": 1, "mark": WRONG}}},
}
# Keys that a reader takes out before it lists the rest. docs/examples/rms_norm.json has them all,
# and the manual runs it.
UNLISTED = {"case": {"$schema", "format"}, "input": {"format"}}


def listed_names(message: str) -> set[str]:
    known = re.search(rf"(?i)'{WRONG}'.*\(known: (.*)\)", message)
    if not known:
        sys.exit(f"check_schemas: tilebench lists no names in: {message}")
    return set(known[1].split(", "))


def stored_constants(family: str) -> set[str]:
    """They are too many for a message, but a baseline stores all that the reader knows."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        case = OPERATORS[family] | {"device": FAMILIES[family]}
        (folder / "case.json").write_text(json.dumps(case))
        ask("baseline", "case.json", "--out", "out", folder=folder)
        baseline = json.loads((folder / "out/baseline.json").read_text())
    return set(baseline["devices"][0]["model"]["constants"])


def closed_places(definitions: Json, prefix: str = "") -> Iterator[str]:
    """The objects with a fixed set of keys, and the enums."""
    for name, node in definitions.items():
        if isinstance(node, dict) and ("enum" in node or node.get("additionalProperties") is False):
            yield prefix + name
            yield from closed_places(node.get("properties", {}), f"{prefix}{name}/properties/")


def disagreements(schema: Json, known: dict[str, set[str]]) -> Iterator[str]:
    """`known` has the reader's names for each place."""
    places = set(closed_places(schema["$defs"]))
    for place in sorted(places ^ set(known)):
        yield f"{place}: " + ("has no probe" if place in places else "is not a closed set of names")
    for place in sorted(places & set(known)):
        node = follow(schema, f"#/$defs/{place}")
        named = set(node.get("enum") or node["properties"]) - {None}
        for name in sorted(known[place] - named):
            yield f"{place}: tilebench takes '{name}', but the schema does not"
        for name in sorted(named - known[place]):
            yield f"{place}: the schema takes '{name}', but tilebench does not"


def reader_problems(cases: Json, devices: Json) -> list[str]:
    of_cases = {
        place: listed_names(refusal(probe)) | UNLISTED.get(place, set())
        for place, probe in CASE_PROBES.items()
    }
    of_devices = {
        place: listed_names(device_refusal(probe)) for place, probe in DEVICE_PROBES.items()
    } | {family: stored_constants(family) for family in FAMILIES}
    return [
        *(f"case.schema.json: {each}" for each in disagreements(cases, of_cases)),
        *(f"device.schema.json: {each}" for each in disagreements(devices, of_devices)),
    ]


def without_comments(text: str) -> str:
    pattern = r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/'
    return re.sub(pattern, lambda match: match[1] or "", text, flags=re.DOTALL)


def documents(path: Path) -> Iterator[Json]:
    """A file's document; of a page, those in its blocks that are marked `json`."""
    text = path.read_text()
    for each in re.findall(r"(?s)```json\n(.*?)```", text) if path.suffix == ".md" else [text]:
        yield json.loads(without_comments(each))


def repository_files() -> list[Path]:
    patterns = [
        "profiles/devices/*.json",
        "profiles/suites/*.json",
        "docs/**/*.json",
        "docs/**/*.md",
    ]
    return [ROOT / "README.md", *sorted(path for each in patterns for path in ROOT.glob(each))]


def main() -> int:
    cases, devices = (
        json.loads((SCHEMAS / f"{name}.schema.json").read_text()) for name in ("case", "device")
    )
    for schema in (cases, devices):
        Draft202012Validator.check_schema(schema)
    files = [Path(name) for name in sys.argv[1:]]
    problems = [] if files else reader_problems(cases, devices)
    named = [(str(path), each) for path in files or repository_files() for each in documents(path)]
    if not files:
        named.append(("profiles/validation/rows", ask("validate", "--print-cases")))
    for name, document in named:
        is_device = isinstance(document, dict) and {"extends", "family"} & document.keys()
        validator = Draft202012Validator(devices if is_device else cases)
        if error := exceptions.best_match(validator.iter_errors(document)):
            problems.append(f"{name}: {error.json_path}: {error.message}")
    print("\n".join(problems) or f"schemas: {len(named)} documents are valid")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
