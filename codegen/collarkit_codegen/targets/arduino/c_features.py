"""A plan's steps as C statements."""

import textwrap
from itertools import takewhile

from ...spec.catalogue import Feature
from ...spec.operations import AUTOCORRELATION, AXES, CHANNEL_OPERATIONS, Input, Operation
from ...spec.plan import Block, Transform

COLUMNS = 100
_SHARED = {
    Input.WINDOW: ["window"],
    Input.MEANS: ["means"],
    Input.GRAVITY: ["&gravity"],
    Input.SPECTRUM: ["&spectrum"],
    Input.WORK: ["work"],
}


def constant(feature: Feature) -> str:
    """The name of the C enum constant that holds the feature's index."""
    return f"CK_FEATURE_{feature.name.upper()}"


def block_statements(block: Block) -> list[str]:
    """The C that declares and computes a block's channels, and then its features."""
    lines = [f"ck_channel_t {', '.join(block.buffers)};"] if block.buffers else []
    if any(isinstance(step, Transform) for step in block.steps):
        lines.append("ck_spectrum_t spectrum;")
    lines += [_make_channel(name, buffer) for name, buffer in block.buffers.items()]
    lags = _last_lags(block)
    for step in block.steps[: len(block.steps) - len(lags)]:
        if isinstance(step, Transform):
            lines.append(f"ck_find_spectrum(&spectrum, &{step.channel}, work);")
        else:
            lines.append(statement(step, block.buffers.get(step.channels[0])))
    if lags:
        [(name, buffer)] = block.buffers.items()
        lines.append(f"ck_keep_deviations(&{name}, {_buffer(buffer)});")
        lines += [f"{_slot(f)} = ck_kept_autocorrelation(&{name}, {f.arguments[0]});" for f in lags]
    return lines


def _last_lags(block: Block) -> list[Feature]:
    """The autocorrelations that end a block of one derived channel, whose buffer they may reuse."""
    if list(block.buffers.values()) != [0]:
        return []
    lags = takewhile(lambda feature: feature.operation is AUTOCORRELATION, block.features[::-1])
    return list(lags)[::-1]


def statement(feature: Feature, buffer: int | None = None) -> str:
    """The C that computes one feature. `buffer` holds its channel, for a kernel that sorts it."""
    own = {
        Input.CHANNELS: [f"&{name}" for name in feature.channels],
        Input.AXIS: list(map(_axis, feature.channels)),
        Input.SOURCES: list(map(_slot, feature.sources)),
        Input.ARGUMENTS: list(map(str, feature.arguments)),
        Input.LAST: [_slot(feature)],
        Input.BUFFER: [_buffer(buffer)],
    }
    return f"{_slot(feature)} = ck_{feature.statistic}({_arguments(feature.operation, own)});"


def wrapped(line: str, indent: int) -> str:
    """Wraps a line of C. The first line is not indented, because the template does that."""
    margin = " " * indent
    wrapper = textwrap.TextWrapper(COLUMNS, margin, margin + "    ", break_long_words=False)
    return wrapper.fill(line).lstrip()


def _make_channel(name: str, buffer: int | None) -> str:
    if name not in AXES:
        given = _arguments(CHANNEL_OPERATIONS[name], {Input.BUFFER: [_buffer(buffer)]})
        return f"ck_channel_{name}(&{name}, {given});"
    if buffer is None:
        return f"ck_channel_axis(&{name}, window, {_axis(name)});"
    return f"ck_channel_copy_of_axis(&{name}, window, {_buffer(buffer)}, {_axis(name)});"


def _arguments(operation: Operation, own: dict[Input, list[str]]) -> str:
    return ", ".join(text for given in operation.inputs for text in (_SHARED | own)[given])


def _slot(feature: Feature) -> str:
    return f"features[{constant(feature)}]"


def _buffer(buffer: int | None) -> str:
    return f"scratch[{buffer}]"


def _axis(name: str) -> str:
    return f"CK_{name.upper()}"
