"""Adding up a study's recordings."""

import pandas as pd

from collarkit_codegen.errors import CollarError, os_errors_explained
from collarkit_codegen.spec.model import Model

from ..budgets.table import make_budget
from ..options.budget import jobs_option
from ..options.keywords import parse
from ..options.reading import reading_options
from ..recordings.options import Reading
from .arguments import Data, sources_of
from .models import PathLike, log, model_of


@os_errors_explained()
def budget(model: Model | PathLike, data: Data, **options: object) -> pd.DataFrame:
    """The minutes and events of each behaviour for each animal and day, with 95 % intervals.

    Time that was not observed is the behaviour `unknown`. The table's `attrs["notes"]` say what a
    day is, and why there may be no intervals. The options are `jobs` and those of `read`, such as
    `timezone="Europe/Oslo"`. Files are spread over processes, or as `joblib.parallel_config` says.
    """
    given = parse(options, jobs_option, reading_options)
    ready, unread = sources_of(data)
    reading = given["reading"]
    if not unread and reading != Reading(zone=reading.zone):
        raise CollarError("That recording has already been read. Give those options to `read`.")
    table, notes = make_budget(model_of(model), [*ready, *unread], reading, given["jobs"])
    table.attrs["notes"] = notes
    log(notes)
    return table
