"""Calls the functions of a user's file for tilebench: run_reference.py FILE.

Descriptor 3 is a socket that carries one JSON object a line, each request and then its reply.
Tensors travel as .npy files. harness/runner/detail/reference_process.h describes the messages.
"""

from __future__ import annotations

import contextlib
import faulthandler
import functools
import importlib
import importlib.util
import inspect
import io
import json
import os
import select
import signal
import sys
import threading
import traceback
import warnings
from pathlib import Path
from types import FrameType, ModuleType
from typing import TYPE_CHECKING, Any

SOCKET = 3
SOURCE = Path(sys.argv[1])

if TYPE_CHECKING:  # the interpreter may be as old as 3.7
    from collections.abc import Callable

    Message = dict[str, Any]


class UnusableError(Exception):
    """The function, or what it returned, is not what a reference must be."""


@functools.lru_cache(maxsize=1)
def user_module() -> ModuleType:
    """Imported as a module beside it would be, so that its `__main__` part does not run."""
    sys.path[0] = str(SOURCE.parent)
    name = SOURCE.stem if SOURCE.stem not in sys.modules else "tilebench_reference"
    spec = importlib.util.spec_from_file_location(name, SOURCE)
    assert spec is not None and spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def find_function(name: str) -> Callable[..., Any]:
    module = user_module()
    function: Callable[..., Any] | None = module  # type: ignore[assignment]
    for part in name.split("."):
        function = getattr(function, part, None)
    if not callable(function):
        own = inspect.getmembers(module, inspect.isfunction)
        names = ", ".join(key for key, value in own if value.__module__ == module.__name__)
        raise UnusableError(f"there is no such function (the file has: {names or 'none'})")
    return function


def call_noting_line(call: Callable[[], Any], function: Callable[..., Any], reply: Message) -> Any:
    """Keeps the reply's `line` at the function's `def`, and then at the `return` that it took."""
    code = getattr(inspect.unwrap(function), "__code__", None)
    if code is None or code.co_filename != str(SOURCE):
        return call()
    reply["line"] = code.co_firstlineno

    def trace(frame: FrameType, event: str, _: object) -> Any:
        if frame.f_code is not code:
            return None
        frame.f_trace_lines = False
        if event == "return":
            reply["line"] = frame.f_lineno
        return trace

    sys.settrace(trace)
    try:
        return call()
    finally:
        sys.settrace(None)


def accepted(function: Callable[..., Any], defaults: Message, inputs: int) -> Message:
    """Those of an operator's default attributes for which the function has a keyword."""
    if not defaults:
        return {}
    parameters = list(inspect.signature(function).parameters.values())
    if any(each.kind is each.VAR_KEYWORD for each in parameters):
        return defaults
    names = [
        each.name
        for place, each in enumerate(parameters)
        if place >= inputs or each.kind is each.KEYWORD_ONLY
    ]
    return {name: value for name, value in defaults.items() if name in names}


def flattened(result: Any) -> list[Any]:
    """A list of numbers is one output, and a list of arrays is several."""
    is_several = isinstance(result, tuple) or (
        isinstance(result, list) and any(hasattr(item, "ndim") and item.ndim > 0 for item in result)
    )
    return [each for item in result for each in flattened(item)] if is_several else [result]


def in_order(result: Any, names: list[str]) -> list[Any]:
    if isinstance(result, dict):
        if set(result) != set(names):
            raise UnusableError(f"it returned {list(result)}, but the case's outputs are {names}")
        return [result[name] for name in names]
    if result is None:
        raise UnusableError("it returned nothing; return the outputs, rather than write them")
    return flattened(result)


def as_array(value: Any) -> Any:
    numpy = importlib.import_module("numpy")
    if hasattr(value, "detach"):
        value = value.detach().cpu()
        value = (value.float() if str(value.dtype) == "torch.bfloat16" else value).numpy()
    array = numpy.asarray(value)
    if array.dtype.name == "bfloat16":
        return array.astype("float32")
    if array.dtype.kind not in "biuf":
        raise UnusableError(f"it returned a {type(value).__name__} of {array.dtype}, not of reals")
    return array.astype("float64") if array.dtype.itemsize > 8 else array


def evaluate(request: Message, reply: Message) -> None:
    reply["imported"] = False
    numpy = importlib.import_module("numpy")
    torch = importlib.import_module("torch") if request["torch"] else None
    function = find_function(request["function"])
    reply["imported"] = True

    def load(path: str | list[str] | None) -> Any:
        if not isinstance(path, str):
            return path and [load(each) for each in path]
        return numpy.load(path) if torch is None else torch.from_numpy(numpy.load(path))

    inputs = [load(path) for path in request["inputs"]]
    attrs = {**accepted(function, request["defaults"], len(inputs)), **request["attrs"]}
    if "torch" in sys.modules:  # so that the tensors that the function makes go with the inputs
        sys.modules["torch"].set_default_dtype(getattr(sys.modules["torch"], request["precision"]))
    with contextlib.ExitStack() as muted:
        if request["precision"] != "float64":  # what it prints and warns of is shown once
            muted.enter_context(contextlib.redirect_stdout(io.StringIO()))
            muted.enter_context(warnings.catch_warnings())
            warnings.simplefilter("ignore")
        result = call_noting_line(lambda: function(*inputs, **attrs), function, reply)

    reply["outputs"] = []
    for index, value in enumerate(in_order(result, request["outputs"])):
        path = None if value is None else str(Path(request["folder"], f"output{index}.npy"))
        if path is not None:
            numpy.save(path, as_array(value))
        reply["outputs"].append(path)


def innermost_line(frames: traceback.StackSummary) -> int | None:
    return next((each.lineno for each in reversed(frames) if each.filename == str(SOURCE)), None)


def answer(request: Message) -> Message:
    reply: Message = {}
    try:
        evaluate(request, reply)
    except UnusableError as error:
        reply["error"] = str(error)
    except BaseException as error:  # noqa: BLE001 (sys.exit in the function is its fault too)
        frames = traceback.extract_tb(error.__traceback__)
        reply["error"] = f"{type(error).__name__}: {error}"
        reply["line"] = innermost_line(frames) or reply.get("line")
        if isinstance(error, SyntaxError) and error.filename == str(SOURCE):
            reply.update(error=f"SyntaxError: {error.msg}", line=error.lineno)
        elif innermost_line(frames) and frames[-1].filename != str(SOURCE):
            last = Path(frames[-1].filename)
            if last.parent == SOURCE.parent:
                reply["error"] += f" (raised at {last.name}:{frames[-1].lineno})"
        if "torch" in sys.modules and not request["torch"] and "ndarray" in reply["error"]:
            reply["error"] += '; for torch tensors, set reference.tensors to "torch"'
        reply["lacks_module"] = isinstance(error, ModuleNotFoundError) and not reply["imported"]
    return reply


def send(reply: Message) -> None:
    sys.stdout.flush()
    with open(SOCKET, "w", encoding="ascii", closefd=False) as socket:
        print(json.dumps(reply), file=socket)


def exit_with_tilebench() -> None:
    """It closes its end when it ends or stops waiting, and is then told where the function was."""
    hangup = select.poll()
    hangup.register(SOCKET, select.POLLRDHUP)
    hangup.poll()
    with contextlib.suppress(OSError):
        frame = sys._current_frames().get(threading.main_thread().ident or 0)
        send({"line": innermost_line(traceback.extract_stack(frame))})
    os._exit(0)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for tilebench to act on
    faulthandler.enable()
    os.set_inheritable(SOCKET, False)
    del sys.argv[0]  # a file that parses its arguments finds none
    threading.Thread(target=exit_with_tilebench, daemon=True).start()
    with open(SOCKET, encoding="utf-8", closefd=False) as requests:
        for line in requests:
            send(answer(json.loads(line)))


if __name__ == "__main__":
    main()
