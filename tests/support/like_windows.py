"""Runs collarkit's command line under some of the rules that Windows has and Linux lacks.

usage: python like_windows.py ARGUMENT...

Our packages cannot import POSIX's modules. An open file cannot be renamed, replaced or removed,
nor can a folder with one in it. `os.rename` does not replace a file.
"""

import builtins
import errno
import os
import sys
from pathlib import Path

import psutil

POSIX_MODULES = {"termios", "tty", "pty", "fcntl", "resource", "pwd", "grp", "posix"}
_import, _rename = builtins.__import__, os.rename


def _import_without_posix(name, importer=None, *rest, **options):
    """Other libraries are left alone, since they know which system they are really on."""
    if name in POSIX_MODULES and (importer or {}).get("__name__", "").startswith("collarkit"):
        raise ModuleNotFoundError(f"No module named {name!r}")
    return _import(name, importer, *rest, **options)


def _rename_without_replacing(source, target):
    if os.path.lexists(target):
        raise FileExistsError(errno.EEXIST, "File exists", str(source), None, str(target))
    _rename(source, target)


def _refuse_open_files(event, arguments):
    path_count = {"os.rename": 2, "os.remove": 1, "shutil.rmtree": 1}.get(event, 0)
    for path in arguments[:path_count]:
        held = (Path(file.path) for file in psutil.Process().open_files())
        if any(file.is_relative_to(Path(os.fsdecode(path)).resolve()) for file in held):
            raise PermissionError(errno.EACCES, "Permission denied", str(path))


def impose_rules():
    builtins.__import__, os.rename = _import_without_posix, _rename_without_replacing
    sys.addaudithook(_refuse_open_files)


if __name__ == "__main__":
    impose_rules()
    from collarkit.cli import main

    main()
