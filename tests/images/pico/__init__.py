"""A Raspberry Pi Pico that runs MicroPython's own image, with an MPU-6050 on GP4 and GP5.

The processor is rp2040js, under Node.js. The sensor is the modelled chip that the C drivers are
tested against. `board.py` is the side that tests use.
"""
