"""Integer arithmetic that stays within signed 32 bits. The twin of ck_math.c."""

from .viper import micropython


def since(now_ms: int, then_ms: int) -> int:
    """Elapsed milliseconds. The clock wraps every twelve days, to stay a small integer."""
    return (now_ms - then_ms) & 0x3FFFFFFF


@micropython.viper
def divide(value: int, divisor: int) -> int:
    """To the nearest whole number, halves away from zero; 0 if the divisor is 0."""
    if divisor == 0:
        return 0
    if value < 0:
        return 0 - ((divisor >> 1) - value) // divisor
    return (value + (divisor >> 1)) // divisor


@micropython.viper
def fraction(part: int, whole: int, steps: int) -> int:
    """part / whole in units of 1 / steps, clamped to between -1 and 1.

    As in C, it is first truncated to 32768ths, and then rounded.
    """
    rest = part if part > 0 else 0 - part
    if rest >= whole:
        size = 32768 if rest != 0 else 0
    else:
        # rest * 32768 would need 46 bits. So divide by the top 16 bits of `whole`, and then correct
        # for its other bits, which can only have made the quotient a little too big.
        shift = 0
        while whole >> shift > 65535:
            shift += 1
        top = whole >> shift
        rest <<= 15 - shift
        size = rest // top
        rest = ((rest - size * top) << shift) - size * (whole - (top << shift))
        while rest < 0:
            rest += whole
            size -= 1
    size = (size * steps + 16384) >> 15
    return size if part > 0 else 0 - size


@micropython.viper
def root(value: int) -> int:
    """The square root, to the nearest whole number."""
    found = 0
    bit = 1 << 15
    bit *= bit  # as a constant, it would be too big to be a small integer
    while bit != 0:
        if value - bit >= found:
            value -= bit + found
            found = (found >> 1) + bit
        else:
            found >>= 1
        bit >>= 2
    return found + 1 if value > found else found


def clamp(value: int, limit: int) -> int:
    return limit if value > limit else value if value > -limit else -limit


def length(x: int, y: int, z: int) -> int:
    """The length of a vector, saturating at 32767."""
    squares = x * x + y * y + z * z
    return root(squares) if squares < 32767 * 32767 else 32767


@micropython.viper
def log2(value: int) -> int:
    """log2 of a positive value, in 1024ths. A parabola interpolates between powers of two."""
    power = 15
    while value > 65535:
        value >>= 1
        power += 1
    while value < 32768:
        value <<= 1
        power -= 1
    value -= 32768
    return power * 1024 + ((value + ((value * (32768 - value) >> 15) * 11357 >> 15) + 16) >> 5)
