"""The labelling page's server: its routes, and the data that they return."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
from flask import Flask, Response, request, send_file
from pydantic import TypeAdapter, ValidationError

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.model import Model

from ..arrays import Floats
from ..labels.align import clock_time_ms, end_ms
from ..labels.ready_maps import NOT_BEHAVIOURS
from ..recordings.envelope import envelope
from ..recordings.label_names import label_key
from ..recordings.options import Reading
from ..recordings.recording import Recording
from ..recordings.text import MAX_WHOLE_CHARACTERS
from ..web.colours import colours
from ..web.local import local_app
from .media import Media
from .proposals import names_proposed, propose_labels
from .taps import propose_sync
from .work import Behaviour, Change, PageFiles

_MAX_COLUMNS = 20_000
_BEHAVIOURS = TypeAdapter(list[Behaviour])

Json = dict[str, Any]


def label_app(
    recording: Recording,
    reading: Reading,
    media: Media | None = None,
    model: Model | None = None,
    behaviours: Sequence[Behaviour] = (),
) -> Flask:
    """The Flask app for labelling one recording. `behaviours` are offered keys from the start."""
    app = local_app(__name__)
    app.config["MAX_CONTENT_LENGTH"] = MAX_WHOLE_CHARACTERS
    files = PageFiles(recording)
    proposed = names_proposed(model) if model else {}
    unchanging = {
        "recording": _describe(recording),
        "media": media and _describe_media(media),
        "proposals": [asdict(one) for one in propose_labels(model, recording)] if model else None,
        "offered": [
            *(behaviour.model_dump() for behaviour in behaviours),
            *({"name": name, "event": event} for name, event in proposed.items()),
        ],
    }

    @app.get("/state")
    def state() -> Json:
        revision, marks, settings = files.read()
        saved = {"revision": revision, "settings": settings.model_dump(), "files": files.describe()}
        return (
            unchanging
            | saved
            | {"marks": list(map(asdict, marks)), "seconds": files.seconds(marks)}
        )

    @app.put("/state")
    def save() -> Json:
        try:
            revision, marks = files.save(Change.model_validate_json(request.get_data()))
        except ValidationError as error:
            raise CollarError(f"That cannot be saved: {error.errors()[0]['msg']}.") from error
        return {"revision": revision, "seconds": files.seconds(marks)}

    @app.post("/colours")
    def palette() -> list[tuple[str, str]]:
        try:
            listed = _BEHAVIOURS.validate_json(request.get_data())
        except ValidationError as error:
            raise CollarError("Send a list of behaviours.") from error
        return _colours(listed, model)

    @app.get("/signal")
    def signal() -> Response:
        return _envelope_response(recording.clock.t_ms, recording.values)

    @app.get("/clock")
    def clock() -> Json:
        return {"ms": clock_time_ms(request.args["time"], recording, reading)}

    if media:
        _add_media(app, media, recording)
    return app


def _add_media(app: Flask, media: Media, recording: Recording) -> None:
    @app.get("/media")
    def file() -> Response:
        return send_file(media.path.resolve())

    @app.get("/frames")
    def frames() -> Response:
        return _float64_response(media.frames_ms)

    @app.get("/sound")
    def sound() -> Response:
        return _envelope_response(media.sound().t_ms, media.sound().peaks[:, None])

    @app.get("/taps")
    @cache
    def taps() -> Json:
        found = propose_sync(media.sound(), recording)
        return asdict(found) if found else {"count": 0, "pairs": []}


def _colours(behaviours: Sequence[Behaviour], model: Model | None) -> list[tuple[str, str]]:
    """Each name's colour, as a report would give it.

    Where two names want one colour, their order decides. So they go in a report's order: a model's
    classes, or else the alphabet, and then whatever is not a class.
    """

    def place(behaviour: Behaviour) -> tuple[bool, str]:
        key = label_key(behaviour.name)
        return behaviour.event or key in NOT_BEHAVIOURS, key

    listed = sorted(behaviours, key=place)
    names: dict[str, str] = {}
    for name in [*(model.classes if model else []), *(behaviour.name for behaviour in listed)]:
        names.setdefault(label_key(name), name)
    found = colours(names.values())
    return [(name, found[name]) for name in names.values()]


def _describe(recording: Recording) -> Json:
    t_ms, start = recording.clock.t_ms, recording.origin.start
    some = np.abs(recording.values[:: math.ceil(len(t_ms) / 100_000)])
    midnight = start and start.replace(hour=0, minute=0, second=0, microsecond=0)
    return {
        "name": " ".join(filter(None, [recording.path.name, recording.animal_id])),
        "end_ms": end_ms(recording),
        "period_ms": recording.clock.period_ms,
        "axes": recording.axes,
        "gaps": [[t_ms[a.stop - 1], t_ms[b.start]] for a, b in pairwise(recording.clock.runs)],
        "ranges": [
            float(np.percentile(some[:, a : a + 3], 99.9)) for a in range(0, recording.axes, 3)
        ],
        "time_of_day_ms": (start - midnight).total_seconds() * 1000 if start and midnight else None,
    }


def _describe_media(media: Media) -> Json:
    return {
        "name": media.path.name,
        "video": media.has_video,
        "sound": media.has_sound,
        "duration_ms": media.duration_ms,
        "conversion": media.conversion(media.has_video),
    }


def _envelope_response(t_ms: Floats, values: Floats) -> Response:
    """Each channel's lowest and highest value in each pixel column of the requested time range."""
    start_ms, stop_ms, count = (
        request.args.get(name, math.nan, float) for name in ("start_ms", "end_ms", "columns")
    )
    if not (0 < stop_ms - start_ms < math.inf and 1 <= count <= _MAX_COLUMNS):
        raise CollarError(f"Ask for a start_ms, a later end_ms and up to {_MAX_COLUMNS} columns.")
    edges_ms = np.linspace(start_ms, stop_ms, int(count) + 1)
    return _float64_response(np.stack(envelope(t_ms, values, edges_ms), axis=2))


def _float64_response(values: Floats) -> Response:
    return Response(values.astype("<f8").tobytes(), mimetype="application/octet-stream")
