"""A modelled port. What the computer sends waits in `inward`, and the collar's in `outward`."""

_QUEUE_BYTES = 65536


class Port:
    def __init__(self) -> None:
        self.inward = self.outward = b""

    def read(self) -> bytes:
        data, self.inward = self.inward[:256], self.inward[256:]
        return data

    def write(self, data: bytes) -> None:
        if len(self.outward) < _QUEUE_BYTES:
            self.outward += data
