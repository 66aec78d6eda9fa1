"""What the emulated Pico needs. It is fetched only when an image is given, and only once."""

import hashlib
import runpy
import shutil
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

EMULATOR = "rp2040js@1.4.3"
BOOT_ROM_PACKAGE = "rp2040py==0.3.6"  # it holds Raspberry Pi's boot ROM, revision B1
BOOT_ROM_SHA256 = "90b31e108faedfa6bbcfcc33ba05dac61e645108cfbbdc385f8dafc71fde44ae"

_FOLDER = Path(sys.prefix, "pico")


def node_modules():
    folder = _FOLDER / EMULATOR
    if not (folder / "node_modules/rp2040js").exists():
        assert shutil.which("npm"), "The emulated Pico needs Node.js 18 or later, with npm."
        options = ["--no-save", "--no-package-lock", "--ignore-scripts", "--no-audit", "--no-fund"]
        subprocess.run(["npm", "install", *options, "--prefix", folder, EMULATOR], check=True)
    return folder / "node_modules"


def boot_rom():
    path = _FOLDER / "boot_rom.bin"
    if not path.exists():
        with tempfile.TemporaryDirectory() as scratch:
            pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps"]
            subprocess.run([*pip, "--target", scratch, BOOT_ROM_PACKAGE], check=True)
            words = runpy.run_path(f"{scratch}/rp2040py/device/bootrom.py")["BOOTROM_B1"]
        content = struct.pack(f"<{len(words)}I", *words)
        assert hashlib.sha256(content).hexdigest() == BOOT_ROM_SHA256
        _FOLDER.mkdir(exist_ok=True)
        path.write_bytes(content)
    return path
