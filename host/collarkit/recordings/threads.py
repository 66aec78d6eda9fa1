"""Working on the blocks of a long recording on several cores.

numpy, scipy, pyarrow and pandas' parser all release the interpreter's lock, so threads will do.
joblib is not used here, since it is slow to import and lets results pile up in memory.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

_Block = TypeVar("_Block")
_Result = TypeVar("_Result")
# More would only wait for the interpreter's lock, and each holds a block in memory.
_THREADS = min(os.cpu_count() or 1, 3)


def in_threads(work: Callable[[_Block], _Result], blocks: Iterable[_Block]) -> Iterator[_Result]:
    """Like `map`, but works on a few blocks ahead of the one that is asked for."""
    blocks = iter(blocks)
    # Most recordings are a single block, which is not worth starting a thread for.
    yield from map(work, islice(blocks, 1))
    with ThreadPoolExecutor(_THREADS) as pool:
        ahead: deque[Future[_Result]] = deque()
        for block in blocks:
            ahead.append(pool.submit(work, block))
            if len(ahead) > _THREADS:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()


def for_each(work: Callable[[_Block], None], blocks: Iterable[_Block]) -> None:
    """Does the work on every block, in any order."""
    deque(in_threads(work, blocks), maxlen=0)
