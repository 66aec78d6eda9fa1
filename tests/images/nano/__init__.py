"""A Nano 33 IoT that runs a linked image, with the real core and the real ArduinoBLE.

The processor is Unicorn, and its peripherals are modelled register by register, as far as the core
and our firmware use them. The radio's controller and the computer's Bluetooth stack are Bumble's.
docs/testing.md says what is not modelled.
"""
