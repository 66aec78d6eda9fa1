"""The MicroPython collar's answer to `check`."""

import pytest

from collarkit.emulation.simulated import SimulatedCollar
from collarkit.emulation.uno import Fault
from collarkit.link.connection import Mode
from support.collar import ARCHIE, SIMPLE, by_usb
from support.micropython import RealCollar

POWER_ON, LSM6DSOX = 1, 0x6C


def check(collar):
    return [int(field) for field in by_usb(collar).request("check").fields]


@pytest.mark.parametrize(
    ("model", "identity", "radio"), [(SIMPLE, ARCHIE, 1), (SIMPLE, None, 0), (None, None, 0)]
)
def test_a_working_collar_classroom_or_lesson_passes(model, identity, radio, tmp_path):
    collar = RealCollar(model, identity, tmp_path)
    collar.run(10)
    assert check(collar) == [POWER_ON, LSM6DSOX, 1, radio]
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("fault", [Fault.UNPOWERED, Fault.BUS_SHORTED])
def test_each_broken_part_is_reported(fault, tmp_path):
    collar = SimulatedCollar.of(SIMPLE, ARCHIE, tmp_path)
    collar.run(10)
    collar.set_fault(fault)
    collar.board.radio.broken = True
    (tmp_path / "check.bin").mkdir()
    collar.run(1)
    assert check(collar) == [POWER_ON, 0, 0, 2]


def test_the_sensor_is_named_while_it_is_not_being_read():
    collar = SimulatedCollar.of(SIMPLE, None)
    by_usb(collar).set_mode(Mode.REPLAYING)
    assert check(collar)[1] == LSM6DSOX
