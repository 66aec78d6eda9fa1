"""A stand-in for bleak."""

import asyncio
from types import SimpleNamespace

import bleak

from collarkit.link import ble


def stand_in_for_bleak(monkeypatch, nano):
    """Replaces its scanner and client, with this modelled collar on the other side."""

    async def find(wanted, timeout):
        nano.run(400, until_advertising=True)
        for name in (None, "someone else's", nano.state.radio_name.decode()):
            if wanted("device", SimpleNamespace(local_name=name)):
                return "device"
        return None

    class Client:
        def __init__(self, device):
            self.pump = None

        @property
        def is_connected(self):
            return nano.state.connected

        async def connect(self):
            assert nano.connect()

        async def start_notify(self, uuid, callback):
            async def pump():
                while True:
                    await asyncio.sleep(0.01)
                    nano.run(0.01)
                    for packet in nano.receive_packets():
                        callback(uuid, bytearray(packet))

            assert uuid == ble.FROM_COLLAR
            self.pump = asyncio.create_task(pump())

        async def write_gatt_char(self, uuid, data, response):
            assert (uuid, len(data) <= 20) == (ble.TO_COLLAR, True)
            nano.send_packet(data)

        async def disconnect(self):
            self.pump.cancel()
            nano.disconnect()

    monkeypatch.setattr(bleak.BleakScanner, "find_device_by_filter", find)
    monkeypatch.setattr(bleak, "BleakClient", Client)
