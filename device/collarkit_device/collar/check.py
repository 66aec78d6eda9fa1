"""The `check` request, with which `collarkit doctor` tests a board. It is imported on demand."""

import os

from ..viper import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..link import Link
    from . import Collar
    from .radio import Schedule

_NO_RADIO = const(0)
_RADIO_WORKS = const(1)
_RADIO_FAILED = const(2)


def _storage_works(folder: str) -> bool:
    path, written = folder + "/check.bin", os.urandom(32)
    try:
        with open(path, "wb") as file:
            file.write(written)
        with open(path, "rb") as file:
            found = file.read()
        os.remove(path)
    except OSError:
        return False
    return found == written


def serve_check(collar: "Collar", schedule: "Schedule | None", link: "Link") -> None:
    chip_id, stored = collar.tracker.sensor.chip_id(), _storage_works(collar.board.folder)
    radio = _NO_RADIO
    if schedule:
        radio = _RADIO_WORKS if schedule.wake() else _RADIO_FAILED
    link.send("check", collar.board.reset_cause, chip_id, int(stored), radio)
