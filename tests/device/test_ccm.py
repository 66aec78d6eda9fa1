"""Both firmwares' AES-CCM, against its published vectors and the `cryptography` package."""

import ast
import ctypes
import subprocess

import numpy as np
import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESCCM

from collarkit.emulation.interpreter import interpreter
from collarkit_codegen.targets.arduino.export import LIBRARY
from collarkit_codegen.toolchain import run_tool
from support.collar import ARCHIE, SIMPLE
from support.micropython import RIGS, exported


class InC:
    def __init__(self, path):
        run_tool("cc", ["-shared", "-fPIC", LIBRARY / "src" / "collar/ck_ccm.c", "-o", path])
        self._library = ctypes.CDLL(str(path))
        self._library.ck_ccm_decrypt.restype = ctypes.c_bool

    def encrypt(self, key, nonce, text, header):
        message = ctypes.create_string_buffer(header + text + bytes(8))
        self._library.ck_ccm_encrypt(key, nonce, message, len(header), len(text))
        return message.raw[len(header) : -1]

    def decrypt(self, key, nonce, data, header):
        message = ctypes.create_string_buffer(header + data)
        right = self._library.ck_ccm_decrypt(key, nonce, message, len(header), len(data) - 8)
        return message.raw[len(header) : -9] if right else None


class InMicroPython:
    def __init__(self, process):
        self._process = process

    def __getattr__(self, name):
        def call(*given):
            print(f"{name}{given!r}", file=self._process.stdin, flush=True)
            return ast.literal_eval(self._process.stdout.readline())

        return call


@pytest.fixture(scope="module", params=["c", "micropython"])
def ccm(request, tmp_path_factory):
    if request.param == "c":
        yield InC(tmp_path_factory.mktemp("ccm") / "ccm.so")
        return
    with subprocess.Popen(
        [interpreter(), RIGS / "cipher.py"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=exported(SIMPLE, ARCHIE).environment,
        encoding="ascii",
    ) as process:
        yield InMicroPython(process)


# RFC 3610, packet vectors 1 to 3.
@pytest.mark.parametrize(
    ("nonce", "length", "sealed"),
    [
        (
            "00000003020100a0a1a2a3a4a5",
            31,
            "588c979a61c663d2f066d0c2c0f989806d5f6b61dac384 17e8d12cfdf926e0",
        ),
        (
            "00000004030201a0a1a2a3a4a5",
            32,
            "72c91a36e135f8cf291ca894085c87e3cc15c439c9e43a3b a091d56e10400916",
        ),
        (
            "00000005040302a0a1a2a3a4a5",
            33,
            "51b1e5f44a197d1da46b0f8e2d282ae871e838bb64da859657 4adaa76fbd9fb0c5",
        ),
    ],
    ids=range(1, 4),
)
def test_the_published_vectors(ccm, nonce, length, sealed):
    key, header, text = bytes(range(0xC0, 0xD0)), bytes(range(8)), bytes(range(8, length))
    nonce, sealed = bytes.fromhex(nonce), bytes.fromhex(sealed)
    assert ccm.encrypt(key, nonce, text, header) == sealed
    assert ccm.decrypt(key, nonce, sealed, header) == text


def test_every_length_equals_cryptography_and_any_change_is_refused(ccm):
    rng = np.random.default_rng(0)
    for length in range(256):
        key, nonce, text, header = map(rng.bytes, (16, 13, length, 1 + length % 14))
        text = bytes(length) if length % 5 == 0 else text  # leading zeros must survive
        sealed = AESCCM(key, 8).encrypt(nonce, text, header)
        assert ccm.encrypt(key, nonce, text, header) == sealed
        assert ccm.decrypt(key, nonce, sealed, header) == text
        for part in range(4):
            given = [bytearray(one) for one in (key, nonce, sealed, header)]
            given[part][rng.integers(len(given[part]))] ^= 1 << int(rng.integers(8))
            assert ccm.decrypt(*map(bytes, given)) is None
