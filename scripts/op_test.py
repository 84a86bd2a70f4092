"""ascend-boost-comm's `op_test` module, over tilebench. See docs/reference/projects.md."""

from __future__ import annotations

import importlib
import json
import logging
import os
import re
import shlex
import subprocess
import sys
import tempfile
import unittest
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

Tensor = Any  # torch's, or a NumPy array

DEVICE = os.environ.get("TILEBENCH_DEVICE", "ascend910b2")
FORMATS = {-1: "ND", 0: "NCHW", 1: "NHWC", 2: "ND", 3: "NC1HWC0", 29: "FRACTAL_NZ"}
SEARCH_DEPTH = 5  # in folders, both up from the test and down to the operator


def program() -> str:
    """The tilebench that this file was installed or built with, or else the one on the PATH."""
    if "TILEBENCH" in os.environ:
        return os.environ["TILEBENCH"]
    for root in list(Path(os.path.abspath(__file__)).parents)[5:6]:
        for place in (root / "bin/tilebench", root / "tilebench"):
            if place.is_file():
                return str(place)
    return "tilebench"


def tilebench(*arguments: str, envs: dict[str, str] | None = None) -> Any:
    """What a command prints as JSON. A refusal fails the test, in the command's words."""
    command = [program(), *arguments, "--json"]
    environment = {**os.environ, **(envs or {})}
    done = subprocess.run(command, capture_output=True, text=True, env=environment, check=False)
    if done.returncode not in (0, 1) or not done.stdout:
        raise AssertionError(done.stderr.strip() or f"tilebench exited with {done.returncode}")
    return json.loads(done.stdout)


def find_operator(name: str, test_file: Path) -> Path:
    """The folder whose CMakeLists.txt adds that operation: the nearest to the test."""
    named = os.environ.get("TILEBENCH_MKI_OPS")
    roots = [Path(named)] if named else list(test_file.resolve().parents)[:-1][:SEARCH_DEPTH]
    adds_it = re.compile(rb"^\s*add_operation\s*\(\s*%s\s" % re.escape(name.encode()), re.M)
    for root in roots:
        patterns = ["*/" * depth + "CMakeLists.txt" for depth in range(SEARCH_DEPTH)]
        scripts = [script for pattern in patterns for script in root.glob(pattern)]
        found = [script.parent for script in scripts if adds_it.search(script.read_bytes())]
        if len(found) > 1:
            places = " and ".join(map(str, found))
            raise LookupError(f"{name} is in {places}; set TILEBENCH_MKI_OPS to one of them")
        if found:
            return found[0].resolve()
        if (root / ".git").exists():
            break
    raise LookupError(f"found no add_operation({name} ...); set TILEBENCH_MKI_OPS to its folder")


def attrs_of(folder: Path, name: str, given: dict[str, Any]) -> dict[str, Any]:
    """As the vendor's module does, this passes over a key that the OpParam lacks."""
    definition = tilebench("list", str(folder), "--op", name, "--device", DEVICE)["project"]
    types = {attr["name"]: attr["type"] for attr in definition["attrs"]}
    for key in given.keys() - types.keys():
        warnings.warn(f"{name}'s OpParam has no member '{key}' that can be set", stacklevel=4)
    known = {key: value for key, value in given.items() if key in types}
    return {key: bool(value) if types[key] == "bool" else value for key, value in known.items()}


def is_torch(tensor: Tensor) -> bool:
    return hasattr(tensor, "detach")


def save(tensor: Tensor, file: Path) -> dict[str, Any]:
    """Writes a tensor as a .npy file, and gives its entry in a case."""
    dtype = str(tensor.dtype).replace("torch.", "")
    if is_torch(tensor):
        tensor = tensor.detach().cpu()
        tensor = (tensor.float() if dtype == "bfloat16" else tensor).numpy()
    importlib.import_module("numpy").save(file, tensor)
    return {"file": str(file), "dtype": dtype}


def load(file: Path, like: Tensor) -> Tensor:
    array = importlib.import_module("numpy").load(file)
    return sys.modules["torch"].from_numpy(array).to(like.dtype) if is_torch(like) else array


def get_soc_name() -> str:
    """The vendor's name for the family of TILEBENCH_DEVICE."""
    family = re.match(r"ascend(310[pb]|950)", DEVICE)
    return "Ascend" + (family[1].upper() if family else "910B")


def only_soc(*names: str) -> Callable[[Any], Any]:
    return unittest.skipIf(get_soc_name() not in names, f"only for {' and '.join(names)}")


def skip_soc(name: str) -> Callable[[Any], Any]:
    return unittest.skipIf(get_soc_name() == name, f"not for {name}")


only_910a = only_soc("Ascend910A")
only_910b = only_soc("Ascend910B")
only_310b = only_soc("Ascend310B")
only_310p = only_soc("Ascend310P")
only_310p_and_910a = only_soc("Ascend310P", "Ascend910A")
skip_910a = skip_soc("Ascend910A")
skip_310b = skip_soc("Ascend310B")


class OpTest(unittest.TestCase):
    """A subclass defines golden_calc and golden_compare, and calls set_param and execute."""

    format_default, format_nchw, format_nhwc, format_nd = -1, 0, 1, 2
    format_nc1hwc0, format_nz = 3, 29
    support_soc: Sequence[str] = ()

    golden_calc: Callable[[Sequence[Tensor]], Sequence[Tensor]]
    golden_compare: Callable[[Sequence[Tensor], Sequence[Tensor]], Any]

    def set_param(self, op_name: str, op_param: dict[str, Any] | None) -> None:
        self.op_desc: dict[str, Any] = {"opName": op_name, "specificParam": op_param}

    def set_input_formats(self, formats: Sequence[int]) -> None:
        self.op_desc["input_formats"] = formats

    def set_output_formats(self, formats: Sequence[int]) -> None:
        self.op_desc["output_formats"] = formats

    def set_support_910b(self) -> None:
        self.support_soc = [*self.support_soc, "Ascend910B"]

    def set_support_310p(self) -> None:
        self.support_soc = [*self.support_soc, "Ascend310P"]

    def set_support_910b_only(self) -> None:
        self.support_soc = ["Ascend910B"]

    def set_support_310p_only(self) -> None:
        self.support_soc = ["Ascend310P"]

    def execute(
        self,
        in_tensors: Sequence[Tensor],
        out_tensors: Sequence[Tensor],
        envs: dict[str, str] | None = None,
    ) -> None:
        """An output starts with the values given. A number there stands for that input."""
        if self.support_soc and get_soc_name() not in self.support_soc:
            self.skipTest(f"only for {' and '.join(self.support_soc)}")
        with tempfile.TemporaryDirectory() as scratch:
            outputs = self._run(Path(scratch), in_tensors, out_tensors, envs)
        golden = self.golden_calc(in_tensors)
        self.assertTrue(self.golden_compare(outputs, golden), "golden_compare rejects the outputs")

    def _run(
        self,
        scratch: Path,
        in_tensors: Sequence[Tensor],
        out_tensors: Sequence[Tensor],
        envs: dict[str, str] | None,
    ) -> list[Tensor]:
        name = self.op_desc["opName"]
        folder = find_operator(name, Path(sys.modules[type(self).__module__].__file__ or "."))
        inputs = {f"in{at}": save(x, scratch / f"in{at}.npy") for at, x in enumerate(in_tensors)}
        outputs: dict[str, Any] = {}
        like = []
        # Without outputs, the operator works on its inputs.
        for at, tensor in enumerate(out_tensors or range(len(in_tensors))):
            if isinstance(tensor, int):
                outputs[f"in{tensor}"] = {}
                like.append(in_tensors[tensor])
            else:
                init = save(tensor, scratch / f"out{at}.npy")
                entry = {"shape": list(tensor.shape), "dtype": init["dtype"], "init": init["file"]}
                outputs[f"out{at}"] = entry
                like.append(tensor)
        for entries, key in ((inputs, "input_formats"), (outputs, "output_formats")):
            for entry, number in zip(entries.values(), self.op_desc.get(key, ())):  # noqa: B905
                entry["format"] = FORMATS[number]

        case = {
            "name": "test",
            "project": str(folder),
            "op": name,
            "device": DEVICE,
            "attrs": attrs_of(folder, name, self.op_desc["specificParam"] or {}),
            "inputs": inputs,
            "outputs": outputs,
        }
        (scratch / "case.json").write_text(json.dumps(case))
        options = shlex.split(os.environ.get("TILEBENCH_OPTIONS", ""))
        command = ["run", str(scratch / "case.json"), "--dump", "--out", str(scratch / "run")]
        result = self.run_result = tilebench(*command, *options, envs=envs)["cases"][0]
        for finding in result["findings"]:
            if finding["severity"] == "warning":
                warnings.warn(f"{finding['kind']}: {finding['message']}", stacklevel=3)
        errors = [each for each in result["findings"] if each["severity"] == "error"]
        # The values are for golden_compare to judge, so tilebench calls the case unverified.
        if errors or result["status"] != "unverified":
            reasons = [f"{each['kind']}: {each['message']}" for each in errors]
            self.fail("\n".join([f"{folder}:", *(reasons or [result["message"]])]))
        logging.info("%s: %.2f us, modelled", folder, result["warm_us"])
        dumped = scratch / "run/tensors/test"
        return [load(dumped / f"{output}.npy", like[at]) for at, output in enumerate(outputs)]
