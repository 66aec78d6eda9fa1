"""Building one function for both processors, and finding what it alone costs."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from collarkit.arrays import Ints
from collarkit.emulation.atmega import Atmega
from collarkit.emulation.cortex import Cortex
from collarkit_codegen.spec.boards import UNO
from collarkit_codegen.spec.model import Model
from collarkit_codegen.targets.arduino.export import write_sources
from collarkit_codegen.toolchain import static_size

HERE = Path(__file__).parent
PROCESSORS: dict[str, type[Atmega] | type[Cortex]] = {"AVR": Atmega, "M0+": Cortex}
# Lets code that is too big for an UNO link, so that it can still be sized.
_FLAGS = {
    "AVR": ["-Wl,--defsym=__TEXT_REGION_LENGTH__=128k"],
    "M0+": ["-fno-math-errno"],
}


@dataclass(frozen=True)
class Cost:
    flash_bytes: int
    cycles: int | None  # None if it is too big to run
    output: Ints | None


def cost(processor: str, model: Model, code: str, words: Ints, *, role: str = "CLASSIFY") -> Cost:
    """What some C adds to the flash and cycles of a program that does nothing.

    The code defines `peer_classify` or `peer_measure`, according to `role`. It may include the
    model's own packed sources, which lie beside it as `own_*.inc`.
    """
    costs = []
    for own in (code, ""):
        with tempfile.TemporaryDirectory() as scratch:
            sources = Path(scratch) / "src"
            write_sources(model, "packed", sources)
            for file in sources.glob("ck_model*.c"):
                file.rename(sources / f"own_{file.stem}.inc")
            define = f"#define {role} peer_{role.lower()}\n" if own else ""
            (sources / "ck_model.c").write_text(define + (HERE / "harness.c").read_text())
            (sources / "ck_model_peer.c").write_text(f'#include "ck_model.h"\n{own}')
            built = PROCESSORS[processor](sources, _FLAGS[processor])
            flash_bytes, room = static_size(built.program).flash_bytes, 20 * len(words)
            if processor == "AVR" and flash_bytes > UNO.flash_bytes:
                costs.append(Cost(flash_bytes, None, None))
            else:
                output = built.run(words, room).words.reshape(-1, len(model.features) + 2)
                costs.append(Cost(flash_bytes, built.count_cycles(words, room), output))
    full, empty = costs
    cycles = full.cycles and full.cycles - (empty.cycles or 0)
    return Cost(full.flash_bytes - empty.flash_bytes, cycles, full.output)


def ours(function: str) -> str:
    """C for `cost` that calls the generated `classify` or `measure`, and links nothing else."""
    calls = {
        "classify": "ck_answer_t peer_classify(const int16_t *f) { return classify(f); }",
        "measure": "void peer_measure(const ck_window_t *w, int16_t *f) { measure(w, f); }",
    }
    # Make the model's struct static and unused, so it is dropped with all that only it refers to.
    unused = "#define ck_model_t __attribute__((unused)) static ck_model_t\n#define ck_model unused"
    lines = ['#include "own_ck_model_score.inc"', unused, '#include "own_ck_model.inc"']
    return "\n".join([*lines, calls[function], ""])
