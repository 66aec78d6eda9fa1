"""Formats that collarkit does not read, and how to get a table from each."""

import mimetypes
import re
from pathlib import Path

from collarkit_codegen.errors import CollarError

_AS_CSV = "Export it as CSV with the program that made it"
_FROM_BORIS = "In BORIS, choose Observations, Export events, Aggregated events, and save as CSV"
BURSTS = (
    "a whole burst of samples in each row",
    "Reshape it to a row for each sample, as t_ms,ax,ay,az",
)
# A pattern for the start of the file, what such a file is, and what to do. The first match counts.
_FORMATS = (
    (r"\AMD.\x03", "an Axivity CWA file", "Export it as raw CSV with OmGui or cwa-convert"),
    (
        r"\ADevice Identity",
        "a GENEActiv .bin file",
        "Convert it to CSV with the GENEActiv PC software",
    ),
    (
        r"\A(?=.{0,200}\0).{0,40}((Ua.{16,26}){4}|(U[P-Y].{7,9}){4})",
        "a WitMotion sensor's binary log",
        "Play it back in WitMotion's PC software, and record that as a table",
    ),
    (
        r"\APK\x03\x04.*(log\.bin|activity\.bin|info\.txt)",
        "an ActiGraph .gt3x file",
        "In ActiLife, export the raw data as CSV",
    ),
    (
        r"\APK\x03\x04",
        "a zip archive or a workbook",
        "Unpack it, or end its name with .zip or .xlsx",
    ),
    (r"\A\x1f.\x08", "gzipped", "Unpack it, or end its name with .gz"),
    (r"\A\0?([^\0]\0){20}", "UTF-16 text with no byte-order mark", "Save it as 'CSV UTF-8'"),
    (r"\APAR1", "a Parquet file", "Give it by itself, with a name that ends in .parquet"),
    (r"\AMATLAB \d", "a MATLAB file", "In MATLAB, save the samples with writetable"),
    (r"\A.HDF\n", "an HDF5 file", _AS_CSV),
    (r"\ASQLite format", "an SQLite database", _AS_CSV),
    (r'\A\s*\{.*"(project_format_version|behaviors_conf)"', "a BORIS project", _FROM_BORIS),
    (
        r"\Atime[\t,;][^\n]+\n([\d.]+([\t,;][01])+\n){3}",
        "a binary table, as from BORIS, with a column for each behaviour",
        _FROM_BORIS,
    ),
    (r"<ANNOTATION_DOCUMENT", "an ELAN project", "In ELAN, export it as tab-delimited text"),
    (
        r'\A\s*[\[{].*"recordings"\s*:.*"[xyz]"\s*:',
        "a data set from micro:bit CreateAI",
        "Write each recording's lists x, y and z as the columns of a CSV file, and give --rate",
    ),
    (r'[,;\t]"?(-?[\d.]+ ){23}', *BURSTS),
    (r"\A\s*<(\?xml|!DOCTYPE|html)", "XML or a web page", _AS_CSV),
)


def is_media(path: Path) -> bool:
    return (mimetypes.guess_type(path.name)[0] or "").startswith(("video/", "audio/", "image/"))


def is_binary(lines: list[str]) -> bool:
    """Whether the first lines are full of control characters. Some loggers pad text with NULs."""
    start = "".join(lines)[:4000]
    unpadded = re.sub("\0{4,}", "", start)
    noise = len(re.findall("[\0-\x08\x0e-\x1a\ufffd]", unpadded))
    return bool(start) and (not unpadded or noise > max(8, len(unpadded) / 25))


def not_read(path: Path, what: str, cure: str) -> CollarError:
    return CollarError(f"{path} is {what}, which collarkit does not read. {cure}.")


def refuse_foreign(path: Path, lines: list[str]) -> None:
    """Raises if the file's first `lines` show a format that is known not to be readable."""
    start = "\n".join(line[:4000] for line in lines)[:4000]
    for pattern, what, cure in _FORMATS:
        if re.search(pattern, start, re.DOTALL):
            raise not_read(path, what, cure)
    if is_media(path):
        raise CollarError(
            f"{path} is video, sound or a picture, not a table. Check the order of the arguments."
        )
    if is_binary(lines):
        raise not_read(path, "a binary file", _AS_CSV)
