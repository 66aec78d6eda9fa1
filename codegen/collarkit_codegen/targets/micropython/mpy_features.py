"""A plan's steps as MicroPython statements."""

from ...spec.catalogue import Feature
from ...spec.model import Model
from ...spec.operations import AVERAGE, AXES, CHANNEL_OPERATIONS, Input, Operation
from ...spec.plan import Block, Transform

_SHARED = {
    Input.WINDOW: ["window"],
    Input.MEANS: ["means"],
    Input.GRAVITY: ["gravity"],
    Input.SPECTRUM: ["spectrum"],
}


class FeatureCode:
    """The body of a model's `measure`, and the kernels that it must import.

    A board loads only the modules that it calls.
    """

    def __init__(self, model: Model) -> None:
        self.kernels: set[tuple[str, str]] = set()  # each is a module and a name
        self._plan, self._index = model.plan, model.features.index
        self.lines = self._window_lines()
        if gate := self._plan.gate:
            self.lines = [self._statement(gate), *self._behind_gate(gate, model.gate_mg)]
        for stage in self._plan.stages:
            together = stage[0].operation is AVERAGE
            self.lines += self._averages(stage) if together else map(self._statement, stage)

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
                continue
            variables[name] = f"channel{buffer}"
            lines += [f"window.use_buffer({buffer})"] * (self._plan.buffer_count > 1)
            lines.append(f"{variables[name]} = {self._call(CHANNEL_OPERATIONS[name], {})}")
        for step in block.steps:
            if isinstance(step, Transform):
                transform = self._imported("spectrum", "Spectrum")
                lines.append(f"spectrum = {transform}(window, {variables[step.channel]})")
            else:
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

    def _averages(self, stage: list[Feature]) -> list[str]:
        """One call for the stage. Each table row is a feature, its source and its window count."""
        place = self._index
        rows = [
            f"    {bytes([place(f.name), place(f.sources[0].name), *f.arguments])!r}  # {f.name}"
            for f in stage
        ]
        kernel = self._imported(AVERAGE.module, AVERAGE.kernel)
        call = f"{kernel}(features, table, {3 * len(rows)}, window.earlier())"
        return ["table = (", *rows, ")", call]

    def _call(self, operation: Operation, own: dict[Input, list[str]]) -> str:
        """Buffers are left out, since these kernels take them from the window."""
        given = (text for one in operation.inputs for text in (_SHARED | own).get(one, ()))
        return f"{self._imported(operation.module, operation.kernel)}({', '.join(given)})"

    def _imported(self, module: str, name: str) -> str:
        self.kernels.add((module, name))
        return name

    def _slot(self, feature: Feature) -> str:
        return f"features[{self._index(feature.name)}]"
