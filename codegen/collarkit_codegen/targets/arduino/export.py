"""A self-contained sketch folder: the sketch, and under `src` its model and library files."""

import re
import shutil
from pathlib import Path

from ...errors import CollarError
from ...output import new_folder
from ...spec.boards import Arduino, Board
from ...spec.choices import AUTO
from ...spec.collar import Collar
from ...spec.model import Model
from ...spec.sizing import check_fits, choose_compiler
from .c_model import identity_sources, model_sources
from .sources import needed_sources

# A wheel carries the library inside this package; a checkout has it at the top.
_PACKAGED = Path(__file__).parents[2] / "firmware_arduino"
LIBRARY = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[4] / "firmware_arduino"

_SKETCH_NAME = re.compile(r"[A-Za-z0-9]([\w.-]{0,61}[\w-])?", re.ASCII)
# Files of the library that an export by an earlier release may hold.
_FORMER_FILES = {
    *("ck_classroom_time.c", "ck_lesson.c", "ck_packed.c", "ck_today.h"),
    *("ck_taught.c", "ck_taught.h", "ck_taught_store.c"),
}


def arduino_of(board: Board) -> Arduino:
    assert board.arduino  # every board whose target is Arduino has these details
    return board.arduino


def library_files() -> list[Path]:
    return sorted((LIBRARY / "src").rglob("*.[ch]"))


def _earlier_export(folder: Path) -> list[Path]:
    """Our files from an earlier export. The IDE builds all of `src`, so stale ones would clash."""
    ours = {file.name for file in library_files()} | _FORMER_FILES
    found = (folder / "src").rglob("*.[ch]")
    return [file for file in found if file.name in ours or file.name.startswith("ck_model")]


def write_sources(
    model: Model | None,
    compiler: str,
    folder: Path,
    collar: Collar | None = None,
    sketch: str | None = None,
) -> None:
    """Writes the library into `folder`, with the C for the model and the collar's identity.

    Given the text of a sketch, it writes only those files of the library that are used.
    """
    made = model_sources(model, compiler) if model else {}
    made |= identity_sources(collar, has_model=model is not None) if collar else {}
    source = LIBRARY / "src"
    if sketch is None:
        copies = {
            str(file.relative_to(source)): file.read_text("utf-8") for file in library_files()
        }
    else:
        copies = needed_sources(source, [sketch, *made.values()])
    for name, content in (copies | made).items():
        (folder / name).parent.mkdir(exist_ok=True, parents=True)
        (folder / name).write_text(content, encoding="ascii", newline="\n")
    if collar:
        (folder / "ck_identity.c").chmod(0o600)
        (folder / ".gitignore").write_text("ck_identity.c\n")  # it holds the key


def export_sketch(
    model: Model | None,
    board: Board,
    folder: Path,
    compiler: str = AUTO,
    collar: Collar | None = None,
) -> Path:
    """Returns the path of the `.ino` file."""
    name = folder.resolve().name
    if not _SKETCH_NAME.fullmatch(name):
        raise CollarError(
            f"The Arduino IDE cannot open a sketch named {name!r}. Give -o a name such as "
            "MyCollar: up to 63 plain letters, digits, _ and -, starting with a letter or digit."
        )
    if model:
        check_fits(model, board, compiler)
        compiler = choose_compiler(model, board, compiler)
    arduino = arduino_of(board)
    example_name = arduino.sketch if model else arduino.sketch_without_model
    example = LIBRARY / "examples" / example_name / f"{example_name}.ino"
    text = example.read_text("utf-8")
    # The examples include an installed library. An export carries its own copy.
    sketch = re.sub(r"<((?:collarkit|ck_\w+)\.h)>", r'"src/\1"', text)
    with new_folder(folder, replaces=_earlier_export(folder)) as draft:
        write_sources(model, compiler, draft / "src", collar, text)
        for pinned in example.parent.glob("sketch.yaml"):
            shutil.copyfile(pinned, draft / pinned.name)
        (draft / f"{name}.ino").write_text(sketch, encoding="utf-8", newline="\n")
    return folder / f"{name}.ino"
