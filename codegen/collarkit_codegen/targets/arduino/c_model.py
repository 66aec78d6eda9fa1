"""A model, and a collar's identity, as C source."""

import string
import textwrap

from ...spec.choices import AUTO, MAX_NAME_BYTES
from ...spec.collar import Collar
from ...spec.leds import class_leds
from ...spec.model import Model, Trees
from ...spec.operations import Input
from ...spec.packed import pack
from ...spec.plan import work_words
from ...templating import templates_with
from .c_features import COLUMNS, block_statements, constant, statement, wrapped
from .tree_compilers import compile_tree

# Bytes that need no escape. Quotes, backslashes, `?` (trigraphs), `*` and `/` (comments) all do.
_PLAIN = frozenset((string.ascii_letters + string.digits + " _-+.,:;()'&!").encode())
_NAME_COLUMNS = MAX_NAME_BYTES  # so only a name that has escapes is ever split or shortened


def _escaped(text: str) -> list[str]:
    """The text in pieces of limited width, each safe both between quotes and in a comment."""
    pieces = [""]
    for byte in text.encode():
        letter = chr(byte) if byte in _PLAIN else f"\\{byte:03o}"
        if len(pieces[-1] + letter) > _NAME_COLUMNS:
            pieces.append("")
        pieces[-1] += letter
    return pieces


def _string(text: str, indent: int, end: str = "") -> str:
    """A C string literal, continued on further lines if it is long. `end` is added unescaped."""
    return '"' + f'"\n{" " * indent}"'.join(_escaped(text)) + f'{end}"'


def _quoted(name: str) -> str:
    """A name for use in a comment, shortened if its escapes make it too long."""
    first, *rest = _escaped(name)
    return f'"{first}..."' if rest else f'"{first}"'


def _comment(text: str, indent: int) -> str:
    """A wrapped C comment. The first line is not indented, because the template does that."""
    margin = " " * indent + "// "
    return textwrap.fill(text, COLUMNS, initial_indent=margin, subsequent_indent=margin).lstrip()


_TEMPLATES = templates_with(
    block_statements=block_statements,
    comment=_comment,
    constant=constant,
    quoted=_quoted,
    statement=statement,
    string_literal=_string,
    wrapped=wrapped,
)


def render(files: dict[str, str], **context: object) -> dict[str, str]:
    """Given the template for each file name, returns the content for each file name."""
    return {name: _TEMPLATES.get_template(source).render(context) for name, source in files.items()}


def model_sources(model: Model, compiler: str) -> dict[str, str]:
    """File name -> C source. `auto` means emlearn, as there is no board here to limit the size."""
    compiler = "emlearn" if compiler == AUTO else compiler
    sources = _one_model(model, compiler, "ck_model")
    for number, other in enumerate(model.beside, start=1):
        sources |= _one_model(other, compiler, f"ck_model_{number}")
    return sources


def _one_model(model: Model, compiler: str, symbol: str) -> dict[str, str]:
    form: str = model.body.type
    body: dict[str, object] = {}
    if isinstance(model.body, Trees) and compiler == "packed":
        form, body = "packed", {"packed": pack(model.body)}
    elif isinstance(model.body, Trees):
        names = [constant(feature) for feature in model.inputs]
        body = {"tree_bodies": [compile_tree(tree, compiler, names) for tree in model.body.trees]}
    files = {
        f"{symbol}.h": "model.h.jinja",
        f"{symbol}.c": "model.c.jinja",
        f"{symbol}_score.c": f"{form}.c.jinja",
    }
    return render(
        files,
        model=model,
        symbol=symbol,
        is_main=symbol == "ck_model",
        compiler=compiler,
        leds=class_leds(model.labels),
        plan=model.plan,
        Input=Input,
        work_words=work_words(model.sampling.window_samples),
        **body,
    )


def identity_sources(collar: Collar, *, has_model: bool) -> dict[str, str]:
    """File name -> C source, for the collar's name, key and calibration."""
    files = {"ck_identity.h": "identity.h.jinja", "ck_identity.c": "identity.c.jinja"}
    return render(files, collar=collar, key=bytes.fromhex(collar.key), has_model=has_model)
