"""Making models."""

import logging

from collarkit_codegen.errors import os_errors_explained
from collarkit_codegen.spec.model import Model

from ..events.train import EventStudy, train_event
from ..features.settings import WindowSettings
from ..labels.class_map import ClassMap
from ..labels.ready_maps import classes_to_train
from ..options.keywords import parse
from ..options.reading import reading_options
from ..options.training import TrainingRequest, training_options
from ..recordings.options import Reading
from ..recordings.recording import Recording
from ..training.balance import Balance
from ..training.checks import CheckedStudy, checked
from ..training.comparing import Progress
from ..training.options import Options
from ..training.rules import RuleSettings
from ..training.train import study
from .arguments import Classes, Data, class_map_of, recordings_of
from .models import log


@os_errors_explained()
def train(data: Data, classes: Classes = None, **options: object) -> Model:
    """Trains a model that fits a board. Its held-out score is in `model.training`.

    `data` is a folder, a file, a DataFrame, a recording, or a list of those. Keep each animal in a
    folder of its own, or name it in a column `animal`, and the score is for animals held out.
    `classes` is a dictionary from each class to its labels, or a TOML file of the same.

    The options are those of `collarkit train`, such as `board="uno"`, `model="forest"`,
    `features="gravity"`, `smoothing=4` or `event="bark"`.

    If the model is little better than chance, or the labels seem out of sync, the logger
    `collarkit` gets a warning.
    """
    given = parse(options, training_options, reading_options)
    class_map = class_map_of(classes)
    reading = given["reading"]
    result = run_training(recordings_of(data, reading), class_map, given["request"], reading)
    log(result.notes)
    for warning in result.warnings if isinstance(result, CheckedStudy) else []:
        logging.getLogger("collarkit").warning("%s", warning)
    return result.model


def options_for(request: TrainingRequest) -> Options:
    return Options(
        board=request.board,
        compiler=request.compiler,
        kind=request.kind,
        feature_sets=request.sets,
        most_features=request.max_features,
        # Users give the number of windows, and a model stores its base-2 logarithm.
        smoothing=request.smoothing and request.smoothing.bit_length() - 1,
        wait_s=request.wait,
        gyro=not request.no_gyro,
        windows=WindowSettings(
            request.window or WindowSettings.window_s,
            *(request.step, request.model_rate, request.group_size),
            is_window_given=request.window is not None,
        ),
        balance=Balance(request.balance, request.class_target),
        fold_rare=request.fold_rare,
        random_split=request.split == "random",
        rules=RuleSettings(request.rest_after, request.off, request.count, request.off_after),
    )


def run_training(
    recordings: list[Recording],
    classes: ClassMap | None,
    request: TrainingRequest,
    reading: Reading,
    progress: Progress = lambda *_: None,
) -> CheckedStudy | EventStudy:
    options = options_for(request)
    if request.event is None:
        found = study(recordings, classes_to_train(classes, recordings), options, progress)
        return checked(found, reading.labels)
    return train_event(recordings, request.event, classes, options, request.false_alarms, progress)
