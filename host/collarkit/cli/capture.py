"""Commands that take raw samples from a board."""

from __future__ import annotations

import time
from pathlib import Path
from typing import TYPE_CHECKING

import click

from collarkit_codegen.errors import CollarError
from collarkit_codegen.output import check_file
from collarkit_codegen.spec.boards import BOARDS

from ..options import shared
from ..options.reading import sample_options
from ..recordings.options import Reading
from . import common
from .reading import note_reading

if TYPE_CHECKING:
    from ..link.connection import Connection
    from ..link.record import Plan

# Two rounds of this, less the start of each, give the minute of each class that `train` asks for.
_GUIDE_S = 35

radio_option = click.option("--collar", metavar="NAME", help="Reach this collar over the radio.")


def _connect(port: str | None, collar_name: str | None, scan_s: float = 330) -> Connection:
    from ..link.connection import Connection
    from ..link.usb import UsbTransport, find_port

    if not collar_name:
        return Connection(UsbTransport(port or find_port()))
    if port:
        raise CollarError("--port is for USB, and --collar for the radio. Give one of them.")
    from ..link.ble import BleTransport
    from ..link.collars import find_collar
    from ..link.keys import unlock

    collar = find_collar(collar_name)
    connection = Connection(BleTransport([collar], scan_s))
    try:
        unlock(connection, collar)
    except BaseException:
        connection.transport.close()
        raise
    return connection


def _first_connect(port: str | None, collar_name: str | None) -> Connection:
    if collar_name and not port:
        from ..link.collars import find_collar

        click.echo(
            f"Waiting for {find_collar(collar_name).name}. Turn it over three times to wake it."
        )
    return _connect(port, collar_name)


@click.command()
@click.option("-o", "output", type=shared.OUTPUT, metavar="CSV", required=True)
@common.port_option
@radio_option
@click.option(
    "--guide", metavar="A,B,...", help="Prompt for each of these activities, and label them."
)
@click.option(
    "--seconds",
    type=shared.Number(1, 86_400),
    help=f"In all, or with --guide for each activity.  [default: until Ctrl-C, or {_GUIDE_S}]",
)
@click.option("--rounds", type=click.IntRange(1, 100), default=2, help="Of --guide.  [default: 2]")
@click.option(
    "--pause", type=shared.Number(0, 600), default=5, help="To get ready.  [default: 5 s]"
)
@click.option("--sketch", is_flag=True, help="The board runs your own sketch, which prints rows.")
@click.option(
    "--baud", type=click.IntRange(2400, 4_000_000), help="Of --sketch.  [default: 115200]"
)
@shared.force_option
@sample_options
def record(
    output: Path,
    port: str | None,
    collar: str | None,
    guide: str | None,
    seconds: float | None,
    rounds: int,
    pause: float,
    sketch: bool,
    baud: int | None,
    force: bool,
    reading: Reading,
) -> None:
    """Capture raw samples from a board.

    With --sketch, any board will do: it only has to print a row of numbers for each sample. The
    rows are read as a file's would be, so --columns, --accel-unit and --gyro-unit apply.
    """
    check_file(output, force=force)
    if output.suffix.lower() != ".csv":
        raise CollarError("A recording is written as it comes, as CSV. End its name with .csv.")
    from ..link.record import Plan

    activities = _activities(guide)
    plan = Plan(seconds or (_GUIDE_S if activities else None), activities, rounds, pause)
    if sketch and collar:
        raise CollarError("A sketch of your own is read over USB. Give --sketch or --collar.")
    if sketch:
        _record_sketch(output, port, baud, plan, reading)
    elif baud or reading != Reading():
        raise CollarError("--baud and the options for reading rows only apply with --sketch.")
    else:
        _record_firmware(output, port, collar, plan)


def _record_sketch(
    output: Path, port: str | None, baud: int | None, plan: Plan, reading: Reading
) -> None:
    from ..link.sketch import SketchRecorder
    from ..link.usb import BAUD, UsbTransport, find_any_port

    name = port or find_any_port()

    def reopen() -> UsbTransport:
        time.sleep(1)
        return UsbTransport(name, baud or BAUD)

    recorder = SketchRecorder(reopen, output, plan, reading, click.echo)
    recording = recorder.run(UsbTransport(name, baud or BAUD))
    note_reading([recording])
    click.echo(
        f"Wrote {output}: {len(recording.values):,} samples at {recording.clock.rate_hz:.4g} Hz, "
        f"{len(recording.clock.runs) - 1} gaps."
    )


def _record_firmware(output: Path, port: str | None, collar: str | None, plan: Plan) -> None:
    from ..link.capture import Capture
    from ..link.collars import collar_with_id
    from ..link.connection import Silent
    from ..link.record import Recorder
    from .trace import Trace

    with _first_connect(port, collar) as connection:
        try:
            hello = connection.hello()
        except Silent as error:
            hint = "" if collar else " If your own program prints the samples, add --sketch."
            raise CollarError(f"{error}{hint}") from error
        board, known = BOARDS[hello.board], collar_with_id(hello.collar_id)

        def reconnect() -> Connection:
            time.sleep(1)
            return _connect(None if collar else connection.transport.name, collar, scan_s=10)

        capture = Capture(output, board.recording_rate_hz, known.calibration if known else None)
        trace = Trace()
        trace.say(f"Recording from the {board.title}. Ctrl-C stops.")
        Recorder(reconnect, capture, plan, trace).run(connection)
    trace.say(
        f"Wrote {output}: {capture.samples:,} samples, {capture.lost:,} lost on the way, "
        f"{capture.gaps} gaps."
    )


def _activities(guide: str | None) -> tuple[str, ...]:
    from collarkit_codegen.spec.model import check_class_name

    names = () if guide is None else tuple(" ".join(name.split()) for name in guide.split(","))
    try:
        for name in names:
            if check_class_name(name).startswith(("=", "+", "-", "@")):
                raise ValueError("a spreadsheet would take it for a formula")
    except ValueError as error:
        raise CollarError(
            f"--guide cannot use {name!r}: {error}. Give names such as resting,walking,playing."
        ) from error
    return names


@click.command()
@common.port_option
@radio_option
def calibrate(port: str | None, collar: str | None) -> None:
    """Measure a collar's sensor, laid still on each face."""
    from collarkit_codegen.spec.collar import GAIN_ONE

    from ..link.calibration import measure_calibration
    from ..link.collars import collar_with_id, save_collar

    with _first_connect(port, collar) as connection:
        hello = connection.hello()
        # An emulator may have a real collar's identity, whose calibration must not be replaced.
        known = None if hello.simulated else collar_with_id(hello.collar_id)
        if not known and not hello.simulated:
            raise CollarError(
                "This computer keeps calibrations only for collars that it has set up. Run "
                "`collarkit flash` first."
            )
        found = measure_calibration(connection, click.echo)
    common.print_table(
        [
            ("", "x", "y", "z"),
            ("offset, g", *(f"{value / 1000:.3f}" for value in found.offsets[:3])),
            ("gain", *(f"{value / GAIN_ONE:.3f}" for value in found.gains)),
            ("gyro bias, deg/s", *(f"{value / 10:.1f}" for value in found.offsets[3:])),
        ]
    )
    if not known:
        click.echo("That board is emulated, so nothing was saved.")
        return
    save_collar(known.model_copy(update={"calibration": found}))
    click.echo(
        f"Saved for {known.name}. Recordings use it now, and the collar after its next flash."
    )


COMMANDS = (record, calibrate)
