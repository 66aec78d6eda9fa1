"""The device package on CPython, with its viper functions held to what a 32-bit board allows."""

import ast
import builtins
from array import array
from functools import cache
from types import ModuleType

from collarkit_codegen.targets.micropython.mpy_export import PACKAGE
from collarkit_codegen.targets.micropython.mpy_model import model_files

_WIDTHS = {"ptr8": 1, "ptr16": 2, "ptr32": 4}


def word(value):
    if not -(2**31) <= value < 2**31:
        raise OverflowError(f"{value} does not fit 32 bits")
    return value


def count(value):
    if not 0 <= value < 32:
        raise OverflowError(f"processors differ on a shift by {value}")
    return value


class Pointer:
    """Viper's would go out of bounds, and cut what it stores, without a word."""

    def __init__(self, target, width):
        if isinstance(target, Pointer):  # passed on by another viper function
            target = target._target
        assert memoryview(target).itemsize == width
        self._target = target
        self._items = memoryview(target).cast("B").cast({1: "B", 2: "H", 4: "i"}[width])

    def __getitem__(self, index):
        assert index >= 0
        return self._items[index]

    def __setitem__(self, index, value):
        assert index >= 0
        self._target[index] = value


def _call(name, *arguments):
    return ast.Call(ast.Name(f"__{name}__", ast.Load()), list(arguments), [])


class _Arithmetic(ast.NodeTransformer):
    def visit_BinOp(self, node):
        self.generic_visit(node)
        if isinstance(node.op, ast.LShift | ast.RShift):
            node.right = _call("count", node.right)
        return node if isinstance(node.op, ast.RShift | ast.BitAnd) else _call("word", node)

    def visit_AugAssign(self, node):
        change = ast.BinOp(ast.Name(node.target.id, ast.Load()), node.op, node.value)
        return ast.Assign([node.target], self.visit(change))


def checked(source):
    tree = ast.parse(source)
    for function in ast.walk(tree):
        if "micropython.viper" in map(ast.unparse, getattr(function, "decorator_list", [])):
            _Arithmetic().visit(function)
            for argument in function.args.args:
                name, kind = argument.arg, getattr(argument.annotation, "id", None)
                if kind in _WIDTHS:
                    function.body[:0] = ast.parse(f"{name} = __ptr__({name}, {_WIDTHS[kind]})").body
                elif kind == "int":
                    function.body[:0] = ast.parse(f"__word__({name})").body
    return ast.fix_missing_locations(tree)


def _import(name, scope, _, wanted=(), level=0):
    if not level and not name.startswith(PACKAGE.name):
        return builtins.__import__(name, scope, None, wanted)
    if name in ("", "pipeline", PACKAGE.name):
        package = ModuleType(PACKAGE.name)
        vars(package).update({one: device_module(one) for one in wanted})
        return package
    return device_module(name.rpartition(".")[2])


def run(source, name):
    module = ModuleType(name)
    module.__file__ = name
    checks = {"__word__": word, "__count__": count, "__ptr__": Pointer, "__import__": _import}
    vars(module)["__builtins__"] = vars(builtins) | checks
    exec(compile(checked(source), name, "exec"), vars(module))
    return module


@cache
def device_module(name):
    [source] = [*PACKAGE.glob(f"{name}.py"), *PACKAGE.glob(f"pipeline/{name}.py")]
    return run(source.read_text(), source.name)


def replay_in_32_bits(model, runs, folder):
    """The words that `virtual/replay.py` would write."""
    files = model_files(model)
    (folder / "collar_tables.bin").write_bytes(files["collar_tables.bin"])
    trained = run(files["collar_model.py"], str(folder / "collar_model.py")).model
    classifier = device_module("classifier").Classifier(trained, rate_hz=trained.sensor[1])
    words = array("q")
    for samples in runs:
        classifier.restart()
        for sample in samples.tolist():
            if classifier.add(sample):
                words.extend([*classifier.features, classifier.index, classifier.confidence])
    return words
