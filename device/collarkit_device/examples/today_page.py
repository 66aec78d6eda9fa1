# A collar on a Wi-Fi board that also serves today's totals. Open the address that it prints.
#
# The address ends in a secret, and without that the page is not given. It is not encrypted, so use
# a network with a password. Wi-Fi stays on, so a battery lasts hours, not days.
# Copy today_page.html to the board too. The lesson's main.py can import this, and call `serve`.
import asyncio
import os
import time
from hashlib import sha256

import network
import ntptime
from collar_identity import identity
from collar_model import model
from collarkit_device.board import run
from collarkit_device.board.processor import this_processor
from collarkit_device.collar import Collar
from collarkit_device.hardware import Board
from collarkit_device.saved import load, save
from collarkit_device.today import Today

NETWORK, PASSWORD = "your network", "its password"
HOURS_FROM_UTC = 0
PORT = 80
JOINING_S = 20  # how long each attempt to join the network may take


def secret_of(collar: Collar) -> str:
    """The end of the address. It never changes, so a bookmark keeps working."""
    if collar.key:
        return (
            sha256(b"today page" + collar.key).digest()[:10].hex()
        )  # it does not give the key away
    path = collar.board.folder + "/page.json"  # a classroom has no key
    if not (kept := load(path)):
        save(path, kept := {"secret": os.urandom(10).hex()})
    return str(kept["secret"])


def date() -> int:
    """Any number that changes at midnight; or 0, until the network has given the time."""
    known = time.gmtime()[0] > 2024
    return (int(time.time()) + int(3600 * HOURS_FROM_UTC)) // 86400 if known else 0


def page(today: Today) -> str:
    rows = [(name, f"{seconds // 60} min") for name, seconds in today.seconds] + today.events
    cells = [(name.replace("&", "&amp;").replace("<", "&lt;"), value) for name, value in rows]
    with open("today_page.html") as file:
        head, row, foot = file.read().split("<!-- row -->")
    return head + "".join([row.format(name, value) for name, value in cells]) + foot


def response(request: bytes, secret: str, today: Today) -> bytes:
    wanted = f"GET /{secret} ".encode()
    # Compare hashes, so that the time taken reveals nothing about the secret.
    if sha256(request[: len(wanted)]).digest() != sha256(wanted).digest():
        return b"HTTP/1.0 404 Not Found\r\n\r\n"
    return b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n" + page(today).encode()


async def join(wifi: "network.WLAN") -> None:
    """Keeps trying to join the network: the router may be off, or the animal in the garden."""
    while not wifi.isconnected():
        try:
            wifi.disconnect()  # an ESP32 refuses to connect while it is still trying
            wifi.connect(NETWORK, PASSWORD)
        except OSError:
            pass
        for _ in range(JOINING_S):
            await asyncio.sleep(1)
            if wifi.isconnected():
                break


async def keep_time(collar: Collar, wifi: "network.WLAN") -> None:
    while True:
        while not wifi.isconnected():
            await asyncio.sleep(1)
        # Looking up the time server can block for a long while. The collar's next poll starts
        # the watchdog again.
        this_processor().stop_watchdog()
        try:
            ntptime.settime()
        except OSError:
            collar.say("No time server answers. Until one has, a day is 24 powered hours.")
        await asyncio.sleep(86400 if date() else 600)


async def serve_page(collar: Collar, today: Today, wifi: "network.WLAN") -> None:
    secret = secret_of(collar)

    async def reply(reader: "asyncio.StreamReader", writer: "asyncio.StreamWriter") -> None:
        try:
            request = await asyncio.wait_for(reader.read(1024), 5)
            writer.write(response(request, secret, today))
            await asyncio.wait_for(writer.drain(), 5)
        except (OSError, asyncio.TimeoutError):  # noqa: UP041
            pass  # the browser has gone
        finally:
            await writer.wait_closed()

    while True:
        await join(wifi)
        address = wifi.ifconfig()[0]  # the router may give it another each time
        async with await asyncio.start_server(reply, address, PORT):
            collar.say(f"Today's totals are at http://{address}:{PORT}/{secret}")
            while wifi.isconnected() and wifi.ifconfig()[0] == address:
                await asyncio.sleep(1)
        collar.say("Wi-Fi is lost. Trying again.")


def serve(collar: Collar, today: Today) -> "network.WLAN":
    """Starts Wi-Fi and the page."""
    wifi = network.WLAN(network.STA_IF)
    wifi.active(True)
    asyncio.create_task(serve_page(collar, today, wifi))
    return wifi


def build(board: Board) -> Collar:
    collar = Collar(board, identity, model, radio=False)  # Wi-Fi may need the same chip
    today = Today(board.folder, model)
    collar.on_minute = lambda counters: today.add(counters, date())
    asyncio.create_task(keep_time(collar, serve(collar, today)))
    return collar


if __name__ == "__main__":
    run(build)
