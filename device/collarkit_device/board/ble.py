"""The Nordic UART service, through aioble. Importing this fails on a board with no Bluetooth."""

import asyncio

import aioble
from bluetooth import UUID

from ..collar.radio import ADVERTISING, CONNECTED, DROPPED
from ..viper import const

_UUID = "6e40000{}-b5a3-f393-e0a9-e50e24dcca9e"
_ADVERTISE_EVERY_US = const(100000)
_LONGEST_PACKET = const(244)
_QUEUE_BYTES = const(2048)  # nearly a second of a recording


class Ble:
    """Implements `hardware.Radio`."""

    def __init__(self) -> None:
        self.state = DROPPED
        self._unsent = b""
        self._task: asyncio.Task[None] | None = None

    def on(self, name: str) -> bool:
        # Turning the radio off forgets the service, so it is made anew.
        service = aioble.Service(UUID(_UUID.format(1)))
        # Packets gather in its buffer until they are read, so none is lost between two polls.
        self._inward = aioble.BufferedCharacteristic(
            service,
            UUID(_UUID.format(2)),
            write=True,
            write_no_response=True,
            max_len=256,
            append=True,
        )
        self._outward = aioble.Characteristic(service, UUID(_UUID.format(3)), notify=True)
        try:
            aioble.register_services(service)
        except OSError:
            return False
        self._name = name
        self.advertise()
        return True

    def advertise(self) -> None:
        self.state, self._unsent = ADVERTISING, b""
        self._task = asyncio.create_task(self._accept())

    async def _accept(self) -> None:
        try:
            # `advertise` returns None if it is cancelled.
            self._connection = await aioble.advertise(_ADVERTISE_EVERY_US, name=self._name)
            if self._connection:
                self.state = CONNECTED
                await self._connection.disconnected(timeout_ms=None)
        except OSError:
            pass  # as when it stops advertising after the radio has gone off
        self.state = DROPPED

    def off(self) -> None:
        self.state = DROPPED
        if self._task:
            self._task.cancel()
            self._task = None
        aioble.stop()

    def read(self) -> bytes:
        self._send()  # `read` is called at every poll, so this keeps the queue moving
        return bytes(self._inward.read())

    def write(self, data: bytes) -> None:
        """Never blocks. If the queue is full the data is dropped, and the computer asks again."""
        if len(self._unsent) < _QUEUE_BYTES:
            self._unsent += data
        self._send()

    def _send(self) -> None:
        while self._unsent and self.state == CONNECTED and self._connection.is_connected():
            size = min((self._connection.mtu or 23) - 3, _LONGEST_PACKET)
            try:
                self._outward.notify(self._connection, self._unsent[:size])
            except OSError:  # its buffers are full, or the link has just gone
                return
            self._unsent = self._unsent[size:]
