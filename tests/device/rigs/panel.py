"""board.py's button, and its freeing of the bus."""

import collar_settings as settings

from collarkit_device import board
from collarkit_device.board.processor import Processor
from machine import Pin, pins

now_ms = 1000
board.ticks_ms = lambda: now_ms
board.this_processor = Processor
board.open_folder = lambda: ""
pico = board.Board(settings)
panel = pico.open_panel()
button = pins[settings.BUTTON]


def taps(*waits_ms):
    """The button changes after each wait, and is polled after each change."""
    global now_ms
    count = 0
    for wait_ms in waits_ms:
        now_ms += wait_ms
        button.level ^= 1
        button.handler(button)
        count += panel.tapped()
    return count


assert taps(0, 150) == 1
assert taps(500, 1, 1, 2, 1, 150, 1, 1) == 1  # it bounces both ways
assert taps(500, 30000, 1, 1) == 1  # it is held
assert taps(*[500, 10] * 30) == 30

panel.show(5)
assert [pins[pin].level for pin in (settings.GREEN, settings.YELLOW, settings.RED)] == [1, 0, 1]

Pin.held_for = 8
pico.open_bus()
assert (Pin.held_for, pins[settings.SCL].level) == (0, 1)
print("done")
