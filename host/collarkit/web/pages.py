"""Self-contained HTML pages. Every value is escaped, so a user's text cannot become markup.

Each package keeps its own templates, and names one by its path under `collarkit`, such as
`diary/templates/diary.html`.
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
    """Renders a page. Its template extends web/templates/base.html, and fills its blocks."""
    return _templates().get_template(template_path).render(context)
