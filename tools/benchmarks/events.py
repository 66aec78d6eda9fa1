"""A bark model's cost on a Cortex-M0+, its counts at each pace, and its false alarms on a real dog.

usage: python tools/benchmarks/events.py FOLDER

FOLDER holds six-axis recordings at about 100 Hz, of a dog that does not bark. The bark model and
the activity model beside it are trained on simulated dogs.
"""

import argparse
import tempfile
from pathlib import Path

from collarkit.emulation.verify import verify
from collarkit.events.evaluate import evaluate_event
from collarkit.events.train import train_event
from collarkit.loading.folders import find_recordings
from collarkit.loading.read import read_recording
from collarkit.recordings.recording import Recording
from collarkit.simulation.dog import simulate_dog
from collarkit.training.train import Options, train
from collarkit_codegen.spec.boards import NANO_33_IOT
from collarkit_codegen.spec.catalogue import SETS
from collarkit_codegen.spec.model import Model
from peers.firmware import CLOCK_HZ, collar_cycles


def simulated_dogs(
    seeds: range, seconds: float = 480, every_s: float | None = None
) -> list[Recording]:
    with tempfile.TemporaryDirectory() as scratch:
        files = [Path(scratch, str(seed), "dog.csv") for seed in seeds]
        for seed, file in zip(seeds, files, strict=True):
            file.parent.mkdir()
            simulate_dog(seed, seconds, every_s=every_s).to_csv(file, index=False)
        return list(map(read_recording, files))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    real = [read_recording(file) for file in find_recordings([parser.parse_args().folder])]
    dogs, options = simulated_dogs(range(3)), Options(simulated=True)
    bark = train_event(dogs, "bark", None, options).model
    for title, score in evaluate_event(bark, real, None).items():
        print(
            f"{title}: {score.false_alarms} false alarms in {60 * score.hours:.0f} minutes, "
            f"{score.false_alarms_an_hour} an hour. A collar would count {score.counted}."
        )
    for every_s in (0.5, 1.5, 5, 60):
        barking = simulated_dogs(range(10, 15), 10 + 40 * every_s, every_s)
        for title, score in evaluate_event(bark, barking, None).items():
            print(f"{title}: {score.counted} of {score.events} simulated barks {every_s} s apart")

    unread = [feature.name for feature in SETS["bark"] if feature.name not in bark.features]
    ungated = bark.model_copy(update={"gate_mg": None, "features": bark.features + unread})
    verdict = verify(ungated, real, NANO_33_IOT, "auto")
    assert verdict.cycles_per_second
    cycles = verdict.cycles_per_second * bark.sampling.step_samples / bark.sampling.rate_hz
    print(
        f"All 28 features and the {bark.kind}, with no gate: {cycles:,.0f} cycles a window; "
        f"{verdict.mismatches} mismatches in {verdict.windows:,} windows."
    )

    gaits = {name: [name] for name in ("resting", "walking", "trotting")}
    both = Model(**{**dict(train(dogs, gaits, options)[0]), "beside": [bark]})
    verdict = verify(both, real, NANO_33_IOT, "auto")
    assert verdict.pipeline
    print(
        f"Beside an activity model: {verdict.pipeline.flash_bytes:,} of "
        f"{NANO_33_IOT.model_flash_bytes:,} B flash, {verdict.pipeline.ram_bytes:,} of "
        f"{NANO_33_IOT.model_ram_bytes:,} B RAM; {verdict.mismatches} mismatches."
    )
    for recording in real:
        share = collar_cycles(both, recording) / CLOCK_HZ
        print(f"The whole collar on {recording.path.name}: {share:.2%} of the processor")


if __name__ == "__main__":
    main()
