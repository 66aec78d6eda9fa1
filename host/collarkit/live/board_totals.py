"""A classroom board's own totals for today, read from the lines that it prints.

The diary keeps every minute, but a class clears the board's totals with `c`. The page should agree
with the board, so it shows these once the board has given them.
"""

import re
from collections.abc import Sequence

from collarkit_codegen.spec.choices import UNKNOWN

REPORTS = ("Today: ", "Not observed: ")
_RESTARTS = ("Today's totals are cleared.", "A new day: ")


def board_totals(line: str, classes: Sequence[str], before: dict[str, float]) -> dict[str, float]:
    """Each class's minutes after this line. `before` is empty until the board has given any."""
    if line.startswith(_RESTARTS):
        return dict.fromkeys(classes, 0.0)
    if not line.startswith(REPORTS):
        return before
    minutes = {} if line.startswith(REPORTS[0]) else dict(before)
    for name in (*classes, UNKNOWN):
        if found := re.search(rf"[:,] {re.escape(name)} (\d+\.\d) min", line):
            minutes[name] = float(found[1])
    return minutes
