"""Computing the features of every window in a run of samples.

This follows the same plan as the firmware, but takes each step for many windows at a time.
"""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from collarkit_codegen.spec.catalogue import FEATURES, GATE, Feature, with_sources
from collarkit_codegen.spec.model import Sampling
from collarkit_codegen.spec.operations import (
    AVERAGE,
    AXES,
    CHANNEL_OPERATIONS,
    DPS,
    G,
    Input,
    Operation,
)
from collarkit_codegen.spec.plan import Block, Plan, Transform, make_plan

from ..arrays import Ints
from ..recordings.threads import for_each
from .channels import Batch, window_means
from .context import averages
from .gravity import Gravity
from .spectrum import Spectrum
from .statistics import Channel

_BATCH_SAMPLES = 65_536  # enough to make numpy's calls worthwhile, and small enough for the cache

Columns = dict[str, Ints]  # each feature's values, by its name
KernelInputs = dict[Input, list[Any]]  # the arguments to pass for each kind of input


def measure(
    samples: Ints, sampling: Sampling, features: list[Feature], gate_mg: int | None = None
) -> Ints:
    """A row of int16 features for each window. The samples must fill at least one window.

    If a window's jolt is no more than `gate_mg`, its other statistics are skipped and left at 0.
    """
    ranges = [sampling.accel_range_g * G.steps] * 3 + [sampling.gyro_range_dps * DPS.steps] * 3
    limits = np.array(ranges[: sampling.axes], np.int16)[:, None]
    by_axis = np.clip(samples[:, : sampling.axes].T, -limits, limits, order="C")
    windows = sliding_window_view(by_axis, sampling.window_samples, axis=1).swapaxes(0, 1)
    windows = windows[:: sampling.step_samples]

    needed, plan = _planned(tuple(features), gate_mg is not None)
    columns: Columns = {feature.name: np.zeros(len(windows), np.int16) for feature in needed}
    rows = np.arange(len(windows))
    if plan.gate and gate_mg is not None:
        _measure_windows(windows, rows, sampling, make_plan([plan.gate]), columns)
        rows = rows[columns[plan.gate.name] > gate_mg]
    _measure_windows(windows, rows, sampling, plan, columns)
    for stage in plan.stages:
        _measure_stage(stage, columns)
    return np.column_stack([columns[feature.name] for feature in features])


@cache
def _planned(features: tuple[Feature, ...], gated: bool) -> tuple[list[Feature], Plan]:
    needed = with_sources([*features, *[FEATURES[GATE]] * gated])
    return needed, make_plan(needed, gated=gated)


@cache
def _kernel(module: str, name: str) -> Callable[..., Ints]:
    kernel: Callable[..., Ints] = getattr(import_module(f".{module}", __package__), name)
    return kernel


def _call(operation: Operation, given: KernelInputs) -> Ints:
    """Calls an operation's kernel. Unlike the C kernels, these take no buffers."""
    values = (value for one in operation.inputs for value in given.get(one, ()))
    return _kernel(operation.module, operation.kernel)(*values)


def _measure_windows(
    windows: Ints, rows: Ints, sampling: Sampling, plan: Plan, columns: Columns
) -> None:
    size = _BATCH_SAMPLES // sampling.window_samples

    def measure_batch(own: Ints) -> None:
        batch = Batch(windows[own], sampling)
        shared: KernelInputs = {Input.WINDOW: [batch]}
        if Input.MEANS in plan.needs:
            shared[Input.MEANS] = [window_means(batch.windows)]
        if Input.GRAVITY in plan.needs:
            shared[Input.GRAVITY] = [Gravity(*shared[Input.MEANS])]
        for block in plan.blocks:
            _measure_block(block, batch, dict(shared), own, columns)

    batches = (rows[start : start + size] for start in range(0, len(rows), size))
    if Input.LAST in plan.needs:
        for own in batches:  # each needs the last value of the one before
            measure_batch(own)
    else:
        for_each(measure_batch, batches)


def _measure_block(
    block: Block, batch: Batch, given: KernelInputs, rows: Ints, columns: Columns
) -> None:
    def make(name: str) -> Ints:
        if name in AXES:
            return batch.windows[:, AXES.index(name)]
        return _call(CHANNEL_OPERATIONS[name], given)

    channels = {name: Channel(make(name), batch.sampling.rate_hz) for name in block.buffers}
    for step in block.steps:
        if isinstance(step, Transform):
            given[Input.SPECTRUM] = [Spectrum(channels[step.channel])]
            continue
        column = columns[step.name]
        given[Input.CHANNELS] = [channels[name] for name in step.channels_read]
        given[Input.AXIS] = [AXES.index(name) for name in step.channels if name in AXES]
        given[Input.ARGUMENTS] = list(step.arguments)
        given[Input.LAST] = [int(column[rows[0] - 1]) if rows[0] else None]
        column[rows] = _call(step.operation, given)


def _measure_stage(stage: list[Feature], columns: Columns) -> None:
    """Computes a group of features whose sources are already in `columns`."""

    def sources(feature: Feature) -> list[Ints]:
        return [columns[source.name].astype(np.int32) for source in feature.sources]

    if stage[0].operation is AVERAGE:
        table = np.column_stack([sources(feature)[0] for feature in stage])
        lengths = np.array([feature.arguments[0] for feature in stage], np.int32)
        results = list(averages(table, lengths).T)
    else:
        results = [
            _call(f.operation, {Input.SOURCES: sources(f), Input.ARGUMENTS: list(f.arguments)})
            for f in stage
        ]
    for feature, values in zip(stage, results, strict=True):
        columns[feature.name][:] = values
