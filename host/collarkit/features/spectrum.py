"""A channel's power spectrum, and statistics of it. Matches ck_spectrum.c."""

import numpy as np

from ..arrays import Ints
from .arithmetic import ONE, divide, fraction, log2
from .statistics import Channel


def _transform(values: Ints, size: int) -> tuple[Ints, Ints]:
    """A fixed-point FFT of each row, padded to `size`. Returns the real and imaginary parts."""
    bits = size.bit_length() - 1
    order = [int(f"{index:0{bits}b}"[::-1], 2) for index in range(size)]
    # Windows run along the last axis, where numpy is quickest.
    real = np.pad(values, ((0, 0), (0, size - values.shape[1]))).T[order]
    imaginary = np.zeros_like(real)
    for half in 2 ** np.arange(bits):
        angles = np.pi * np.arange(half)[:, None] / half
        sine, cosine = (np.rint(2048 * wave(angles)).astype(np.int64) for wave in (np.sin, np.cos))
        a, b = (part.reshape(-1, 2, half, len(values)) for part in (real, imaginary))
        x = (a[:, 1] * cosine + b[:, 1] * sine + 1024) >> 11
        y = (b[:, 1] * cosine - a[:, 1] * sine + 1024) >> 11
        real = np.stack([a[:, 0] + x, a[:, 0] - x], axis=1).reshape(size, -1)
        imaginary = np.stack([b[:, 0] + y, b[:, 0] - y], axis=1).reshape(size, -1)
    return real.T, imaginary.T


class Spectrum:
    def __init__(self, channel: Channel) -> None:
        self.size = max(4, 1 << (channel.count - 1).bit_length())
        self.rate_hz = channel.rate_hz
        self.bins = np.arange(1, self.size // 2 + 1)
        x, y = ((part[:, self.bins] + 8) >> 4 for part in _transform(channel.deviations, self.size))
        self.power: Ints = x * x + y * y
        self.total: Ints = self.power.sum(axis=1)


def dominant_frequency(spectrum: Spectrum) -> Ints:
    best = np.where(spectrum.total > 0, spectrum.power.argmax(axis=1) + 1, 0)
    return divide(best * spectrum.rate_hz * 100, spectrum.size)


def band_energy(spectrum: Spectrum, low_hz: int, high_hz: int) -> Ints:
    scaled_hz = spectrum.bins * spectrum.rate_hz
    within = (scaled_hz >= low_hz * spectrum.size) & (scaled_hz < high_hz * spectrum.size)
    return divide(1000 * fraction(spectrum.power[:, within].sum(axis=1), spectrum.total), ONE)


def spectral_entropy(spectrum: Spectrum) -> Ints:
    total = np.maximum(spectrum.total, 1)[:, None]
    information = log2(total) - log2(np.maximum(spectrum.power, 1))
    bits = divide((fraction(spectrum.power, total) * information).sum(axis=1), ONE)
    return divide(1000 * bits, log2(np.array(spectrum.size // 2)))
