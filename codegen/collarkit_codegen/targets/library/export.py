"""A folder that is at once an Arduino library, a PlatformIO library and plain C sources.

`src` has the one public header and its code. `src/internal` has the model, and the part of the
pipeline that it uses. Every name that the linker sees begins with the library's own, so two
libraries share nothing, and can be in one program whichever versions of collarkit wrote them.
"""

import re
from pathlib import Path

from ...output import new_folder
from ...spec.boards import NANO_33_IOT, RATE_TOLERANCE, UNO
from ...spec.choices import AUTO
from ...spec.model import Model
from ...spec.sizing import flash_bytes, ram_bytes
from ..arduino.c_model import model_sources, render
from ..arduino.export import LIBRARY
from ..arduino.sources import UMBRELLA, needed_sources
from . import trials
from .names import constants, prefix_of

_INTERNAL = "src/internal"
# What the public functions and the self-test add to the model's own size.
_OWN_FLASH_BYTES, _OWN_RAM_BYTES = 1500, 150
_FUNCTION_OR_VARIABLE = re.compile(r"\bck_\w+(?<!_t)(?=[(;])")


def export_library(model: Model, folder: Path, compiler: str, known: list[trials.Known]) -> Path:
    """Returns the path of the header. `known` is what the self-test is to expect."""
    name = folder.resolve().name
    prefix = prefix_of(name)
    files = render(
        {
            "library.properties": "library/library.properties.jinja",
            "library.json": "library/library.json.jinja",
            f"src/{name}.h": "library/library.h.jinja",
            f"src/{name}.c": "library/library.c.jinja",
            "examples/Labels/Labels.ino": "library/Labels.ino.jinja",
            "examples/SelfTest/SelfTest.ino": "library/SelfTest.ino.jinja",
        },
        model=model,
        name=name,
        prefix=prefix,
        PREFIX=prefix.upper(),
        label_constants=constants(f"{prefix.upper()}_LABEL", model.labels),
        event_constants=constants(f"{prefix.upper()}_EVENT", model.event_names),
        tolerance_percent=round(100 * RATE_TOLERANCE),
        known=known,
        trials=trials,
    )
    internal = _internal_sources(model, compiler, prefix, files[f"src/{name}.c"])
    files |= {f"{_INTERNAL}/{file}": text for file, text in internal.items()}
    # The IDE builds all of `src`, so the files of an earlier model must not stay.
    with new_folder(folder, replaces=(folder / _INTERNAL).glob("ck_*.[ch]")) as draft:
        for file, text in files.items():
            (draft / file).parent.mkdir(parents=True, exist_ok=True)
            (draft / file).write_text(text, encoding="ascii", newline="\n")
    return folder / "src" / f"{name}.h"


def _internal_sources(model: Model, compiler: str, prefix: str, caller: str) -> dict[str, str]:
    """File name -> C source, for the model and the pipeline files that it and `caller` need."""
    made = model_sources(model, compiler)
    needed = needed_sources(LIBRARY / "src", [caller, *made.values()])
    pipeline = {Path(path).name: text for path, text in needed.items() if path != UMBRELLA}
    sources = pipeline | made
    headers = "".join(text for file, text in sources.items() if file.endswith(".h"))
    return {
        file: '#include "ck_names.h"\n\n' + text if file.endswith(".c") else text
        for file, text in sources.items()
    } | render(
        {"ck_names.h": "library/names.h.jinja", UMBRELLA: "library/pipeline.h.jinja"},
        prefix=prefix,
        symbols=sorted(set(_FUNCTION_OR_VARIABLE.findall(headers))),
        headers=[file for file in pipeline if file.endswith(".h")],
    )


def how_to_use(header: Path, model: Model, compiler: str) -> str:
    """The instructions that `collarkit export` prints when it has finished."""
    folder, sensor = header.parents[1], model.sensor
    compiler = "emlearn" if compiler == AUTO else compiler
    arm, avr = (
        f"{flash_bytes(model, board, compiler) + _OWN_FLASH_BYTES:,} B of flash and "
        f"{ram_bytes(model, board) + _OWN_RAM_BYTES:,} B of RAM"
        for board in (NANO_33_IOT, UNO)
    )
    return (
        f"Wrote the library {folder}. Put it in the Arduino IDE's `libraries` folder, or in a "
        f"PlatformIO project's `lib`, and run its SelfTest example.\n"
        f"It takes {sensor.axes} axes at {sensor.rate_hz} Hz: {header} says how.\n"
        f"It needs about {arm} on an ARM, or {avr} on an AVR."
    )
