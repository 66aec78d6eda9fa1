"""Tells a collar on a shelf from one on a sleeping animal. The twin of ck_stillness.c."""

from ..viper import micropython, ptr16


@micropython.viper
def is_still(samples: ptr16, length: int, limit_mg: int) -> bool:
    farthest = 8 * limit_mg
    allowed = limit_mg * length
    first = 0
    while first < 3 * length:
        total = 0
        squares = 0
        at = first + length - 1
        while at > first:
            offset = samples[at] - samples[first]
            if offset > farthest or offset < 0 - farthest:
                return False
            total += offset
            squares += offset * offset
            at -= 1
        if squares * length - total * total > allowed * allowed:
            return False
        first += length
    return True
