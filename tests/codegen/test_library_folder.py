"""`export --board library` as its user meets it: the command, the folder and the Arduino tools."""

import json
from pathlib import Path

import pytest

from collarkit.emulation.uno import Uno
from collarkit.link.collars import known_collars
from collarkit_codegen.spec.model_file import save_model
from collarkit_codegen.targets.arduino import build
from collarkit_codegen.toolchain import flash_image, run_tool
from support.models import tree_model

LIBRARY = ("--board", "library", "-o")


def on_an_uno(sketch, seconds):
    """What a sketch prints, built by Arduino's own builder with the libraries in this folder."""
    output = Path("build", sketch.stem).resolve()
    output.mkdir(parents=True)
    places = ("-libraries", Path("libraries").resolve(), "-build-path", output)
    options = (*build._DEBIAN_BUILDER, *places, "-fqbn", "arduino:avr:uno")
    run_tool("arduino-builder", ["-compile", *options, sketch.resolve()])
    board = Uno(flash_image(output / f"{sketch.name}.elf"))
    assert board.run(seconds)
    return board.receive().decode().splitlines()


@pytest.fixture
def libraries(collarkit):
    Path("libraries").mkdir()
    return Path("libraries")


def test_the_examples_run_on_an_uno(collarkit, libraries, cat_model, cat_model_file):
    collarkit("export", cat_model_file, *LIBRARY, libraries / "Cat")
    examples = libraries / "Cat" / "examples"
    assert on_an_uno(examples / "SelfTest" / "SelfTest.ino", 4)[0] == (
        f"Model {cat_model.id}: passed. Its answers equal the computer's."
    )
    printed = on_an_uno(examples / "Labels" / "Labels.ino", 13)
    assert len(printed) > 10
    assert {line.rpartition(" ")[0] for line in printed} <= set(cat_model.labels)


def test_two_models_share_a_sketch(collarkit, libraries):
    save_model(tree_model(features=["vdba"], events=["c1"], window=16), Path("dog.json"))
    collarkit("export", "starter", *LIBRARY, libraries / "Cat")
    collarkit("export", "dog.json", *LIBRARY, libraries / "Dog")
    sketch = Path("Both", "Both.ino")
    sketch.parent.mkdir()
    sketch.write_text(
        "#include <Cat.h>\n#include <Dog.h>\n"
        "void setup() { Serial.begin(115200); }\n"
        "void loop() { Serial.println(Cat_self_test() + Dog_self_test()); }\n"
    )
    assert on_an_uno(sketch, 3)[0] == "2"
    assert on_an_uno(libraries / "Dog/examples/Labels/Labels.ino", 2)[0].startswith("c")


def test_it_is_the_classifier_alone_with_one_header(collarkit):
    assert "3 axes at 13 Hz" in collarkit("export", *LIBRARY, "Cat").out
    assert [file.name for file in Path("Cat/src").glob("*.h")] == ["Cat.h"]
    names = " ".join(file.name for file in Path("Cat").rglob("*"))
    for unwanted in ("identity", "hmac", "radio", "lsm6", "sensor", "packed", "spectrum"):
        assert unwanted not in names
    assert not known_collars()


def test_the_manifests_have_what_arduino_and_platformio_require(collarkit):
    collarkit("export", *LIBRARY, "my-cat.2")
    lines = Path("my-cat.2/library.properties").read_text().splitlines()
    properties = dict(line.split("=", 1) for line in lines)
    assert set(properties) >= {"version", "author", "maintainer", "sentence", "paragraph", "url"}
    assert (properties["name"], properties["architectures"]) == ("my-cat.2", "*")
    manifest = json.loads(Path("my-cat.2/library.json").read_text())
    assert (manifest["name"], manifest["version"]) == ("my-cat.2", properties["version"])
    assert manifest["headers"] == properties["includes"]
    assert Path("my-cat.2/src", manifest["headers"]).is_file()


def test_a_new_export_replaces_the_old_model_and_keeps_the_users_files(collarkit):
    bark = tree_model(classes=["no", "bark"], events=["bark"])
    save_model(tree_model(beside=[bark]), Path("dog.json"))
    collarkit("export", "dog.json", *LIBRARY, "Pet")
    Path("Pet/src/mine.c").touch()
    assert "--force" in collarkit.fails("export", *LIBRARY, "Pet")
    assert Path("Pet/src/internal/ck_model_1.c").exists()
    collarkit("export", *LIBRARY, "Pet", "--force")
    assert not Path("Pet/src/internal/ck_model_1.c").exists()
    assert Path("Pet/src/mine.c").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["my cat"], "cannot be named"),
        (["123"], "cannot be named"),
        (["chaté"], "cannot be named"),
        (["String"], "would clash"),
        (["Arduino"], "would clash"),
        (["ck_model"], "would clash"),
        (["Cat", "--collar", "Tom"], "Leave out --collar"),
        (["Cat", "--classroom"], "Leave out --classroom"),
    ],
)
def test_what_cannot_work_is_refused(collarkit, words, message):
    assert message in collarkit.fails("export", *LIBRARY, *words)
    assert not list(Path().iterdir())
