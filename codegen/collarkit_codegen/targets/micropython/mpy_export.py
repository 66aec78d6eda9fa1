"""The files of a MicroPython collar, laid out as they are on the board."""

import re
import shutil
from importlib import resources
from pathlib import Path

from ...errors import CollarError
from ...output import new_folder
from ...spec.boards import MICROPYTHON
from ...spec.collar import Collar
from ...spec.model import Model
from ...spec.sizing import check_fits
from ...toolchain import run_tool
from .mpy_model import identity_source, model_files
from .mpy_modules import needed_modules

PACKAGE = Path(str(resources.files("collarkit_device")))
PROGRAMS = PACKAGE / "programs"
MAINS = ("collar.py", "battery_collar.py", "classroom.py", "lesson.py")
OLDEST_VERSION = (1, 20)  # enough to run a model, as `verify` does. A board needs a later version
# Modules that the firmware imports only if it has a key.
_ONLY_FOR_A_COLLAR = ("board.ble", "collar.radio")

# In the order that `sys.implementation._mpy` numbers them. "" is a build with no native emitter.
ARCHITECTURES = (
    *("", "x86", "x64", "armv6", "armv6m", "armv7m", "armv7em", "armv7emsp", "armv7emdp"),
    *("xtensa", "xtensawin", "rv32imc", "rv64imc"),
)
# Lines to strip. MicroPython has viper's names built in, and each definition would take heap.
_ONLY_FOR_CPYTHON = re.compile(r"^(from \.+viper import .*|TYPE_CHECKING = False)$", re.MULTILINE)


def _examples(collar: Collar | None) -> list[Path]:
    return sorted((PACKAGE / "examples").glob("*.*" if collar else "today_page.*"))


def _modules(main: str, made: dict[str, bytes], collar: Collar | None) -> set[Path]:
    """What main.py, the model and the examples import, and the kernels for a user's own code."""
    files = [PROGRAMS / main, *(path for path in _examples(collar) if path.suffix == ".py")]
    programs = [file.read_text("utf-8") for file in files]
    programs += [content.decode() for name, content in made.items() if name.endswith(".py")]
    programs.append(f"from {PACKAGE.name} import channels, statistics, tilt")
    return needed_modules(PACKAGE, programs, () if collar else _ONLY_FOR_A_COLLAR)


def export_files(
    model: Model | None, folder: Path, collar: Collar | None, *, classroom: bool = False
) -> None:
    """Writes the firmware and the model into `folder`. An existing collar_settings.py is kept."""
    if model:
        check_fits(model, MICROPYTHON)
    main = "collar.py" if not classroom else "classroom.py" if model else "lesson.py"
    if collar and collar.battery_pin and not classroom:
        main = "battery_collar.py"
    package = Path("lib", PACKAGE.name)
    made = {**model_files(model), "collar_identity.py": identity_source(collar)}
    with new_folder(folder, replaces=(folder / package).rglob("*.py")) as draft:
        for source in _modules(main, made, collar):
            copy = draft / package / source.relative_to(PACKAGE)
            copy.parent.mkdir(exist_ok=True, parents=True)
            shutil.copyfile(source, copy)
        shutil.copyfile(PROGRAMS / main, draft / "main.py")
        if not (folder / "collar_settings.py").exists():
            shutil.copyfile(PROGRAMS / "settings.py", draft / "collar_settings.py")
        (draft / "examples").mkdir()
        for example in _examples(collar):
            shutil.copyfile(example, draft / "examples" / example.name)
        for name, content in made.items():
            (draft / "lib" / name).write_bytes(content)
        if collar:
            (draft / "lib" / "collar_identity.py").chmod(0o600)
            (draft / ".gitignore").write_text("collar_identity.py\n")  # it holds the key


def check_version(version: tuple[int, ...], what: str) -> None:
    if version < OLDEST_VERSION:
        have, need = (".".join(map(str, numbers)) for numbers in (version, OLDEST_VERSION))
        raise CollarError(f"{what} is MicroPython {have}. Update it to {need} or later.")


def compile_for(library: Path, mpy: int) -> bool:
    """Adapts an exported `lib` to an interpreter, given its `sys.implementation._mpy`.

    If mpy-cross can compile for that interpreter, the sources are replaced by .mpy files, which
    load faster and in far less memory. Returns whether they were.
    """
    from mpy_cross import mpy_cross

    number = mpy >> 10 & 15
    architecture = ARCHITECTURES[number] if number < len(ARCHITECTURES) else None
    own = re.search(r"mpy v(\S+)", run_tool(mpy_cross, ["--version"]))
    can_compile = (
        architecture is not None and own is not None and own[1] == f"{mpy & 255}.{mpy >> 8 & 3}"
    )
    for source in sorted(library.rglob("*.py")):
        text = _ONLY_FOR_CPYTHON.sub("", source.read_text("utf-8"))
        text = text.replace("if TYPE_CHECKING:", "if False:")
        if architecture == "":  # a viper function is plain Python too, only slower
            text = text.replace("@micropython.viper", "")
        source.write_text(text, encoding="utf-8", newline="\n")
        if can_compile:
            # -O3 drops line numbers, to save heap. A traceback still names the function.
            target = [f"-march={architecture}"] if architecture else []
            run_tool(
                mpy_cross,
                [*target, "-O3", "-s", source.name, "-o", source.with_suffix(".mpy"), source],
            )
            source.unlink()
    return can_compile
