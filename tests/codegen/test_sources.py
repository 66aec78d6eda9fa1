"""An export holds the library files that it uses, and no others. The compiler is the judge."""

import pytest

from collarkit_codegen.spec.catalogue import SETS
from collarkit_codegen.targets.arduino.export import write_sources
from collarkit_codegen.toolchain import run_tool
from support.models import centroid_model, tree_model
from support.native import STRICT

MAIN = """#include "ck_model.h"
int main(void) {
  static int16_t sample[6];
  ck_answer_t answer;
  return ck_model_add(&ck_model, sample, &answer);
}
"""
MODELS = {
    "one feature": tree_model(features=["ay_std"]),
    "centroids": centroid_model(),
    "events": tree_model(events=["c1"]),
    **{name: tree_model(features=[one.name for one in SETS[name]], splits=60) for name in SETS},
}


def symbols(program, option):
    return {line.split()[-1] for line in run_tool("nm", ["-g", option, program]).splitlines()}


@pytest.mark.parametrize("name", MODELS)
def test_a_program_links_and_every_file_is_used(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_sources(MODELS[name], "packed" if name == "events" else "emlearn", tmp_path, sketch=MAIN)
    (tmp_path / "main.c").write_text(MAIN)
    run_tool("cc", ["-std=c99", *STRICT, "-c", *tmp_path.rglob("*.c")])
    objects = list(tmp_path.glob("*.o"))
    run_tool("cc", [*objects, "-o", "program"])
    wanted = {"main"}.union(*(symbols(one, "--undefined-only") for one in objects))
    assert [one.name for one in objects if not symbols(one, "--defined-only") & wanted] == []
    assert [path.name for path in tmp_path.iterdir() if path.is_dir()] == ["pipeline"]
    headers = {path.stem for path in tmp_path.glob("pipeline/*.h")}
    inline = {"ck_flash", "ck_packed"} if name == "events" else {"ck_flash"}
    assert headers - {one.stem for one in objects} == inline
