"""The log and a saved file on a real littlefs or FAT, with the power cut at every change to flash.

usage: cuts.py lfs|fat MINUTES. Its last line is the cuts tried after so many minutes, and the most
erases of a block in them. Files that a cut left open complain before that, as they are collected.
"""

import gc
import os
import sys
from errno import EIO

import vfs
from collar_model import model
from collarkit_device import saved
from collarkit_device.board import storage
from collarkit_device.collar import log

FAT = sys.argv[1] == "fat"
MINUTES = int(sys.argv[2])
BLOCK = 4096
ERASED = b"\xff" * BLOCK
COUNTERS = [[0, 60 - n, n, 0, 0, 0, 0, n % 2] for n in range(60)]


class Flash:
    """As a Pico's: a write with no offset erases first. A cut leaves half of a change done."""

    def __init__(self, blocks):
        self.blocks, self.erases, self.changes_left = list(blocks), [0] * len(blocks), -1

    def _change(self, block, offset, data):
        if self.changes_left:
            self.changes_left -= 1
            data = data if self.changes_left else data[: len(data) // 2]
            old = self.blocks[block]
            self.blocks[block] = old[:offset] + bytes(data) + old[offset + len(data) :]

    def readblocks(self, block, into, offset=0):
        if not self.changes_left:
            return -EIO
        into[:] = self.blocks[block][offset : offset + len(into)]
        return 0

    def writeblocks(self, block, data, offset=None):
        if not self.changes_left:
            return -EIO
        for at in range(0, len(data), BLOCK):
            if offset is None:
                self.ioctl(6, block + at // BLOCK)
            self._change(block + at // BLOCK, offset or 0, data[at : at + BLOCK])
        return 0 if self.changes_left else -EIO

    def ioctl(self, operation, block):
        if operation == 6:
            self.erases[block] += 1
            self._change(block, 0, ERASED)
        return len(self.blocks) if operation == 4 else BLOCK if operation == 5 else 0


def boot(blocks):
    """Cuts the power to the last flash, and mounts a copy of these blocks."""
    global flash
    flash.changes_left = 0
    for path in (storage.FOLDER, "/"):
        try:
            vfs.umount(path)
        except OSError:
            pass
    flash = Flash(blocks)
    vfs.mount(vfs.VfsFat(flash) if FAT else vfs.VfsLfs2(flash, progsize=256), "/")


def live(own, minutes):
    """Returns how many were finished."""
    for done in range(minutes):
        try:
            sequence = own.next_sequence
            own.add(model, 7, sequence, COUNTERS[sequence % 60])
            saved.save(storage.FOLDER + "/today.json", {"after": sequence})
        except OSError:
            return done
    return minutes


def check(least):
    with open("/lib/mine.py") as file:
        assert file.read() == "mine"
    own = log.Log(storage.open_folder(), 1)
    assert least <= own.next_sequence <= least + 1, (least, own.next_sequence)
    assert least - 1 <= saved.load(storage.FOLDER + "/today.json")["after"] <= least
    assert live(own, 1) == 1
    for sequence in range(own.next_sequence - 12, own.next_sequence):
        log_id, first, _, uptime, _, block = own.read(sequence)[0]
        counts = bytes([count for count in COUNTERS[sequence % 60] if count])
        assert (log_id, first, uptime) == (first_id, sequence, sequence)
        assert block[1:].startswith(counts)


flash = Flash([ERASED] * (400 if FAT else 150))
vfs.VfsFat.mkfs(flash) if FAT else vfs.VfsLfs2.mkfs(flash, progsize=256)
boot(flash.blocks)
os.mkdir("/lib")
with open("/lib/mine.py", "w") as file:
    file.write("mine")
own = log.Log(storage.open_folder(), 1)
first_id, flash.erases = own.id, [0] * len(flash.blocks)
assert live(own, MINUTES) == MINUTES
before, most_erases = list(flash.blocks), max(flash.erases)

log.FILE_BYTES, log.FILES = 150, 3  # so that some cuts happen while files are created and removed
cuts = 0
while True:
    cuts += 1
    gc.collect()
    boot(before)
    own = log.Log(storage.open_folder(), 1)
    flash.changes_left = cuts
    done = live(own, 12)
    if flash.changes_left:
        break
    boot(flash.blocks)
    check(MINUTES + done)
print(cuts, most_erases)
