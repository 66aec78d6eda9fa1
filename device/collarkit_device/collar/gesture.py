"""Detects the owner's signal to wake the radio: three turns over, with a pause on each side.

An animal is unlikely to do this, since running and shaking have no pauses, and it does not roll
over three times so quickly.
"""

from ..viper import const

_STEADY_MG = const(200)
_TURNS = const(3)
_INTERVAL_S = const(3)  # the longest time between two turns


class Gesture:
    def __init__(self) -> None:
        self._steady = self._side = (0, 0, 0)  # gravity now, and at the last pause
        self._steady_samples = self._since_turn = self._turns = 0

    def add(self, x: int, y: int, z: int, rate_hz: int) -> bool:
        """Takes a sample's acceleration. Returns True if that completes the gesture."""
        if self._turns:
            self._since_turn += 1
            if self._since_turn > _INTERVAL_S * rate_hz:
                self._turns = 0
        u, v, w = self._steady
        if abs(x - u) > _STEADY_MG or abs(y - v) > _STEADY_MG or abs(z - w) > _STEADY_MG:
            self._steady, self._steady_samples = (x, y, z), 0
            return False
        # A pause counts once, when it has lasted a third of a second.
        if self._steady_samples > rate_hz // 3:
            return False
        self._steady_samples += 1
        if self._steady_samples <= rate_hz // 3:
            return False
        x, y, z = self._side
        self._side = self._steady
        if u * x + v * y + w * z >= -700000:  # it has turned by less than 135 degrees
            return False
        self._since_turn = 0
        self._turns = (self._turns + 1) % _TURNS
        return not self._turns
