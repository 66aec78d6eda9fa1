"""The line protocol's framing, for both ends. docs/protocol.md describes it.

@1 name field field*CRC
"""

from binascii import a2b_base64, b2a_base64

VERSION = 1


def crc16(data: bytes) -> int:
    """CRC-16/CCITT-FALSE."""
    crc = 0xFFFF
    for byte in data:
        top = (crc >> 8) ^ byte
        top ^= top >> 4
        crc = ((crc << 8) ^ (top << 12) ^ (top << 5) ^ top) & 0xFFFF
    return crc


def encode(*fields: "str | int | bytes", ending: bytes = b"\n") -> bytes:
    """Makes a line: words as they are, numbers in decimal, and bytes in base64 unless empty."""
    body = f"@{VERSION}".encode()
    for field in fields:  # with no list of words, a full heap need hold only two copies of the line
        if not isinstance(field, bytes):
            body += f" {field}".encode()
        elif field:
            body += b" " + b2a_base64(field)[:-1]
    return body + (f"*{crc16(body):04X}".encode() + ending)


def decode(line: bytes) -> "list[str] | None":
    """The version, the name and the fields; or None for text or a damaged line."""
    start = line.rfind(b"@")  # an "@" starts a new line, so drop anything before it
    line = line[start:].rstrip(b"\r\n")
    body = line[:-5]
    if start < 0 or len(body) < 4 or line[-5:] != f"*{crc16(body):04X}".encode():
        return None
    return body[1:].decode().split(" ") if all(32 <= byte < 127 for byte in body) else None


def field_bytes(field: str) -> bytes:
    """Raises ValueError if it is not base64."""
    return a2b_base64(field)
