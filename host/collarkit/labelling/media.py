"""Reading the frame times and loudness of a video or sound file. The browser does the playing."""

import shlex
import subprocess
import sys
import threading
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition

from collarkit_codegen.errors import CollarError

from ..arrays import Floats

SOUND_STEP_MS = 4
_SOUND_HZ = 16_000
_STEP_SAMPLES = _SOUND_HZ * SOUND_STEP_MS // 1000


@dataclass(frozen=True)
class Sound:
    """The loudness of a sound track, in steps of SOUND_STEP_MS."""

    t_ms: Floats
    peaks: Floats  # the peak amplitude in each step, from 0 to 1


class Media:
    """A video or sound file: which streams it has, its duration and the time of each frame."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._sound: Sound | None = None
        self._decoding = threading.Lock()
        try:
            with self._open() as container:
                # A sound file's cover picture counts as a video stream, so leave it out.
                videos = [
                    stream
                    for stream in container.streams.video
                    if not stream.disposition & Disposition.attached_pic
                ]
                self.has_video, self.has_sound = bool(videos), bool(container.streams.audio)
                self.duration_ms = (container.duration or 0) / 1000
                # Phones vary their frame rate, so stepping needs each frame's own time.
                packets = container.demux(videos[0]) if videos else ()
                stamps = [p.pts * p.time_base for p in packets if p.pts is not None and p.time_base]
        except av.FFmpegError as error:
            raise self._unreadable() from error
        if not (self.has_video or self.has_sound):
            raise self._unreadable()
        self.frames_ms = np.sort(np.array([stamp for stamp in stamps if stamp >= 0], float)) * 1000

    def _open(self) -> InputContainer:
        # The file could be a playlist that names URLs, and those must never be fetched.
        return av.open(
            str(self.path.resolve()),
            options={"protocol_whitelist": "file"},
            metadata_errors="ignore",
        )

    def _unreadable(self) -> CollarError:
        return CollarError(
            f"{self.path} is not a video or a sound file, or is cut short. Copy it again or, if "
            f"it plays elsewhere, convert it: {self.conversion(video=True)}"
        )

    def conversion(self, video: bool) -> str:
        """An ffmpeg command that converts the file to a format that every browser plays."""
        path = self.path.absolute()
        codecs = ["-c:v", "libx264", "-pix_fmt", "yuv420p", "-c:a", "aac"] if video else []
        target = path.with_name(f"{path.stem}-converted{'.mp4' if video else '.flac'}")
        join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
        return join(["ffmpeg", "-i", str(path), *codecs, str(target)])

    def sound(self) -> Sound:
        """The sound's loudness. It is decoded on first use, so that the page opens at once."""
        with self._decoding:
            self._sound = self._sound or self._decode()
            return self._sound

    def _decode(self) -> Sound:
        if not self.has_sound:
            raise CollarError(f"{self.path.name} has no sound. Mark a tap that can be seen.")
        times, peaks = [np.empty(0)], [np.empty(0, np.float32)]
        resampler = av.AudioResampler("flt", "mono", _SOUND_HZ, frame_size=_STEP_SAMPLES * 50)
        try:
            with self._open() as container:
                first_ms, count = None, 0
                for frame in container.decode(audio=0):
                    first_ms = (frame.time or 0) * 1000 if first_ms is None else first_ms
                    frame.pts = None
                    for part in resampler.resample(frame):
                        steps = np.abs(part.to_ndarray()).reshape(-1, _STEP_SAMPLES).max(axis=1)
                        times.append(
                            first_ms + (count + np.arange(len(steps), dtype=float)) * SOUND_STEP_MS
                        )
                        peaks.append(steps.astype(np.float32))
                        count += len(steps)
        except (av.FFmpegError, ValueError) as error:
            raise CollarError(
                f"The sound of {self.path.name} cannot be read. Convert it: "
                f"{self.conversion(self.has_video)}"
            ) from error
        return Sound(np.concatenate(times), np.concatenate(peaks))
