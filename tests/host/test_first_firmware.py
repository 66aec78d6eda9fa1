"""A collar that still has the firmware of 0.1.0 must give up its log over USB."""

from collarkit.diary.store import Diary
from collarkit.link.connection import Connection
from collarkit_device.link.protocol import decode
from support.collar import diary_totals, fetch

# What that version's image answered in the emulator, after three minutes.
REPLIES = {
    "hello": b"@1 hello nano33iot 2717292584 4191393915 3 0 0 0*6F0C",
    "status": b"@1 status 3808459707 3 3202096189 3 5005 0 UmV4*AC40",
    "minutes 0": b"@1 minutes 0 3808459707 0 3202096189 0 4191393915 CTkDATwBPA==*9BDE",
    "class 0": b"@1 class 0 cmVzdGluZw==*D9D0",
    "class 1": b"@1 class 1 d2Fsa2luZw==*D313",
    "class 2": b"@1 class 2 cGxheWluZw==*629D",
}


class Transcript:
    name, unread = "a transcript", b""

    def write(self, data):
        version, *request = decode(data)
        assert version == "1"
        self.unread += REPLIES[" ".join(request)] + b"\r\n"

    def read(self, timeout_s):
        data, self.unread = self.unread, b""
        return data

    def now_s(self):
        return 1_800_000_000

    def close(self):
        pass


def test_its_log_is_collected_with_requests_that_it_knows(tmp_path):
    with Diary(tmp_path / "d") as diary:
        assert str(fetch(Connection(Transcript()), diary)) == "Rex: 3 new minutes."
    assert diary_totals(tmp_path / "d") == {"resting": 177, "unknown": 3}
