"""The user's commands. No shell is involved, and names reach them only in the environment."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field

from collarkit_codegen.errors import CollarError

_MOST_RUNNING = 4


@dataclass
class Action:
    """A command from --on or --on-event."""

    name: str | None  # an event or an activity; None for every event
    words: list[str]
    _running: list[subprocess.Popen[bytes]] = field(default_factory=list)

    def run(self, pet: str, label: str, confidence: float, say: Callable[[str], None]) -> None:
        """Starts the command, and does not wait for it."""
        self._running = [process for process in self._running if process.poll() is None]
        if len(self._running) >= _MOST_RUNNING:
            say(f"Skipped {self.words[0]} for {label}: it is still running {_MOST_RUNNING} times.")
            return
        data = {"PET": pet, "LABEL": label, "CONFIDENCE": f"{confidence:.3f}"}
        environment = os.environ | {f"COLLARKIT_{key}": value for key, value in data.items()}
        try:
            process = subprocess.Popen(self.words, stdin=subprocess.DEVNULL, env=environment)
        except OSError as error:
            say(f"Could not run {self.words[0]}: {error.strerror}.")
        else:
            self._running.append(process)


def read_action(name: str | None, command: str) -> Action:
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if os.name == "nt":
        lexer.escape = ""  # there, a backslash is part of a path
    try:
        words = [os.path.expanduser(word) for word in lexer]  # noqa: PTH111
    except ValueError as error:
        raise CollarError(f"The command {command!r} has a quote that is not closed.") from error
    if signs := {"|", "||", "&", "&&", ";", ">", ">>", "<"} & set(words):
        raise CollarError(
            f"The command has {min(signs)}, but no shell runs it. Put it in a script."
        )
    if not words or not (program := shutil.which(words[0])):
        raise CollarError(f"There is no program to run in {command!r}. Check its name and path.")
    # On Windows, `which` finds `beep.bat` for `beep`, but only the full name can be run.
    return Action(name, [program, *words[1:]])
