"""Channels that are the lengths of vectors. The twin of ck_channels.c.

Each is written to the buffer that `Window.use_buffer` last chose, and is valid until another
channel is written there.
"""

from array import array

from .viper import const, micropython, ptr16

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .window import Channel, Window

_BIAS = const(32768)
ORIGIN = array("h", bytes(6))


@micropython.viper
def sizes(parts: ptr16, at: int, count: int, origin: ptr16, into: ptr16, straight: bool) -> int:
    """Each vector's distance from `origin`: Euclidean if `straight`, or else summed by axis.

    `parts` is laid out as a window's samples are, and the vectors are its three axes from `at` on.
    Returns `count`.
    """
    x0 = (origin[0] + _BIAS) & 0xFFFF
    y0 = (origin[1] + _BIAS) & 0xFFFF
    z0 = (origin[2] + _BIAS) & 0xFFFF
    done = 0
    while done < count:
        x = parts[at] - x0
        y = parts[at + count] - y0
        z = parts[at + count + count] - z0
        # `x >> 31 | 1` is the sign, which viper finds faster than it can compare and branch.
        size = x * (x >> 31 | 1) + y * (y >> 31 | 1) + z * (z >> 31 | 1)
        if straight and size > 1:
            squares = x * x + y * y
            if squares >> 30 == 0:  # otherwise it saturates, and a third square might overflow
                squares += z * z
            if squares >> 30 == 0:
                # Newton's method, from a guess that is within 30 %. No step ends below the root.
                size -= size >> 2
                while True:
                    size = (size + squares // size) >> 1
                    if size * size - size < squares:
                        break
                if size * size + size < squares:
                    size += 1
        into[done] = (size if size < 32767 else 32767) + _BIAS
        done += 1
        at += 1
    return count


def _made(window: "Window", first: int, origin: ptr16, straight: bool) -> "Channel":
    window.made.count = sizes(
        window.samples, first * window.length, window.length, origin, window.made.values, straight
    )
    return window.made


def magnitude(window: "Window") -> "Channel":
    return _made(window, 0, ORIGIN, True)


def gyro_magnitude(window: "Window") -> "Channel":
    return _made(window, 3, ORIGIN, True)


def area(window: "Window") -> "Channel":
    return _made(window, 0, ORIGIN, False)


def body_magnitude(window: "Window", means: ptr16) -> "Channel":
    return _made(window, 0, means, True)


def body_area(window: "Window", means: ptr16) -> "Channel":
    return _made(window, 0, means, False)
