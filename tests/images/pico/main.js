// Runs the board for as long as each request says, so that its clock is independent of real time.
//
// usage: node main.js BOOT_ROM FLASH TO_SENSOR FROM_SENSOR
//
// The first two are files, and the others are the descriptors of pipes to sensor.c. Each line of
// input is a step in JSON, and is answered with a line. board.py has the fields.
"use strict";
const fs = require("node:fs");
const readline = require("node:readline");
const { Chip } = require("./chip.js");
const { Usb } = require("./usb.js");

console.warn = () => {}; // rp2040js warns whenever MicroPython looks for the second core

const [bootRomPath, flashPath, toSensor, fromSensor] = process.argv.slice(2);
const bootRom = new Uint32Array(Uint8Array.from(fs.readFileSync(bootRomPath)).buffer);

const PULLED_UP_PINS = [4, 5, 16]; // SDA, SCL and the button
const VSYS_CHANNEL = 3; // a third of the supply: USB's through a diode, or else a cell's
const I2C_BYTE_NS = 22500; // nine bits at 400 kHz
const TX_EMPTY = 1 << 4;

function askSensor(line) {
  const answer = Buffer.alloc(1);
  fs.writeSync(Number(toSensor), line + "\n");
  if (!fs.readSync(Number(fromSensor), answer)) throw new Error("The sensor has ended.");
  return answer[0];
}

class Board {
  constructor(flash) {
    this.resets = this.earlierNs = this.earlierBusyNs = 0; // from before the last reset
    this.start(flash);
  }

  get nowNs() {
    return this.earlierNs + this.chip.clock.nanos;
  }

  start(flash) {
    this.chip = new Chip(bootRom, flash);
    this.usb = new Usb(this.chip);
    for (const pin of PULLED_UP_PINS) this.chip.gpio[pin].setInputValue(true);
    this.wireSensor(this.chip.i2c[0]);
  }

  wireSensor(bus) {
    const transfer = (line) => {
      this.chip.stalledNs += I2C_BYTE_NS;
      return askSensor(line);
    };
    bus.onConnect = (address) => {
      const answered = transfer(`select ${address} ${this.nowNs / 1e9}`);
      bus.completeConnect(Boolean(answered));
      // The real controller empties its queue when nothing answers, and says so.
      if (!answered) bus.setInterrupts(TX_EMPTY);
    };
    bus.onWriteByte = (byte) => bus.completeWrite(Boolean(transfer(`write ${byte}`)));
    bus.onReadByte = () => bus.completeRead(transfer("read"));
  }

  // Resets all except the flash, the sensor, and the watchdog's reason and scratch registers.
  reset() {
    const { flash, watchdog, busyNs } = this.chip;
    this.earlierNs = this.nowNs;
    this.earlierBusyNs += busyNs;
    this.resets += 1;
    this.start(flash);
    this.chip.watchdog.reason = watchdog.reason;
    this.chip.watchdog.scratchData.set(watchdog.scratchData);
  }

  step({ run_ms, send, plugged, open }) {
    this.usb.toBoard.push(...Buffer.from(send, "hex"));
    for (const endNs = this.nowNs + 1e6 * run_ms; this.nowNs < endNs; ) {
      if (plugged && !this.usb.serial) this.usb.plug();
      if (!plugged && this.usb.serial) this.usb.unplug();
      this.chip.adc.channelValues[VSYS_CHANNEL] = Math.round(((plugged ? 4.7 : 3.8) / 9.9) * 4095);
      this.usb.serve(open);
      this.chip.runUntil(this.chip.clock.nanos + 1e6);
      if (this.chip.wantsReset) this.reset();
    }
    return {
      seconds: this.nowNs / 1e9,
      busy_s: (this.earlierBusyNs + this.chip.busyNs) / 1e9,
      slept_s: this.chip.sleptNs / 1e9,
      resets: this.resets,
      received: Buffer.from(this.usb.fromBoard.splice(0)).toString("hex"),
    };
  }
}

const board = new Board(fs.readFileSync(flashPath));
readline
  .createInterface({ input: process.stdin })
  .on("line", (line) => console.log(JSON.stringify(board.step(JSON.parse(line)))))
  .on("close", () => fs.writeFileSync(flashPath, board.chip.flash.subarray(0, 2 << 20)));
