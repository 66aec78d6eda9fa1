"""A model as a JSON file."""

import json
from pathlib import Path

from pydantic import ValidationError

from ..errors import CollarError
from ..output import new_file
from .choices import STARTERS
from .model import Model
from .starter import starter_model

FORMAT = "collarkit-model"
VERSION = 2
_READABLE = (1, 2)  # version 2 only adds fields
MAX_BYTES = 20_000_000


def save_model(model: Model, path: Path) -> None:
    fields = {"format": FORMAT, "version": VERSION, **model.model_dump(mode="json")}
    with new_file(path) as draft:
        draft.write_text(_lay_out(fields) + "\n", encoding="utf-8", newline="\n")


def _lay_out(value: object, indent: str = "") -> str:
    """JSON with a line for each setting and each tree. `indent=` gives each number a line."""
    inner = indent + "  "
    if isinstance(value, dict) and value:
        lines = [f"{inner}{_flat(key)}: {_lay_out(item, inner)}" for key, item in value.items()]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and value and isinstance(value[0], dict | list):
        lines = [_lay_out(item, inner) if "body" in item else _flat(item) for item in value]
        return "[\n" + ",\n".join(inner + line for line in lines) + f"\n{indent}]"
    return _flat(value)


def _flat(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def load_model(path: Path) -> Model:
    """A built-in model's name gives that model, unless there is a file of that name."""
    if str(path) in STARTERS and not path.is_file():
        return starter_model(str(path))
    not_a_model = f"{path} is not a collarkit model. Give the file that `collarkit train` wrote."
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise CollarError(
            f"{path} is too large: a model file may be up to {MAX_BYTES // 10**6} MB. Give the "
            "file that `collarkit train` wrote, or train a smaller model."
        )
    try:
        fields = json.loads(content)
    except (ValueError, RecursionError) as error:
        if FORMAT.encode() in content or not content:
            raise _damaged(path, f"it is cut short or is not valid JSON: {error}") from error
        raise CollarError(not_a_model) from error
    if not isinstance(fields, dict) or fields.pop("format", None) != FORMAT:
        raise CollarError(not_a_model)
    version = fields.pop("version", None)
    if isinstance(version, int) and version > VERSION:
        raise CollarError(
            f"{path} is a newer model file (format {version}) than this collarkit reads "
            f"({VERSION}). Upgrade collarkit."
        )
    if version not in _READABLE:
        raise _damaged(path, "it has no valid format version")
    try:
        return Model.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        reason = first["msg"].removeprefix("Value error, ")
        raise _damaged(path, f"{place}: {reason}" if place else reason) from error


def _damaged(path: Path, reason: str) -> CollarError:
    return CollarError(f"{path} is damaged ({reason}). Restore it from a copy, or train it again.")
