"""`export --board library`: the C that it writes, on every processor."""

import re

import numpy as np
import pytest

import collarkit
from collarkit.verification.compare import expected_rows
from collarkit_codegen.spec.catalogue import SETS
from collarkit_codegen.spec.model import Impulses, Rule, Settling, Stillness
from collarkit_codegen.spec.starter import starter_model
from collarkit_codegen.targets.library.export import how_to_use
from collarkit_codegen.toolchain import run_tool, static_size
from support.library import BEGIN, RESTART, SELF_TEST, TOOLS, Rig, c_files, fed
from support.models import centroid_model, tree_model
from support.native import STRICT, run_program

SMALL = {"axes": 3, "window": 16, "thresholds": (0, 600)}
MOVING = ["strength", "vdba"]
BARK = tree_model(
    5,
    classes=["not bark", "bark"],
    features=MOVING,
    events=["bark"],
    impulses={"bark": Impulses(size_mg=900, spacing_samples=3)},
    rate_hz=52,
    **SMALL,
)
COMBINED = tree_model(
    2,
    features=MOVING,
    events=["c1"],
    beside=[BARK],
    smoothing=1,
    settling=Settling(smoothing=3, wait_windows=2),
    rules=[Rule(when="c0", becomes="asleep", after_windows=2)],
    stillness=Stillness(),
    **SMALL,
)
EVERY_FEATURE = list(dict.fromkeys(f.name for features in SETS.values() for f in features))
MODELS = {
    "starter": (starter_model("starter"), "auto"),
    "combined": (COMBINED, "micromlgen"),
    "gated": (tree_model(features=["jolt", "vdba"], gate_mg=200, events=["c1"], **SMALL), "auto"),
    "centroids": (centroid_model(window=20), "auto"),
    "every feature": (tree_model(features=EVERY_FEATURE[::3], window=16), "packed"),
}


def export(model, folder, name="Pet", **options):
    return collarkit.export(model, folder / name, board="library", **options).parents[1]


def shaken(count, axes=3):
    """Samples whose movement swells and fades."""
    size = 700 * (1 + np.sin(np.arange(count) / 40))[:, None] ** 2
    noise = np.random.default_rng(0).uniform(-1, 1, (count, axes))
    return (size * noise + [0, 0, 1000, 0, 0, 0][:axes]).astype(np.int16)


@pytest.mark.parametrize("processor", TOOLS)
@pytest.mark.parametrize("name", MODELS)
def test_it_builds_with_no_warning_and_passes_its_self_test(name, processor, tmp_path):
    model, compiler = MODELS[name]
    library = export(model, tmp_path, compiler=compiler)
    assert Rig(processor, library).run([SELF_TEST, SELF_TEST]) == [1, 1]


def test_it_needs_no_more_than_export_says(tmp_path):
    library = export(COMBINED, tmp_path)
    said = re.findall(r"([\d,]+) B", how_to_use(library / "src/Pet.h", COMBINED, "auto"))
    real = []
    for rig in (Rig("m0", library), Rig("avr", library)):
        rig.run([SELF_TEST])
        size = static_size(rig.program)
        real += [size.flash_bytes, size.ram_bytes + rig.stack_bytes]
    for estimate, measured in zip(said, real, strict=True):
        assert measured <= int(estimate.replace(",", "")) < 1.6 * measured


@pytest.mark.parametrize("processor", TOOLS)
def test_it_links_from_cpp_with_no_warning(processor, tmp_path, monkeypatch):
    library = export(COMBINED, tmp_path)
    start, flags = TOOLS[processor]
    monkeypatch.chdir(tmp_path)
    assert run_tool(f"{start}gcc", [*flags, *STRICT, "-c", *c_files(library)]) == ""
    (tmp_path / "main.cpp").write_text(
        "#include <Pet.h>\n"
        "int main() {\n"
        "  Pet_answer_t answer;\n"
        "  const int16_t sample[PET_AXES] = {0, 0, Pet_from_g(1)};\n"
        "  return Pet_begin(PET_RATE_HZ) && Pet_add(sample, 0, &answer) && *Pet_event_name(0);\n"
        "}\n"
    )
    cpp = ["-std=c++11", "-fno-exceptions", "-I", library / "src", "-c", "main.cpp"]
    assert run_tool(f"{start}g++", [*flags, *STRICT, *cpp]) == ""
    bare = ["-nostartfiles", "-Wl,-e,main"] * start.startswith("arm")
    run_tool(f"{start}gcc", [*flags, *bare, *tmp_path.glob("*.o")])


@pytest.mark.parametrize(
    ("processor", "file", "right", "wrong"),
    [
        *((one, "internal/ck_math.c", "divisor / 2", "divisor / 3") for one in TOOLS),
        ("native", "internal/ck_model_score.c", r"\{(-?\d+), (\d)\},", r"{\1 / 2, \2},"),
        ("native", "internal/ck_model_1_score.c", r"\{(-?\d+), (\d)\},", r"{\1 / 2, \2},"),
        ("native", "internal/ck_model.c", r"\.size_mg = 900", ".size_mg = 800"),
        ("native", "internal/ck_model.c", r"\.accel_range_g = 16", ".accel_range_g = 8"),
        ("native", "internal/ck_model.c", r"CK_MODEL_CLASSES, 3,", "CK_MODEL_CLASSES, 0,"),
        ("native", "Pet.c", r"(\d)\},\n\};", r"\1 ^ 1},\n};"),
    ],
)
def test_the_self_test_fails_when_a_number_is_wrong(processor, file, right, wrong, tmp_path):
    library = export(COMBINED, tmp_path)
    text, changes = re.subn(right, wrong, (library / "src" / file).read_text())
    assert changes
    (library / "src" / file).write_text(text)
    assert Rig(processor, library).run([SELF_TEST]) == [0]


@pytest.mark.parametrize("processor", ["native", "avr"])
def test_labels_and_events_are_the_computers(processor, tmp_path):
    rig = Rig(processor, export(COMBINED, tmp_path), events=True)
    samples = shaken(1200)
    began, passed, *words = rig.run([BEGIN, 52, SELF_TEST], fed(samples, 52))
    label, confidence, settled, _, jumps, jump_ms, barks, bark_ms = np.reshape(words, (-1, 8)).T
    names = [*COMBINED.outputs, "label", "confidence"]
    expected = dict(zip(names, expected_rows(COMBINED, samples).T, strict=True))
    assert began == passed == 1
    assert np.array_equal(label, expected["label"])
    assert np.array_equal(confidence, expected["confidence"])
    assert np.array_equal(settled, expected["the settled label"])
    assert np.array_equal(jumps.cumsum(), expected["the count of c1"])
    assert np.array_equal(barks.cumsum(), expected["the count of bark"])
    assert np.array_equal(bark_ms.cumsum(), expected["the time of bark"] * 1000 // 52)
    assert all(column.any() for column in (jumps, barks, label != settled))
    assert not jump_ms.any()


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    """A 26 Hz model with three labels, so that the wrong rate's is 3."""
    model = tree_model(features=MOVING, axes=3, window=52, step=26)
    return Rig("native", export(model, tmp_path_factory.mktemp("plain")))


def answers(rig, *records):
    return np.reshape(rig.run([BEGIN, 26], *records)[1:], (-1, 4))


@pytest.mark.parametrize(("stated", "accepted"), [(25, 1), (27, 1), (24, 0), (104, 0), (None, 0)])
def test_the_caller_must_state_the_models_rate(plain, stated, accepted):
    *began, label, confidence, settled, _ = plain.run(
        [BEGIN, stated] if stated else [], fed(shaken(52), 26)
    )
    assert began == ([accepted] if stated else [])
    assert (label == 3, settled == 3, confidence == 0) == (not accepted,) * 3


@pytest.mark.parametrize("rate_hz", [13, 22, 30, 104])
def test_a_rate_that_is_not_the_stated_one_is_reported_until_it_is_put_right(plain, rate_hz):
    wrong = answers(plain, fed(shaken(11 * rate_hz + 26), rate_hz))
    assert wrong[-1].tolist() == [3, 0, 3, rate_hz]
    mended = answers(plain, fed(shaken(11 * rate_hz), rate_hz), fed(shaken(22 * 26), 26))
    assert mended[-1, 0] < 3
    assert mended[-1, 3] == 26


def test_a_clock_that_has_stopped_is_reported(plain):
    assert answers(plain, fed(shaken(400), 1e9))[-1, 0] == 3


@pytest.mark.parametrize("rate_hz", [24.8, 26, 27.2])
def test_bursts_and_declared_gaps_are_not_a_wrong_rate(plain, rate_hz):
    run = fed(shaken(900), rate_hz, burst=13)
    late = run.copy()
    late[0, 1] = 30_000
    given = answers(plain, run, [RESTART], late)
    assert (given[:, 0] < 3).all()
    assert np.array_equal(*np.split(given[:, :3], 2))
    assert (answers(plain, run, late)[:, 0] == 3).any()


def run_main(tmp_path, libraries, body):
    headers = "".join(f"#include <{one.name}.h>\n" for one in libraries)
    (tmp_path / "main.c").write_text(
        f"{headers}#include <math.h>\n#include <stdio.h>\nint main(void) {{ {body} }}\n"
    )
    files = [word for one in libraries for word in ("-I", one / "src", *c_files(one))]
    run_tool("gcc", ["-std=c99", *STRICT, *files, tmp_path / "main.c", "-o", tmp_path / "main"])
    return run_program(tmp_path / "main").decode().splitlines()


def test_names_stay_text(tmp_path):
    names = ['"); abort(); //', "*/ #error ??/", "back\\", "睡觉", "é", "E", "s", "ck_divide(", "3"]
    model = tree_model(classes=names, events=names[:2], stillness=Stillness(), features=MOVING)
    printed = run_main(
        tmp_path,
        [export(model, tmp_path, "2-dogs")],
        "for (uint8_t i = 0; i <= MODEL_2_DOGS_LABELS; i++) puts(model_2_dogs_label_name(i));"
        "puts(model_2_dogs_event_name(MODEL_2_DOGS_EVENT_ERROR));"
        "puts(model_2_dogs_label_name(MODEL_2_DOGS_LABEL_E_5));",
    )
    assert printed == [*names, "off", "wrong rate", "", names[1], "E"]


def test_conversions_round_and_saturate(tmp_path):
    calls = ["g(0.0016f)", "g(-0.0016f)", "g(40)", "g(-INFINITY)", "g(NAN)", "dps(-12.34f)"]
    body = "".join(f'printf("%d\\n", Pet_from_{call});' for call in calls)
    printed = run_main(tmp_path, [export(centroid_model(), tmp_path)], body)
    assert list(map(int, printed)) == [2, -2, 32767, -32767, 0, -123]


def test_two_libraries_share_no_name_and_no_code(tmp_path):
    """One stands for another version's, whose arithmetic and structures may differ."""
    cat, dog = (export(COMBINED, tmp_path, name) for name in ("Cat", "Dog"))
    body = 'printf("%d %d", Cat_self_test(), Dog_self_test());'
    window = dog / "src/internal/ck_window.h"
    window.write_text(
        window.read_text().replace("  uint8_t axes;", "  long more;\n  uint8_t axes;")
    )
    assert run_main(tmp_path, [cat, dog], body) == ["1 1"]
    arithmetic = dog / "src/internal/ck_math.c"
    arithmetic.write_text(arithmetic.read_text().replace("divisor / 2", "divisor / 3"))
    assert run_main(tmp_path, [cat, dog], body) == ["1 0"]


@pytest.mark.parametrize("processor", ["avr", "m0"])
def test_every_name_that_the_linker_sees_is_the_librarys_own(processor, tmp_path, monkeypatch):
    model = tree_model(features=EVERY_FEATURE, beside=[BARK], stillness=Stillness())
    start, flags = TOOLS[processor]
    monkeypatch.chdir(tmp_path)
    run_tool(f"{start}gcc", [*flags, "-c", *c_files(export(model, tmp_path, compiler="packed"))])
    listed = run_tool(f"{start}nm", ["-Ag", "--defined-only", *tmp_path.glob("*.o")])
    assert {line.split()[-1][:4] for line in listed.splitlines()} == {"Pet_"}
