"""Running the model over many files in parallel, with only a few of them in memory at once."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
from joblib import Parallel, cpu_count, delayed
from joblib.parallel import LokyBackend, get_active_backend

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.model import Model

from ..loading.failures import raise_failures
from ..loading.read import no_such_animal
from ..recordings.options import Reading
from ..recordings.recording import Recording
from ..recordings.times import zone_or_local
from .pieces import Details, Outcome, Source, study_file
from .timelines import Placed

Progress = Callable[[int, int], None]  # called with the files done and the total
_MOST_JOBS = 4  # by default, since each holds a whole file in memory
_FEW_BYTES = 20_000_000  # a study this small is done before other processes could start


def gather(
    model: Model,
    sources: Sequence[Source],
    reading: Reading,
    scratch: Path,
    jobs: int | None,
    progress: Progress,
) -> list[Placed]:
    """Every recording, with its details saved in `scratch`. One error names every bad file."""
    if reading.start and len(sources) > 1:
        raise CollarError("--start would give every file the same time. Use it with a single file.")
    # The folder and the zone are those of this process, wherever the work is done.
    study = partial(
        study_file, model, folder=Path.cwd(), reading=reading, zone=zone_or_local(reading.zone)
    )
    jobs = jobs or _default_jobs(sources)
    tasks = (delayed(_numbered)(study, number, source) for number, source in enumerate(sources))
    results = Parallel(jobs, return_as="generator_unordered", batch_size=1)(tasks)
    placed: list[list[Placed]] = [[] for _ in sources]
    failures: list[list[str]] = [[] for _ in sources]
    animal_ids: dict[str, None] = {}
    for done, (number, outcome) in enumerate(results, 1):
        failures[number] = outcome.failures
        animal_ids |= outcome.animal_ids
        for part, (piece, details) in enumerate(outcome.pieces):
            np.savez(path := scratch / f"{number}-{part}.npz", *details)
            placed[number].append(Placed(piece, partial(_load, path)))
        progress(done, len(sources))
    raise_failures([failure for own in failures for failure in own])
    if not any(placed):
        raise no_such_animal(reading, dict.fromkeys(sorted(animal_ids)))
    return [one for own in placed for one in own]


def _default_jobs(sources: Sequence[Source]) -> int:
    backend, configured = get_active_backend()
    if configured is not None:  # by joblib.parallel_config
        return int(configured)
    if isinstance(backend, LokyBackend) and sum(map(_bytes, sources)) < _FEW_BYTES:
        return 1
    return min(len(sources), int(cpu_count()), _MOST_JOBS)


def _bytes(source: Source) -> int:
    """A table is taken to be large. A missing file is reported later, with any others."""
    if isinstance(source, Recording):
        return source.values.nbytes
    with suppress(OSError):
        return source.stat().st_size if isinstance(source, Path) else _FEW_BYTES
    return 0


def _numbered(
    study: Callable[[Source], Outcome], number: int, source: Source
) -> tuple[int, Outcome]:
    return number, study(source)


def _load(path: Path) -> Details:
    with np.load(path) as arrays:
        return Details(*arrays.values())
