"""Housekeeping for the collars that this computer has set up."""

import click

from . import common


@click.group(invoke_without_command=True)
@click.pass_context
def collars(context: click.Context) -> None:
    """List, rename or forget the collars that this computer knows, or name a battery's pin."""
    if not context.invoked_subcommand:
        context.invoke(list_collars)


@collars.command("list")
@common.json_option
def list_collars(as_json: bool) -> None:
    """Show each collar's name and id. This is the default."""
    from collarkit_codegen.spec.collar import Calibration

    from ..link.collars import known_collars

    rows = [(one.name, one.id, one.calibration != Calibration()) for one in known_collars()]
    if as_json:
        fields = ("name", "id", "calibrated")
        common.print_json({"collars": [dict(zip(fields, row, strict=True)) for row in rows]})
    elif rows:
        table = [(name, own, "yes" if calibrated else "no") for name, own, calibrated in rows]
        common.print_table([("collar", "id", "calibrated"), *table])
    else:
        click.echo("No collar is set up. `collarkit flash --collar NAME` sets one up.")


@collars.command()
@click.argument("old")
@click.argument("new")
def rename(old: str, new: str) -> None:
    """Give a collar another name. It keeps its key, its calibration and its pet."""
    from ..link.collars import find_collar, rename_collar

    renamed = rename_collar(find_collar(old), new)
    click.echo(
        f"The collar is now named {renamed.name!r}. To rename its pet too, use `collarkit diary "
        "rename`."
    )


@collars.command()
@click.argument("name")
@click.argument("pin", required=False)
def battery(name: str, pin: str | None) -> None:
    """Name the pin to which a divider gives half of the battery's voltage.

    PIN is A0, A2, A3, A6 or A7 on a Nano 33 IoT, a GPIO number on a MicroPython board, or `none`.
    Without it, this shows the present pin.
    """
    from ..link.collars import find_collar, set_battery_pin

    collar = find_collar(name)
    if pin is not None:
        collar = set_battery_pin(collar, None if pin.lower() == "none" else pin)
    wiring = f"its divider on pin {collar.battery_pin}" if collar.battery_pin else "no divider"
    advice = "" if pin is None else " Flash it again for that to take effect."
    click.echo(f"{collar.name!r} has {wiring}.{advice}")


@collars.command()
@click.argument("name")
def forget(name: str) -> None:
    """Delete a collar's key and calibration, so that `log` no longer listens for it.

    Its minutes stay in the diary, and its log can still be collected over USB.
    """
    from ..link.collars import find_collar, forget_collar

    forget_collar(collar := find_collar(name))
    click.echo(f"Forgot {collar.name!r}. Its minutes stay in the diary.")


COMMANDS = (collars,)
