"""The built-in models, which need no recordings.

They tell rest from light and vigorous movement by two thresholds on VeDBA: the mean length of the
acceleration once gravity is taken away. That does not depend on which way the collar sits.
"""

from .boards import NANO_33_IOT
from .choices import RESTING, STARTER, STARTERS
from .model import Confidence, Model, Sampling, Stillness, Tree, Trees

CLASSES = [RESTING, "light movement", "vigorous movement"]
_RATE_HZ = 13


def starter_model(name: str = STARTER) -> Model:
    moving_mg, vigorous_mg = STARTERS[name]
    tree = Tree(
        splits=[(0, moving_mg, -1, 1), (0, vigorous_mg, -2, -3)],
        leaves=[(label, 1) for label in range(len(CLASSES))],
    )
    return Model(
        kind="rule",
        classes=CLASSES,
        sampling=Sampling(
            rate_hz=_RATE_HZ,
            axes=3,
            accel_range_g=4,
            window_samples=2 * _RATE_HZ,
            step_samples=_RATE_HZ,
            filter_hz=NANO_33_IOT.filter_hz(_RATE_HZ),
        ),
        features=["vdba"],
        stillness=Stillness(),
        confidence=Confidence(method="share", scale=1),
        body=Trees(start=[0] * len(CLASSES), trees=[tree]),
    )


def model_to_run(given: Model | None, *, classroom: bool) -> Model | None:
    """With no model given, a collar runs the starter, and a classroom is taught on the board."""
    return given or (None if classroom else starter_model())
