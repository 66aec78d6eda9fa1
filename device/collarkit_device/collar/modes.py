"""The two modes that a computer can ask for. This module is imported on demand, to save memory.

In recording, the collar sends its raw samples to the computer. In replaying, it classifies samples
that the computer sends, so that the answers can be verified.
"""

from struct import pack, unpack_from

from ..arithmetic import since
from ..link import data, number
from ..sensors.sensor import GAP
from ..viper import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..link import Link
    from .tracker import Tracker

_RECORDING = const(1)
_REPLAYING = const(2)
# A mode ends this long after the last request for it, so that a computer that falls silent does not
# stop the collar from classifying.
_TIMEOUT_MS = const(10000)
_SEND_MS = const(200)  # the longest that one poll sends samples, so that requests get a turn
_BLOCK_BYTES = const(48)  # the most bytes of samples in one protocol line


class Mode:
    """A recording or a replay in progress, for the computer at `client`."""

    def __init__(self, tracker: "Tracker", client: "Link", recording: bool) -> None:
        tracker.begin(recording)
        tracker.run += 1
        self.client, self.recording, self.asked_ms = client, recording, 0
        self._tracker = tracker
        self._number = 0  # of the next sample to send, or of the last block that was fed
        self._block = b""

    def poll(self, now_ms: int) -> None:
        tracker, sensor = self._tracker, self._tracker.sensor
        if since(now_ms, self.asked_ms) > _TIMEOUT_MS:
            tracker.begin()
            return
        # Sending is slow, so read the clock on each pass. The sensor needs the true time to notice
        # that its FIFO has overflowed.
        while self.recording and since(later_ms := tracker.board.now_ms(), now_ms) < _SEND_MS:
            if not (reading := sensor.poll(later_ms)):
                break
            if reading != GAP:
                self._block += pack("<6h", *sensor.sample)
            if self._block and (reading == GAP or len(self._block) == _BLOCK_BYTES):
                self.client.send("samples", tracker.run, self._number, sensor.waiting, self._block)
                self._number += len(self._block) // 12
                self._block = b""
            if reading == GAP and self._number:
                tracker.run += 1
                self._number = 0

    def feed(self, link: "Link", words: "list[str]") -> None:
        """Answers a `feed` request. A repeated block gets the same reply, and is not run again.

        The computer repeats a block when the reply was lost.
        """
        count, block = number(words, 1, self._number + 1), data(words, 2, _BLOCK_BYTES)
        tracker = self._tracker
        axes = len(tracker.sensor.sample)
        if self.recording or count < max(self._number, 1) or len(block) % (2 * axes):
            raise ValueError
        assert tracker.classifier
        if count != self._number:
            self._number = count
            for at in range(0, len(block), 2 * axes):
                self._answered = tracker.classifier.add(unpack_from(f"<{axes}h", block, at))
        self.asked_ms = tracker.board.now_ms()
        link.send("feed", count, *(tracker.answer() if self._answered else ()))


def serve_mode(tracker: "Tracker", link: "Link", words: "list[str]") -> None:
    wanted, mode = number(words, 1, _REPLAYING if tracker.classifier else _RECORDING), tracker.mode
    if wanted:
        # Asking again keeps a recording going, but starts a replay afresh.
        if not (mode and mode.recording and wanted == _RECORDING):
            tracker.mode = mode = Mode(tracker, link, wanted == _RECORDING)
        mode.client, mode.asked_ms = link, tracker.board.now_ms()
    elif mode:
        tracker.begin()
    link.send("mode", wanted)
