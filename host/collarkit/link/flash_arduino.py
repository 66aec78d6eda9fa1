"""Building a sketch for an Arduino board, and uploading it."""

import tempfile
from pathlib import Path

from collarkit_codegen.errors import CollarError
from collarkit_codegen.targets.arduino import build
from collarkit_codegen.targets.arduino.export import export_sketch

from . import collars
from .connection import Connection, Hello, OtherVersion, Silent
from .flash import Flashing
from .usb import UsbTransport


def _present_firmware(port: str) -> Hello | None:
    with Connection(UsbTransport(port)) as connection:
        try:
            return connection.hello()
        except Silent:
            return None
        except OtherVersion as error:
            raise CollarError(
                f"The collar on {port} is from another collarkit, so its log cannot be collected "
                "before the upload wipes it. Upgrade collarkit."
            ) from error


def flash_arduino(job: Flashing) -> None:
    board = job.board
    UsbTransport(job.port).close()  # a busy port is named now, and more clearly than uploaders do
    present = _present_firmware(job.port) if board.has_log else None
    if present:
        present.check(board, None)
    collar = job.collar_for(present.collar_id if present else None)
    with tempfile.TemporaryDirectory() as scratch:
        sketch = export_sketch(job.model, board, Path(scratch) / "Collar", job.compiler, collar)
        job.say("Building the firmware. The first time, its downloads may take several minutes.")
        program = build.build_sketch(sketch, board, Path(scratch) / "build", show=True)
        # The upload wipes the log. Collecting it after the slow build loses the fewest minutes.
        if present:
            job.collect_log()
        if collar:
            collars.save_collar(collar)
        port = build.upload(sketch, program, board, job.port)
    job.confirm(port, collar)
