"""The radio's controller and a computer's Bluetooth stack, both Bumble's, and the air between.

Bumble passes a packet on at once. A real link carries only a few in each connection interval, and
none while the collar is out of range, so the collar's packets are held back here.
"""

import asyncio
import struct
from collections import deque
from typing import NamedTuple

from bumble import hci
from bumble.controller import Controller
from bumble.core import UUID
from bumble.device import Device, Peer
from bumble.host import Host
from bumble.link import LocalLink
from bumble.transport.common import AsyncPipeSink

from collarkit.emulation.nano import RadioLink
from collarkit.link.ble import FROM_COLLAR, TO_COLLAR

_COLLAR_ADDRESS, _COMPUTER_ADDRESS = "F0:F1:F2:F3:F4:F5", "A0:A1:A2:A3:A4:A5"
_BUFFERS, _BUFFER_BYTES = 10, 251
_SLOW_TIMEOUT_S = 9.6  # what the computer uses, unless the collar asks for another
_SIGNALLING, _PARAMETER_REQUEST = 5, 0x12


class Parameters(NamedTuple):
    """The connection parameters that the collar asks for."""

    shortest_interval_ms: float
    longest_interval_ms: float
    timeout_s: float


class _Loop(asyncio.SelectorEventLoop):
    """An event loop on the board's clock, which runs only during `take_turn`."""

    def __init__(self, chip):
        self.time = lambda: chip.now_us / 1e6
        super().__init__()

    def take_turn(self):
        while self._ready or (self._scheduled and self._scheduled[0].when() <= self.time()):
            self.call_soon(self.stop)
            self.run_forever()


class Bluetooth:
    def __init__(self, chip):
        self.loop, self._air = _Loop(chip), LocalLink()
        self.for_collar = bytearray()  # HCI packets that wait in the module
        self.notifications, self.advertisements = [], []
        self.in_range, self.asked_for = True, None
        self._radio = self._connection = None
        self._buffered, self._link = deque(), RadioLink()
        self._next_interval_s = self._heard_s = 0
        starting = self.loop.create_task(self._start_computer())
        self.loop.take_turn()
        starting.result()

    async def _start_computer(self):
        self._adapter = Controller("computer", link=self._air, public_address=_COMPUTER_ADDRESS)
        host = Host(self._adapter, AsyncPipeSink(self._adapter))
        self._computer = Device(address=hci.Address("C0:A1:A2:A3:A4:A5"), host=host)
        await self._computer.power_on()

    # Called by the NINA module.

    def start(self):
        self.loop.call_soon(self._start_radio)
        self.loop.take_turn()

    def _start_radio(self):
        radio = Controller("radio", link=self._air, public_address=_COLLAR_ADDRESS, host_sink=self)
        radio.random_address = radio.public_address
        radio.le_acl_data_packet_length = _BUFFER_BYTES
        radio.total_num_le_acl_data_packets = _BUFFERS
        self._radio = radio

    def stop(self):
        if radio := self._radio:
            radio.le_legacy_advertiser.stop()
            self._air.remove_controller(radio)
            radio.host = self._radio = None
            self.loop.call_soon(self._time_out, self._adapter)
        self.for_collar.clear()
        self._buffered.clear()

    def on_packet(self, packet):
        self.for_collar += packet

    def from_collar(self, packet):
        if packet[0] == hci.HCI_ACL_DATA_PACKET:
            if struct.unpack_from("<HB", packet, 7) == (_SIGNALLING, _PARAMETER_REQUEST):
                shortest, longest, _, timeout = struct.unpack_from("<4H", packet, 13)
                self.asked_for = Parameters(1.25 * shortest, 1.25 * longest, timeout / 100)
            self._buffered.append(packet)
            assert len(self._buffered) <= _BUFFERS
            return
        if int.from_bytes(packet[1:3], "little") == hci.HCI_LE_SET_ADVERTISING_DATA_COMMAND:
            self.advertisements.append(packet[5 : 5 + packet[4]])
        self.loop.call_soon(self._radio.on_packet, packet)

    # Called as the board's time passes.

    def poll(self):
        if self._radio and (now_s := self.loop.time()) >= self._next_interval_s:
            interval_s = self._link.interval_ms / 1000
            self._next_interval_s = (
                now_s - (now_s - self._next_interval_s) % interval_s + interval_s
            )
            self._pass_interval(now_s)
        self.loop.take_turn()

    def _pass_interval(self, now_s):
        if not self.connected:
            self._buffered.clear()  # and no buffer is reported free, as the specification says
            self._heard_s = now_s
        elif self.in_range:
            self._heard_s = now_s
            for _ in range(min(len(self._buffered), self._link.packets)):
                self.loop.call_soon(self._radio.on_packet, self._buffered.popleft())
        elif now_s - self._heard_s > (self.asked_for or [_SLOW_TIMEOUT_S])[-1]:
            for controller in (self._radio, self._adapter):
                self.loop.call_soon(self._time_out, controller)

    @staticmethod
    def _time_out(controller):
        for connection in list(controller.le_connections.values()):
            controller.on_le_disconnected(connection, hci.HCI_CONNECTION_TIMEOUT_ERROR)

    # What the computer does.

    @property
    def advertising(self):
        return bool(self._radio and self._radio.le_legacy_advertiser.enabled)

    @property
    def connected(self):
        return bool(self._radio and self._radio.le_connections)

    async def connect(self, link):
        self._link, self.asked_for, self.notifications = link, None, []
        address = hci.Address(_COLLAR_ADDRESS, hci.Address.PUBLIC_DEVICE_ADDRESS)
        self._connection = await self._computer.connect(address)
        peer = Peer(self._connection)
        await peer.request_mtu(link.mtu)
        await peer.discover_services()
        await peer.discover_characteristics()
        (self._to_collar,) = peer.get_characteristics_by_uuid(UUID(TO_COLLAR))
        (from_collar,) = peer.get_characteristics_by_uuid(UUID(FROM_COLLAR))
        await peer.subscribe(from_collar, lambda packet: self.notifications.append(bytes(packet)))

    async def write(self, packet):
        if self.connected and self.in_range:
            await self._to_collar.write_value(packet, with_response=False)

    async def disconnect(self):
        if self.connected and self.in_range:
            await self._connection.disconnect()

    def close(self):
        for task in asyncio.all_tasks(self.loop):
            task.cancel()
        self.loop.take_turn()
        self.loop.close()
