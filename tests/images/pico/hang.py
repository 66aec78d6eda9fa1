"""For the board: the collar, with a maker's callback that never returns."""

import time

import main

from collarkit_device.board import run


def build(board):
    collar = main.build(board)
    collar.on_label = lambda *_: time.sleep(3600)
    return collar


run(build)
