import re
import unicodedata

_UNLABELLED = ("<undefined>",)


def label_key(label: str) -> str:
    """Labels that differ only in case, spacing or how a letter is encoded are one label."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split())


def tidy_label(text: str) -> str:
    """Without stray spaces, or the quote that keeps a spreadsheet from running it."""
    words = unicodedata.normalize("NFC", text).replace("\0", "").split()
    label = re.sub(r"^'(?=[-=+@])", "", " ".join(words))
    return "" if label in _UNLABELLED else label
