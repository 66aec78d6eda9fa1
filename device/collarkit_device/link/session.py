"""The radio's encrypted records, for both ends of one connection. docs/protocol.md describes them.

A record is its number, the encrypted text and a tag, framed as in SLIP (RFC 1055). So it does not
matter how the radio cuts the bytes into packets, and a damaged record costs only itself.
"""

from struct import pack, unpack

from ..viper import const

try:
    from .ccm import AESCCM, InvalidTag
except ImportError:  # on a computer
    from cryptography.exceptions import InvalidTag  # type: ignore[assignment]
    from cryptography.hazmat.primitives.ciphers.aead import AESCCM  # type: ignore[assignment]

_END, _ESCAPE = b"\xc0", b"\xdb"
_ESCAPED_END, _ESCAPED_ESCAPE = b"\xdb\xdc", b"\xdb\xdd"
_TAG_BYTES = const(8)
_LONGEST_RECORD = const(2048)  # with its escapes


def _escaped(record: bytes) -> bytes:
    return record.replace(_ESCAPE, _ESCAPED_ESCAPE).replace(_END, _ESCAPED_END)


class Session:
    """Encrypts outgoing records and decrypts incoming ones, with a key for each direction."""

    def __init__(self, receiving_key: bytes, sending_key: bytes) -> None:
        self._receiving = AESCCM(receiving_key, _TAG_BYTES)
        self._sending = AESCCM(sending_key, _TAG_BYTES)
        self._received = self._sent = 0  # the number of the last record, each way
        self._unfinished = b""

    def seal(self, text: bytes) -> bytes:
        """Returns the next record. Its nonce is its number, with zeros after it."""
        self._sent += 1
        number = pack("<I", self._sent)
        sealed = self._sending.encrypt(number + bytes(9), text, number)
        return _END + _escaped(number + sealed) + _END

    def open(self, data: bytes) -> bytes:
        """Takes bytes from the radio, and returns the text of each authentic, new record."""
        if not data:
            return b""
        frames = (self._unfinished + data).split(_END)
        self._unfinished = frames.pop()[:_LONGEST_RECORD]
        return b"".join([self._open(frame) for frame in frames])

    def _open(self, frame: bytes) -> bytes:
        record = frame.replace(_ESCAPED_END, _END).replace(_ESCAPED_ESCAPE, _ESCAPE)
        if len(record) <= 4 + _TAG_BYTES or _escaped(record) != frame:
            return b""
        header = record[:4]
        (number,) = unpack("<I", header)
        if number <= self._received:
            return b""
        try:
            text = self._receiving.decrypt(header + bytes(9), record[4:], header)
        except InvalidTag:
            return b""
        # A long line spans several records. If some were missed, end the current line, so that its
        # start is not joined to the end of another.
        missed, self._received = number > self._received + 1, number
        return b"\n" + text if missed else text
