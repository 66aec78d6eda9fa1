"""The radio's encryption in both firmwares, against eavesdropping, replay and tampering."""

import hmac
import struct
from itertools import pairwise

import numpy as np
import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESCCM

from collarkit.link.connection import Connection, Refused
from collarkit.link.keys import Untrusted, unlock
from collarkit_device.link.protocol import decode, encode
from collarkit_device.link.session import Session
from support.collar import ARCHIE, Air, fetch


class Overheard(Air):
    from_collar = to_collar = b""

    def read(self, timeout_s):
        self.from_collar += (data := super().read(timeout_s))
        return data

    def write(self, data):
        self.to_collar += data
        super().write(data)


class ByTheBook:
    """A computer written from docs/protocol.md, with none of our own encrypting code."""

    def __init__(self, collar):
        self.collar, self.air = collar, Air(collar)
        plain, ours = Connection(self.air), bytes(range(12))
        nonces = plain.request("challenge").data("nonce") + ours
        proof, keys = (
            hmac.digest(bytes.fromhex(ARCHIE.key), letter + nonces, "sha256")
            for letter in (b"H", b"K")
        )
        self.proof = encode("prove", ours, proof)
        plain.request("prove", ours, proof)
        self.to_collar, self.from_collar = AESCCM(keys[:16], 8), AESCCM(keys[16:], 8)

    def record(self, number, *fields, cipher=None):
        header = struct.pack("<I", number)
        sealed = (cipher or self.to_collar).encrypt(header + bytes(9), encode(*fields), header)
        escapes = {0xC0: b"\xdb\xdc", 0xDB: b"\xdb\xdd"}
        return b"\xc0" + b"".join(escapes.get(b, bytes([b])) for b in header + sealed) + b"\xc0"

    def send(self, data):
        """Returns the number and the name of each reply."""
        self.air.write(data)
        self.collar.run(0.1)
        replies = []
        for frame in filter(None, b"".join(self.collar.receive_packets()).split(b"\xc0")):
            record = frame.replace(b"\xdb\xdc", b"\xc0").replace(b"\xdb\xdd", b"\xdb")
            text = self.from_collar.decrypt(record[:4] + bytes(9), record[4:], record[:4])
            replies.append((int.from_bytes(record[:4], "little"), decode(text)[1]))
        return replies


def test_a_listener_reads_nothing_after_the_proof(start, diary):
    collar = start()
    collar.run(130)
    connection = Connection(air := Overheard(collar))
    unlock(connection, ARCHIE)
    air.from_collar = air.to_collar = b""
    assert fetch(connection, diary).minutes == 4
    for heard in (air.from_collar, air.to_collar):
        assert len(heard) > 200
        assert not any(word in heard for word in (b"@1 ", b"minutes", b"status"))


def test_a_replayed_or_reflected_record_is_refused(start):
    computer = ByTheBook(start())
    first, later = computer.record(1, "hello"), computer.record(0xC0DB, "status")
    assert computer.send(first + first) == [(1, "hello")]
    assert computer.send(computer.record(2, "hello", cipher=computer.from_collar)) == []
    assert computer.send(later) == [(2, "status")]
    assert computer.send(first + later + computer.record(3, "hello")) == []


def test_a_record_with_any_bit_changed_is_refused(start):
    computer = ByTheBook(start())
    assert computer.send(computer.record(1, "hello")) == [(1, "hello")]
    for turn in range(32):
        number = 0xC0 + 0x10000 * turn  # so that there is an escape to damage too
        record = computer.record(number, "bye")
        at = turn % len(record)
        for bit in range(8):
            changed = record[:at] + bytes([record[at] ^ 1 << bit]) + record[at + 1 :]
            assert computer.send(changed + b"\x00") == []
        assert computer.send(computer.record(number + 1, "hello")) == [(turn + 2, "hello")]


def test_plain_text_is_refused_after_the_proof_and_ignored_after_the_first_record(start):
    computer = ByTheBook(start())
    with pytest.raises(Refused, match="locked"):
        Connection(computer.air).request("status")
    first = computer.record(1, "hello")
    assert computer.send(first) == [(1, "hello")]
    assert computer.send(encode("status") + encode("bye") + computer.proof + first) == []
    assert computer.send(computer.record(2, "hello")) == [(2, "hello")]


def test_replays_do_not_keep_the_radio_on(start):
    computer = ByTheBook(collar := start())
    first = computer.record(1, "hello")
    for _ in range(16):
        computer.air.write(first + computer.proof)
        collar.run(1)
    assert not collar.state.connected


def test_a_whole_visit_cannot_be_played_again(start):
    collar = start()
    with Connection(air := Overheard(collar)) as connection:
        unlock(connection, ARCHIE)
        connection.request("status")
    again = Air(collar)
    again.write(air.to_collar)
    collar.run(1)
    said = b"".join(collar.receive_packets()).splitlines()
    assert [decode(line)[1] for line in said] == ["challenge", "error"]


def test_the_computer_never_falls_back_to_plain_text(start):
    class Released(Overheard):
        """The first firmware's challenge had a nonce and no version."""

        def read(self, timeout_s):
            return encode("challenge", bytes(12)) if super().read(timeout_s) else b""

    with pytest.raises(Untrusted, match="by USB and run `collarkit flash`"):
        unlock(Connection(air := Released(start())), ARCHIE)
    assert air.to_collar.lstrip() == encode("challenge")


def test_the_computer_takes_only_new_and_authentic_records_however_they_are_cut():
    rng = np.random.default_rng(0)
    one, other = rng.bytes(16), rng.bytes(16)
    collar, computer = Session(one, other), Session(other, one)
    texts = [rng.bytes(length) for length in range(1, 200)]
    records = [collar.seal(text) for text in texts]
    heard = b""
    for index, record in enumerate(records):
        changed = bytearray(record)
        changed[rng.integers(1, len(record) - 1)] ^= 1 << int(rng.integers(8))
        heard += changed + record + records[rng.integers(index + 1)] + computer.seal(b"echo")
    cuts = [0, *sorted(rng.integers(len(heard), size=2000)), len(heard)]
    assert b"".join(computer.open(heard[a:b]) for a, b in pairwise(cuts)) == b"".join(texts)


def test_halves_of_two_lines_are_not_joined_when_the_records_between_are_withheld():
    collar, computer = Session(bytes(16), bytes(16)), Session(bytes(16), bytes(16))
    first, _, third = map(collar.seal, (b"@1 one", b" end\n@1 two", b" end\n"))
    assert computer.open(first + third) == b"@1 one\n end\n"
