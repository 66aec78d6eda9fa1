import ctypes
import hmac

import numpy as np
import pytest

from collarkit_codegen.targets.arduino.export import LIBRARY
from collarkit_codegen.toolchain import run_tool


@pytest.fixture(scope="module")
def sign(tmp_path_factory):
    path = tmp_path_factory.mktemp("hmac") / "hmac.so"
    run_tool("cc", ["-shared", "-fPIC", LIBRARY / "src" / "collar/ck_hmac.c", "-o", path])
    library = ctypes.CDLL(str(path))

    def run(key, message):
        mac = ctypes.create_string_buffer(32)
        library.ck_hmac(key, len(key), message, len(message), mac)
        return mac.raw

    return run


# RFC 4231, test cases 1 to 4. The others use longer keys, or cut the result short.
@pytest.mark.parametrize(
    ("key", "message", "mac"),
    [
        (
            b"\x0b" * 20,
            b"Hi There",
            "b0344c61d8db38535ca8afceaf0bf12b881dc200c9833da726e9376c2e32cff7",
        ),
        (
            b"Jefe",
            b"what do ya want for nothing?",
            "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843",
        ),
        (
            b"\xaa" * 20,
            b"\xdd" * 50,
            "773ea91e36800e46854db8ebd09181a72959098b3ef8c122d9635514ced565fe",
        ),
        (
            bytes(range(1, 26)),
            b"\xcd" * 50,
            "82558a389a443c0ea4cc819899f2083a85f0faa3e578f8077a2e3ff46729665b",
        ),
    ],
    ids=range(1, 5),
)
def test_the_published_vectors(sign, key, message, mac):
    assert sign(key, message).hex() == mac


def test_every_length_across_the_block_boundaries(sign):
    rng = np.random.default_rng(0)
    for length in range(200):
        key, message = rng.bytes(length % 65), rng.bytes(length)
        assert sign(key, message) == hmac.digest(key, message, "sha256")
