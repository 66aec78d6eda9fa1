"""A plan's steps as MicroPython statements."""

from itertools import chain, groupby

from ...spec.catalogue import Feature
from ...spec.model import Model
from ...spec.operations import AXES, CHANNEL_OPERATIONS, Input, Operation
from ...spec.plan import Block, Transform

_SHARED = {
    Input.WINDOW: ["window"],
    Input.MEANS: ["means"],
    Input.GRAVITY: ["gravity"],
    Input.SPECTRUM: ["spectrum"],
}

# Calls are slow, so two kernels each compute many features from a table. A row names its statistic
# by its position in these tuples, which match constants in the device's statistics and context.
_SUMMARISED = ("mean", "min", "max", "std", "skewness", "kurtosis", "autocorrelation")
_DERIVED = ("average", "level", "difference")
_SHALLOW = {"mean", "min", "max"}  # a channel with no others needs only one pass


class FeatureCode:
    """The body of a model's `measure`, the kernels that it must import, and their table of rows.

    A board loads only the modules that it calls. The rows share one object, to save heap.
    """

    def __init__(self, model: Model) -> None:
        self.kernels: set[tuple[str, str]] = set()  # each is a module and a name
        self.rows: list[tuple[bytes, str]] = []  # each with its feature's name
        self._plan, self._index = model.plan, model.features.index
        self.lines = self._window_lines()
        if gate := self._plan.gate:
            self.lines = [self._statement(gate), *self._behind_gate(gate, model.gate_mg)]
        derived = chain.from_iterable(self._plan.stages)
        for in_table, group in groupby(derived, lambda feature: feature.statistic in _DERIVED):
            run = list(group)
            self.lines += [self._derive(run)] if in_table else map(self._statement, run)

    def _window_lines(self) -> list[str]:
        needs = self._plan.needs
        lines = ["means = window.means()"] if Input.MEANS in needs else []
        if Input.GRAVITY in needs:
            lines.append(f"gravity = {self._imported('gravity', 'find_gravity')}(means)")
        return lines + [line for block in self._plan.blocks for line in self._block(block)]

    def _behind_gate(self, gate: Feature, gate_mg: int | None) -> list[str]:
        if not self.lines:
            return []
        places = tuple(self._index(feature.name) for feature in self._plan.window_features)
        return [
            f"if {self._slot(gate)} > {gate_mg}:",
            *(f"    {line}" for line in self.lines),
            "else:",
            f"    for place in {places}:",
            "        features[place] = 0",
        ]

    def _block(self, block: Block) -> list[str]:
        lines, variables = [], {}
        for name, buffer in block.buffers.items():
            if name in AXES:  # nothing is sorted in place here, so an axis is never copied
                variables[name] = name
                lines.append(f"{name} = window.axis({AXES.index(name)})")
            else:
                variables[name] = f"channel{buffer}"
                lines += [f"window.use_buffer({buffer})"] * (self._plan.buffer_count > 1)
                lines.append(f"{variables[name]} = {self._call(CHANNEL_OPERATIONS[name], {})}")
            own = [feature for feature in block.features if name in feature.channels_read]
            lines.append(self._summarise(variables[name], own))
        for step in block.steps:
            if isinstance(step, Transform):
                transform = self._imported("spectrum", "Spectrum")
                lines.append(f"spectrum = {transform}(window, {variables[step.channel]})")
            elif step.statistic not in _SUMMARISED:
                lines.append(self._statement(step, *map(variables.__getitem__, step.channels_read)))
        return lines

    def _statement(self, feature: Feature, *channels: str) -> str:
        own = {
            Input.CHANNELS: list(channels),
            Input.AXIS: [str(AXES.index(name)) for name in feature.channels if name in AXES],
            Input.SOURCES: list(map(self._slot, feature.sources)),
            Input.ARGUMENTS: list(map(str, feature.arguments)),
            Input.LAST: [self._slot(feature)],
        }
        return f"{self._slot(feature)} = {self._call(feature.operation, own)}  # {feature.name}"

    def _summarise(self, channel: str, features: list[Feature]) -> str:
        """One call for a channel's common statistics. It also prepares the channel for the rest."""
        rows = {
            feature: [_SUMMARISED.index(feature.statistic), *(feature.arguments or [0])]
            for feature in features
            if feature.statistic in _SUMMARISED
        }
        deep = any(feature.statistic not in _SHALLOW for feature in features)
        kernel = self._imported("statistics", "summarise")
        own = f"{channel}.values, {channel}.summary, {channel}.count"
        return f"{kernel}({own}, {deep}, {self._added(rows)})"

    def _derive(self, features: list[Feature]) -> str:
        rows = {}
        for feature in features:
            operands = [*(self._index(one.name) for one in feature.sources), *feature.arguments, 0]
            rows[feature] = [_DERIVED.index(feature.statistic), *operands[:2]]
        return f"{self._imported('context', 'derive')}({self._added(rows)}, window.earlier())"

    def _added(self, rows: dict[Feature, list[int]]) -> str:
        """Adds the rows, each after its feature's index, and returns a kernel's arguments."""
        first = sum(len(row) for row, _ in self.rows)
        self.rows += [(bytes([self._index(f.name), *row]), f.name) for f, row in rows.items()]
        return f"features, rows, {first}, {sum(len(row) for row, _ in self.rows)}"

    def _call(self, operation: Operation, own: dict[Input, list[str]]) -> str:
        """Buffers are left out, since these kernels take them from the window."""
        given = (text for one in operation.inputs for text in (_SHARED | own).get(one, ()))
        return f"{self._imported(operation.module, operation.kernel)}({', '.join(given)})"

    def _imported(self, module: str, name: str) -> str:
        self.kernels.add((module, name))
        return name

    def _slot(self, feature: Feature) -> str:
        return f"features[{self._index(feature.name)}]"
