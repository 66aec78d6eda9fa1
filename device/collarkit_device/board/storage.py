"""A folder that can be written every minute for years, and that survives power cuts.

littlefs, which most boards have, is such a place. The Nano RP2040 Connect has FAT, which erases the
same directory sector at each write: that wears out in months, and a power cut there loses every
file. So on FAT we make one file of a fixed size, and keep a littlefs inside it.
"""

import os

from ..viper import const

FOLDER = "/collar_data"
_IMAGE = "/collar_data.bin"
_BLOCK_BYTES = const(4096)
_BLOCKS = const(256)


class _Image:
    """A block device in a file. It is never flushed or closed, which would write the directory.

    No flush is needed, because FAT sends a write of a whole sector straight to the flash.
    """

    def __init__(self) -> None:
        self._file = open(_IMAGE, "r+b")  # noqa: SIM115

    def readblocks(self, block: int, into: bytearray, offset: int = 0) -> None:
        self._file.seek(block * _BLOCK_BYTES + offset)
        self._file.readinto(into)

    def writeblocks(self, block: int, data: bytes, offset: int = 0) -> None:
        self._file.seek(block * _BLOCK_BYTES + offset)
        self._file.write(data)

    def ioctl(self, operation: int, _: int) -> int:
        return _BLOCKS if operation == 4 else _BLOCK_BYTES if operation == 5 else 0


def _size(path: str) -> int:
    """The file's size, or -1 if it does not exist."""
    try:
        return os.stat(path)[6]
    except OSError:
        return -1


def _mount_image() -> None:
    import vfs

    if _size(_IMAGE) != _BLOCKS * _BLOCK_BYTES:
        with open(_IMAGE, "wb") as file:
            file.seek(_BLOCKS * _BLOCK_BYTES - 1)
            file.write(b"\0")
            file.seek(0)
            file.write(bytes(2 * _BLOCK_BYTES))  # so that an earlier image's remains do not mount
    image = _Image()
    try:
        inner = vfs.VfsLfs2(image, progsize=_BLOCK_BYTES)
    except OSError:  # it is new
        vfs.VfsLfs2.mkfs(image, progsize=_BLOCK_BYTES)
        inner = vfs.VfsLfs2(image, progsize=_BLOCK_BYTES)
    vfs.mount(inner, FOLDER)


def open_folder() -> str:
    """Returns the data folder's path, after creating or mounting it if necessary."""
    if _size(FOLDER) < 0:
        if _size("/LIB") >= 0 and "LIB" not in os.listdir("/"):  # only FAT ignores case
            _mount_image()
        else:
            os.mkdir(FOLDER)
    return FOLDER
