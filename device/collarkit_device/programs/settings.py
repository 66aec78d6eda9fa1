# The collar's pins, by GPIO number. Change them to suit your wiring: `collarkit flash` leaves this
# file alone once it is on the board.
#
# The sensor is on I2C_BUS, at SDA and SCL. LIGHT, which may be None, shows that the radio has been
# woken. The three LEDs and the button, whose other side goes to GND, are only for the classroom.
import sys

# On battery, a Pico sleeps between polls. A Pico W also powers its radio chip down between wakings.
SAVE_POWER = True

LIGHT: "int | str | None"

if "Nano RP2040" in sys.implementation._machine:
    I2C_BUS, SDA, SCL, LIGHT = 0, 12, 13, 6  # its own sensor
    GREEN, YELLOW, RED, BUTTON = 17, 18, 19, 25  # D5, D6, D7 and D2, as on an UNO
elif sys.platform == "esp32":
    I2C_BUS, SDA, SCL, LIGHT = 0, 21, 22, 2
    GREEN, YELLOW, RED, BUTTON = 25, 26, 27, 4
else:  # a Pico or a Pico W
    I2C_BUS, SDA, SCL, LIGHT = 0, 4, 5, "LED"
    GREEN, YELLOW, RED, BUTTON = 13, 14, 15, 16
