"""Cleaning up label text, and deciding when two spellings are the same label."""

import re
import unicodedata

_UNLABELLED = ("<undefined>",)


def label_key(label: str) -> str:
    """A key for comparing labels that ignores case, spacing and Unicode encoding."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split())


def tidy_label(text: str) -> str:
    """Removes stray spaces, and the leading quote that `spreadsheet_text` adds.

    A placeholder that means "no label" becomes the empty string.
    """
    words = unicodedata.normalize("NFC", text).replace("\0", "").split()
    label = re.sub(r"^'(?=[-=+@])", "", " ".join(words))
    return "" if label in _UNLABELLED else label
