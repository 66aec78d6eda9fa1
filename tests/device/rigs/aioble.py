"""Stands in for aioble, as far as the collar uses it. `central` is the other end."""

import asyncio
import errno


class _Central:
    active = broken = connected = False
    name = None  # while it advertises
    busy = 0  # how many notifications will fail because the buffers are full
    mtu = None  # until the computer has asked for one

    def __init__(self):
        self.packets, self.characteristics = [], {}

    def connect(self):
        self.connected, self.name = True, None

    def disconnect(self):
        self.connected = False

    def write(self, uuid, packet):
        self.characteristics[uuid].written(packet)


central = _Central()


class Service:
    def __init__(self, uuid):
        self.characteristics = {}


class Characteristic:
    def __init__(self, service, uuid, write=False, write_no_response=False, notify=False):
        self.uuid, self.writable, self.notifies = uuid, write_no_response, notify
        service.characteristics[uuid] = self

    def notify(self, connection, data):
        assert self.notifies
        if central.busy:
            central.busy -= 1
            raise OSError(errno.ENOMEM)
        central.packets.append((self.uuid, data[: (central.mtu or 23) - 3]))  # cut with no error


class BufferedCharacteristic(Characteristic):
    def __init__(self, *given, max_len=20, append=False, **flags):
        super().__init__(*given, **flags)
        self.most, self.append, self.data = max_len, append, b""

    def written(self, packet):
        assert self.writable
        self.data = (self.data * self.append + packet)[: self.most]

    def read(self):
        data, self.data = self.data, b"" if self.append else self.data
        return data


def register_services(service):
    if central.broken:
        raise OSError(errno.ETIMEDOUT)
    central.active, central.characteristics = True, service.characteristics


class _Connection:
    mtu = property(lambda _: central.mtu)

    def is_connected(self):
        return central.connected

    async def disconnected(self, timeout_ms=60000):
        while central.connected:
            await asyncio.sleep_ms(1)


async def advertise(interval_us, *, name):
    central.name = name
    try:
        while not central.connected:
            await asyncio.sleep_ms(1)
    except asyncio.CancelledError:
        if not central.active:
            raise OSError(errno.ENODEV)
        return None
    return _Connection()


def stop():
    central.active = central.connected = False
    central.name, central.characteristics = None, {}
