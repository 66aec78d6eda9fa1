"""The command that opens the labelling page."""

import threading
import webbrowser
from contextlib import suppress
from pathlib import Path

import click

from collarkit_codegen.errors import CollarError

from ..options import shared
from ..options.reading import reading_options
from ..recordings.options import Reading
from . import common
from .reading import note_reading, read_one


@click.command()
@click.argument("file", metavar="RECORDING", type=shared.FILE)
@click.argument("media_path", metavar="[VIDEO or AUDIO]", type=shared.FILE, required=False)
@click.option(
    "--behaviours",
    metavar="A,B",
    multiple=True,
    help="Behaviours to label, or `cat` for a cat's everyday ones. Each gets a key, and "
    "so does `other`, for whatever fits none of them.",
)
@click.option(
    "--event",
    "events",
    metavar="NAME",
    multiple=True,
    help="An event, such as a bark. Its key marks a point in time.",
)
@click.option(
    "--model",
    "model_path",
    type=shared.MODEL,
    metavar="MODEL",
    help="A model that proposes labels for you to check.",
)
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
@click.option(
    "--shift",
    "shift_s",
    type=shared.Number(-1e6, 1e6),
    metavar="S",
    help="Add S seconds to the times of all its labels and save them, without opening the page.",
)
@reading_options
def label(
    file: Path,
    media_path: Path | None,
    behaviours: tuple[str, ...],
    events: tuple[str, ...],
    model_path: Path | None,
    no_browser: bool,
    shift_s: float | None,
    reading: Reading,
) -> None:
    """Label a recording against its video or sound.

    It opens a page on this computer. Every change is saved beside the recording, in
    NAME.labels.csv, where `train` finds it.
    """
    from ..labelling.app import label_app
    from ..labelling.media import Media
    from ..labelling.offers import offered_behaviours
    from ..labelling.shift import shift_labels
    from ..labels.files import own_label_file
    from ..web.local import serving

    if shift_s is not None and (media_path or behaviours or events or model_path):
        raise CollarError("--shift opens no page. Give it only the recording, and how to read it.")
    recording = read_one(file, reading)
    if shift_s is not None:
        done = shift_labels(recording, shift_s)
        note_reading([recording])
        click.echo(done)
        return
    offered = offered_behaviours(behaviours, events)
    media = Media(media_path) if media_path else None
    app = label_app(recording, reading, media, common.load_optional(model_path), offered)
    note_reading([recording])
    common.note(filter(None, [recording.problem]))
    with serving(app) as address, suppress(KeyboardInterrupt):
        click.echo(f"{address}\nSaving to {own_label_file(file)}. Press Ctrl-C when you are done.")
        if not no_browser:
            webbrowser.open(address)
        # A wait with no limit cannot be interrupted on Windows.
        while not threading.Event().wait(0.5):
            pass


COMMANDS = (label,)
