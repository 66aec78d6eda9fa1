import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
import unicorn

from collarkit.emulation import cortex
from collarkit.emulation.cortex_cycles import CycleCounter
from collarkit.emulation.direct import DirectTransport
from collarkit.emulation.interpreter import Interpreter
from collarkit.emulation.replay import sample_words
from collarkit.emulation.simulated import SimulatedCollar
from collarkit.emulation.verify import verify
from collarkit.events.rule import rule_model
from collarkit.link.connection import Connection
from collarkit.link.verify import verify_on_board
from collarkit.verification.compare import difference, expected_rows
from collarkit.verification.verdict import runs_of
from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.boards import MICROPYTHON, NANO_33_IOT, UNO
from collarkit_codegen.spec.collar import Collar
from collarkit_codegen.spec.model import Model
from collarkit_codegen.targets.arduino import export
from support.diaries import wait_for
from support.models import sampling, tree_model
from support.native import build_for

BOARDS = {board.name: board for board in (UNO, NANO_33_IOT)}


@pytest.mark.parametrize("board", BOARDS.values(), ids=BOARDS)
def test_it_reports_no_mismatch_and_the_real_sizes(collarkit, cat_model_file, cats, board):
    got = collarkit("verify", cat_model_file, cats[2], "--board", board.name, "--json").json
    predicted = collarkit("predict", cat_model_file, cats[2]).out.count("\n") - 1
    assert (got["windows"], got["mismatches"]) == (predicted, 0)
    assert 5000 < got["pipeline_flash_bytes"] <= got["flash_bytes"] <= board.flash_bytes
    assert 700 < got["pipeline_ram_bytes"] <= got["ram_bytes"] <= board.ram_bytes
    assert got["flash_bytes"] - got["pipeline_flash_bytes"] <= board.reserved_flash_bytes
    assert got["ram_bytes"] - got["pipeline_ram_bytes"] <= board.reserved_ram_bytes
    assert 50_000 < got["cycles_per_second"] < 2_000_000


@pytest.mark.parametrize("board", BOARDS)
@pytest.mark.parametrize(
    ("file", "right", "wrong", "named"),
    [
        ("pipeline/ck_statistics.c", "- 300)", "- 299)", "_kurtosis is"),
        ("pipeline/ck_decide.c", "22007", "21007", "the confidence is"),
        (
            "pipeline/ck_window.c",
            "window->length - window->step)",
            "window->length - 20)",
            "on the board",
        ),
        (
            "pipeline/ck_decide.c",
            "  uint32_t total = 0;",
            "  uint32_t total = 0; while (classes) {}",
            "hung",
        ),
    ],
)
def test_it_fails_when_the_c_is_wrong(
    collarkit, cat_model_file, cats, tmp_path, monkeypatch, board, file, right, wrong, named
):
    library = shutil.copytree(export.LIBRARY, tmp_path / "library")
    source = library / "src" / file
    assert right in source.read_text()
    source.write_text(source.read_text().replace(right, wrong))
    monkeypatch.setattr(export, "LIBRARY", library)
    short = tmp_path / "short.csv"
    short.write_text("".join(cats[2].read_text().splitlines(keepends=True)[:1000]))
    result = collarkit.run("verify", cat_model_file, short, "--board", board, "--json")
    assert result.status != 0
    assert result.json["mismatches"] > 0
    assert named in result.err


def noise(samples):
    return np.random.default_rng(0).integers(-400, 400, (samples, 6)).astype(np.int16)


def test_a_cortex_is_not_taken_for_hung_while_other_threads_make_cores(tmp_path):
    """That is what `verify` does with many runs, and it sets off Unicorn's own timeout."""
    model, samples, finished = tree_model(), noise(20_000), threading.Event()
    built, expected = build_for("m0", model, tmp_path), expected_rows(model, samples)

    def make_cores():
        while not finished.is_set():
            cortex.new_core()

    with ThreadPoolExecutor(1) as pool:
        making = pool.submit(make_cores)
        try:
            outcomes = [built.run(sample_words([samples]), expected.size) for _ in range(3)]
        finally:
            finished.set()
    making.result()
    for outcome in outcomes:
        assert (outcome.failure, difference(model, expected, outcome.words)) == (None, None)


def test_a_cortex_gives_the_same_answers_however_often_it_is_checked(tmp_path, monkeypatch):
    model, samples = tree_model(), noise(2000)
    built, expected = build_for("m0", model, tmp_path), expected_rows(model, samples)
    whole = built.run(sample_words([samples]), expected.size)
    monkeypatch.setattr(cortex, "PATIENCE_INSTRUCTIONS", 100_003)  # little more than one window
    checked = built.run(sample_words([samples]), expected.size)
    assert (checked.failure, difference(model, expected, checked.words)) == (None, None)
    assert checked.stack_bytes == whole.stack_bytes


def test_an_endless_loop_in_micropython_is_reported(tmp_path, monkeypatch):
    monkeypatch.setattr("collarkit.emulation.interpreter.PATIENCE_CPU_S", 0.5)
    python = Interpreter(tree_model(), tmp_path / "collar")
    (python.folder / "collar_model.py").write_text("while True:\n    pass\n")
    before = psutil.Process().children()
    assert python.replay([noise(100)]).failure == "it hung"
    assert psutil.Process().children() == before


def test_micropython_is_not_taken_for_hung_while_it_gets_no_processor(tmp_path, monkeypatch):
    monkeypatch.setattr("collarkit.emulation.interpreter.PATIENCE_CPU_S", 0.5)
    model, samples = tree_model(), noise(100_000)
    python, before = Interpreter(model, tmp_path / "collar"), psutil.Process().children()
    with ThreadPoolExecutor(1) as pool:
        replaying = pool.submit(python.replay, [samples])
        wait_for(lambda: any(file.stat().st_size for file in python.folder.glob("*/answers")))
        (child,) = set(psutil.Process().children()) - set(before)
        child.suspend()
        time.sleep(2)
        child.resume()
    outcome, expected = replaying.result(), expected_rows(model, samples)
    assert (outcome.failure, difference(model, expected, outcome.words)) == (None, None)


def test_a_stall_during_a_replay_on_a_port_is_not_blamed_on_the_firmware(cat_model, cat_recordings):
    board = SimulatedCollar.of(cat_model, Collar(name="Tom"))
    connection, runs = Connection(DirectTransport(board)), runs_of(cat_model, cat_recordings[:1])
    with pytest.raises(CollarError, match="hears nothing for 10 s"):
        verify_on_board(cat_model, runs, MICROPYTHON, connection, lambda *_: board.run(11))


@pytest.mark.parametrize(("rate_hz", "window_s"), [(26, 2), (52, 2), (104, 2), (26, 8)])
def test_a_combined_model_costs_about_what_its_parts_do(cat_recordings, rate_hz, window_s):
    activity = tree_model(features=["ax_std", "magnitude_mean"], axes=3)
    event = rule_model("bark", sampling(rate_hz * window_s, rate_hz // 2, rate_hz))
    event = event.model_copy(update={"gate_mg": None})  # so that every window costs the same
    both = Model(**{**dict(activity), "beside": [event]})
    *parts, whole = (
        verify(model, cat_recordings[:1], NANO_33_IOT, "packed").cycles_per_second
        for model in (activity, event, both)
    )
    # It reads each sample only once, but may have to average them for the activity model.
    assert 0.9 < whole / sum(parts) < 1.15


@pytest.mark.parametrize("processor", ["avr", "m0"])
def test_cycles_are_not_given_for_a_run_that_stopped_early(processor, tmp_path):
    built = build_for(processor, tree_model(), tmp_path)
    with pytest.raises(CollarError, match="crashed"):
        built.count_cycles(sample_words([noise(1000)]), 10)


def test_a_window_too_few_or_too_many_is_a_mismatch():
    model, rows = tree_model(features=["sma"]), np.arange(12).reshape(4, 3)
    assert difference(model, rows, rows.ravel()) is None
    assert difference(model, rows, rows[:3].ravel()).windows == 1
    assert difference(model, rows[:2], rows.ravel()).windows == 2


@pytest.mark.parametrize(
    ("board", "package"), [("uno", "gcc-avr"), ("nano33iot", "gcc-arm-none-eabi")]
)
def test_a_missing_compiler_is_named(collarkit, cat_model_file, cats, monkeypatch, board, package):
    monkeypatch.setenv("PATH", "")
    assert f"apt install {package}" in collarkit.fails(
        "verify", cat_model_file, cats[2], "--board", board
    )


def run_thumb(code, counter=None):
    core = cortex.new_core()
    core.mem_write(0x100, bytes.fromhex(code))
    core.reg_write(unicorn.arm_const.UC_ARM_REG_R1, cortex.RAM)
    if counter:
        core.hook_add(unicorn.UC_HOOK_BLOCK, counter)
    core.emu_start(0x101, 0x100 + len(code.replace(" ", "")) // 2)


@pytest.mark.parametrize("code", ["0131 0868", "b1fb f1f0"], ids=["unaligned load", "udiv"])
def test_the_cortex_faults_where_a_real_m0_would(code):
    run_thumb("0431 0868")  # adds r1, #4; ldr r0, [r1]
    with pytest.raises(unicorn.UcError):
        run_thumb(code)


def test_cortex_cycles_follow_the_manual():
    counter = CycleCounter()
    # movs r2, #3; loop: ldr r0, [r1]; subs r2, #1; bne loop; push {r0, r1}
    run_thumb("0322 0868 013a fcd1 03b4", counter)
    assert counter.cycles == 1 + 3 * (2 + 1) + (2 + 2 + 1) + 3
