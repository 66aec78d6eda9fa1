"""Reading a Python call's keywords as a command's options, so that both mean the same."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import click

from collarkit_codegen.errors import CollarError

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def decorated(command: Callable[..., Any], options: Sequence[Decorator]) -> Callable[..., Any]:
    """Applies click options to a command, so that its help lists them in the order given."""
    for option in reversed(options):
        command = option(command)
    return command


def parse(keywords: Mapping[str, object], *options: Decorator) -> dict[str, Any]:
    """Returns what a command with these options would be called with.

    A keyword is an option's flag, with underscores: `model_rate` for `--model-rate`. None is the
    same as leaving it out.
    """

    def keep(**values: object) -> dict[str, object]:
        return values

    command = click.command(add_help_option=False)(decorated(keep, options))
    known = {one.opts[0].lstrip("-").replace("-", "_"): one for one in command.params}
    if unknown := [name for name in keywords if name not in known]:
        raise CollarError(f"There is no option {unknown[0]!r}. Use {', '.join(sorted(known))}.")
    words = [word for name, value in keywords.items() for word in _words(known[name], value)]
    try:
        with command.make_context("collarkit", words) as context:
            return dict(command.invoke(context))
    except click.ClickException as error:
        raise CollarError(" ".join(error.format_message().split())) from error


def _words(option: click.Parameter, value: object) -> Iterator[str]:
    """The command-line words that would give an option this value."""
    flag = option.opts[0]
    if isinstance(value, Mapping):
        value = [f"{key}={item}" for key, item in value.items()]
    items = list(map(str, value)) if isinstance(value, list | tuple) else [str(value)]
    if value is None:
        return
    if getattr(option, "is_flag", False) and isinstance(value, bool):
        yield from [flag] * value
    elif option.nargs > 1:
        if len(items) != option.nargs:
            raise CollarError(f"{flag} takes {option.nargs} values, as a tuple.")
        yield from (flag, *items)
    else:
        yield from (f"{flag}={item}" for item in (items if option.multiple else [",".join(items)]))
