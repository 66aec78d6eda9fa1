"""The USB device, and a computer that has opened its serial port."""

import struct
from dataclasses import dataclass

from .chip import Registers

_INTERRUPT = 7
_CONTROL, _FROM_COMPUTER, _TO_COMPUTER = 0, 2, 3  # the core's endpoints
_BANK_0_READY, _BANK_1_READY = 0x40, 0x80
_BANK_0_DONE, _BANK_1_DONE, _SETUP = 0x01, 0x02, 0x10
_COUNT = 0x3FFF  # of the bytes in a bank, within its descriptor's second word


@dataclass
class _Endpoint:
    status: int = 0
    flags: int = 0
    enabled: int = 0


class Usb(Registers):
    CTRLA, CTRLB, FRAME, INTENCLR, INTENSET, INTFLAG = 0x00, 0x08, 0x10, 0x14, 0x18, 0x1C
    SUMMARY, DESCRIPTORS, ENDPOINTS = 0x20, 0x24, 0x100
    STATUS_CLEAR, STATUS_SET, STATUS, FLAGS, DISABLE, ENABLE = range(4, 10)  # in each endpoint
    RESET, ENABLED, DETACH = 0x01, 0x02, 0x01
    END_OF_RESET, WAKEUP = 0x08, 0x10
    DEBOUNCE_US = 100_000  # a computer waits this long before it resets a new device

    def __init__(self, chip):
        super().__init__(chip)
        self.unsent, self.received = bytearray(), bytearray()
        self._endpoints = [_Endpoint() for _ in range(8)]
        self._flags = self._enabled = self._frame = 0
        self._is_open = self.plugged = False
        self._joined_us = None  # when the computer first saw the device

    def read(self, offset, size):
        if offset == self.INTFLAG:
            return self._flags
        if offset == self.FRAME:
            if self._is_open:
                self._frame = int(self.chip.now_us) // 1000 % 2048
            return self._frame << 3
        if offset == self.SUMMARY:
            return sum(bool(e.flags & e.enabled) << n for n, e in enumerate(self._endpoints))
        number, register = divmod(offset - self.ENDPOINTS, 32)
        if number < 0 or register < self.STATUS_CLEAR:
            return super().read(offset, size)
        endpoint = self._endpoints[number]
        if register <= self.STATUS:
            return endpoint.status
        return endpoint.flags if register == self.FLAGS else endpoint.enabled

    def write(self, offset, size, value):
        number, register = divmod(offset - self.ENDPOINTS, 32)
        if offset == self.INTFLAG:
            self._flags &= ~value
        elif offset == self.INTENSET:
            self._enabled |= value
        elif offset == self.INTENCLR:
            self._enabled &= ~value
        elif number < 0 or register < self.STATUS_CLEAR:
            super().write(offset, size, value & ~self.RESET if offset == self.CTRLA else value)
        else:
            self._write_endpoint(number, register, value)

    def _write_endpoint(self, number, register, value):
        endpoint = self._endpoints[number]
        match register:
            case self.STATUS_CLEAR:
                endpoint.status &= ~value
            case self.STATUS_SET:
                endpoint.status |= value
            case self.FLAGS:
                endpoint.flags &= ~value
            case self.DISABLE:
                endpoint.enabled &= ~value
            case self.ENABLE:
                endpoint.enabled |= value
        if number == _TO_COMPUTER and endpoint.status & _BANK_1_READY:
            bank = self._descriptor(number, 1)
            count = self.chip.word(bank + 4) & _COUNT
            self.received += self.chip.core.mem_read(self.chip.word(bank), count)
            endpoint.status &= ~_BANK_1_READY
            endpoint.flags |= _BANK_1_DONE

    def _descriptor(self, endpoint, bank):
        return super().read(self.DESCRIPTORS, 4) + 32 * endpoint + 16 * bank

    def _deliver(self, number, packet, flag):
        bank = self._descriptor(number, 0)
        self.chip.core.mem_write(self.chip.word(bank), bytes(packet))
        self.chip.set_word(bank + 4, self.chip.word(bank + 4) & ~_COUNT | len(packet))
        self._endpoints[number].status |= _BANK_0_READY
        self._endpoints[number].flags |= flag
        self.chip.interrupt(_INTERRUPT)

    def _open(self):
        """Resets the bus, chooses the configuration, and raises DTR."""
        self._is_open = True
        self._flags |= self.END_OF_RESET
        self.chip.interrupt(_INTERRUPT)
        for request in ((0x00, 0x09, 1), (0x21, 0x22, 3)):
            self._deliver(_CONTROL, struct.pack("<BBH4x", *request), _SETUP)

    def _is_talking(self):
        """Whether the computer is driving the lines. If so, this sets the WAKEUP flag."""
        is_ready = super().read(self.CTRLA, 1) & self.ENABLED and super().read(self.DESCRIPTORS, 4)
        if not (self.plugged and is_ready) or super().read(self.CTRLB, 1) & self.DETACH:
            self._is_open, self._joined_us = False, None
            return False
        self._joined_us = self._joined_us or self.chip.now_us
        if self.chip.now_us < self._joined_us + self.DEBOUNCE_US:
            return False
        if not self._is_open:
            self._flags |= self.WAKEUP
        return True

    def wakes_the_chip(self):
        """Call this in standby, when the device has no clock and cannot answer."""
        if not self._is_talking():
            return False
        assert not self._is_open, "Standby cut off a computer that was connected."
        assert self._enabled & self.WAKEUP, "A computer got no answer from a new device."
        return True

    def poll(self):
        if not (self._is_talking() and self.chip.takes_interrupts):
            return
        assert not self._enabled & self.WAKEUP, "The core's handler never clears this flag."
        if not self._is_open:
            self._open()
        elif self.unsent and not self._endpoints[_FROM_COMPUTER].status & _BANK_0_READY:
            packet, self.unsent = self.unsent[:64], self.unsent[64:]
            self._deliver(_FROM_COMPUTER, packet, _BANK_0_DONE)
