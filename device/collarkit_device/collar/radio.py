"""Decides when the radio is on.

Battery life depends mostly on the radio. With no computer nearby, it wakes for 5 s in every 5
minutes. It stays off for 59 s for each second that it was on with no authenticated computer, so not
even a stranger who keeps connecting can keep it on for more than 1/60 of the time.
"""

from ..arithmetic import since
from ..link import Link
from ..viper import const
from .gesture import Gesture

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..hardware import Radio
    from ..link.air import Air
    from . import Collar

ADVERTISING = const(0)
CONNECTED = const(1)
# The state stays DROPPED until `advertise` or `on` is called, so that a new computer cannot take
# over the last one's authenticated session.
DROPPED = const(2)

_WATCHDOG_RESET = const(4)
_REST_FACTOR = const(59)
_ADVERTISE_MS = const(4000)
_USUAL_REST_MS = const(290000)
_OWNER_MS = const(30000)  # how long it advertises after the wake gesture, or a lost trusted link
_PROVE_MS = const(10000)  # for a computer that has connected to find the service and prove the key
_IDLE_MS = const(15000)  # after a trusted computer's last request


class Schedule:
    """Turns the radio on and off, and passes a trusted computer's requests to the collar."""

    def __init__(self, collar: "Collar", radio: "Radio") -> None:
        self.link = Link(radio)
        self._air: Air | None = None  # while there is a connection
        self.on = self.failed = False
        self._collar, self._radio, self._now_ms = collar, radio, collar.board.now_ms
        self._gesture = Gesture()
        self._called = self._for_owner = False
        self._woke_ms = self._untrusted_ms = 0
        # After a watchdog reset the radio stays off for a while, since it may be what hung.
        self._hold(3 * _USUAL_REST_MS if collar.board.reset_cause == _WATCHDOG_RESET else 0)

    def watch(self, sample: "list[int]", rate_hz: int) -> None:
        """Looks for the wake gesture in each sample."""
        if self._gesture.add(sample[0], sample[1], sample[2], rate_hz):
            self._called = True

    def wake(self) -> bool:
        """Turns the radio on for the owner. Returns False if it does not start."""
        if not self.on:
            self._turn_on()
        if self.on:
            self._collar.board.light(True)
            self._wait_for_owner()
        return self.on

    def poll(self) -> None:
        if self._called:
            self._called = False
            self.wake()
        if not self.on and self._is_due():
            self._turn_on()
        if not self.on:
            return
        state = self._radio.state
        if state == CONNECTED and not self._air:
            self._begin_connection()
        if self._air:  # also after a drop, since a `bye` may have come first
            self._count_untrusted_time()
            self.link.listen(self._serve)
        if self._is_due() or (state == DROPPED and not self._is_trusted()):
            self.turn_off()
        elif state == DROPPED:
            self._forget_connection()
            self._radio.advertise()
            self._wait_for_owner()

    def _hold(self, for_ms: int) -> None:
        """Keeps the radio in its present state, on or off, for this long from now."""
        self._since_ms, self._allowed_ms = self._now_ms(), for_ms

    def _is_due(self) -> bool:
        return since(self._now_ms(), self._since_ms) >= self._allowed_ms

    def _is_trusted(self) -> bool:
        return bool(self._air and self._air.trusted)

    def _count_untrusted_time(self) -> None:
        if not self._is_trusted():
            self._untrusted_ms = since(self._now_ms(), self._woke_ms)

    def _wait_for_owner(self) -> None:
        self._for_owner = True
        self._hold(_OWNER_MS)

    def _turn_on(self) -> None:
        self._woke_ms = self._now_ms()
        self.on = True
        self.failed = not self._radio.on(f"ck-{self._collar.id:08x}")
        self._hold(_ADVERTISE_MS)
        if self.failed:
            self.turn_off()

    def turn_off(self) -> None:
        self._count_untrusted_time()
        self._hold(max(_USUAL_REST_MS, 0 if self._for_owner else _REST_FACTOR * self._untrusted_ms))
        self.on = self._for_owner = False
        self._forget_connection()
        self._radio.off()
        self._collar.board.light(False)

    def _begin_connection(self) -> None:
        from ..link.air import Air  # imported here to save memory until a computer connects

        salt = f"{self._now_ms()} {self._collar.log.next_sequence}".encode()
        self.link.port = self._air = Air(self._radio, self._collar.key, salt)
        self._hold(_PROVE_MS)

    def _forget_connection(self) -> None:
        link, tracker = self.link, self._collar.tracker
        self._air, link.live, link.length = None, False, 0
        if tracker.mode and tracker.mode.client is link:
            tracker.begin()

    def _serve(self, link: Link, words: "list[str]") -> None:
        if self._air and not self._air.trusted:
            self._air.answer_untrusted(link, words)
            return
        self._hold(0 if words[0] == "bye" else _IDLE_MS)
        self._collar.serve(link, words)
