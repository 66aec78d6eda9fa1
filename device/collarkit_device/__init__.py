"""The collar's and the classroom's firmware, for MicroPython.

The top level holds what a main.py or a generated model imports, such as `classifier`, `lesson` and
`statistics`, and the helpers that those share. The folders hold the rest:

  pipeline/   features, class scoring and event counting, loaded only if the model uses them
  sensors/    the motion sensors' drivers, and the polling and fault recovery that they share
  link/       the line protocol, and the radio's authentication and encryption
  collar/     the collar firmware: its tracker, its log and its radio's schedule
  classroom/  the classroom firmware: LEDs, typed commands and the saving of what was taught
  board/      the real hardware: pins, USB, Bluetooth, storage and the watchdog
  programs/   the files that `collarkit flash` installs as main.py or runs on the board
  examples/   programs for users to copy

All of the library except `board` runs on CPython too. MicroPython ignores annotations, and has no
`typing`. So they are quoted, and what they name is imported only for the type checker.
"""
