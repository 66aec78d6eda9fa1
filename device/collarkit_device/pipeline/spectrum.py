"""A channel's power spectrum. The twin of ck_spectrum.c.

No bin exceeds 2^19, so a bin times an 11-bit sine fits 32 bits. The bins are stored with 2^20
added, because viper cannot portably read a negative number through a pointer (see viper.py).
"""

from array import array

from ..arithmetic import divide, fraction, log2
from ..viper import const, micropython, ptr16, ptr32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..window import Channel, Window

_BIAS = const(1048576)
_DEVIATIONS = const(7)  # where they start in Channel.summary
_QUARTER = const(64)  # of a turn

# 2048 sin(angle), for a quarter of a turn.
# fmt: off
_SINES = array("H", (
    0, 50, 100, 151, 201, 251, 301, 350, 400, 449, 498, 546, 595,
    642, 690, 737, 784, 830, 876, 921, 965, 1009, 1053, 1096, 1138, 1179,
    1220, 1260, 1299, 1338, 1375, 1412, 1448, 1483, 1517, 1551, 1583, 1615, 1645,
    1674, 1703, 1730, 1757, 1782, 1806, 1829, 1851, 1872, 1892, 1911, 1928, 1945,
    1960, 1974, 1987, 1998, 2009, 2018, 2026, 2033, 2038, 2042, 2046, 2047, 2048,
))
# fmt: on


@micropython.viper
def _load(bins: ptr32, size: int, summary: ptr16, count: int) -> int:
    """Fills `bins` with the deviations in bit-reversed order, then imaginary parts of zero."""
    at = 0
    to = 0
    while at < size:
        bins[to] = (summary[_DEVIATIONS + at] - 32768 if at < count else 0) + _BIAS
        bins[size + at] = _BIAS
        bit = size >> 1
        while to & bit:
            to ^= bit
            bit >>= 1
        to |= bit
        at += 1
    return 0


@micropython.viper
def _transform(bins: ptr32, size: int, sines: ptr16) -> int:
    """The radix-2 fast Fourier transform, by decimation in time."""
    half = 1
    while half < size:
        first = 0
        while first < half:
            angle = first * 2 * _QUARTER // half
            sine = sines[2 * _QUARTER - angle if angle > _QUARTER else angle]
            cosine = 0 - sines[angle - _QUARTER] if angle > _QUARTER else sines[_QUARTER - angle]
            one = first
            while one < size:
                real = bins[one + half] - _BIAS
                imaginary = bins[size + one + half] - _BIAS
                change = (real * cosine + imaginary * sine + 1024) >> 11
                bins[one + half] = bins[one] - change
                bins[one] = bins[one] + change
                change = (imaginary * cosine - real * sine + 1024) >> 11
                bins[size + one + half] = bins[size + one] - change
                bins[size + one] = bins[size + one] + change
                one += half + half
            first += 1
        half += half
    return 0


@micropython.viper
def _square(bins: ptr32, size: int) -> int:
    """Turns the bins from 1 to size / 2 into powers, and returns their total."""
    total = 0
    at = size >> 1
    while at > 0:
        x = (bins[at] - _BIAS + 8) >> 4
        y = (bins[size + at] - _BIAS + 8) >> 4
        bins[at] = x * x + y * y
        total += bins[at]
        at -= 1
    return total


class Spectrum:
    def __init__(self, window: "Window", channel: "Channel") -> None:
        size = 4
        while size < channel.count:
            size *= 2
        self.size, self.rate_hz, self.bins = size, channel.rate_hz, range(1, size // 2 + 1)
        self.power = window.scratch("i", 2 * size)
        _load(self.power, size, channel.summary, channel.count)
        _transform(self.power, size, _SINES)
        self.total = _square(self.power, size)


def dominant_frequency(spectrum: Spectrum) -> int:
    best, power = 1, spectrum.power
    for at in spectrum.bins:
        if power[at] > power[best]:
            best = at
    return divide(best * spectrum.rate_hz * 100, spectrum.size) if spectrum.total else 0


def band_energy(spectrum: Spectrum, low_hz: int, high_hz: int) -> int:
    within, low, high = 0, low_hz * spectrum.size, high_hz * spectrum.size
    for at in spectrum.bins:
        if low <= at * spectrum.rate_hz < high:
            within += spectrum.power[at]
    return fraction(within, spectrum.total, 1000)


def spectral_entropy(spectrum: Spectrum) -> int:
    bits, total = 0, spectrum.total
    whole = log2(max(total, 1))
    for at in spectrum.bins:
        if power := spectrum.power[at]:
            bits += fraction(power, total, 32768) * (whole - log2(power))
    return divide(1000 * divide(bits, 32768), log2(spectrum.size // 2))
