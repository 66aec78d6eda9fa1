"""Commands that follow a board, and write the diary."""

from __future__ import annotations

import signal
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import click

from collarkit_codegen.errors import CollarError

from ..options import shared
from . import common
from .capture import radio_option

if TYPE_CHECKING:
    from collarkit_codegen.spec.collar import Collar

    from ..link.logger import Logger


def _pet_name(_: click.Context, __: click.Parameter, typed: str | None) -> str | None:
    from ..diary.pets import typed_name

    return None if typed is None else typed_name(typed)


pet_option = click.option(
    "--pet",
    metavar="NAME",
    callback=_pet_name,
    help="Who wears this collar from now on. It is remembered.  [default: the collar's name]",
)


def _boards(ports: tuple[str, ...], names: tuple[str, ...]) -> tuple[list[str], list[Collar]]:
    """The USB ports to open, and the collars to reach by radio."""
    from ..link.usb import board_ports

    usb = list(dict.fromkeys(ports)) if ports or names else board_ports()
    if usb and not names:
        return usb, []
    from ..link.collars import find_collar, known_collars  # slow to import

    radio = list(dict.fromkeys(map(find_collar, names))) or known_collars()
    if not radio:
        raise CollarError("No board is plugged in, and no collar is set up. Run `collarkit flash`.")
    return usb, radio


def _run(logger: Logger, usb: list[str], radio: list[Collar], *, extra: bool = False) -> None:
    """SIGTERM, as from a service manager, ends it as cleanly as Ctrl-C does."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        logger.run(usb, radio, radio_is_extra=extra)
    finally:
        signal.signal(signal.SIGTERM, before)


@click.command()
@click.option("--port", "ports", metavar="PORT", multiple=True, help="A board on USB.")
@click.option("--collar", "names", metavar="NAME", multiple=True, help="A collar, over the radio.")
@common.diary_option
@pet_option
@click.option("--once", is_flag=True, help="Collect what there is, and end.")
@click.option(
    "--mqtt",
    metavar="URL",
    help="Publish to Home Assistant, at mqtt://USER@HOST or mqtts://USER@HOST. The password is "
    "read from COLLARKIT_MQTT_PASSWORD.",
)
@click.option("--mqtt-ca", type=shared.FILE, help="Trust this certificate authority for mqtts://.")
@click.option(
    "--mqtt-prefix",
    metavar="TOPIC",
    default="homeassistant",
    show_default=True,
    help="Home Assistant's discovery prefix.",
)
def log(
    ports: tuple[str, ...],
    names: tuple[str, ...],
    diary: Path | None,
    pet: str | None,
    once: bool,
    mqtt: str | None,
    mqtt_ca: Path | None,
    mqtt_prefix: str,
) -> None:
    """Collect labels and minute totals into the diary.

    With no --port or --collar, it uses the boards on USB, and listens for every other collar that
    this computer has set up.
    """
    from ..link.logger import Logger
    from ..link.watcher import Watcher

    usb, radio = _boards(ports, names)
    if pet and len(usb) + len(radio) > 1:
        raise CollarError("--pet names one animal. Give it with one --port or --collar.")
    if extra := bool(usb) and not (ports or names or pet):
        from ..link.collars import known_collars

        radio = known_collars()
    path, publisher = common.diary_path(diary), None
    if mqtt is not None:
        from ..link.mqtt import Publisher, read_broker

        broker, boards = read_broker(mqtt, mqtt_ca, mqtt_prefix), [*usb, *(c.id for c in radio)]
        publisher = Publisher(broker, path, boards, click.echo, once=once)
    elif mqtt_ca:
        raise CollarError("--mqtt-ca needs a broker. Give --mqtt mqtts://HOST too.")
    with publisher or nullcontext(Watcher()) as watcher:
        _run(Logger(path, once, click.echo, pet, watcher), usb, radio, extra=extra)
    click.echo(f"The diary is {path}.")


@click.command()
@common.optional_model_argument
@common.port_option
@radio_option
@common.diary_option
@pet_option
@click.option(
    "--on",
    "named",
    nargs=2,
    multiple=True,
    metavar="NAME COMMAND",
    help="Run this at each such event, or when that activity begins.",
)
@click.option("--on-event", multiple=True, metavar="COMMAND", help="Run this at every event.")
@click.option(
    "--page-port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="N",
    help="The page's TCP port.  [default: any free one]",
)
def live(
    model_path: Path | None,
    port: str | None,
    collar: str | None,
    diary: Path | None,
    pet: str | None,
    named: tuple[tuple[str, str], ...],
    on_event: tuple[str, ...],
    page_port: int,
) -> None:
    """Watch a board's labels, here and on a local page.

    It logs as it goes. For the lesson it plots each window among the centroids, and passes on the
    letters that you type. To plot a centroid model from `train`, give its MODEL.

    A COMMAND finds the name in COLLARKIT_LABEL, beside COLLARKIT_PET and COLLARKIT_CONFIDENCE.
    """
    from ..link.logger import Logger
    from ..live.actions import read_action
    from ..live.keyboard import typed_lines
    from ..live.page import live_app
    from ..live.terminal import Terminal
    from ..live.view import View
    from ..web.local import serving

    usb, radio = _boards((port,) if port else (), (collar,) if collar else ())
    if len(usb) + len(radio) > 1:
        choices = ", ".join([*usb, *(one.name for one in radio)])
        raise CollarError(f"live watches one board. Give --port or --collar for one of {choices}.")
    actions = tuple(read_action(*pair) for pair in (*named, *((None, c) for c in on_event)))
    if (model := common.load_optional(model_path)) and model.body.type != "centroids":
        common.note(["This is a tree model, so there are no centroids to plot."])
    path, terminal = common.diary_path(diary), Terminal()
    view = View(path, terminal, model, actions, typed_lines())
    with serving(live_app(view), page_port) as address:
        click.echo(f"Open {address} in a browser. Ctrl-C ends it.")
        if radio:
            click.echo("The collar's radio stays on meanwhile, which drains its battery.")
        try:
            _run(Logger(path, False, terminal.say, pet, view, hold_radio=True), usb, radio)
        finally:
            terminal.close()


COMMANDS = (log, live)
