"""Edge Impulse's JSON clips, and the labels of its exports."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from collarkit_codegen.errors import CollarError

from .containers import stored_file
from .names import unit_named
from .sheet import MAX_SAMPLES, RowSpan, Sheet, stated_rate
from .text import read_json

LABEL_LISTS = ("structured_labels.labels", "info.labels")


def open_clip(path: Path) -> Sheet:
    try:
        payload = read_json(path)["payload"]
        rate_hz = 1000 / float(payload["interval_ms"])
        header = [
            f"{sensor['name']} ({unit})"
            if (unit := unit_named(str(sensor.get("units"))))
            else str(sensor["name"])
            for sensor in payload["sensors"]
        ]
        frame = pd.DataFrame(np.array(payload["values"], float), columns=range(len(header)))
    except (KeyError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        raise CollarError(
            f"{path} is not a recording. A JSON recording must be in Edge Impulse's format, with "
            "interval_ms, sensors and values in its payload."
        ) from error
    frame.index += 1
    sheet = Sheet(path, "Edge Impulse", header, lambda _: iter([frame]), "sample")
    sheet.rate_hz = stated_rate(path, rate_hz)
    label_clip(sheet, by_name=True)
    return sheet


def label_clip(sheet: Sheet, by_name: bool) -> None:
    """Takes the labels from the export's list or else, if `by_name`, from the file's name.

    The list is beside the clip, or one folder up. A clip is named `label.anything.csv`.
    """
    path = stored_file(sheet.path).absolute()
    for file in (folder / name for folder in path.parents[:2] for name in LABEL_LISTS):
        if file.is_file():
            spans = _listed(file, file.stat().st_mtime_ns).get(path)
            if spans is not None:
                sheet.spans, sheet.spans_from = spans, file.name
                return
    if by_name:
        sheet.spans = [RowSpan(0, MAX_SAMPLES, sheet.path.name.split(".")[0])]
        sheet.spans_from = "the file's name, as for an Edge Impulse clip"


@lru_cache(maxsize=4)
def _listed(file: Path, _version: int) -> dict[Path, list[RowSpan]]:
    """The spans of each clip. The result is kept, since one list serves thousands of clips."""
    try:
        content = read_json(file)
        clips = {one["path"]: one["label"] for one in content.get("files", [])}
        clips |= {
            name: {"labels": own} for name, own in content.get("structuredLabels", {}).items()
        }
        return {file.parent / name: _spans(label) for name, label in clips.items()}
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise CollarError(
            f"{file} is not Edge Impulse's list of labels. Export it again, or move it away."
        ) from error


def _spans(label: dict[str, Any]) -> list[RowSpan]:
    if "label" in label:
        return [RowSpan(0, MAX_SAMPLES, str(label["label"]))]
    return [
        RowSpan(int(one["startIndex"]), int(one["endIndex"]) + 1, str(one["label"]))
        for one in label.get("labels", [])
    ]
