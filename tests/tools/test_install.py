"""Installed from a wheel or a git URL, collarkit works from any folder."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def run(*words, **options):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def checkout(tmp_path):
    """A repository of the working tree, so that uncommitted changes are tested too."""
    copy = tmp_path / "checkout"
    for name in run("git", "ls-files", "-zco", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    git = ("git", "-C", copy, "-c", "user.name=test", "-c", "user.email=test@example.com")
    for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Test"]):
        run(*git, *words)
    return copy


def use(command, folder, env=None):
    folder.mkdir()
    assert "simulated" in run(command, "demo", "-o", "Demo", cwd=folder, env=env)
    cats = ("Demo/simulated-cat-1", "Demo/simulated-cat-2")
    run(
        command,
        "train",
        *cats,
        "--board",
        "uno",
        "--model",
        "lightgbm",
        "-o",
        "m.json",
        cwd=folder,
        env=env,
    )
    run(command, "export", "m.json", "--board", "uno", "-o", "Cat", cwd=folder, env=env)
    assert (folder / "Cat/src/pipeline/ck_window.c").is_file()
    short = (folder / cats[0] / "recording.csv").read_text().splitlines()[:500]
    (folder / "short.csv").write_text("\n".join(short))
    verified = run(command, "verify", "m.json", "short.csv", "--board", "uno", cwd=folder, env=env)
    assert " 0 mismatches" in verified


def test_a_wheel_in_a_new_environment(checkout, tmp_path):
    run(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", checkout)
    (wheel,) = (tmp_path / "dist").glob("*.whl")
    shutil.rmtree(checkout)
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "env")
    pip = (sys.executable, "-m", "pip", "--python", tmp_path / "env/bin/python")
    run(*pip, "install", "--no-compile", "--constraint", ROOT / "constraints.txt", wheel)
    use(tmp_path / "env/bin/collarkit", tmp_path / "elsewhere")


def test_a_git_url(checkout, tmp_path):
    target = tmp_path / "target"
    url = f"git+{checkout.as_uri()}"
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", target, url)
    shutil.rmtree(checkout)
    names = {path.name for path in target.iterdir() if path.suffix != ".dist-info"}
    assert names == {"bin", "collarkit", "collarkit_codegen", "collarkit_device"}
    env = {**os.environ, "PYTHONPATH": str(target)}
    where = "import collarkit_codegen.targets.arduino.export as e; print(e.LIBRARY)"
    assert run(sys.executable, "-c", where, env=env).startswith(str(target))
    use(target / "bin/collarkit", tmp_path / "elsewhere", env)
