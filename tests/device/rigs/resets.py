"""Prints the cause that each kind of reset of an RP2040 is given."""

import machine
from collarkit_device.board import processor

processor.sys = type("Sys", (), {"platform": "rp2"})
chip = processor.Rp2040()
causes = [chip.reset_cause()]
for happening in (machine.press_run, machine.reset, machine.time_out, chip.stop_watchdog):
    chip.feed_watchdog()
    happening()
    causes.append(chip.reset_cause())
print(*causes)
