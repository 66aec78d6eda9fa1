# `collarkit flash` copies the new files to a folder of their own, so that a pulled cable leaves the
# old firmware working. It then uses these to move them into place.
import os

NEW = "/collar_new"


def exists(path: str) -> bool:
    try:
        os.stat(path)
    except OSError:
        return False
    return True


def remove(path: str) -> None:
    if exists(path) and os.stat(path)[0] & 0x4000:
        for name in os.listdir(path):
            remove(f"{path}/{name}")
        os.rmdir(path)
    elif exists(path):
        os.remove(path)


def swap(keep_main_as: "str | None") -> None:
    if keep_main_as:
        os.rename("/main.py", "/" + keep_main_as)
    remove("/main.py")
    if not exists("/lib"):
        os.mkdir("/lib")
    for name in os.listdir(NEW + "/lib"):
        for ending in ("", ".py", ".mpy"):  # an old .py would be imported instead of a new .mpy
            remove("/lib/" + name.split(".")[0] + ending)
        os.rename(f"{NEW}/lib/{name}", "/lib/" + name)
    for name in ("/collar_settings.py", "/main.py"):
        if not exists(name):
            os.rename(NEW + name, name)
    remove(NEW)
