"""The command line. Each command imports the heavy libraries only when it runs."""

import gc
import importlib
import io
import pkgutil
import sys

import click

from collarkit_codegen.errors import CollarError, os_errors_explained

from ..options.reading import group_reading_options


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="collarkit")
def collarkit() -> None:
    """Train pet activity models, and run them on the collar with identical answers."""


# A module of this package adds commands by listing them in COMMANDS.
for module in pkgutil.iter_modules(__path__):
    for command in getattr(importlib.import_module(f".{module.name}", __name__), "COMMANDS", ()):
        group_reading_options(command)
        collarkit.add_command(command)


def run(arguments: list[str] | None = None) -> int:
    """Returns the exit status. An expected failure is one line on standard error."""
    try:
        with os_errors_explained():
            return collarkit.main(arguments, "collarkit", standalone_mode=False) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
        return 0
    except click.UsageError as error:
        hint = f" See `{error.ctx.command_path} --help`." if error.ctx else ""
        message, status = " ".join(error.format_message().split()).rstrip(".") + "." + hint, 2
    except click.Abort:
        message, status = "Stopped.", 130
    except CollarError as error:
        message, status = str(error), 1
    click.echo(f"collarkit: {message}", err=True)
    return status


def main() -> None:
    # A name may hold characters that the output's encoding lacks, as in a pipe on Windows. Escape
    # them instead of failing, as standard error already does.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # Importing pandas makes so many lasting objects that Python would search them for garbage
    # hundreds of times.
    gc.set_threshold(20_000)
    status = run()
    gc.freeze()  # or Python would search them once more as it exits, for a tenth of a second
    sys.exit(status)
