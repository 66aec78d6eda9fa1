"""Putting the firmware on a MicroPython board, and starting it."""

import tempfile
from contextlib import suppress
from pathlib import Path

from collarkit_codegen.errors import CollarError
from collarkit_codegen.targets.micropython import mpy_install
from collarkit_codegen.targets.micropython.mpy_export import compile_for, export_files

from . import collars
from .connection import Connection, Hello, OtherVersion, Silent
from .flash import Flashing
from .usb import UsbTransport

_SOFT_RESET = b"\x02\x04"  # Ctrl-B leaves the raw REPL, where main.py would not run; then Ctrl-D
_STARTING_S = 60  # a MicroPython board may have all the source to compile


def _present_micropython(port: str) -> Hello | None:
    with Connection(UsbTransport(port)) as connection, suppress(Silent, OtherVersion):
        return connection.hello()
    return None


def flash_micropython(job: Flashing) -> None:
    port, say = job.port, job.say
    # The log survives, but the board's clock is about to restart. A contact now dates its minutes.
    if present := _present_micropython(port):
        present.check(job.board, None)
        if present.simulated:  # it has no REPL, through which to copy files
            raise CollarError(
                f"The board on {port} is emulated, and cannot be flashed. Start it again with the "
                "model that you want: `collarkit emulate MODEL --board micropython`."
            )
        job.collect_log()
    try:
        found = mpy_install.probe(port)
        collar = job.collar_for(found.collar_id)
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch) / "collar"
            export_files(job.model, folder, collar, classroom=job.classroom)
            compiled = compile_for(folder / "lib", found.mpy)
            if collar:
                collars.save_collar(collar)
            mpy_install.install(folder, port, found)
    except BaseException:
        with suppress(CollarError), Connection(UsbTransport(port)) as connection:
            connection.transport.write(_SOFT_RESET)  # so that what it ran before runs again
        raise
    if found.main_copy:
        say(f"The board's own main.py is kept there, as {found.main_copy}.")
    if not compiled:
        say("mpy-cross does not match its MicroPython, so it has source, which needs more memory.")
    _start_main(port)
    job.confirm(port, collar)
    if collar and not found.has_radio:
        say("It has no aioble, so no radio. With Bluetooth, `mpremote mip install aioble` adds it.")


def _start_main(port: str) -> None:
    """Restarts the board, and waits until main.py answers or stops with an error."""
    with Connection(transport := UsbTransport(port)) as connection:
        transport.write(_SOFT_RESET)
        said, deadline_s = b"", transport.now_s() + _STARTING_S
        while transport.now_s() < deadline_s:
            said += (heard := transport.read(0.5))
            run, at_prompt, _ = said.partition(b"soft reboot")[2].partition(b"\nMicroPython ")
            if b" hello micropython" in run:
                return
            if at_prompt:
                reason = run.decode(errors="replace").strip().rpartition("\n")[2][:200]
                raise CollarError(
                    f"The files are on the board, but its main.py stopped ({reason!a}). To change "
                    "its pins, run `mpremote edit collar_settings.py`, and reset it."
                )
            if not heard:
                connection.send("hello")
