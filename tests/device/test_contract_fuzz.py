"""Both ends of the protocol, fed damaged and nonsensical lines."""

from contextlib import suppress

import numpy as np
import pytest

from collarkit.diary.store import Diary
from collarkit.emulation.direct import DirectTransport
from collarkit.link.capture import Capture
from collarkit.link.connection import Connection
from collarkit.link.messages import Message
from collarkit.link.minutes import collect
from collarkit_codegen.errors import CollarError
from collarkit_device.link import protocol
from support.collar import by_air, by_usb

NAMES = ["hello", "class", "mode", "feed", "live", "status", "minutes", "prove", "challenge", ""]
NAMES += ["legend"]


def odd_field(rng):
    kinds = [
        lambda: int(rng.integers(4)),
        lambda: int(rng.choice([255, 256, 65536, 2**32 - 1, 2**32, 10**18])),
        lambda: rng.bytes(int(rng.choice([1, 5, 6, 12, 32, 48, 54]))),
        lambda: str(rng.choice(["", "-1", "=", "====", "A", "*", "1 ", "é", "9" * 70])),
    ]
    return kinds[rng.integers(len(kinds))]()


def odd_line(rng):
    line = bytearray(
        protocol.encode(str(rng.choice(NAMES)), *(odd_field(rng) for _ in range(rng.integers(4))))
    )
    if rng.random() < 0.2:
        at = int(rng.integers(len(line)))
        line[at : at + int(rng.integers(3))] = rng.bytes(int(rng.integers(100)))
    return bytes(line)


@pytest.mark.parametrize("way", ["usb", "air"])
def test_the_collar_survives_and_says_only_whole_lines(start, way):
    nano, rng = start(), np.random.default_rng(0)
    nano.run(130)
    connection = by_usb(nano) if way == "usb" else by_air(nano)
    heard = b""
    for _ in range(3000):
        good = [("mode", 2), ("feed", 1, rng.bytes(48))][rng.integers(2)]
        line = protocol.encode(*good) if rng.random() < 0.05 else odd_line(rng)
        connection.transport.write(line)
        heard += connection.transport.read(0.005)
    lines = heard.split(b"\n")[:-1]
    assert len(lines) > 1000
    assert all(map(protocol.decode, lines))
    assert {"error", "feed", "class", "minutes"} <= {protocol.decode(line)[1] for line in lines}
    nano.run(1)
    connection.transport.read(0)
    assert connection.hello().classes == 6


class Liar(DirectTransport):
    """Changes a field of some replies, and gives them a good checksum."""

    def __init__(self, board, rng):
        super().__init__(board)
        self.rng = rng

    def read(self, timeout_s):
        lines = []
        for _, *words in map(protocol.decode, super().read(timeout_s).splitlines()):
            if self.rng.random() < 0.15:
                at = self.rng.integers(len(words))
                words[at : at + 1] = [odd_field(self.rng)][: self.rng.integers(4)]
            lines.append(protocol.encode(*words))
        return b"".join(lines)


@pytest.mark.parametrize("firmware", ["nano33iot"])
def test_the_computer_gives_a_message_or_a_whole_minute(start, tmp_path):
    nano, rng, failures = start(), np.random.default_rng(0), 0
    nano.run(300)
    for attempt in range(150):
        with Diary(tmp_path / f"{attempt}.sqlite") as diary:
            connection = Connection(Liar(nano, rng))
            try:
                collect(connection, connection.hello(), diary)
            except CollarError:
                failures += 1
            sums = diary._db.execute("SELECT sum(seconds) FROM totals GROUP BY minute").fetchall()
            assert set(sums) <= {(60,)}
    assert 20 < failures < 130


def test_any_bytes_decode_and_any_block_is_taken_or_refused(tmp_path):
    rng, capture = np.random.default_rng(0), Capture(tmp_path / "r.csv", 104)
    for attempt in range(3000):
        assert protocol.decode(rng.bytes(attempt % 40)) is None
        fields = [
            odd_field(rng) if rng.random() < 0.3 else good
            for good in (1, attempt, 0, rng.bytes(12))
        ]
        if words := protocol.decode(protocol.encode("samples", *fields)):
            with suppress(CollarError):
                capture.add(Message("samples", words[2:], attempt / 104))
    capture.finish()
    assert (tmp_path / "r.csv").read_text().count("\n") == capture.samples + 1 > 1000
