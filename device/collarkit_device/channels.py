"""Channels that are the lengths of vectors. The twin of ck_channels.c.

Each is written to the buffer that `Window.use_buffer` last chose, and is valid until another
channel is written there.
"""

from .viper import const, micropython, ptr16

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from .window import Channel, Window

_BIAS = const(32768)
_ORIGIN = (0, 0, 0)


@micropython.viper
def _sizes(
    into: ptr16, parts: ptr16, at: int, count: int, x0: int, y0: int, z0: int, straight: bool
) -> int:
    done = 0
    while done < count:
        x = parts[at] - _BIAS - x0
        y = parts[at + count] - _BIAS - y0
        z = parts[at + count + count] - _BIAS - z0
        size = (x if x > 0 else 0 - x) + (y if y > 0 else 0 - y) + (z if z > 0 else 0 - z)
        if straight and size > 0:
            squares = x * x + y * y
            if squares >> 30 == 0:  # otherwise it saturates, and a third square might overflow
                squares += z * z
                while True:  # Newton's method, starting above the root at |x| + |y| + |z|
                    x = (size + squares // size) >> 1
                    if x >= size:
                        break
                    size = x
                if squares - size * size > size:
                    size += 1
        into[done] = (size if size < 32767 else 32767) + _BIAS
        done += 1
        at += 1
    return 0


def sizes(
    window: "Window", parts: ptr16, first: int, origin: "Sequence[int]", straight: bool
) -> "Channel":
    """Each vector's distance from `origin`: Euclidean if `straight`, or else summed by axis.

    `parts` is laid out as a window's samples are, and the vectors are its three axes from `first`
    on. The caller must call `summarise` on the channel before taking statistics.
    """
    count, made = window.length, window.made
    _sizes(made.values, parts, first * count, count, origin[0], origin[1], origin[2], straight)
    made.count = count
    return made


def magnitude(window: "Window") -> "Channel":
    return sizes(window, window.samples, 0, _ORIGIN, True).summarise()


def gyro_magnitude(window: "Window") -> "Channel":
    return sizes(window, window.samples, 3, _ORIGIN, True).summarise()


def area(window: "Window") -> "Channel":
    return sizes(window, window.samples, 0, _ORIGIN, False).summarise()


def body_magnitude(window: "Window", means: "Sequence[int]") -> "Channel":
    return sizes(window, window.samples, 0, means, True).summarise()


def body_area(window: "Window", means: "Sequence[int]") -> "Channel":
    return sizes(window, window.samples, 0, means, False).summarise()
