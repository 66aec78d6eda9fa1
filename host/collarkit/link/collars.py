"""The collars that this computer knows: a private file for each, named by its id."""

from itertools import chain, count
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from collarkit_codegen.errors import CollarError
from collarkit_codegen.output import new_file
from collarkit_codegen.spec.collar import Collar, check_battery_pin
from collarkit_codegen.spec.model import check_name

from ..home import home
from ..recordings.label_names import label_key

DEFAULT_NAME = "collar"


class _File(BaseModel):
    version: Literal[1, 2]  # version 2 added the battery's pin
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
            _File(version=2, collar=collar).model_dump_json(indent=2), encoding="utf-8"
        )


def collar_with_id(collar_id: str) -> Collar | None:
    return next((collar for collar in known_collars() if collar.id == collar_id), None)


def collar_named(name: str) -> Collar | None:
    return next((c for c in known_collars() if label_key(c.name) == label_key(name)), None)


def known_names() -> str:
    return ", ".join(repr(collar.name) for collar in known_collars()) or "none"


def find_collar(name: str) -> Collar:
    if collar := collar_named(name):
        return collar
    raise CollarError(
        f"This computer knows no collar named {name!r} (it knows {known_names()}). Set one up "
        "with `collarkit flash --board BOARD --collar NAME`."
    )


def _checked(name: str) -> str:
    try:
        return check_name(name.strip())
    except ValueError as error:
        raise CollarError(f"A name for --collar cannot be {name[:60]!r}: {error}.") from error


def collar_for_export(name: str | None) -> Collar:
    """The known collar of that name, or else a new one, which the caller saves once it is in use.

    With no name it is always a new one, because nothing shows which board an export is meant for.
    """
    if name is None:
        names = chain([DEFAULT_NAME], (f"{DEFAULT_NAME} {number}" for number in count(2)))
        name = next(name for name in names if not collar_named(name))
    return collar_named(name) or Collar(name=_checked(name))


def rename_collar(collar: Collar, name: str) -> Collar:
    if collar_named(name) not in (None, collar):
        raise CollarError(f"There is already a collar named {name!r}. Give another name.")
    save_collar(renamed := collar.model_copy(update={"name": _checked(name)}))
    return renamed


def set_battery_pin(collar: Collar, pin: str | None) -> Collar:
    try:
        checked = None if pin is None else check_battery_pin(pin.strip().upper().removeprefix("GP"))
    except ValueError as error:
        raise CollarError(f"The battery cannot be on pin {str(pin)[:20]!r}: {error}.") from error
    save_collar(wired := collar.model_copy(update={"battery_pin": checked}))
    return wired


def forget_collar(collar: Collar) -> None:
    for path in home().glob("collars/*.json"):
        if _read(path).id == collar.id:
            path.unlink()
