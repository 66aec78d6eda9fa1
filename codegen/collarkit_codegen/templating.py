"""The templates of generated code."""

from collections.abc import Callable

import jinja2


def templates_with(**filters: Callable[..., object]) -> jinja2.Environment:
    """A Jinja environment for the files in `templates/`, with a target's own filters added."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("collarkit_codegen"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters |= filters
    return templates
