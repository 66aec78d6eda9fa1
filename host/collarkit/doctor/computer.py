"""Checks of this computer. Each tool is really run, since one that is installed may not work."""

import platform
import tempfile
from collections.abc import Callable, Iterator
from importlib.metadata import version
from pathlib import Path

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.boards import NANO_33_IOT, UNO
from collarkit_codegen.targets.arduino import build
from collarkit_codegen.toolchain import run_tool

from ..home import home
from ..link import usb
from ..link.collars import known_collars
from .finding import Finding, Outcome


def describe_computer() -> str:
    return (
        f"collarkit {version('collarkit')}, Python {platform.python_version()}, "
        f"{platform.platform(terse=True)}, {platform.machine()}"
    )


def _own_folder() -> str:
    try:
        with tempfile.TemporaryFile(dir=home()):
            count = len(known_collars())
    except OSError as error:
        raise CollarError(
            f"collarkit cannot write to its folder ({error.strerror}). Fix that folder's "
            "permissions, or name another in COLLARKIT_HOME."
        ) from error
    return f"It can be written, and holds the keys of {count} collar{'s' * (count != 1)}."


def _lightgbm() -> str:
    from ..training.estimators import load_lightgbm

    load_lightgbm()
    return f"LightGBM {version('lightgbm')} loads."


def _version_of(tool: str, option: str = "--version") -> str:
    return run_tool(tool, [option]).strip().partition("\n")[0]


def _arduino_cli() -> str:
    build.check_can_flash(NANO_33_IOT)
    return _version_of(build.CLI, "version")


def _uno_tools() -> str:
    build.check_can_flash(UNO)
    with tempfile.TemporaryDirectory() as scratch:
        sketch = Path(scratch, "Empty", "Empty.ino")
        sketch.parent.mkdir()
        sketch.write_text("void setup() {}\nvoid loop() {}\n", encoding="ascii")
        build.build_sketch(sketch, UNO, Path(scratch, "build"))
    return "An empty sketch builds."


def _micropython_tools() -> str:
    from mpy_cross import mpy_cross

    return f"mpremote {version('mpremote')}; {_version_of(mpy_cross)}"


def _simavr() -> str:
    from ..emulation.simavr import load_simavr

    load_simavr()
    return "simavr builds and loads."


def _interpreter() -> str:
    from ..emulation.interpreter import about

    return f"MicroPython {about()[0]}"


def _bluetooth() -> str:
    from ..link.ble import check_adapter

    check_adapter()
    return "It can scan."


def _boards() -> str:
    if not (ports := usb.board_ports()):
        raise CollarError("None is plugged in. If one is, try a USB cable that carries data.")
    return f"{', '.join(ports)}. Check one with `collarkit doctor --port {ports[0]}`."


# Each check's subject, a function that tries it and describes the result, and the outcome to report
# if that function raises.
_CHECKS: tuple[tuple[str, Callable[[], str], Outcome], ...] = (
    ("Own folder", _own_folder, Outcome.FAILED),
    ("Train", _lightgbm, Outcome.MISSING),
    ("Flash a Nano", _arduino_cli, Outcome.MISSING),
    ("Flash an UNO", _uno_tools, Outcome.MISSING),
    ("Flash MicroPython", _micropython_tools, Outcome.MISSING),
    ("Emulate a Nano", lambda: _version_of("cc"), Outcome.MISSING),
    ("Verify a Nano", lambda: _version_of("arm-none-eabi-gcc"), Outcome.MISSING),
    ("Emulate an UNO", _simavr, Outcome.MISSING),
    ("Verify MicroPython", _interpreter, Outcome.MISSING),
    ("Bluetooth", _bluetooth, Outcome.MISSING),
    ("Boards on USB", _boards, Outcome.MISSING),
)


def check_computer() -> Iterator[Finding]:
    for subject, attempt, if_it_fails in _CHECKS:
        try:
            yield Finding(subject, Outcome.OK, attempt())
        except CollarError as error:
            yield Finding(subject, if_it_fails, str(error))
