"""The collars that this computer knows: a private file for each, named by its id."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from collarkit_codegen.errors import CollarError
from collarkit_codegen.output import new_file
from collarkit_codegen.spec.collar import Collar
from collarkit_codegen.spec.model import check_name

from ..home import home
from ..recordings.label_names import label_key

DEFAULT_NAME = "collar"


class _File(BaseModel):
    version: Literal[1]
    collar: Collar


def _read(path: Path) -> Collar:
    try:
        return _File.model_validate_json(path.read_text(encoding="utf-8-sig")).collar
    except (ValidationError, UnicodeDecodeError) as error:
        # The reason is left out, since it could quote the key.
        raise CollarError(
            f"{path} is damaged, or is from a newer collarkit. Restore it or upgrade; or remove "
            "it, and flash that collar again over USB."
        ) from error


def known_collars() -> list[Collar]:
    return sorted(map(_read, home().glob("collars/*.json")), key=lambda collar: collar.name)


def save_collar(collar: Collar) -> None:
    path = home() / "collars" / f"{collar.id}.json"
    path.parent.mkdir(mode=0o700, exist_ok=True)
    with new_file(path) as draft:
        draft.touch(0o600)
        draft.write_text(
            _File(version=1, collar=collar).model_dump_json(indent=2), encoding="utf-8"
        )


def collar_with_id(collar_id: str) -> Collar | None:
    return next((collar for collar in known_collars() if collar.id == collar_id), None)


def _named(name: str) -> Collar | None:
    return next((c for c in known_collars() if label_key(c.name) == label_key(name)), None)


def known_names() -> str:
    return ", ".join(repr(collar.name) for collar in known_collars()) or "none"


def find_collar(name: str) -> Collar:
    if collar := _named(name):
        return collar
    raise CollarError(
        f"This computer knows no collar named {name!r} (it knows {known_names()}). Set one up "
        "with `collarkit flash --board BOARD --collar NAME`."
    )


def collar_for_export(name: str | None) -> Collar:
    """The known collar of that name, or a new one, which the caller saves once it is in use."""
    if name is None:
        known = known_collars()
        name = known[0].name if len(known) == 1 else DEFAULT_NAME
    try:
        return _named(name) or Collar(name=check_name(name.strip()))
    except ValueError as error:
        raise CollarError(f"--collar cannot be {name[:60]!r}: {error}.") from error
