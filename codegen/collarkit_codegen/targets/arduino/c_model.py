"""A model, and a collar's identity, as C source."""

import string

from ...spec.choices import AUTO
from ...spec.collar import Collar
from ...spec.leds import class_leds
from ...spec.model import Model, Trees
from ...spec.operations import Input
from ...spec.packed import pack
from ...spec.plan import work_words
from ...templating import templates_with
from .c_features import block_statements, constant, statement, wrapped
from .tree_compilers import compile_tree

# No quote, backslash, `?` (trigraphs) or `*` and `/` (comments).
_PLAIN = frozenset((string.ascii_letters + string.digits + " _-+.,:;()'&!").encode())


def c_text(text: str) -> str:
    """Text that is safe both between quotes and in a comment."""
    return "".join(chr(byte) if byte in _PLAIN else f"\\{byte:03o}" for byte in text.encode())


_TEMPLATES = templates_with(
    block_statements=block_statements,
    c_text=c_text,
    constant=constant,
    statement=statement,
    wrapped=wrapped,
)


def _render(files: dict[str, str], **context: object) -> dict[str, str]:
    """From file name -> template to file name -> content."""
    return {name: _TEMPLATES.get_template(source).render(context) for name, source in files.items()}


def model_sources(model: Model, compiler: str) -> dict[str, str]:
    """`auto` is emlearn here: only a board can make it anything else."""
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
    return _render(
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
    files = {"ck_identity.h": "identity.h.jinja", "ck_identity.c": "identity.c.jinja"}
    return _render(files, collar=collar, key=bytes.fromhex(collar.key), has_model=has_model)
