"""The table of boards.

Everything that differs between boards is a field of `Board`, so no other code needs to ask which
board it has.
"""

from dataclasses import dataclass
from typing import Literal

from ..errors import CollarError
from .costs import AVR, CORTEX, Costs

RATE_TOLERANCE = 0.05
# The corner of each driver's filter, for rates below 40 Hz, below 80 Hz, and above.
_FILTERS_HZ = {"lsm6": (26, 26, 52), "mpu6050": (10, 21, 44)}


TargetName = Literal["arduino", "micropython"]
EmulatorName = Literal["atmega328p", "samd21", "interpreter"]

# The chips that each driver reads. The key is also the name of the driver's source file.
DRIVERS = {"lsm6": ("LSM6DS3", "LSM6DS3TR-C", "LSM6DSOX"), "mpu6050": ("MPU-6050",)}


@dataclass(frozen=True)
class Arduino:
    """What the Arduino target must know of a board."""

    fqbn: str  # the fully qualified board name that Arduino's tools take
    sketch: str  # the example that `export` makes into the sketch
    sketch_without_model: str
    upload_advice: str  # what to try when an upload fails
    ide_packages: str = ""  # what the user must first install in the Arduino IDE
    avrdude_part: str = ""  # set only if Debian's own tools can build and upload for this board


@dataclass(frozen=True)
class Board:
    """One kind of board: how to build for it, what it can do, and its room for a model."""

    name: str
    title: str
    target: TargetName
    emulator: EmulatorName
    drivers: tuple[str, ...]
    has_log: bool  # it stores a log of minutes, so it can be a collar with a name and a key
    has_classroom: bool  # it can run the classroom firmware
    usb_ids: tuple[tuple[int, int], ...]  # (vendor, product)
    recording_rate_hz: int
    sensor_rates_hz: tuple[float, ...]
    flash_bytes: int  # after the bootloader
    ram_bytes: int
    reserved_flash_bytes: int  # for the Arduino core, drivers, radio stack and log
    reserved_ram_bytes: int
    costs: Costs
    arduino: Arduino | None = None
    sensor_is_built_in: bool = False
    log_is_in_program_flash: bool = False  # so an upload wipes it
    has_standby: bool = False  # its firmware answers the `standby` request
    radio_cure: str = ""  # what to do if its radio does not start

    @property
    def sensor(self) -> str:
        """The sensor chips that the board supports, as text for a message."""
        *others, last = (chip for driver in self.drivers for chip in DRIVERS[driver])
        return f"{', '.join(others)} or {last}" if others else last

    @property
    def model_flash_bytes(self) -> int:
        return self.flash_bytes - self.reserved_flash_bytes

    @property
    def model_ram_bytes(self) -> int:
        return self.ram_bytes - self.reserved_ram_bytes

    def filter_hz(self, rate_hz: int) -> int:
        """The corner of the filter that the board's first driver sets for this rate."""
        return _FILTERS_HZ[self.drivers[0]][(rate_hz >= 40) + (rate_hz >= 80)]

    def has_rate(self, rate_hz: int) -> bool:
        """Whether the sensor can run within RATE_TOLERANCE of this rate."""
        return any(abs(own / rate_hz - 1) <= RATE_TOLERANCE for own in self.sensor_rates_hz)


UNO = Board(
    name="uno",
    title="UNO",
    target="arduino",
    emulator="atmega328p",
    drivers=("mpu6050",),
    has_log=False,
    has_classroom=True,
    usb_ids=(
        *((vendor, product) for vendor in (0x2341, 0x2A03) for product in (0x01, 0x43, 0x243)),
        *((0x1A86, 0x7523), (0x0403, 0x6001), (0x10C4, 0xEA60)),  # USB serial chips on clones
    ),
    recording_rate_hz=100,
    sensor_rates_hz=tuple(1000 / divider for divider in range(9, 101)),
    flash_bytes=32_256,
    ram_bytes=2048,
    reserved_flash_bytes=14_400,
    reserved_ram_bytes=800,
    costs=AVR,
    arduino=Arduino(
        fqbn="arduino:avr:uno",
        sketch="ClassroomModel",
        sketch_without_model="Classroom",
        upload_advice="unplug pins 0 and 1",
        avrdude_part="atmega328p",
    ),
)

NANO_33_IOT = Board(
    name="nano33iot",
    title="Nano 33 IoT",
    target="arduino",
    emulator="samd21",
    drivers=("lsm6",),
    has_log=True,
    has_classroom=False,
    usb_ids=((0x2341, 0x8057), (0x2341, 0x0057)),
    recording_rate_hz=104,
    sensor_rates_hz=(13, 26, 52, 104, 208),
    flash_bytes=253_952,
    ram_bytes=32_768,
    # The log takes 96 KB of the flash, and the core, ArduinoBLE and our firmware the rest.
    reserved_flash_bytes=188_416,
    reserved_ram_bytes=16_384,
    costs=CORTEX,
    arduino=Arduino(
        fqbn="arduino:samd:nano_33_iot",
        sketch="Collar",
        sketch_without_model="Collar",
        upload_advice="press its reset button twice",
        ide_packages="Arduino SAMD Boards 1.8.14, ArduinoBLE 2.0.1 and Arduino_SpiNINA 0.0.2",
    ),
    sensor_is_built_in=True,
    log_is_in_program_flash=True,
    has_standby=True,
    radio_cure=(
        "Update its NINA firmware to 3.0.0 or later, under Tools > Firmware Updater in the Arduino "
        "IDE. That replaces the sketch, so then run `collarkit flash` again."
    ),
)

MICROPYTHON = Board(
    name="micropython",
    title="MicroPython board",
    target="micropython",
    emulator="interpreter",
    drivers=("lsm6", "mpu6050"),
    has_log=True,
    has_classroom=True,
    usb_ids=(
        *((0x2341, 0x025E), (0x2E8A, 0x0005)),  # the Nano RP2040 Connect, and the Picos
        *((0x303A, 0x4001), (0x303A, 0x1001)),  # ESP32s with USB of their own,
        *((0x10C4, 0xEA60), (0x1A86, 0x7523), (0x1A86, 0x55D4)),  # and the others' serial chips
    ),
    recording_rate_hz=104,
    sensor_rates_hz=(13, 26, 52, 104),
    # These are below the file system and heap of every supported board, yet leave room for any
    # model that the Nano 33 IoT can run. The reserve holds the log and two copies of the firmware.
    flash_bytes=712_704,
    ram_bytes=90_112,
    reserved_flash_bytes=573_440,
    reserved_ram_bytes=73_728,
    costs=Costs(runtime=0, routine=100, feature=20, tree=4, split=6, leaf=2, stack=300),
    radio_cure="Update its MicroPython, and its radio's own firmware.",
)

BOARDS = {board.name: board for board in (UNO, NANO_33_IOT, MICROPYTHON)}


def is_classroom(board: Board, asked: bool, collar: str | None) -> bool:
    """Whether to use the classroom firmware, which is all that a board with no log can run.

    `asked` and `collar` are the --classroom and --collar options.
    """
    if asked and not board.has_classroom:
        others = " or ".join(one.name for one in BOARDS.values() if one.has_classroom)
        raise CollarError(f"The {board.title} has no classroom. Use --board {others}.")
    if asked and collar:
        raise CollarError("A classroom board has no name or key. Give --classroom or --collar.")
    return asked or not board.has_log
