"""A real board, through MicroPython's own modules, and the loop that runs a collar on it."""

import asyncio
import gc
import io
import sys
from binascii import crc32
from time import sleep_us, ticks_ms  # type: ignore[attr-defined]

from machine import ADC, I2C, Pin, unique_id

from ..arithmetic import since
from ..viper import const
from .processor import this_processor
from .storage import open_folder
from .usb import Usb

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .. import hardware
    from .power import Power

_BOUNCE_MS = const(50)
# Frequent garbage collection stops after this long, when the sensor's driver has been loaded. While
# it lasts, the board is too slow to keep up with a recording.
_LOADING_S = const(1)


class _Panel:
    def __init__(self, settings: "Any") -> None:  # noqa: ANN401
        self.wiring = f"SDA to pin {settings.SDA} and SCL to pin {settings.SCL}"
        self._leds = [Pin(pin, Pin.OUT) for pin in (settings.GREEN, settings.YELLOW, settings.RED)]
        self._tapped, self._down, self._moved_ms = False, False, since(ticks_ms(), _BOUNCE_MS)
        self._button = Pin(settings.BUTTON, Pin.IN, Pin.PULL_UP)
        self._button.irq(self._moved, Pin.IRQ_FALLING | Pin.IRQ_RISING)

    def _moved(self, _: object) -> None:
        """The first edge after a quiet spell is a press or a release. The rest are bounces."""
        now_ms = ticks_ms()
        if since(now_ms, self._moved_ms) >= _BOUNCE_MS and not self._down:
            self._tapped = True
        self._moved_ms, self._down = now_ms, not self._button.value()

    def tapped(self) -> bool:
        if not self._tapped:
            return False
        self._tapped = False
        return True

    def show(self, leds: int) -> None:
        for bit, led in enumerate(self._leds):
            led.value(leds >> bit & 1)


class Board:
    """Implements `hardware.Board` with MicroPython's `machine` module."""

    def __init__(self, settings: "Any") -> None:  # noqa: ANN401
        """`settings` is the module collar_settings."""
        self._settings = settings
        self.now_ms = ticks_ms
        self.serial_number = crc32(unique_id())
        self.processor = this_processor()
        self.reset_cause = self.processor.reset_cause()
        self.folder = open_folder()
        self.usb = Usb(self.processor.usb_unplugged)
        try:
            self._light = None if settings.LIGHT is None else Pin(settings.LIGHT, Pin.OUT)
            self.open_bus()
        except ValueError as error:
            raise ValueError(f"collar_settings.py does not suit this board: {error}")

    def open_bus(self) -> "hardware.Bus":
        settings = self._settings
        sda, scl = (
            Pin(settings.SDA, Pin.IN, Pin.PULL_UP),
            Pin(settings.SCL, Pin.OPEN_DRAIN, value=1),
        )
        # A chip whose transfer stopped in the middle of a byte holds SDA low until it gets the
        # remaining clock pulses.
        for pulse in range(18):
            if pulse % 2 == 0 and sda.value():
                break
            scl.value(pulse % 2)
            sleep_us(5)
        bus: hardware.Bus = I2C(settings.I2C_BUS, sda=sda, scl=scl, freq=400000)
        return bus

    def open_radio(self) -> "hardware.Radio | None":
        try:
            from .ble import Ble
        except ImportError:
            return None
        return Ble()

    def open_panel(self) -> "hardware.Panel":
        return _Panel(self._settings)

    def pin_mv(self, pin: int) -> int:
        adc = ADC(Pin(pin))
        if hasattr(adc, "read_uv"):  # an ESP32, which needs its widest range and its calibration
            adc.init(atten=ADC.ATTN_11DB)
            return int(adc.read_uv()) // 1000
        return int(adc.read_u16()) * 3300 >> 16

    def light(self, on: bool) -> None:
        if self._light:
            self._light.value(on)


async def _serve(collar: "hardware.Program", board: Board, power: "Power | None") -> None:
    """Polls the collar for ever, as one asyncio task.

    An exception is printed and the tracker restarts, so a few seconds count as unknown.
    """
    while True:
        board.processor.feed_watchdog()
        try:
            sleep_ms = collar.poll()
        except Exception as error:
            # Printing directly would block if the computer has gone, so go through `usb`.
            text = io.StringIO()
            sys.print_exception(error, text)  # type: ignore[attr-defined]
            board.usb.write(text.getvalue().replace("\n", "\r\n").encode())
            collar.stop()
            sleep_ms = 1000
        if power:
            await asyncio.sleep(0)  # so that a radio task that was cancelled can end
            if power.rest(sleep_ms):
                continue
        await asyncio.sleep_ms(sleep_ms)  # type: ignore[attr-defined]


async def _loaded() -> None:
    await asyncio.sleep(_LOADING_S)
    gc.threshold(-1)  # type: ignore[attr-defined]


def run(build: "Callable[[Board], hardware.Program]") -> None:
    """Runs the program that `build` returns, until Ctrl-C.

    That leaves the radio and the watchdog off, and the board at its prompt.
    """
    import collar_settings  # type: ignore[import-not-found]

    board, collar = Board(collar_settings), None
    # Collect garbage often until the code and its buffers have been allocated. They then lie close
    # together, so the rest of a small heap is not fragmented.
    gc.threshold(512)  # type: ignore[attr-defined]
    try:
        collar, power = build(board), None
        if getattr(collar_settings, "SAVE_POWER", True):
            from .power import this_power

            power = this_power(collar)
        asyncio.create_task(_loaded())
        asyncio.run(_serve(collar, board, power))
    finally:
        board.processor.stop_watchdog()
        gc.threshold(-1)  # type: ignore[attr-defined]
        if collar:
            collar.stop()
        asyncio.new_event_loop()  # or its tasks would go on in the next program's loop
