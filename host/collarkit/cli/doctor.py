"""The command that checks this computer, or a board."""

import textwrap
from pathlib import Path

import click

from collarkit_codegen.errors import CollarError


@click.command()
@click.option("--port", metavar="PORT", help="Check the board on this port, not the computer.")
def doctor(port: str | None) -> None:
    """Check this computer's tools, or a board.

    A board must have collarkit's firmware, and lie still for about twenty seconds. The output
    holds no key, so it can be pasted into a bug report.
    """
    from ..doctor.computer import check_computer, describe_computer
    from ..doctor.finding import Outcome

    click.echo(describe_computer())
    if port:
        from ..doctor.board import check_port

        click.echo(f"Checking the board on {port}. Leave it lying still.")
    wrapper = textwrap.TextWrapper(100, break_long_words=False, break_on_hyphens=False)
    failed = []
    for finding in check_port(port) if port else check_computer():
        heading = f"{finding.outcome:<9}{finding.subject:<20}"
        text = finding.text.replace(str(Path.home()), "~")  # hide the user's name
        wrapper.initial_indent, wrapper.subsequent_indent = heading, " " * len(heading)
        click.echo(wrapper.fill(text))
        if finding.outcome is Outcome.FAILED:
            failed.append(finding.subject)
    if failed:
        raise CollarError(f"These checks failed: {', '.join(failed)}. See the advice above.")


COMMANDS = (doctor,)
