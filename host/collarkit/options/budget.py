"""The options of `budget`."""

import click

jobs_option = click.option(
    "--jobs",
    type=click.IntRange(1, 1024),
    metavar="N",
    help="How many files to work on at once.  [default: one for each core, up to 4]",
)
