"""Features that are made from other features. The twin of ck_context.c."""

from ..arithmetic import clamp, length, log2
from ..viper import micropython, ptr8, ptr16


def level(value: int) -> int:
    return log2(abs(value) + 2)


def difference(one: int, two: int) -> int:
    return clamp(one - two, 32767)


@micropython.viper
def averages(features: ptr16, table: ptr8, size: int, earlier: int) -> int:
    """Updates all the running averages in one call, since a model has many.

    Each row of `table` is three bytes: the average's index in `features`, the index of the feature
    that it averages, and the number of windows to average over. `size` is the table's length in
    bytes. `earlier` counts the windows since the last gap, before this one.
    """
    while size > 0:
        size -= 3
        windows = table[size + 2] if table[size + 2] <= earlier else earlier + 1
        last = (features[table[size]] + 32768) & 0xFFFF
        change = ((features[table[size + 1]] + 32768) & 0xFFFF) - last
        if change < 0:
            last -= ((windows >> 1) - change) // windows
        else:
            last += ((windows >> 1) + change) // windows
        features[table[size]] = last - 32768
    return 0


def distance(x: int, y: int, z: int, from_x: int, from_y: int, from_z: int) -> int:
    return length(x - from_x, y - from_y, z - from_z)
