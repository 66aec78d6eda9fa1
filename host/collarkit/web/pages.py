"""Self-contained pages. Whatever goes into a template is escaped, so users' text stays text.

Each package keeps its own templates, and names one by its path under `collarkit`.
"""

from functools import cache

import jinja2


@cache
def _templates() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader("collarkit", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def render(template_path: str, **context: object) -> str:
    """A template extends base.html, and fills its blocks `title`, `style` and `content`."""
    return _templates().get_template(template_path).render(context)
