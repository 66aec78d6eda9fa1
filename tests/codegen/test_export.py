from pathlib import Path

import pytest

from collarkit_codegen.spec.boards import UNO
from collarkit_codegen.spec.catalogue import SETS
from collarkit_codegen.spec.choices import COMPILERS, MAX_DEPTH
from collarkit_codegen.spec.collar import Collar
from collarkit_codegen.spec.model import Rule, Tree
from collarkit_codegen.spec.model_file import save_model
from collarkit_codegen.targets.arduino import tree_compilers
from collarkit_codegen.targets.arduino.build import build_sketch
from collarkit_codegen.targets.arduino.c_model import identity_sources, model_sources
from collarkit_codegen.targets.arduino.export import write_sources
from collarkit_codegen.toolchain import run_tool, static_size
from support.models import centroid_model, tree_model
from support.native import SANITIZED, STRICT, run_program

AWKWARD = ['say "hi"', "*/ int x; /*", "é猫🐈1", "back\\", "??/", "%s%n", "{{ 1 }}", "// 7"]
LONGEST = ["x" * 48, "é" * 24, "猫" * 16, "a-b " * 11 + "?1?1"]  # 48 bytes each


@pytest.mark.parametrize("compiler", COMPILERS)
def test_the_uno_folder_builds_as_an_arduino_sketch(collarkit, cat_model_file, compiler, tmp_path):
    collarkit("export", cat_model_file, "--board", "uno", "--compiler", compiler, "-o", "My_Cat")
    size = static_size(build_sketch(Path("My_Cat/My_Cat.ino"), UNO, tmp_path / "build"))
    assert 10_000 < size.flash_bytes <= 32_256
    assert compiler in Path("My_Cat/src/ck_model_score.c").read_text().partition("\n")[0]


@pytest.mark.parametrize(
    ("compiler", "test"), [("emlearn", "features[A] < -4"), ("micromlgen", "features[A] <= -5")]
)
def test_each_compiler_sends_a_value_equal_to_the_threshold_left(compiler, test):
    tree = Tree(splits=[(0, -5, -2, -1)], leaves=[(0, 1), (1, 1)])
    lines = tree_compilers.compile_tree(tree, compiler, ["A"])
    assert lines == [f"if ({test}) {{", "  return 1;", "} else {", "  return 0;", "}"]


def test_awkward_class_names_are_escaped_and_read_back_unchanged(tmp_path):
    rules = [Rule(when=name, becomes=LONGEST[0], after_windows=1) for name in LONGEST[1:]]
    model = tree_model(classes=AWKWARD + LONGEST, events=LONGEST, rules=rules)
    write_sources(model, "emlearn", tmp_path / "src")
    (tmp_path / "names.c").write_text(
        '#include <stdio.h>\n#include "src/ck_model.h"\n'
        "int main(void) {\n"
        "  for (uint8_t i = 0; i < CK_MODEL_CLASSES; i++) puts(ck_model.name(i));\n"
        "}\n"
    )
    sources = list(tmp_path.rglob("*.c"))
    run_tool("cc", ["-std=c99", *SANITIZED, *STRICT, *sources, "-o", tmp_path / "names"])
    assert run_program(tmp_path / "names").decode().splitlines() == AWKWARD + LONGEST


def test_only_the_features_that_the_model_reads_are_computed():
    code = model_sources(tree_model(features=["ay_std"]), "emlearn")["ck_model.c"]
    assert code.count("ck_channel_axis(") == code.count("] = ck_") == 1
    assert "means" not in code
    assert "scratch" not in code


@pytest.mark.parametrize(
    ("model", "board", "message"),
    [
        (tree_model(trees=40, splits=40), "uno", "B of flash, and the UNO has 17,856 B"),
        (tree_model(window=208, rate_hz=104), "uno", "B of RAM"),
        (tree_model(rate_hz=40), "nano33iot", "no rate within 5% of 40 Hz"),
    ],
)
def test_a_model_that_the_board_cannot_run_is_refused(collarkit, model, board, message):
    save_model(model, Path("m.json"))
    said = collarkit.fails("export", "m.json", "--board", board, "-o", "Cat")
    assert message in said
    assert "Train" in said
    assert [path.name for path in Path().iterdir()] == ["m.json"]


@pytest.mark.parametrize("name", ["My Cat", "chât", "_x", "x.", "x" * 64])
def test_a_name_that_the_ide_rejects_is_refused(collarkit, cat_model_file, name):
    assert "cannot open" in collarkit.fails("export", cat_model_file, "--board", "uno", "-o", name)


def test_an_edited_sketch_is_replaced_only_by_force(collarkit, cat_model_file):
    words = ("export", cat_model_file, "--board", "uno", "-o", "Cat")
    collarkit(*words)
    for name in ("Cat.ino", "notes.txt"):
        Path("Cat", name).write_text("mine")
    assert "--force" in collarkit.fails(*words)
    assert Path("Cat/Cat.ino").read_text() == "mine"
    collarkit(*words, "--force")
    assert "void loop()" in Path("Cat/Cat.ino").read_text()
    assert Path("Cat/notes.txt").read_text() == "mine"


@pytest.mark.parametrize("compiler", ["emlearn", "micromlgen", "packed"])
def test_generated_c_keeps_to_100_columns(compiler):
    features = [feature.name for feature in SETS["context"]]
    trees = tree_model(features=features, splits=200, classes=32, events=["c1", "c2"])
    named = tree_model(
        classes=LONGEST[:2],
        events=LONGEST[:2],
        rules=[Rule(when=LONGEST[0], becomes=LONGEST[1], after_windows=65535)],
        beside=[tree_model(classes=["no", n], events=[n], rate_hz=52) for n in LONGEST[2:]],
    )
    deep = tree_model(features=[max(features, key=len)])
    last = len(deep.features) - 1
    chain = [(last, -32768, -1, n + 1 if n + 1 < MAX_DEPTH else -1) for n in range(MAX_DEPTH)]
    deep.body.trees.append(Tree(splits=chain, leaves=[(0, 1), (1, 1)]))
    sources = [
        *model_sources(trees, compiler).values(),
        *model_sources(named, compiler).values(),
        *model_sources(deep, compiler).values(),
        *model_sources(centroid_model(features=features, classes=32), compiler).values(),
        *identity_sources(Collar(name=LONGEST[1]), has_model=True).values(),
    ]
    assert [line for source in sources for line in source.splitlines() if len(line) > 100] == []


@pytest.mark.parametrize(
    ("board", "moved", "own"),
    [
        ("nano33iot", "src/ck_window.c", "src/ck_mine.c"),
        ("micropython", "lib/collarkit_device/collar.py", "lib/mine.py"),
    ],
)
def test_an_export_over_an_older_one_leaves_no_second_copy(collarkit, board, moved, own):
    for name in (moved, own):
        Path("Old", name).parent.mkdir(exist_ok=True, parents=True)
        Path("Old", name).touch()
    collarkit("export", "--board", board, "-o", "Old", "--force")
    assert not Path("Old", moved).exists()
    assert Path("Old", own).exists()
