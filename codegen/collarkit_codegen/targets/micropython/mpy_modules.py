"""Chooses the modules of the firmware that a program needs, by following its imports."""

import ast
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path


def needed_modules(package: Path, programs: Iterable[str], unused: Collection[str]) -> set[Path]:
    """The files of `package` that these texts import, directly or not.

    An import inside a function counts, unless `unused` names that module, as in "board.ble".
    """
    found: set[Path] = set()
    waiting = [name for text in programs for name in _imports(ast.parse(text), ())]
    while waiting:
        top, *rest = name = waiting.pop()
        if top != package.name or ".".join(rest) in unused:
            continue
        path = package.joinpath(*rest)
        file = path / "__init__.py" if path.is_dir() else path.with_name(f"{path.name}.py")
        if rest:
            waiting.append(name[:-1])
        if file.is_file() and file not in found:
            found.add(file)
            home = file.parent.relative_to(package.parent).parts
            waiting += _imports(ast.parse(file.read_text("utf-8")), home)
    return found


def _imports(node: ast.AST, home: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """The full name of all that the code imports when it runs. `home` is its own package."""
    if isinstance(node, ast.Import):
        yield from (tuple(one.name.split(".")) for one in node.names)
    elif isinstance(node, ast.ImportFrom):
        base = home[: len(home) + 1 - node.level] if node.level else ()
        base += tuple(node.module.split(".")) if node.module else ()
        yield from ((*base, one.name) for one in node.names)
    elif isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
        for child in node.orelse:
            yield from _imports(child, home)
    else:
        for part in ast.iter_child_nodes(node):
            yield from _imports(part, home)
