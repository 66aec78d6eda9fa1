"""Time and peak memory of every command and Python verb, at three sizes of input.

usage: python tools/benchmarks/commands.py [--only NAME...] [--inputs FOLDER]

Each figure is from one run of a whole process, imports included. Memory is that of the largest
process, if the command starts others. A server is timed until its first page has been read, and an
emulator until it names its port. The script fails if a command fails, if it does not print what it
should, or if a command or verb has no case here.
"""

import argparse
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from datetime import date, timedelta
from importlib import import_module
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import collarkit
from reading import Cost

SCALES = (0.1, 1, 10)
COLLARKIT = [sys.executable, "-m", "collarkit"]
# What each kind of input holds at the usual size. command_inputs.py writes those that are files.
USUAL = {
    "recording": "1 h at 52 Hz",
    "cats": "3 cats, 10 min each",
    "dogs": "3 dogs, 10 min each",
    "trees": "100 trees",
    "diary": "2 pets, 30 days",
    "collars": "3 collars",
    "backlog": "1 day in the log",
    "seconds": "2 s",
}
_NOT_FILES = ("backlog", "seconds")
Process = subprocess.Popen[str]


@dataclass(frozen=True)
class Case:
    """One row of the table. It runs in the folder that holds its inputs."""

    name: str  # the command's first words, or the verb
    rest: str  # its other words, or the verb's arguments
    says: str  # a pattern that its output must hold
    grows: str = ""  # the kind of input that has three sizes. With none, it runs once
    board: str = ""  # the emulated board at {port}
    before: str = ""  # a command that runs first, and is not timed
    pages: tuple[str, ...] = ()  # for a server, what its first page loads
    keeps_running: bool = False


CAT, BARK = "../models/cat.json", "../models/bark.json"
LEAVE_OUT = "Tom --from {first_day} --to {yesterday}"
NANO = "nano33iot"
COMMANDS = (
    Case("--help", "", "Commands"),
    Case("demo", "", "All of that was simulated"),
    Case("demo --barks", "", "All of that was simulated"),
    Case("doctor", "", "Python"),
    Case("inspect", "recording.csv", "samples", "recording"),
    Case("convert", "recording.csv -o out/r.parquet", "Wrote", "recording"),
    Case("features", "recording.csv --set context -o out/f.csv", "Wrote", "recording"),
    Case("predict", f"{CAT} recording.csv", "resting", "recording"),
    Case("predict --events", f"{BARK} dogs/1/recording.csv", "bark", "dogs"),
    Case(
        "label",
        f"recording.csv --model {CAT} --no-browser",
        "proposals",
        "recording",
        pages=("", "state", "signal?start_ms=0&end_ms=36000000&columns=1500"),
    ),
    Case("train", "cats -o out/m.json", "F1", "cats"),
    Case("train --event", "bark dogs -o out/m.json", "false alarms", "dogs"),
    Case("sweep", "cats --window 1,2", "window", "cats"),
    Case("evaluate", f"{CAT} cats", "F1", "cats"),
    Case("budget", f"{CAT} cats", "resting", "cats"),
    Case("tune", f"{BARK} dogs -o out/m.json", "after", "dogs"),
    Case("rule", "-o out/m.json", "Wrote"),
    Case("combine", f"{CAT} {BARK} -o out/m.json", "Wrote"),
    Case("export --board library", "trees.json -o out/Cat", "Cat", "trees"),
    Case(f"export --board {NANO}", f"{CAT} -o out/Cat", "Cat"),
    Case("export --board micropython", f"{CAT} -o out/Cat", "Cat"),
    Case("verify --board uno", f"{CAT} cats/1", " 0 mismatches", "cats"),
    Case(f"verify --board {NANO}", f"{CAT} cats/1", " 0 mismatches", "cats"),
    Case("verify --board micropython", f"{CAT} cats/1", " 0 mismatches", "cats"),
    Case(
        "emulate", f"--board {NANO} --play recording.csv", "/dev/", "recording", keeps_running=True
    ),
    Case("flash --board uno", f"{CAT} --port {{port}}", "now runs", board="uno"),
    Case("record", "--port {port} --seconds {seconds} -o out/r.csv", "Wrote", "seconds", NANO),
    Case("calibrate", "--port {port}", "gain", board=NANO),
    Case("log", "--port {port} --once", r"\d new minutes", "backlog", NANO),
    Case("live", "--port {port}", "<html", "diary", NANO, pages=("", "state")),
    Case("report", "-o out/r.html", "Wrote", "diary"),
    Case("diary list", "", "Tom", "diary"),
    Case("diary rename", "Tom Tim", "is now", "diary"),
    Case("diary merge", "Kit Tom", "is now part", "diary"),
    Case("diary move", "Tom Tim --from {first_day}", "Moved [1-9]", "diary"),
    Case("diary leave-out", LEAVE_OUT, "Left out [1-9]", "diary"),
    Case("diary put-back", "1", "Put back [1-9]", "diary", before=f"diary leave-out {LEAVE_OUT}"),
    Case("diary date", "1 --ended {yesterday}", "dated by you", "diary"),
    Case("collars list", "", "collar0", "collars"),
    Case("collars rename", "collar0 Tom", "now named", "collars"),
    Case("collars battery", "collar0 A0", "pin A0", "collars"),
    Case("collars forget", "collar0", "Forgot", "collars"),
)
VERBS = (
    Case("collarkit.read", "('recording.csv').values.shape", r"\d, 6", "recording"),
    Case("collarkit.read_all", "('cats')[2].path", "recording.csv", "cats"),
    Case("collarkit.load_model", "('trees.json').classes", "resting", "trees"),
    Case("collarkit.train", "('cats', model='forest').classes", "resting", "cats"),
    Case("collarkit.combine", f"('{CAT}', '{BARK}').beside[0].events", "bark"),
    Case("collarkit.predict", f"('{CAT}', 'recording.csv')", "rows", "recording"),
    Case("collarkit.evaluate", f"('{CAT}', 'cats').classes", "resting", "cats"),
    Case("collarkit.budget", f"('{CAT}', 'cats').to_csv()", "resting", "cats"),
    Case("collarkit.export", "('trees.json', 'out/Cat', 'library')", "Cat", "trees"),
    Case("collarkit.verify", f"('{CAT}', 'cats/1', '{NANO}')", "mismatches=0", "cats"),
)


def names_without_a_case() -> list[str]:
    def listed(*words: str) -> Iterator[str]:
        text = subprocess.check_output([*COLLARKIT, *words, "--help"], text=True)
        for name in re.findall(r"^  (\S+)", text.partition("\nCommands:")[2], re.MULTILINE):
            yield from list(listed(*words, name)) or [" ".join([*words, name])]

    verbs = [f"collarkit.{name}" for name in collarkit.__all__ if name.islower()]
    return [name for name in (*listed(), *verbs) if not chosen([name])]


def chosen(names: list[str]) -> list[Case]:
    """The cases whose first words are one of these names."""
    starts = tuple(f"{name} " for name in names)
    return [case for case in (*COMMANDS, *VERBS) if f"{case.name} ".startswith(starts)]


@contextmanager
def started(command: list[str], folder: Path) -> Iterator[Process]:
    with subprocess.Popen(
        command,
        cwd=folder,
        env=os.environ | {"COLLARKIT_HOME": str(folder / "out" / "home")},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        try:
            yield process
        finally:
            process.terminate()


def wait_for(process: Process, pattern: str) -> re.Match[str]:
    """Reads the process's output until a line holds the pattern."""
    assert process.stdout
    lines = []
    for line in process.stdout:
        if found := re.search(pattern, line):
            return found
        lines.append(line)
    sys.exit(f"{process.args!r} ended without printing {pattern!r}:\n{''.join(lines[-20:])}")


@contextmanager
def emulator(board: str, folder: Path, hours_on: int) -> Iterator[tuple[Process, str]]:
    """An emulated board and its port, once it has been on for so long."""
    # It runs on while the command starts, so a short backlog is made at a lower speed.
    speed = min(max(hours_on * 1200, 1), 100_000)
    words = ["emulate", "--board", board, "--speed", str(speed)]
    with started([*COLLARKIT, *words], folder) as process:
        port = wait_for(process, r"^/dev/\S+")[0]
        while int(wait_for(process, r"on for (\d+) h")[1]) < hours_on:
            pass
        yield process, port


def read_all_output(process: Process) -> str:
    assert process.stdout
    return process.stdout.read()


def read_pages(process: Process, pages: tuple[str, ...]) -> str:
    address, opener = wait_for(process, r"http://127\S+")[0], build_opener(ProxyHandler({}))
    return "".join(opener.open(address + page).read().decode("latin-1") for page in pages)


def turn_onto_each_face(process: Process, board: Process) -> str:
    assert board.stdin
    for face in range(1, 7):
        board.stdin.write("/")
        board.stdin.flush()
        if wait_for(process, r"Face (\d)")[1] != str(face):
            sys.exit("calibrate skipped a face.")
    return read_all_output(process)


def measure(
    command: list[str],
    folder: Path,
    says: str = "",
    attend: Callable[[Process], str] = read_all_output,
    *,
    keeps_running: bool = False,
) -> Cost:
    """`attend` returns the output, once the command has done what is timed."""
    began = time.perf_counter()
    with started(command, folder) as process:
        output = attend(process)
        seconds = time.perf_counter() - began
        if keeps_running:
            process.terminate()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    ended_well = process.returncode in (0, -signal.SIGTERM * keeps_running)
    if not ended_well or not re.search(says, output):
        sys.exit(f"{shlex.join(command)} failed, or did not print {says!r}:\n{output[-2000:]}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def write_input(folder: Path, scale: float, kind: str) -> None:
    """Runs in another process, since a child's peak memory starts from its parent's."""
    if not (done := folder / f"{kind}.written").exists():
        folder.mkdir(parents=True, exist_ok=True)
        script = Path(__file__).with_name("command_inputs.py")
        measure([sys.executable, str(script), str(folder), str(scale), kind], folder)
        done.touch()


def prepare(case: Case, inputs: Path, scale: float) -> Path:
    """Returns the case's folder. What a command may change is copied to a fresh `out` in it."""
    folder = inputs / f"{scale:g}"
    if "../models" in case.rest or case.grows == "trees":
        write_input(inputs / "models", 1, "models")
    if case.grows and case.grows not in _NOT_FILES:
        write_input(folder, scale, case.grows)
    shutil.rmtree(folder / "out", ignore_errors=True)
    (home := folder / "out" / "home").mkdir(parents=True)
    if case.grows == "diary":
        shutil.copy(folder / "diary.sqlite", home)
    if case.grows == "collars":
        shutil.copytree(folder / "collars", home, dirs_exist_ok=True)
    return folder


def run_case(case: Case, inputs: Path, scale: float) -> Cost:
    folder = prepare(case, inputs, scale)
    if case in VERBS:
        code = f"import collarkit; print({case.name}{case.rest})"
        return measure([sys.executable, "-c", code], folder, case.says)
    hours_on = round(24 * scale) if case.grows == "backlog" else 0
    with emulator(case.board, folder, hours_on) if case.board else nullcontext() as emulated:
        yesterday, first_day = (date.today() - timedelta(n) for n in (1, round(30 * scale)))
        fields = {"yesterday": yesterday, "first_day": first_day, "seconds": max(2 * scale, 1)}

        def command(line: str) -> list[str]:
            return [*COLLARKIT, *line.format(port=emulated and emulated[1], **fields).split()]

        def attend(process: Process) -> str:
            if case.pages:
                return read_pages(process, case.pages)
            if case.keeps_running:
                return wait_for(process, case.says)[0]
            if emulated and case.name == "calibrate":
                return turn_onto_each_face(process, emulated[0])
            return read_all_output(process)

        if case.before:
            measure(command(case.before), folder)
        timed, endless = command(f"{case.name} {case.rest}"), case.keeps_running or bool(case.pages)
        return measure(timed, folder, case.says, attend, keeps_running=endless)


def print_row(name: str, usual: str, costs: list[Cost]) -> None:
    """Growth is from the usual size to ten times that."""
    cells = [f"{cost.seconds:.2f} s, {cost.megabytes:.0f} MB" for cost in costs]
    if len(costs) == 1:
        cells = ["", *cells, "", ""]
    else:
        cells.append(", ".join(f"{b / a:.1f}" for a, b in zip(*costs[1:], strict=True)))
    cpu_s = costs[len(costs) // 2].cpu_seconds
    print(f"| `{name}` | {usual} | {' | '.join(cells)} | {cpu_s:.2f} s |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", metavar="NAME", help="such as diary or collarkit.read")
    parser.add_argument("--inputs", type=Path, help="keep the inputs here, to use again today")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.only or [] if not chosen([name])]:
        parser.error(f"no case is named {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as scratch:
        inputs = (arguments.inputs or Path(scratch)).resolve()
        inputs.mkdir(parents=True, exist_ok=True)
        # An installed package has its bytecode ready, but a clone might not.
        packages = [import_module(f"collarkit{part}") for part in ("", "_codegen", "_device")]
        folders = [package.__path__[0] for package in packages]
        measure([sys.executable, "-m", "compileall", "-q", *folders], inputs)
        # On Linux, this keeps `doctor` from the computer's real Bluetooth adapter.
        os.environ["DBUS_SYSTEM_BUS_ADDRESS"] = f"unix:path={scratch}/no-bus"
        if not arguments.only and (missing := names_without_a_case()):
            sys.exit(f"These have no case: {', '.join(missing)}.")
        print(
            "| Command | Usual input | A tenth | Usual | Ten times | Growth of time, CPU time and "
            "memory | Usual CPU time |\n|---|---|---|---|---|---|---|"
        )
        yardsticks = [measure([sys.executable, "-c", "import numpy"], inputs) for _ in range(5)]
        print_row("import numpy", "", [sorted(yardsticks)[2]])
        for case in chosen(arguments.only) if arguments.only else (*COMMANDS, *VERBS):
            costs = [run_case(case, inputs, scale) for scale in (SCALES if case.grows else [1])]
            print_row(case.name, USUAL.get(case.grows, ""), costs)


if __name__ == "__main__":
    main()
