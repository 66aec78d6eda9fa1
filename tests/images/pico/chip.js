// The RP2040 of rp2040js, with what it lacks for this firmware: flash that can be written, the
// time that flash takes, a source of random bits, and a fault at an unaligned access.
"use strict";
const { RP2040, BasePeripheral } = require("rp2040js");

const FLASH_START = 0x10000000;
const CYCLE_NS = 8; // at 125 MHz

// The typical times of the Pico's flash chip, a W25Q16JV.
const ERASE_NS_PER_BYTE = 45e6 / 4096;
const PROGRAM_NS_PER_BYTE = 0.4e6 / 256;

// Code runs from flash through a cache of 16 KB: two ways, with lines of 8 bytes.
const CACHE_SETS = 1024;
const CACHE_MISS_NS = 56 * CYCLE_NS; // an estimate, for 8 bytes over quad SPI at half the clock

// The keys of rp2040js's table of peripherals.
const WATCHDOG = 0x40058;
const RING_OSCILLATOR = 0x40060;
const CHIP_RESET = 0x40064;

// Which clocks run while the processor sleeps. `lightsleep` leaves only the timer's and USB's.
const SLEEP_ENABLE = 0x400080ac;
const ALL_CLOCKS = 0x7fff;

class RingOscillator extends BasePeripheral {
  readUint32(offset) {
    const RANDOM_BIT = 0x1c;
    return offset === RANDOM_BIT ? Number(Math.random() < 0.5) : super.readUint32(offset);
  }
}

class ChipReset extends BasePeripheral {
  readUint32(offset) {
    const [CAUSE, HAD_POWER_ON] = [0x08, 0x100];
    return offset === CAUSE ? HAD_POWER_ON : super.readUint32(offset);
  }
}

function fail(what) {
  throw new Error(what);
}

class Chip extends RP2040 {
  constructor(bootRom, flash) {
    super();
    this.loadBootrom(bootRom);
    this.flash.set(flash);
    this.busyNs = 0; // all the time that the processor was awake
    this.sleptNs = 0; // with most of the clocks stopped
    this.sleepClocks = ALL_CLOCKS;
    this.stalledNs = 0; // for the instruction in progress, by flash or a peripheral
    this.cache = new Int32Array(2 * CACHE_SETS).fill(-1);

    this.watchdog = this.peripherals[WATCHDOG];
    this.wantsReset = false;
    this.watchdog.onWatchdogTrigger = () => {
      this.wantsReset = true;
      this.watchdog.alarm.enable = false; // or it would ring for ever, with no time passing
    };
    this.peripherals[RING_OSCILLATOR] = new RingOscillator(this, "ROSC");
    this.peripherals[CHIP_RESET] = new ChipReset(this, "CHIP_RESET");

    const ignore = () => {};
    const error = (part, message) => fail(`${part}: ${message}`);
    this.logger = { debug: ignore, info: ignore, warn: ignore, error };
    this.onBreak = () => fail(`The firmware panicked at ${this.core.PC.toString(16)}.`);

    this.replaceRomFunctions({
      RE: (offset, count) => this.erase(offset, count),
      RP: (offset, source, count) => this.program(offset, source, count),
    });
    this.core.PC = FLASH_START; // the second stage of the boot loader
  }

  // Firmware finds the boot ROM's functions in a table, by codes of two letters. So they can be
  // replaced in any image, with no need for its symbols.
  replaceRomFunctions(byCode) {
    const byAddress = new Map();
    for (let entry = this.readUint16(0x14); this.readUint16(entry); entry += 4) {
      const code = String.fromCharCode(this.readUint8(entry), this.readUint8(entry + 1));
      if (code in byCode) byAddress.set(this.readUint16(entry + 2) & ~1, byCode[code]);
    }
    this.core.blTaken = (core) => {
      const replacement = core.PC < FLASH_START && byAddress.get(core.PC);
      if (replacement) {
        replacement(...core.registers);
        core.PC = core.LR & ~1;
      }
    };
  }

  erase(offset, count) {
    this.flash.fill(0xff, offset, offset + count);
    this.stalledNs += count * ERASE_NS_PER_BYTE;
    this.cache.fill(-1);
  }

  program(offset, source, count) {
    for (let at = 0; at < count; at++) this.flash[offset + at] &= this.readUint8(source + at);
    this.stalledNs += count * PROGRAM_NS_PER_BYTE;
    this.cache.fill(-1);
  }

  // Of each set's two lines, the one that was used last comes first.
  throughCache(address) {
    if (address >>> 24 !== FLASH_START >>> 24) return;
    const line = address >>> 3;
    const first = 2 * (line % CACHE_SETS);
    if (this.cache[first] === line) return;
    if (this.cache[first + 1] !== line) this.stalledNs += CACHE_MISS_NS;
    this.cache[first + 1] = this.cache[first];
    this.cache[first] = line;
  }

  readUint8(address) {
    this.throughCache(address);
    return super.readUint8(address);
  }

  readUint16(address) {
    if (address & 1) fail(`An unaligned read of ${address.toString(16)}.`);
    this.throughCache(address);
    return super.readUint16(address);
  }

  readUint32(address) {
    // rp2040js checks the alignment of this one itself. The reset in its constructor comes here
    // before there is a cache, but reads only the ROM.
    this.throughCache(address);
    return address === SLEEP_ENABLE ? this.sleepClocks : super.readUint32(address);
  }

  writeUint16(address, value) {
    if (address & 1) fail(`An unaligned write to ${address.toString(16)}.`);
    super.writeUint16(address, value);
  }

  writeUint32(address, value) {
    if (address & 3) fail(`An unaligned write to ${address.toString(16)}.`);
    if (address === SLEEP_ENABLE) this.sleepClocks = value;
    super.writeUint32(address, value);
  }

  // Ends early if the watchdog asks for a reset.
  runUntil(endNs) {
    const { clock, core } = this;
    while (clock.nanos < endNs && !this.wantsReset) {
      if (core.waiting) {
        const leftNs = endNs - clock.nanos;
        const waitNs = clock.nextAlarm ? Math.min(clock.nanosToNextAlarm, leftNs) : leftNs;
        if (this.sleepClocks !== ALL_CLOCKS) this.sleptNs += waitNs;
        clock.tick(waitNs);
      } else {
        const tookNs = core.executeInstruction() * CYCLE_NS + this.stalledNs;
        this.stalledNs = 0;
        this.busyNs += tookNs;
        clock.tick(tookNs);
      }
    }
  }
}

module.exports = { Chip };
