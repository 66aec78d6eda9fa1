from pathlib import Path
from types import SimpleNamespace

import pytest

from collarkit.emulation.simavr import SOURCES
from collarkit_codegen.targets.arduino.export import LIBRARY
from collarkit_codegen.toolchain import run_tool
from support.native import SANITIZED, STRICT, run_program

DAY = 1440


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    program, library = tmp_path_factory.mktemp("rig") / "rig", LIBRARY / "src"
    sources = [
        library / "collar/ck_log.c",
        library / "common/ck_crc.c",
        SOURCES / "nano" / "nano_flash.c",
    ]
    flags = [*SANITIZED, *STRICT, "-I", library, "-I", SOURCES / "nano", "-o", program]
    run_tool("cc", [*flags, Path(__file__).with_name("log_rig.c"), *sources])

    def run(counters, busy, minutes, restart_every=0, cut_every=0):
        output = run_program(program, [counters, busy, minutes, restart_every, cut_every])
        return SimpleNamespace(
            **dict(zip(("held", "erases", "cuts"), map(int, output.split()), strict=True))
        )

    return run


@pytest.mark.parametrize(
    ("counters", "busy", "days"), [(19, 19, 2), (19, 3, 8), (6, 2, 16), (39, 39, 1), (52, 38, 1)]
)
def test_how_many_days_it_holds_and_that_it_lasts_five_years(rig, counters, busy, days):
    got = rig(counters, busy, 30 * DAY, restart_every=DAY)
    assert days * DAY <= got.held < 30 * DAY
    assert got.erases * 5 * 365.25 / 30 < 10_000


@pytest.mark.parametrize(
    ("counters", "busy", "minutes", "cut_every"),
    [(6, 1, 700, 3), (19, 8, 1500, 12), (39, 39, 2500, 14), (52, 52, 2500, 14)],
)
def test_a_power_cut_at_any_write_or_erase_loses_at_most_that_minute(
    rig, counters, busy, minutes, cut_every
):
    assert rig(counters, busy, minutes, cut_every=cut_every).cuts > 300  # the rig checks after each


def test_a_restart_after_every_minute_loses_nothing(rig):
    assert rig(6, 1, 400, restart_every=1).held == 400
