"""Train pet activity models, and run them on a collar with identical answers.

    model = collarkit.train("recordings", classes={"resting": ["sleep"], "walking": ["walk"]})
    collarkit.predict(model, "today.csv")
    collarkit.export(model, "Collar", board="nano33iot")

A recording is a path, a DataFrame, an array or what `read` returned. A model is a path, or what
`train` or `load_model` returned. Every failure is a `CollarError`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from collarkit_codegen.errors import CollarError

if TYPE_CHECKING:
    from collarkit_codegen.spec.model import Model

    from .api.arguments import read, read_all
    from .api.boards import verify
    from .api.budgets import budget
    from .api.models import combine, export, load_model
    from .api.scoring import Scores, evaluate, predict
    from .api.training import train
    from .recordings.recording import Recording
    from .verification.verdict import Verdict

__version__ = "0.1.0"
__all__ = [
    "CollarError",
    "Model",
    "Recording",
    "Scores",
    "Verdict",
    "budget",
    "combine",
    "evaluate",
    "export",
    "load_model",
    "predict",
    "read",
    "read_all",
    "train",
    "verify",
]

# Each is imported when it is first used, because every command imports this package too.
_MODULES = {
    "collarkit_codegen.spec.model": ("Model",),
    ".api.arguments": ("read", "read_all"),
    ".api.boards": ("verify",),
    ".api.budgets": ("budget",),
    ".api.models": ("combine", "export", "load_model"),
    ".api.scoring": ("Scores", "evaluate", "predict"),
    ".api.training": ("train",),
    ".recordings.recording": ("Recording",),
    ".verification.verdict": ("Verdict",),
}


def __getattr__(name: str) -> object:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(module, __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
