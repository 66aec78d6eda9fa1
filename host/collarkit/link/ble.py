"""A collar over Bluetooth Low Energy, through bleak."""

import asyncio
import time
from collections.abc import Coroutine, Iterable
from contextlib import suppress
from typing import Any, TypeVar

import bleak
from bleak.backends.device import BLEDevice
from bleak.backends.scanner import AdvertisementData
from bleak.exc import BleakError

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.collar import Collar

from .transport import LinkLost

TO_COLLAR = "6e400002-b5a3-f393-e0a9-e50e24dcca9e"
FROM_COLLAR = "6e400003-b5a3-f393-e0a9-e50e24dcca9e"
PACKET_BYTES = 20
_FAILURES = (BleakError, OSError, EOFError)
Result = TypeVar("Result")


class NotInRange(LinkLost):
    """No wanted collar had its radio on."""


class NoBluetooth(CollarError):
    def __init__(self, reason: Exception) -> None:
        # With no system bus, Linux's own words are only "No such file or directory".
        why = "its service is not running" if isinstance(reason, FileNotFoundError) else reason
        super().__init__(
            f"Bluetooth cannot be used ({why}). Turn it on, and let this terminal use it; or "
            "plug the collar in by USB."
        )


def check_adapter() -> None:
    """Scans for a moment, since nothing less shows that we are allowed to."""
    try:
        asyncio.run(bleak.BleakScanner.find_device_by_filter(lambda *_: True, timeout=0.5))
    except _FAILURES as error:
        raise NoBluetooth(error) from error


class BleTransport:
    """Connects to the first of these collars that it hears."""

    def __init__(self, collars: Iterable[Collar], scan_s: float) -> None:
        self._wanted = {f"ck-{collar.id}": collar for collar in collars}
        self._runner = asyncio.Runner()
        self._packets: asyncio.Queue[bytes] = asyncio.Queue()
        try:
            self._client = self._runner.run(self._connect(scan_s))
        except BaseException:
            self._runner.close()
            raise

    def _is_wanted(self, _: BLEDevice, advertised: AdvertisementData) -> bool:
        if collar := self._wanted.get(advertised.local_name or ""):
            self.collar, self.name = collar, f"the radio ({collar.name})"
        return collar is not None

    async def _connect(self, scan_s: float) -> bleak.BleakClient:
        try:
            device = await bleak.BleakScanner.find_device_by_filter(self._is_wanted, timeout=scan_s)
        except _FAILURES as error:
            raise NoBluetooth(error) from error
        if not device:
            raise NotInRange("No collar was heard. Bring it near, and turn it over three times.")
        client = bleak.BleakClient(device)
        try:
            await client.connect()
            await client.start_notify(
                FROM_COLLAR, lambda _, data: self._packets.put_nowait(bytes(data))
            )
        except _FAILURES as error:
            with suppress(*_FAILURES):
                await client.disconnect()
            raise self._lost() from error
        return client

    def _lost(self) -> LinkLost:
        return LinkLost(f"{self.collar.name} went out of reach. Bring it nearer, and try again.")

    def _run(self, work: Coroutine[Any, Any, Result]) -> Result:
        try:
            return self._runner.run(work)
        except _FAILURES as error:
            raise self._lost() from error

    async def _read(self, timeout_s: float) -> bytes:
        with suppress(TimeoutError):
            return await asyncio.wait_for(self._packets.get(), timeout_s)
        if not self._client.is_connected:
            raise self._lost()
        return b""

    def read(self, timeout_s: float) -> bytes:
        return self._run(self._read(timeout_s))

    def write(self, data: bytes) -> None:
        for at in range(0, len(data), PACKET_BYTES):
            packet = data[at : at + PACKET_BYTES]
            self._run(self._client.write_gatt_char(TO_COLLAR, packet, response=False))

    def now_s(self) -> float:
        return time.time()

    def close(self) -> None:
        if self._wanted:
            self._wanted = {}
            with suppress(LinkLost):
                self._run(self._client.disconnect())
            self._runner.close()
