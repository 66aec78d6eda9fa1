"""Recognising the recordings that a model was trained or tuned on."""

from collarkit_codegen.spec.model import Model, TuningData

from ..recordings import fingerprints
from ..recordings.recording import Recording


def stretches_of(recordings: list[Recording]) -> str:
    """The fingerprints to store in a model that has learned from these recordings."""
    return fingerprints.to_text([recording.values for recording in recordings])


def tuning_data(recordings: list[Recording]) -> TuningData:
    wholes = sorted(recording.fingerprint for recording in recordings)
    return TuningData(recordings=wholes, stretches=stretches_of(recordings))


def seen_by(model: Model, recordings: list[Recording]) -> list[bool]:
    """For each recording, whether the model or one of its event models learned from any of it."""
    every = [model, *model.beside]
    records = [record for one in every for record in (one.training, *one.tuned_on) if record]
    wholes = {key for record in records for key in record.recordings}
    stretches = fingerprints.from_text([record.stretches or "" for record in records])
    return [
        recording.fingerprint in wholes or not fingerprints.find(recording.values, stretches).empty
        for recording in recordings
    ]


def knows_only_whole_files(model: Model) -> bool:
    """Whether the model's file is too old to have fingerprints of stretches."""
    return any(one.training and one.training.stretches is None for one in (model, *model.beside))
