"""A model, and a collar's identity, as MicroPython source."""

import struct
import zlib
from collections import defaultdict
from dataclasses import dataclass
from importlib import resources

from ...spec.collar import Collar
from ...spec.leds import class_leds
from ...spec.model import Model, Sampling, Trees
from ...templating import templates_with
from .mpy_features import FeatureCode
from .mpy_trees import BIAS, tree_words

_BLOCK_BYTES = 512  # unless one tree needs more
_END_BYTES = 4  # a zero word follows a block's rows, and its last word counts them with that zero
_LED_BITS = {"CK_GREEN": 1, "CK_YELLOW": 2, "CK_RED": 4, "CK_BLINKING": 8}


@dataclass(frozen=True)
class _Part:
    """What the template needs for one model: the main one, or an event model beside it."""

    name: str
    model: Model
    code: FeatureCode
    rules: list[tuple[int, int, int]]
    start: list[int]
    table: list[bytes]


def _part(name: str, model: Model) -> _Part:
    body, labels = model.body, model.labels
    rules = [(labels.index(r.when), r.after_windows, labels.index(r.becomes)) for r in model.rules]
    if isinstance(body, Trees):
        start, rows = body.start, list(map(tree_words, body.trees))
    else:
        columns = zip(body.offsets, body.scales, *body.centroids, strict=True)
        rows = [
            [number, *(value + BIAS for value in (offset, *scale, *centres))]
            for number, (offset, scale, *centres) in enumerate(columns, 1)
        ]
        start = [0] * len(model.classes)
    table = [struct.pack(f"<{len(row)}H", *row) for row in rows]
    return _Part(name, model, FeatureCode(model), rules, start, table)


def _blocks(rows: list[bytes], size: int) -> list[bytes]:
    blocks = [b""]
    for row in rows:
        if len(blocks[-1]) + len(row) + _END_BYTES > size:
            blocks.append(b"")
        blocks[-1] += row
    return [
        block.ljust(size - 2, b"\0") + struct.pack("<H", len(block) // 2 + 1) for block in blocks
    ]


def _imports(parts: list[_Part]) -> list[tuple[str, list[str]]]:
    names = defaultdict(set, classifier={"Model"}, tables={"Tables"})
    for part in parts:
        names[part.model.body.type].add(f"add_{part.model.body.type}")
        names["decide"].add(f"by_{part.model.confidence.method}")
        if part.model.stillness:
            names["window"].add("is_still")
        for module, kernel in part.code.kernels:
            names[module].add(kernel)
    return sorted((_full_name(module), sorted(own)) for module, own in names.items())


def _full_name(module: str) -> str:
    """Kernel modules are in `pipeline`, except those at the top level for users to import."""
    at_top = (resources.files("collarkit_device") / f"{module}.py").is_file()
    return module if at_top else f"pipeline.{module}"


def _ranges(sampling: Sampling) -> tuple[int, ...]:
    return sampling.axes, sampling.rate_hz, sampling.accel_range_g, sampling.gyro_range_dps


def _literal(value: object) -> str:
    """A Python literal in plain ASCII, escaped so that a user's text cannot become code."""
    return ascii(tuple(value) if isinstance(value, list) else value)


_TEMPLATES = templates_with(literal=_literal)


def _render(template: str, **context: object) -> bytes:
    return _TEMPLATES.get_template(template).render(context).encode("ascii")


def model_files(model: Model | None) -> dict[str, bytes]:
    """File name -> content: the model's code, and the tables of its trees or centroids."""
    if not model:
        return {"collar_model.py": b"model = None  # so the collar can only record\n"}
    parts = [_part(f"Beside{number}", other) for number, other in enumerate(model.beside, 1)]
    parts.append(_part("Trained", model))
    patterns = [pattern.split(" | ") for pattern in class_leds(model.labels)]
    size = max(_BLOCK_BYTES, *(len(row) + _END_BYTES for part in parts for row in part.table))
    blocks = [_blocks(part.table, size) for part in parts]
    tables = b"".join(block for own in blocks for block in own)
    source = _render(
        "model.py.jinja",
        block_bytes=size,
        block_counts=list(map(len, blocks)),
        check=zlib.crc32(tables),
        model=model,
        parts=parts,
        imports=_imports(parts),
        ranges=_ranges,
        event_rules=[
            (one.labels.index(name), *one.impulses_of(name).model_dump().values())
            for one in (model, *model.beside)
            for name in one.events
        ],
        timed=[model.event_names.index(name) for name in model.timed_events],
        leds=bytes(sum(_LED_BITS[name] for name in pattern) for pattern in patterns),
    )
    return {"collar_model.py": source, "collar_tables.bin": tables}


def identity_source(collar: Collar | None) -> bytes:
    if not collar:
        return b"identity = None  # so the board has no key, and no radio\n"
    return _render("identity.py.jinja", collar=collar, key=bytes.fromhex(collar.key))
