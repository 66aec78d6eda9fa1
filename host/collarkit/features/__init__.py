"""Windows and their features, in the same integer arithmetic as the boards'.

Each module that does arithmetic matches a C file in `firmware_arduino/src` to the bit, and that
file's comments explain the scaling. The code here works on many windows at once, in 64 bits. The C
works on one window in 32 bits. docs/features.md defines every feature.
"""
