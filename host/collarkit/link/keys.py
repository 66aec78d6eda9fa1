"""Proving a collar's key over the radio, in both directions, and encrypting all that follows."""

import hmac
import secrets
from contextlib import suppress

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.collar import Collar
from collarkit_device.link import protocol
from collarkit_device.link.air import NONCE_BYTES, RADIO_VERSION
from collarkit_device.link.session import Session

from .connection import Connection, Refused
from .transport import LinkLost, Transport

_GOODBYES = 4
_GOODBYE_S = 0.25


class Untrusted(CollarError):
    """What answered cannot be shown to be this collar, or cannot keep the link private."""


class WrongKey(Untrusted):
    def __init__(self, collar: Collar) -> None:
        super().__init__(
            f"What answered as {collar.name} does not share this computer's key. If it is yours, "
            "flash it again over USB."
        )


class EncryptedTransport:
    """Carries the lines in a session's records, over another transport."""

    def __init__(self, plain: Transport, session: Session) -> None:
        self.name, self.now_s = plain.name, plain.now_s
        self._plain, self._session, self._closed = plain, session, False

    def read(self, timeout_s: float) -> bytes:
        deadline_s = self.now_s() + timeout_s
        while not (text := self._session.open(self._plain.read(timeout_s))):
            if (timeout_s := deadline_s - self.now_s()) <= 0:
                break
        return text

    def write(self, data: bytes) -> None:
        self._plain.write(self._session.seal(data))

    def close(self) -> None:
        """Lets the collar end the link. If we did, it would spend its battery waiting for us."""
        if self._closed:
            return
        self._closed = True
        try:
            with suppress(LinkLost):
                for _ in range(_GOODBYES):
                    self.write(protocol.encode("bye"))
                    deadline_s = self.now_s() + _GOODBYE_S
                    while (left_s := deadline_s - self.now_s()) > 0:
                        self._plain.read(left_s)
        finally:
            self._plain.close()


def unlock(connection: Connection, collar: Collar) -> None:
    """After this, all that the connection carries is encrypted and authenticated."""
    challenge = connection.request("challenge")
    if not challenge.has("version") or challenge.word("version") != str(RADIO_VERSION):
        raise Untrusted(
            f"{collar.name} has firmware from another version of collarkit, so the radio link "
            "cannot be encrypted. Plug it in by USB and run `collarkit flash`, which collects its "
            "log first."
        )
    ours = secrets.token_bytes(NONCE_BYTES)

    def sign(letter: bytes) -> bytes:
        return hmac.digest(
            bytes.fromhex(collar.key), letter + challenge.data("nonce") + ours, "sha256"
        )

    try:
        reply = connection.request("prove", ours, sign(b"H"))
    except Refused as error:
        raise WrongKey(collar) from error
    if not hmac.compare_digest(reply.data("proof"), sign(b"C")):
        raise WrongKey(collar)
    keys = sign(b"K")
    connection.transport = EncryptedTransport(connection.transport, Session(keys[16:], keys[:16]))
