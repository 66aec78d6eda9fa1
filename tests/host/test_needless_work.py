"""Commands and verbs skip the imports, processes and fits that they do not need."""

import subprocess
import sys

import joblib
import pytest

import collarkit as api
from collarkit.budgets import gather
from collarkit.events import fitting, train
from collarkit.events.detector import Size, fit_detector
from collarkit.simulation.dog import simulate_dog
from support.recordings import REST, RUN, WALK, save, shaking


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(shaking([REST, WALK, RUN]), tmp_path / "r.csv")


@pytest.mark.parametrize(
    ("code", "unused"),
    [
        ("collarkit.load_model('starter'), collarkit.combine", "numpy"),
        ("collarkit.export('starter', 'Cat', 'nano33iot')", "pandas"),
        ("collarkit.evaluate('starter', 'r.csv', {'resting': 'rest'})", "sklearn"),
        ("import collarkit.link.record", "scipy.optimize"),
        ("import collarkit.emulation.verify", "scipy.spatial"),
    ],
)
def test_a_heavy_library_is_not_imported_unless_it_is_used(code, unused):
    script = f"import sys, collarkit; {code}; print(*sys.modules)"
    assert unused not in subprocess.check_output([sys.executable, "-c", script], text=True).split()


@pytest.mark.parametrize(("few_bytes", "jobs"), [(10**9, 1), (1000, 2)])
def test_a_budget_starts_processes_only_for_a_large_study(few_bytes, jobs, tmp_path, monkeypatch):
    asked = []

    def parallel(n_jobs, **options):
        asked.append(n_jobs)
        return joblib.Parallel(1, **options)

    monkeypatch.setattr(gather, "Parallel", parallel)
    monkeypatch.setattr(gather, "cpu_count", lambda: 2)
    monkeypatch.setattr(gather, "_FEW_BYTES", few_bytes)
    api.budget("starter", ["r.csv", save(shaking([WALK], seed=4), tmp_path / "other.csv")])
    assert asked == [jobs]


def test_an_event_is_never_fitted_twice_alike_and_processes_do_not_change_it(monkeypatch):
    fitted = []

    def fit(size, table, positive):
        fitted.append((size.trees, size.leaves, table.tobytes()))
        return fit_detector(size, table, positive)

    dogs = [simulate_dog(seed, 120).assign(animal=seed) for seed in range(2)]
    monkeypatch.setattr(train, "FULL_SIZES", (Size("forest", 10),))
    monkeypatch.setattr(fitting, "cpu_count", lambda: 2)
    in_processes = api.train(dogs, event="bark")
    monkeypatch.setattr(fitting, "cpu_count", lambda: 1)
    monkeypatch.setattr(fitting, "fit_detector", fit)
    assert api.train(dogs, event="bark") == in_processes
    # Two folds and the whole, of which at least one has no false alarm to be retrained on.
    assert 3 <= len(fitted) == len(set(fitted)) < 6
