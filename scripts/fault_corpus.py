#!/usr/bin/env python3
"""Measures the judgement and triage on the kernels in scripts/corpus.

variants.json lists their sound variants, and their planted faults with the causes that are right.
A variant is its name, which begins with its kernel's, then any ranges of inputs (x=0:4), then the
types in which it is a fault, if it is not one in all. The seed draws the shapes and the data.

Exits with 1 unless no sound variant fails, 98% of the faults do, and triage gives the right line
or cause for 80% of the faults and a wrong one for at most 5%.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

CORPUS = Path(__file__).resolve().parent / "corpus"
DTYPES = ("float32", "float16", "bfloat16")
Json = dict[str, Any]


def name_hash(name: str) -> int:
    """As in switches.h."""
    value = 0
    for character in name:
        value = (value * 31 + ord(character)) % 1000003
    return value


def source_of(name: str) -> Path:
    kernel = name.split("_")[0]
    if kernel in ("rope", "softplus", "lse", "unit", "scores"):
        return CORPUS / "library.cpp"
    return CORPUS / ("cube.cpp" if kernel == "matmul" else "vector.cpp")


def make_case(variant: str, dtype: str, seed: int) -> Json:
    name, *words = variant.split()
    ranges = [word for word in words if "=" in word]
    kernel = name.split("_")[0]
    dice = random.Random(f"{variant} {dtype} {seed}")
    # Every length leaves a tail, and every block has several turns.
    tile = dice.choice((16, 32) if kernel == "attention" else (128, 256))
    n = tile * dice.randint(2, 5) + dice.choice((8,) if kernel == "attention" else (16, 48, 96))
    heights = {"matmul": (96, 128), "columns": (200, 333), "unit": (48, 64)}
    rows = dice.choice(heights.get(kernel, (13, 23, 37)))
    shapes = {
        "layernorm": {"x": [rows, n], "a": [n], "b": [n]},
        "rmsnorm": {"x": [rows, n], "a": [n]},
        "swiglu": {"x": [rows, n], "a": [rows, n]},
        "attention": {"x": [rows, 32], "a": [n, 32], "b": [n, 32]},
        "rope": {"x": [rows, n], "a": [rows, n], "b": [rows, n]},
        "scores": {"x": [rows, n], "a": [rows, n]},
        "unit": {"x": [rows, 256]},
        "matmul": {"x": [rows, n], "a": [32, n]},
    }.get(kernel, {"x": [rows, n]})
    inputs: Json = {key: {"shape": shape, "dtype": dtype} for key, shape in shapes.items()}
    for key, low, high in re.findall(r"(\w)=(\S+):(\S+)", " ".join(ranges)):
        inputs[key]["range"] = [float(low), float(high)]
    output = {"quantise": "int8", "static": "int8", "matmul": "float32"}.get(kernel, dtype)
    numbers = [("uint32", name_hash(kernel)), ("uint32", name_hash(name))]
    numbers += [("int32", rows), ("int32", n), ("int32", tile)]
    return {
        "name": re.sub(r"\W", "_", " ".join([name, *ranges, dtype])),
        "op": "custom",
        "seed": seed,
        "distribution": "normal",
        "inputs": inputs,
        "outputs": {"y": {"dtype": output}},
        "reference": f"{CORPUS}/golden.py:{kernel}",
        "kernel": {
            "source": str(source_of(name)),
            "entry": source_of(name).stem,
            "core": "cube" if kernel == "matmul" else "vector",
            "block_dim": dice.choice((2, 3)),
            "args": [key if key in inputs else None for key in "xab"]
            + ["y"]
            + [{"type": kind, "value": value} for kind, value in numbers],
        },
    }


def cases_of(variants: list[str], seed: int) -> list[tuple[str, Json]]:
    return [
        (variant, make_case(variant, dtype, seed))
        for variant in variants
        for dtype in [word for word in variant.split() if word in DTYPES] or DTYPES
    ]


def ask(tilebench: str, command: str, cases: list[Json], folder: Path) -> Json:
    """The command's JSON for these cases, whose files stay in the folder."""
    files = [folder / f"{case['name']}.json" for case in cases]
    for file, case in zip(files, cases, strict=True):
        file.write_text(json.dumps(case))
    call = [tilebench, command, *map(str, files), "--json"]
    done = subprocess.run(call, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        raise SystemExit(f"{command} of {files[0]} exits with {done.returncode}: {done.stderr}")
    document: Json = json.loads(done.stdout)
    return document


def grade(variant: str, causes: list[str], report: Json) -> str:
    name = variant.split()[0]
    lines = source_of(name).read_text().splitlines()
    site = report.get("site")
    right_line = site is not None and f'"{name}"' in lines[site["line"] - 1]
    if report["cause"] in causes:
        return "line and cause" if right_line else "cause only"
    if right_line:
        return "line only"
    return "no answer" if report["cause"] in ("unknown", "none") and site is None else "wrong"


def measure(tilebench: str, seed: int, pattern: str, folder: Path) -> bool:
    variants = json.loads((CORPUS / "variants.json").read_text())
    sound, faulty = (
        cases_of([variant for variant in variants[kind] if re.search(pattern, variant)], seed)
        for kind in ("sound", "faults")
    )
    run = ask(tilebench, "run", [case for _, case in sound + faulty], folder)
    results = {result["name"]: result for result in run["cases"]}
    counts = Counter[str]()
    for kind, cases, status in (("sound", sound, "pass"), ("faulty", faulty, "fail")):
        for _, case in cases:
            result = results[case["name"]]
            counts[kind] += result["status"] == status
            if result["status"] != status:
                print(f"{case['name']}: {kind}, but {result['status']}: {result['message']}")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        reports = list(pool.map(lambda pair: ask(tilebench, "triage", [pair[1]], folder), faulty))
    for (variant, case), report in zip(faulty, reports, strict=True):
        outcome = grade(variant, variants["faults"][variant].split(), report)
        counts[outcome] += 1
        if outcome != "line and cause":
            print(f"{case['name']}: {outcome}: {report['cause']}: {report['message']}", flush=True)

    grades = ("line and cause", "cause only", "line only", "no answer", "wrong")
    right = sum(counts[outcome] for outcome in grades[:3])
    print(f"\n{counts['sound']} of {len(sound)} sound variants pass")
    print(f"{counts['faulty']} of {len(faulty)} faults fail")
    print(f"triage is right for {right}:", ", ".join(f"{name} {counts[name]}" for name in grades))
    return (
        counts["sound"] == len(sound)
        and counts["faulty"] >= 0.98 * len(faulty)
        and right >= 0.8 * len(faulty)
        and counts["wrong"] <= 0.05 * len(faulty)
    )


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("tilebench", type=lambda path: str(Path(path).resolve()))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--filter", default="", help="a regular expression for the variants")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the cases")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if args.keep:
            args.keep.mkdir(parents=True)
        folder = (args.keep or Path(scratch)).resolve()
        return int(not measure(args.tilebench, args.seed, args.filter, folder))


if __name__ == "__main__":
    sys.exit(main())
