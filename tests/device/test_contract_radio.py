"""When a collar's radio is on, and whom it answers, whichever firmware it has."""

import hmac

import numpy as np
import pytest

from collarkit.emulation.uno import Fault
from collarkit.link.connection import Connection, Mode, Refused
from collarkit.link.keys import WrongKey, unlock
from collarkit.link.minutes import ask_status
from collarkit.link.transport import LinkLost
from collarkit_codegen.spec.collar import Collar
from collarkit_device.link.protocol import encode
from support.collar import ARCHIE, MOTION_HZ, Air, bouts, by_air, by_usb, turning_over


@pytest.mark.parametrize("stranger", [False, True], ids=["alone", "a stranger always connects"])
def test_it_is_on_for_under_2_percent(start, stranger):
    collar = start()
    collar.set_fault(Fault.UNPOWERED)  # only so that the hour passes sooner
    while collar.seconds < 3600:
        collar.run(2000, until_advertising=True)
        if stranger:
            collar.connect()
        while collar.state.connected or collar.state.advertising:
            collar.send_packet(encode("challenge"))
            collar.run(1)
    collar.run(2000, until_advertising=True)
    assert 0.015 < collar.state.radio_us / collar.state.now_us <= 0.02
    assert collar.state.radio_name == b"ck-0badcafe"


def test_an_owner_who_falls_silent_does_not_leave_it_on_or_recording(start):
    collar = start()
    by_air(collar).set_mode(Mode.RECORDING)
    collar.run(16)
    assert not collar.state.connected
    connection = by_usb(collar)
    connection.request("live", 1)
    collar.run(4)
    assert {event.name for event in connection.events(1)} == {"label"}


@pytest.mark.parametrize(
    ("motion", "wakes"),
    [
        (turning_over(3), True),
        (turning_over(3, pause_s=0.55, turn_s=0.3), True),
        (turning_over(3, pause_s=1.7, turn_s=1), True),
        (turning_over(2), False),
        (turning_over(6, pause_s=4), False),
        (turning_over(12, pause_s=0), False),
        (bouts(("jump", 30)) * 3 - [0, 0, 2], False),
    ],
    ids=["as told", "quickly", "slowly", "twice", "rolling over", "tumbling", "shaking"],
)
def test_the_gesture_wakes_it_at_once(start, motion, wakes):
    collar = start()
    collar.run(20)
    collar.play(motion, MOTION_HZ)
    collar.run(30, until_advertising=True)
    assert (collar.state.advertising, collar.state.lit) == (wakes, wakes)
    if wakes:
        assert collar.seconds - 20 < len(motion) / MOTION_HZ - 100 + 1.5
        collar.run(25)
        assert by_air(collar).hello().collar_id == ARCHIE.id


@pytest.mark.parametrize(
    "asked",
    [("hello",), ("status",), ("minutes", 0), ("class", 0), ("live", 1), ("mode", 1), ("bye",)],
)
def test_without_the_key_nothing_is_read_or_changed(start, asked):
    collar = start()
    stranger = Connection(Air(collar))
    with pytest.raises(Refused, match="locked"):
        stranger.request(*asked)
    collar.run(5)
    assert collar.receive_packets() == []


def test_the_wrong_key_is_refused(start):
    with pytest.raises(WrongKey):
        by_air(start(), Collar(name="x", id=ARCHIE.id, key="5b" + ARCHIE.key[2:]))


def test_a_proof_is_good_once_and_a_connection_is_not_inherited(start):
    collar, key = start(), bytes.fromhex(ARCHIE.key)
    nonces = set()
    owner = Connection(Air(collar))
    nonces.add(nonce := owner.request("challenge").data("nonce"))
    proof = ("prove", bytes(12), hmac.digest(key, b"H" + nonce + bytes(12), "sha256"))
    owner.request(*proof)
    unlock(owner, ARCHIE)
    owner.request("live", 1)
    for between in (collar.disconnect, collar.reset, getattr(collar, "upload", collar.reset)):
        between()
        collar.run(0.1)
        stranger = Connection(Air(collar))
        nonces.add(stranger.request("challenge").data("nonce"))
        for asked in (proof, ("hello",)):
            with pytest.raises(Refused):
                stranger.request(*asked)
        collar.run(3)
        assert collar.receive_packets() == []
    assert len(nonces) == 4


def test_the_computer_does_not_believe_a_collar_without_the_key(start):
    class Impostor(Air):
        def read(self, timeout_s):
            data = super().read(timeout_s)
            return encode("prove", bytes(32)) if data.startswith(b"@1 prove") else data

    with pytest.raises(WrongKey):
        unlock(Connection(Impostor(start())), ARCHIE)


def test_the_key_is_proved_through_lost_and_damaged_packets(start):
    collar, rng, proved = start(), np.random.default_rng(1), 0
    for _ in range(10):
        try:
            with by_air(collar, damage=0.05, rng=rng) as connection:
                proved += connection.hello().collar_id == ARCHIE.id
        except LinkLost:
            pass
    assert proved >= 9


def test_after_the_owners_link_drops_it_advertises_at_once_for_half_a_minute(start):
    collar = start()
    by_air(collar).set_mode(Mode.RECORDING)
    collar.disconnect()
    collar.run(0.05)
    assert collar.state.advertising
    collar.run(25)
    assert by_air(collar).hello().collar_id == ARCHIE.id
    assert collar.seconds < 30
    collar.disconnect()
    collar.run(31)
    rested_from_s = collar.seconds
    collar.run(2000, until_advertising=True)
    assert collar.seconds - rested_from_s == pytest.approx(290, abs=2)


def test_a_visit_that_ends_well_turns_it_off_at_once(start):
    collar = start()
    with by_air(collar) as connection:
        connection.hello()
    collar.run(20)
    assert collar.state.radio_us < 2e6


@pytest.mark.parametrize("firmware", ["micropython"])  # the Nano's test of hangs covers this
def test_a_radio_that_does_not_start_is_reported_and_left_off(start):
    collar = start()
    collar.evaluate("setattr(board.radio, 'broken', True)")
    collar.run(200)
    assert ask_status(by_usb(collar)).radio_failed
    assert collar.state.radio_us < 1e6
