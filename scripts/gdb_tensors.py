"""What `tilebench debug` loads into gdb: its breakpoints, and printers that show tensors' values.

harness/commands/debug gives the plan in the environment, and keeps `tilebench_debug` up to date.
"""

import json
import os
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gdb  # type: ignore

PLAN = json.loads(os.environ["TILEBENCH_GDB_PLAN"])
OUTCOME = Path(os.environ["TILEBENCH_DEBUGGEE"])
FATAL_SIGNALS = ("SIGSEGV", "SIGBUS", "SIGFPE", "SIGILL", "SIGABRT")
FIRST_PASS, ENTRY_PASS = 0, 2
SI_TKILL = -6  # the code of a signal that raise() sent
# As chip/device/space.h numbers them.
SPACES = ["GM", "shared", "resident", "L1", "L0A", "L0B", "L0C", "UB", "BT", "private"]
# The memory of each TPosition that is not in UB.
POSITIONS = {1: "L1", 2: "L0A", 3: "L1", 4: "L0B", 5: "L1", 6: "BT", 7: "L0C", 13: "L1"}
# How many elements to show where a tensor or a pointer does not say how long it is.
UNKNOWN_LENGTH = 16


def debug_word(index: int) -> int:
    return int(gdb.parse_and_eval(f"((long long*)&tilebench_debug)[{index}]"))


def local_pointer(space: int, offset: int, element: Any) -> Any:
    return gdb.Value(debug_word(2 + space) + offset).cast(element.pointer())


class Elements:
    def __init__(self, title: str, first: Any, count: int) -> None:
        self.title, self.first, self.count = title, first, count

    def to_string(self) -> str:
        return self.title

    def display_hint(self) -> str:
        return "array"

    def children(self) -> Iterator[tuple[str, Any]]:
        for index in range(self.count):
            value = (self.first + index).dereference()
            is_byte = value.type.sizeof == 1 and value.type.strip_typedefs().is_scalar
            yield str(index), int(value) if is_byte else value


class Float16:
    def __init__(self, bits: int, is_bfloat: bool) -> None:
        packed = struct.pack("<I", bits << 16) if is_bfloat else struct.pack("<H", bits)
        self.value = struct.unpack("<f" if is_bfloat else "<e", packed)[0]

    def to_string(self) -> str:
        return f"{self.value:.5g}"


def local_tensor(value: Any, element: Any) -> Elements:
    address = value["address_"]
    space, offset = (
        SPACES.index(POSITIONS.get(int(address["logicPos"]), "UB")),
        int(address["bufferAddr"]),
    )
    if offset < 0:
        return Elements("LocalTensor without a buffer", None, 0)
    count = int(address["dataLen"]) // element.sizeof
    title = f"LocalTensor of {count} at {SPACES[space]} + {offset}"
    return Elements(title, local_pointer(space, offset, element), count)


def global_tensor(value: Any) -> Elements:
    first, count = value["pointer_"], int(value["size_"])
    if int(first) == 0:
        return Elements("GlobalTensor without a buffer", None, 0)
    title = f"GlobalTensor of {count}" if count else "GlobalTensor of unknown size"
    return Elements(title, first, count or UNKNOWN_LENGTH)


def printer_for(value: Any) -> Elements | Float16 | None:
    kind = value.type.strip_typedefs().unqualified()
    name = kind.tag or ""
    if name.startswith("AscendC::LocalTensor<"):
        return local_tensor(value, kind.template_argument(0))
    if name.startswith("AscendC::GlobalTensor<"):
        return global_tensor(value)
    if name.startswith("tilebench::ascendc::detail::Float16Bits<"):
        return Float16(int(value["bits"]), "kBfloat16" in str(kind.template_argument(0)))
    # chip/emulator/hooks.cpp gives the form of a __ubuf__ pointer.
    if kind.code == gdb.TYPE_CODE_PTR and int(value) >> 52 == 8:
        space, offset = int(value) >> 48 & 0xF, int(value) & 0xFFFFFFFF
        first = local_pointer(space, offset, kind.target())
        return Elements(f"{SPACES[space]} + {offset}", first, UNKNOWN_LENGTH)
    return None


class BlockBreakpoint(gdb.Breakpoint):  # type: ignore
    """Stops in one pass over the case, on one block or, given -1, on any."""

    def __init__(self, place: str, in_pass: int, block: int) -> None:
        super().__init__(place)
        self.in_pass, self.block = in_pass, block

    def stop(self) -> bool:
        return debug_word(1) == self.in_pass and self.block in (-1, debug_word(0))


def is_users(frame: Any) -> bool:
    """The user's files are those with relative names, from gdb's working folder."""
    source = frame.find_sal().symtab
    if source is None or os.path.isabs(source.filename):
        return False
    return os.path.exists(source.filename)


def show_kernel_frame(event: Any) -> None:
    """A finding's trap or a crash stops deep in tilebench, below the frame that the user wants."""
    if isinstance(event, gdb.BreakpointEvent):
        print(f"On block {debug_word(0)}.")
        return
    was_raised = int(gdb.parse_and_eval("$_siginfo.si_code")) == SI_TKILL
    if not was_raised and not isinstance(event, gdb.SignalEvent):
        return  # the user is stepping
    frame = gdb.newest_frame()
    while frame is not None and not is_users(frame):
        frame = frame.older()
    if frame is not None:
        print(f"On block {debug_word(0)}:")
        frame.select()
        gdb.execute("frame")


def record_crash(how: str) -> None:
    """A kernel that dies cannot report it, so this writes its outcome, unless that is an error."""
    if OUTCOME.exists() and not OUTCOME.read_bytes().startswith(b"error"):
        OUTCOME.write_text(f"error: crash: the kernel {how}")


def check_stop(event: Any) -> None:
    if isinstance(event, gdb.SignalEvent) and event.stop_signal in FATAL_SIGNALS:
        record_crash(f"died of {event.stop_signal}")


def check_exit(event: Any) -> None:
    """The user's `kill` or `quit` gives neither a signal nor a status."""
    signal = gdb.convenience_variable("_exitsignal")
    if signal is not None:
        record_crash(f"died of signal {int(signal)}")
    elif getattr(event, "exit_code", 0) != 0:
        record_crash(f"did not finish: its process exited with {event.exit_code}")


def set_breakpoints(event: Any) -> None:
    """Waits for the kernel's library, in which they lie."""
    if not event.new_objfile.filename.endswith("/kernel.so"):
        return
    gdb.events.new_objfile.disconnect(set_breakpoints)
    OUTCOME.touch()  # which shows that gdb could run both this script and the program
    block = PLAN["block"]
    for line in PLAN["breaks"]:
        BlockBreakpoint(line, FIRST_PASS, block)
    if not PLAN["breaks"]:
        BlockBreakpoint(PLAN["entry"], FIRST_PASS if block >= 0 else ENTRY_PASS, max(block, 0))


gdb.pretty_printers.append(printer_for)
gdb.events.stop.connect(show_kernel_frame)
gdb.events.stop.connect(check_stop)
gdb.events.exited.connect(check_exit)
gdb.events.new_objfile.connect(set_breakpoints)
gdb.execute("set breakpoint pending on")
gdb.execute("set confirm off")
gdb.execute("set print frame-arguments none")
gdb.execute("set print inferior-events off")
gdb.execute("set print thread-events off")
