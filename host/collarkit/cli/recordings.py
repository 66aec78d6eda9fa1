"""Commands that look at a recording."""

from pathlib import Path

import click

from collarkit_codegen.output import check_file
from collarkit_codegen.spec.catalogue import SETS, axes_needed, band_notes, feature_set

from ..options import shared
from ..options.reading import reading_options
from ..recordings.options import Reading
from . import common
from .reading import note_reading, read_all, read_one

# A folder will do if it holds one recording, such as an app's export with a file for each sensor.
_RECORDING = click.Path(exists=True, path_type=Path)


@click.command()
@click.argument("file", type=_RECORDING)
@click.option(
    "--plot",
    type=shared.OUTPUT,
    metavar="PICTURE",
    help="Plot the recording, as .png, .svg or .pdf.",
)
@shared.force_option
@reading_options
@common.json_option
def inspect(file: Path, plot: Path | None, force: bool, reading: Reading, as_json: bool) -> None:
    """Show what is read from a recording, or from a label file."""
    if plot:
        if plot.suffix.lower() not in (".png", ".svg", ".pdf"):
            raise click.UsageError("--plot takes a name that ends in .png, .svg or .pdf")
        check_file(plot, force=force, inputs=[file])
    from ..labels.files import is_label_file
    from ..loading import summary

    if is_label_file(file) and not plot:
        facts = summary.of_label_file(file, reading)
        lines = summary.label_file_lines(facts)
    else:
        recordings = read_all([file], reading)
        if plot:
            from ..loading.plot import plot_recordings

            plot_recordings(recordings, plot)
        note_reading(recordings)
        common.note(dict.fromkeys(r.problem for r in recordings if r.problem))
        facts = summary.of_recordings(recordings)
        lines = summary.recording_lines(facts)
    if as_json:
        common.print_json(facts)
        return
    for line in lines:
        click.echo(_printable(line))
    click.echo("Labels:" if facts["labels"] else "Labels: none")
    common.print_table([(_printable(name), f"{s:,.1f} s") for name, s in facts["labels"].items()])
    if facts["events"]:
        click.echo("Events:")
        common.print_table([(_printable(name), f"{n:,}") for name, n in facts["events"].items()])
    if plot:
        click.echo(f"Wrote {plot}.")


def _printable(text: str) -> str:
    """Escapes control characters, so that text from a file cannot send commands to the terminal."""
    return text if text.isprintable() else repr(text)


@click.command()
@click.argument("file", type=_RECORDING)
@click.option(
    "--set", "set_name", type=click.Choice(SETS), required=True, help="The set of features."
)
@shared.window_option
@shared.step_option
@shared.model_rate_option
@reading_options
@click.option("-o", "output", type=shared.OUTPUT, metavar="CSV", required=True)
@shared.force_option
def features(
    file: Path,
    set_name: str,
    window: float,
    step: float | None,
    model_rate: int | None,
    reading: Reading,
    output: Path,
    force: bool,
) -> None:
    """Write each window's features, in physical units."""
    check_file(output, force=force, inputs=[file, *filter(None, [reading.labels.file])])
    import pandas as pd

    from ..features.settings import WindowSettings, candidate_rates, make_sampling
    from ..features.windows import cut_windows, too_short
    from ..recordings.resample import SAME_RATE
    from ..recordings.write import write_csv

    recordings = [read_one(file, reading)]
    recordings[0].check_units()
    chosen = feature_set(set_name, gyro=recordings[0].axes == 6)
    settings = WindowSettings(window, step, model_rate)
    rate = candidate_rates(recordings, settings)[0]
    sampling = make_sampling(recordings, settings, rate, axes_needed(chosen))
    if abs(recordings[0].clock.rate_hz / rate - 1) <= SAME_RATE:
        sampling = sampling.model_copy(update={"filter_hz": None})  # the file's own samples
    windows = cut_windows(recordings[0], sampling, chosen)
    if not len(windows):
        raise too_short(file, sampling)
    columns = {f.name: windows.features[:, i] / f.unit.steps for i, f in enumerate(chosen)}
    times = {"start_ms": windows.start_ms, "end_ms": windows.end_ms}
    write_csv(pd.DataFrame({**times, **columns}, copy=False), output)
    note_reading(recordings)
    common.note(band_notes(chosen, min(rate, recordings[0].clock.rate_hz)))
    click.echo(f"Wrote {output}: {len(windows):,} windows at {rate} Hz, {len(chosen)} features.")


@click.command()
@click.argument("file", type=_RECORDING)
@reading_options
@click.option(
    "-o",
    "output",
    type=shared.OUTPUT,
    metavar="TABLE",
    required=True,
    help="The file to write: .csv, .csv.gz or .parquet.",
)
@shared.force_option
def convert(file: Path, reading: Reading, output: Path, force: bool) -> None:
    """Write a recording and its labels in collarkit's own form, which needs no options to read."""
    if not output.name.lower().endswith((".csv", ".csv.gz", ".parquet")):
        raise click.UsageError("-o takes a name that ends in .csv, .csv.gz or .parquet")
    check_file(output, force=force, inputs=[file, *filter(None, [reading.labels.file])])
    from ..loading.convert import write_own_form

    recordings = read_all([file], reading)
    # Only now are the files known that were found in a folder, or beside the recording.
    read = [path for one in recordings for path in (one.path, one.label_file) if path]
    check_file(output, force=force, inputs=read)
    notes = write_own_form(recordings, output, reading)
    note_reading(recordings)
    common.note(notes)
    labels = {name for one in recordings for name in one.label_seconds()}
    samples = sum(len(one.values) for one in recordings)
    click.echo(f"Wrote {output}: {samples:,} samples, {len(labels)} label(s).")


COMMANDS = (inspect, features, convert)
