"""The boards: their sensors' rates, their memory, and what a model's parts cost on each."""

from dataclasses import dataclass

from .costs import AVR, CORTEX, Costs

RATE_TOLERANCE = 0.05


@dataclass(frozen=True)
class Board:
    name: str
    title: str
    sketch: str  # the example that `export` makes into the sketch
    sketch_without_model: str
    has_log: bool  # and so a name and a key
    fqbn: str  # its name to Arduino's tools
    usb_ids: tuple[tuple[int, int], ...]
    sensor: str
    recording_rate_hz: int
    sensor_rates_hz: tuple[float, ...]
    flash_bytes: int  # after the bootloader
    ram_bytes: int
    reserved_flash_bytes: int  # for the Arduino core, drivers, radio stack and log
    reserved_ram_bytes: int
    costs: Costs

    @property
    def model_flash_bytes(self) -> int:
        return self.flash_bytes - self.reserved_flash_bytes

    @property
    def model_ram_bytes(self) -> int:
        return self.ram_bytes - self.reserved_ram_bytes

    def has_rate(self, rate_hz: int) -> bool:
        return any(abs(own / rate_hz - 1) <= RATE_TOLERANCE for own in self.sensor_rates_hz)


UNO = Board(
    name="uno",
    title="UNO",
    sketch="ClassroomModel",
    sketch_without_model="Classroom",
    has_log=False,
    fqbn="arduino:avr:uno",
    usb_ids=(
        *((vendor, product) for vendor in (0x2341, 0x2A03) for product in (0x01, 0x43, 0x243)),
        *((0x1A86, 0x7523), (0x0403, 0x6001), (0x10C4, 0xEA60)),  # the serial chips on copies
    ),
    sensor="MPU-6050",
    recording_rate_hz=100,
    sensor_rates_hz=tuple(1000 / divider for divider in range(9, 101)),
    flash_bytes=32_256,
    ram_bytes=2048,
    reserved_flash_bytes=14_400,
    reserved_ram_bytes=800,
    costs=AVR,
)

NANO_33_IOT = Board(
    name="nano33iot",
    title="Nano 33 IoT",
    sketch="Collar",
    sketch_without_model="Collar",
    has_log=True,
    fqbn="arduino:samd:nano_33_iot",
    usb_ids=((0x2341, 0x8057), (0x2341, 0x0057)),
    sensor="LSM6DS3 or LSM6DSOX",
    recording_rate_hz=104,
    sensor_rates_hz=(13, 26, 52, 104, 208),
    flash_bytes=253_952,
    ram_bytes=32_768,
    # The log takes 96 KB of the flash, and the core, ArduinoBLE and our firmware the rest.
    reserved_flash_bytes=188_416,
    reserved_ram_bytes=16_384,
    costs=CORTEX,
)

MICROPYTHON = Board(
    name="micropython",
    title="MicroPython board",
    sketch="",
    sketch_without_model="",
    has_log=True,
    fqbn="",
    usb_ids=(
        *((0x2341, 0x025E), (0x2E8A, 0x0005)),  # the Nano RP2040 Connect, and the Picos
        *((0x303A, 0x4001), (0x303A, 0x1001)),  # ESP32s with USB of their own,
        *((0x10C4, 0xEA60), (0x1A86, 0x7523), (0x1A86, 0x55D4)),  # and the others' serial chips
    ),
    sensor="LSM6DSOX, LSM6DS3 or MPU-6050",
    recording_rate_hz=104,
    sensor_rates_hz=(13, 26, 52, 104),
    # Less file system and heap than any of these boards has, and room for any model that the
    # Nano 33 IoT can run. The log and two copies of the firmware take the rest of the files.
    flash_bytes=655_360,
    ram_bytes=90_112,
    reserved_flash_bytes=573_440,
    reserved_ram_bytes=73_728,
    costs=Costs(runtime=0, routine=100, feature=20, tree=4, split=6, leaf=2, stack=300, packed=0),
)

ARDUINO_BOARDS = {board.name: board for board in (UNO, NANO_33_IOT)}
BOARDS = {**ARDUINO_BOARDS, MICROPYTHON.name: MICROPYTHON}
