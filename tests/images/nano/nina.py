"""The NINA radio module, as its firmware answers on SPI. It carries HCI packets both ways."""

from .chip import Registers

_START, _END, _ERROR, _REPLY = 0xE0, 0xEE, 0xEF, 0x80
_BLE_BEGIN, _BLE_END, _BLE_AVAILABLE, _BLE_READ, _BLE_WRITE = 0x4A, 0x4B, 0x4C, 0x4E, 0x4F
_TRANSFER_US = 60  # a guess at how long the module takes to get ready


class Nina(Registers):
    """It is mapped at SERCOM2's address. A command is one transfer, and its reply is the next."""

    CTRLA, INTFLAG, DATA = 0x00, 0x18, 0x28
    RESET = 0x01

    def __init__(self, chip, bluetooth, has_bluetooth_commands):
        """Firmware before 3.0.0 has no Bluetooth commands over SPI."""
        super().__init__(chip)
        self._bluetooth, self._has_commands = bluetooth, has_bluetooth_commands
        self.powered = self._selected = False
        self._command, self._reply, self._data = bytearray(), None, 0

    def set_reset_pin(self, high):
        if not high:
            self._bluetooth.stop()
            self._command, self._reply = bytearray(), None
        self.powered = high

    def set_select_pin(self, high):
        was_selected, self._selected = self._selected, not high
        if not (was_selected and high):
            return
        self.chip.now_us += _TRANSFER_US
        command, self._command = self._command, bytearray()
        self._reply = iter(self._answer(command)) if command else None

    def busy_pin(self):
        return self._selected

    def read(self, offset, size):
        if offset == self.INTFLAG:
            return 0x07  # each byte has gone, and its answer has come
        return self._data if offset == self.DATA else super().read(offset, size)

    def write(self, offset, size, value):
        if offset != self.DATA:
            super().write(offset, size, value & ~self.RESET if offset == self.CTRLA else value)
            return
        self.chip.now_us += 1
        if self._reply:
            self._data = next(self._reply, 0)
        else:
            self._command.append(value & 0xFF)

    def _answer(self, command):
        """A reply has one parameter, after its length."""
        kind, bluetooth = command[1], self._bluetooth
        if not self._has_commands:
            return [_ERROR, 0, _END]
        if kind == _BLE_BEGIN:
            bluetooth.start()
            parameter = [1, 0]
        elif kind == _BLE_END:
            bluetooth.stop()
            parameter = [1, 1]
        elif kind == _BLE_AVAILABLE:
            parameter = [2, *len(bluetooth.for_collar).to_bytes(2, "big")]
        elif kind == _BLE_READ:
            parameter = [0, 1, bluetooth.for_collar.pop(0)]
        else:
            assert kind == _BLE_WRITE
            length = int.from_bytes(command[3:5], "big")
            bluetooth.from_collar(bytes(command[5 : 5 + length]))
            parameter = [2, *length.to_bytes(2, "little")]
        return [_START, kind | _REPLY, 1, *parameter, _END]
