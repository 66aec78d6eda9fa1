"""ble.py under MicroPython's own asyncio. The UUIDs of both directions are its arguments."""

import asyncio
import sys

from aioble import central
from collarkit_device.board.ble import Ble
from collarkit_device.collar.radio import ADVERTISING, CONNECTED, DROPPED

TO_COLLAR, FROM_COLLAR = sys.argv[1:]
LINE = bytes(range(48, 118))


async def until(condition):
    async def poll():
        while not condition():
            await asyncio.sleep_ms(1)

    await asyncio.wait_for(poll(), 60)


async def visit(radio, mtu):
    await until(lambda: central.name == "ck-0badcafe")
    assert radio.state == ADVERTISING
    central.connect()
    central.mtu = mtu
    await until(lambda: radio.state == CONNECTED)
    for at in range(0, len(LINE), 20):
        central.write(TO_COLLAR, LINE[at : at + 20])
    assert (radio.read(), radio.read()) == (LINE, b"")
    central.busy, central.packets = 5, []
    for _ in range(5):
        radio.write(LINE)  # each tries once, and does not wait
    assert (central.busy, central.packets) == (0, [])
    radio.read()
    size, sent = (mtu or 23) - 3, 5 * LINE
    assert central.packets == [(FROM_COLLAR, sent[at : at + size]) for at in range(0, 350, size)]


async def main():
    radio = Ble()
    assert radio.on("ck-0badcafe")
    await visit(radio, None)
    central.busy = 10**6
    radio.write(b"for the first computer only")
    central.disconnect()
    await until(lambda: radio.state == DROPPED)
    radio.advertise()
    await visit(radio, 185)
    central.disconnect()
    await until(lambda: radio.state == DROPPED)
    radio.off()

    assert radio.on("ck-0badcafe")  # and nobody comes
    await until(lambda: central.name)
    radio.off()
    await asyncio.sleep_ms(2)

    assert radio.on("ck-0badcafe")
    await visit(radio, 247)  # and the collar ends it
    radio.off()
    await asyncio.sleep_ms(2)
    assert (central.active, central.connected, radio.state) == (False, False, DROPPED)

    central.broken = True
    assert not radio.on("ck-0badcafe")
    radio.off()
    print("done")


asyncio.run(main())
