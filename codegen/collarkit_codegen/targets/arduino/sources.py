"""Chooses the files of the C library that a program needs.

No compiler may be installed, so this reads the text. It relies on the library's conventions: every
shared name starts with `ck_` or `CK_`, and a definition at file level starts in the first column.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

UMBRELLA = "collarkit.h"  # includes every portable header

_COMMENT_OR_STRING = re.compile(r"""//.*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'""")
_INCLUDE = re.compile(r'^#include ["<](.+)[">]', re.MULTILINE)
_INCLUDES = re.compile(r'(?:^#include ".+"\n)+', re.MULTILINE)
_NAME = re.compile(r"\b(?:ck|CK)_\w+")
_DECLARATION = re.compile(r"^(?:extern [^;{]*|\w[\w *]*\bck_\w+\([^;{]*\));", re.MULTILINE)
_DEFINITION = re.compile(r"^(?![\w ]*static )\w[\w *]*\b(ck_\w+)(?:\([^;{]*\{|\S* =)", re.MULTILINE)
# A macro or an inline function.
_EXPANDED = re.compile(
    r"^#define (CK_\w+)(?:.*\\\n)*.*"
    r"|^(?:CK_\w*INLINE|static inline) [\w *]*\b(ck_\w+)\([^{]*\{(?:.*\}$|(?s:.*?)^\})",
    re.MULTILINE,
)


def needed_sources(library: Path, programs: Iterable[str]) -> dict[str, str]:
    """The files under `library` that these C or C++ texts need, as relative path -> content.

    Those are the headers that they include, the files that define what they call, and so on from
    there. If they include collarkit.h, its copy includes only the headers that are needed.
    """
    texts = {
        file.relative_to(library).as_posix(): file.read_text("utf-8")
        for file in sorted(library.rglob("*.[ch]"))
    }
    search = _Search(texts, list(programs))
    if UMBRELLA in search.files:
        headers = sorted(search.add_declaring_headers())
        lines = "".join(f'#include "{header}"\n' for header in headers)
        texts[UMBRELLA] = _INCLUDES.sub(lines, texts[UMBRELLA], count=1)
    return {path: text for path, text in texts.items() if path in search.files}


def _code(text: str) -> str:
    return _COMMENT_OR_STRING.sub("", text)


class _Search:
    """Follows includes and names, and gathers in `files` all that they lead to."""

    def __init__(self, texts: Mapping[str, str], programs: Sequence[str]) -> None:
        self.files: set[str] = set()
        self._texts, self._used = texts, set[str]()
        self._definers = {
            name: path
            for path, text in texts.items()
            if path.endswith(".c")
            for name in _DEFINITION.findall(_code(text))
        }
        self._expansions = defaultdict[str, str](str)
        for text in (*texts.values(), *programs):
            for found in _EXPANDED.finditer(_code(text)):
                self._expansions[found[1] or found[2]] += found[0] + "\n"
        for program in programs:
            self._read("", program)

    def _read(self, path: str, text: str) -> None:
        """A declaration is not a use, nor is a macro or inline function that nothing calls."""
        for header in self._included(path, text):
            self._add(header)
        self._use(_DECLARATION.sub("", _EXPANDED.sub("", _code(text))))

    def add_declaring_headers(self) -> set[str]:
        """Adds the umbrella's headers that declare a name in use, and returns all that it keeps."""
        offered = self._below(UMBRELLA)
        names = {header: set(_NAME.findall(_code(self._texts[header]))) for header in offered}
        for header in offered:
            own = names[header].difference(*(names[lower] for lower in self._below(header)))
            if own & self._used:
                self._add(header)
        return offered & self.files

    def _add(self, path: str) -> None:
        if path not in self.files:
            self.files.add(path)
            if path != UMBRELLA:
                self._read(path, self._texts[path])

    def _use(self, code: str) -> None:
        for name in set(_NAME.findall(code)) - self._used:
            self._used.add(name)
            self._use(self._expansions[name])
            if name in self._definers:
                self._add(self._definers[name])

    def _included(self, path: str, text: str) -> list[str]:
        beside = posixpath.dirname(path)
        found = (posixpath.normpath(posixpath.join(beside, one)) for one in _INCLUDE.findall(text))
        return [header for header in found if header in self._texts]

    def _below(self, path: str) -> set[str]:
        """Every header that this file includes, directly or not."""
        direct = self._included(path, self._texts[path])
        return set(direct).union(*map(self._below, direct))
