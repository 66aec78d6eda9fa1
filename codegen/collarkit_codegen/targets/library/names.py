"""The names in an exported library: its own, and those of the constants for labels and events."""

import re
import unicodedata

from ...errors import CollarError

# Arduino's rule for a library's folder and name, together.
_LIBRARY_NAME = re.compile(r"(?=.*[A-Za-z])[A-Za-z0-9][\w.-]{0,62}", re.ASCII)
# The library's header is NAME.h, on the include path, where it would hide one of these.
_TAKEN = re.compile(
    r"std(align|arg|atomic|bool|def|int|io|lib|noreturn)|assert|alloca|complex|ctype|endian"
    r"|errno|features|fenv|float|inttypes|limits|locale|math|newlib|picolibc|setjmp|signal|strings?"
    r"|time|unistd|wchar|arduino|binary|client|new|print|server|stream|udp|variant|eeprom|spi|wire"
    r"|collarkit|ck([_.-].*)?",
    re.IGNORECASE,
)


def prefix_of(name: str) -> str:
    """The start of every C name in the library. Raises if a library cannot have this name."""
    if not _LIBRARY_NAME.fullmatch(name):
        raise CollarError(
            f"An Arduino library cannot be named {name!r}. Give -o a name such as CatModel: up to "
            "63 plain letters, digits, _ and -, with at least one letter."
        )
    if _TAKEN.fullmatch(name):
        raise CollarError(
            f"A library named {name!r} would clash with a header that sketches need. Give -o "
            "another name, such as CatModel."
        )
    prefix = re.sub(r"[.-]", "_", name)
    return f"model_{prefix}" if prefix[0].isdigit() else prefix


def constants(start: str, names: list[str]) -> list[str]:
    """A distinct C constant for each name, such as CAT_LABEL_LIGHT_MOVEMENT.

    Only a name's plain letters and digits are used. Its position is added if that leaves nothing,
    or the same as an earlier name.
    """
    made: list[str] = []
    for position, name in enumerate(names):
        plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
        words = re.findall(r"[A-Z0-9]+", plain.upper()) or [str(position)]
        constant = "_".join([start, *words])
        while constant in made:
            constant += f"_{position}"
        made.append(constant)
    return made
