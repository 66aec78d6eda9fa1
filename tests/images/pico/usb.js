// The chip's USB controller, and the computer at the other end of a cable that can be pulled.
"use strict";
const { RPUSBController, USBCDC } = require("rp2040js");

const USB = 0x50110; // its key in rp2040js's table of peripherals
const FRAME_NUMBER = 0x48;
const STATUS = 0x50;
const SUSPENDED = 1 << 4;
const FRAME_STARTED = 1 << 17; // an interrupt, which reading the frame's number clears
const DTR_AND_RTS = 3;

class Usb extends RPUSBController {
  constructor(chip) {
    super(chip, "USB");
    chip.usbCtrl = chip.peripherals[USB] = this;
    this.toBoard = [];
    this.fromBoard = [];
    this.serial = null; // the computer's driver, while the cable is in
    this.ready = this.open = false;
  }

  plug() {
    this.serial = new USBCDC(this);
    this.serial.onSerialData = (data) => this.open && this.fromBoard.push(...data);
    // The driver opens the port as soon as it has found it.
    this.serial.onDeviceConnected = () => (this.ready = this.open = true);
    if (this.mainCtrl) this.resetDevice();
  }

  // A Pico does not sense the cable's power. It only sees the bus fall silent, as if the computer
  // had gone to sleep, and so it still believes that the port is open.
  unplug() {
    this.serial = null;
    this.ready = this.open = false;
    this.toBoard = [];
    this.sieStatus |= SUSPENDED;
    this.sieStatusUpdated();
  }

  // Call about every millisecond. `open` is whether a program has the port open.
  serve(open) {
    if (!this.ready) return;
    // MicroPython counts frames after the port opens, and then sends what was left in its FIFO.
    this.intRaw |= FRAME_STARTED;
    this.checkInterrupts();
    if (open !== this.open) {
      this.open = open;
      this.serial.cdcSetControlLineState(open ? DTR_AND_RTS : 0);
      return;
    }
    const { txFIFO } = this.serial;
    const bytes = this.toBoard.splice(0, txFIFO.size - txFIFO.itemCount);
    // Only the last byte starts a transfer, so that the packets are full.
    for (const byte of bytes.slice(0, -1)) txFIFO.push(byte);
    if (bytes.length) this.serial.sendSerialByte(bytes.at(-1));
  }

  // With no computer, a packet that the firmware offers is never taken.
  DPRAMUpdated(offset, value) {
    if (this.serial) super.DPRAMUpdated(offset, value);
  }

  readUint32(offset) {
    if (offset === FRAME_NUMBER) {
      if (this.serial) this.sofFrameNumber = Math.floor(this.rp2040.clock.nanos / 1e6);
      this.intRaw &= ~FRAME_STARTED;
      this.checkInterrupts();
    }
    return super.readUint32(offset);
  }

  writeUint32(offset, value) {
    if (offset === STATUS) this.sieStatus &= ~(this.rawWriteValue & SUSPENDED);
    super.writeUint32(offset, value);
  }
}

module.exports = { Usb };
