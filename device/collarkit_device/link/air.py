"""One connection over the radio: a proof of the key in plain text, and then encrypted records.

The computer is trusted from its first authentic record, and from then on plain text is ignored. So
it can repeat its proof if the reply was lost. But once records have been exchanged, a repeated
proof cannot restart their numbering, which would reuse nonces under the same keys.
"""

from hashlib import sha256
from os import urandom

from ..viper import const
from . import data
from .session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..hardware import Radio
    from . import Link

RADIO_VERSION = 2
NONCE_BYTES = const(12)


def hmac(key: bytes, message: bytes) -> bytes:
    """HMAC-SHA-256, for a key of at most 64 bytes."""
    for pad in (0x36, 0x5C):
        message = sha256(bytes([b ^ pad for b in key + bytes(64 - len(key))]) + message).digest()
    return message


class Air:
    """A port over one connection, which encrypts once the computer is trusted."""

    def __init__(self, radio: "Radio", key: bytes, salt: bytes) -> None:
        """`salt` differs for each connection, so the nonce does too even if `urandom` is poor."""
        self._radio, self._key = radio, key
        self.trusted = False
        self._session: Session | None = None
        self._nonce = hmac(self._key, b"N" + urandom(16) + salt)[:NONCE_BYTES]

    def read(self) -> bytes:
        heard = self._radio.read()
        text = self._session.open(heard) if self._session else b""
        if text and not self.trusted:
            self.trusted = True
            return b"@\n" + text  # the empty line discards any unfinished plain-text request
        return text if self.trusted else heard

    def write(self, text: bytes) -> None:
        self._radio.write(self._session.seal(text) if self._session and self.trusted else text)

    def answer_untrusted(self, link: "Link", words: "list[str]") -> None:
        if words[0] == "challenge":
            link.send("challenge", self._nonce, RADIO_VERSION)
        elif words[0] == "prove" and (proof := self._prove(words)):
            link.send("prove", proof)
        else:
            link.send("error", "locked")

    def _sign(self, letter: bytes, their_nonce: bytes) -> bytes:
        """The HMAC of a letter and both nonces.

        The computer's proof, the collar's proof and the session's keys each use a different letter,
        so that none can stand in for another.
        """
        return hmac(self._key, letter + self._nonce + their_nonce)

    def _prove(self, words: "list[str]") -> bytes:
        """Returns the collar's own proof, or nothing if the computer's is wrong."""
        try:
            nonce, given = data(words, 1, NONCE_BYTES), data(words, 2, 32)
        except ValueError:
            return b""
        # Compare hashes, so that the time taken reveals nothing about the right proof.
        right = sha256(given).digest() == sha256(self._sign(b"H", nonce)).digest()
        if not right or len(nonce) != NONCE_BYTES:
            return b""
        keys = self._sign(b"K", nonce)
        self._session = Session(keys[:16], keys[16:])
        return self._sign(b"C", nonce)
