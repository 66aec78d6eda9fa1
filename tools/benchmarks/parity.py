"""Trains every kind of model on real recordings, and verifies each on every emulated board.

usage: python tools/benchmarks/parity.py --classes TOML --train PATH... --test PATH...
"""

import argparse
import sys
import time
from pathlib import Path

from collarkit.emulation.verify import verify
from collarkit.labels.class_map import read_class_map
from collarkit.loading.folders import find_recordings
from collarkit.loading.read import read_recording
from collarkit.training.evaluate import evaluate
from collarkit.training.train import Options, train
from collarkit_codegen.spec.boards import BOARDS, MICROPYTHON
from collarkit_codegen.spec.choices import COMPILERS, KINDS


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--classes", type=Path)
    parser.add_argument("--train", type=Path, nargs="+", required=True)
    parser.add_argument("--test", type=Path, nargs="+", required=True)
    parser.add_argument("--board", choices=BOARDS, action="append", help="[default: all]")
    arguments = parser.parse_args()
    classes = read_class_map(arguments.classes) if arguments.classes else None
    known = [read_recording(file) for file in find_recordings(arguments.train)]
    new = [read_recording(file) for file in find_recordings(arguments.test)]
    hours = sum(recording.seconds for recording in new) / 3600

    print("| Board | Model | Macro F1 | Agreement | Mismatches | Flash | RAM | Cycles/s | s/hour |")
    print("|---" * 9 + "|")
    failed = False
    for board in (BOARDS[name] for name in arguments.board or BOARDS):
        for kind in KINDS:
            # Sized for the largest code, so that every compiler can be tried.
            options = Options(board, compiler="emlearn", kind=kind, feature_sets=("context",))
            model, _ = train(known, classes, options)
            compilers = ["packed"] if board is MICROPYTHON else COMPILERS
            started = time.perf_counter()
            verdicts = [verify(model, new, board, compiler) for compiler in compilers]
            seconds = (time.perf_counter() - started) / len(verdicts) / hours
            first, mismatches = verdicts[0], sum(verdict.mismatches for verdict in verdicts)
            assert model.training
            costs = f"| {first.heap_bytes or 0:,} |"
            if size := first.pipeline:
                costs = f"{size.flash_bytes:,} | {size.ram_bytes:,} | {first.cycles_per_second:,}"
            print(
                f"| {board.title} | {kind} | {evaluate(model, new, classes).score.macro_f1:.2f} "
                f"| {model.training.agreement:.2%} "
                f"| {mismatches} of {sum(verdict.windows for verdict in verdicts):,} "
                f"| {costs} | {seconds:.0f} |",
                flush=True,
            )
            failed |= mismatches > 0
    return failed


if __name__ == "__main__":
    sys.exit(main())
