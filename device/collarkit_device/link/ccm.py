"""Authenticated encryption: AES in CCM mode (RFC 3610), on MicroPython's own AES.

This is the twin of ck_ccm.c. It has the names that the `cryptography` package uses, which takes
its place on a computer. A nonce has 13 bytes, and a header at least one.
"""

from hashlib import sha256
from struct import pack

from cryptolib import aes

from ..viper import const

_ECB = const(1)
_CBC = const(2)


class InvalidTag(Exception):
    pass


def _padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % 16)


def _xor(data: bytes, stream: bytes) -> bytes:
    """XORs the bytes as two big integers, since a loop over them would be far slower."""
    count = len(data)
    mixed = int.from_bytes(data, "big") ^ int.from_bytes(stream[:count], "big")
    return mixed.to_bytes(count, "big")


class AESCCM:
    def __init__(self, key: bytes, tag_length: int) -> None:
        self._key, self._tag_bytes, self._cipher = key, tag_length, aes(key, _ECB)

    def _key_stream(self, nonce: bytes, count: int) -> bytes:
        """One block for the tag, then enough for this many bytes."""
        counters = [pack(">B13sH", 1, nonce, block) for block in range((count + 31) // 16)]
        return bytes(self._cipher.encrypt(b"".join(counters)))

    def _tag(self, nonce: bytes, text: bytes, header: bytes, stream: bytes) -> bytes:
        flags = 0x41 | (self._tag_bytes - 2) << 2  # there is a header, and lengths take two bytes
        head = pack(">B13sHH", flags, nonce, len(text), len(header)) + header
        mac = aes(self._key, _CBC, bytes(16)).encrypt(_padded(head) + _padded(text))[-16:]
        return _xor(mac[: self._tag_bytes], stream)

    def encrypt(self, nonce: bytes, text: bytes, header: bytes) -> bytes:
        stream = self._key_stream(nonce, len(text))
        return _xor(text, stream[16:]) + self._tag(nonce, text, header, stream)

    def decrypt(self, nonce: bytes, data: bytes, header: bytes) -> bytes:
        ciphertext, tag = data[: -self._tag_bytes], data[-self._tag_bytes :]
        stream = self._key_stream(nonce, len(ciphertext))
        text = _xor(ciphertext, stream[16:])
        # Compare hashes, so that the time taken reveals nothing about the right tag.
        if sha256(tag).digest() != sha256(self._tag(nonce, text, header, stream)).digest():
            raise InvalidTag
        return text
