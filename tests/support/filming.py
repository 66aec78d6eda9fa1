"""A made-up cat, recorded and filmed, with a known offset between the two."""

from fractions import Fraction

import av
import numpy as np

from support.recordings import shaking

FPS = 10
SOUND_HZ = 16_000


def tapped(bouts, taps_s, rate_hz=50, seed=0):
    """An unlabelled recording with a jolt at each tap."""
    frame = shaking(bouts, rate_hz, seed).drop(columns="label")
    frame.loc[np.rint(np.array(taps_s) * rate_hz).astype(int), "ax"] += 1.8
    return frame


def clicks(seconds, taps_s, seed=0):
    """A sound track of faint noise, with a click at each tap."""
    rng = np.random.default_rng(seed)
    sound = rng.normal(0, 0.01, round(seconds * SOUND_HZ))
    for tap_s in taps_s:
        first = round(tap_s * SOUND_HZ)
        sound[first : first + 320] += np.sin(np.arange(320)) * np.exp(-np.arange(320) / 80) * 0.8
    return sound.astype(np.float32)


def numbered(frame):
    """A picture that shows the frame's number in binary, as twelve stripes."""
    stripes = np.repeat([255 * (frame >> bit & 1) for bit in range(12)], 8).astype(np.uint8)
    return np.broadcast_to(stripes[None, :, None], (32, 96, 3))


def film(path, seconds, sound=None, picture=numbered, codec="libx264"):
    """Writes a video or, if `picture` is None, a sound file."""
    with av.open(str(path), "w") as file:
        video = file.add_stream(codec, FPS) if picture else None
        if sound is not None:
            audio = file.add_stream("aac" if picture else "pcm_s16le", SOUND_HZ, layout="mono")
        if video:
            video.height, video.width = picture(0).shape[:2]
            video.gop_size = FPS
            for number in range(round(seconds * FPS)):
                pixels = np.ascontiguousarray(picture(number))
                file.mux(video.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
            file.mux(video.encode())
        if sound is not None:
            frame = av.AudioFrame.from_ndarray(sound[None], "flt", "mono")
            frame.sample_rate, frame.pts, frame.time_base = SOUND_HZ, 0, Fraction(1, SOUND_HZ)
            file.mux([*audio.encode(frame), *audio.encode()])
    return path
