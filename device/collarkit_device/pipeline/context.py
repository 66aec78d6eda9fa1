"""Features that are made from other features. The twin of ck_context.c."""

from ..arithmetic import length, log2
from ..viper import const, micropython, ptr8, ptr16

_BIAS = const(32768)

# The exporter's mpy_features.py numbers these in the same way. The third is a difference.
_AVERAGE = const(0)
_LEVEL = const(1)


@micropython.viper
def derive(features: ptr16, rows: ptr8, at: int, end: int, earlier: int) -> int:
    """Computes running averages, levels and differences, all in one call since a model has many.

    It reads `rows` from byte `at` up to `end`. A row is four bytes: an index in `features`, which
    of those three it is, the index of its source, and then an average's number of windows or a
    difference's second source. `earlier` counts the windows since the last gap, before this one.
    """
    while at < end:
        value = (features[rows[at + 2]] + _BIAS) & 0xFFFF
        other = rows[at + 3]
        if rows[at + 1] == _AVERAGE:
            windows = other if other <= earlier else earlier + 1
            last = (features[rows[at]] + _BIAS) & 0xFFFF
            sign = (value - last) >> 31 | 1  # 1 or -1
            value = last - _BIAS + ((value - last) * sign + (windows >> 1)) // windows * sign
        elif rows[at + 1] == _LEVEL:
            value = int(log2((value - _BIAS if value > _BIAS else _BIAS - value) + 2))
        else:
            value -= (features[other] + _BIAS) & 0xFFFF
            value = 32767 if value > 32767 else value if value > -32767 else -32767
        features[rows[at]] = value
        at += 4
    return 0


def distance(x: int, y: int, z: int, from_x: int, from_y: int, from_z: int) -> int:
    return length(x - from_x, y - from_y, z - from_z)
