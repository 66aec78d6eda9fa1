"""ccm.py under the real interpreter, driven by a line of Python at a time."""

import sys

from collarkit_device.link.ccm import AESCCM, InvalidTag


def encrypt(key, *given):
    return AESCCM(key, 8).encrypt(*given)


def decrypt(key, *given):
    try:
        return AESCCM(key, 8).decrypt(*given)
    except InvalidTag:
        return None


for line in sys.stdin:
    print(repr(eval(line)))
