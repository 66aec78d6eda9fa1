"""Runs int16 samples through the exported model, and writes each window's answer as int16 too.

usage: micropython replay.py SAMPLES ANSWERS LENGTH...

Each LENGTH is the number of samples in one run, and a gap follows each run. At the end, it prints
the bytes of heap that the model holds.
"""

import gc
import sys
from struct import pack, unpack


def main() -> None:
    gc.collect()
    before = gc.mem_alloc()  # type: ignore[attr-defined]
    from collar_model import model
    from collarkit_device.classifier import Classifier

    classifier = Classifier(model, rate_hz=model.sensor[1])
    axes = model.sensor[0]
    shape = f"<{axes}h"
    with open(sys.argv[1], "rb") as samples, open(sys.argv[2], "wb") as answers:
        for length in sys.argv[3:]:
            classifier.restart()
            for _ in range(int(length)):
                if classifier.add(unpack(shape, samples.read(2 * axes))):
                    answers.write(classifier.features)
                    answers.write(pack("<2h", classifier.index, classifier.confidence))
    gc.collect()
    print(gc.mem_alloc() - before)  # type: ignore[attr-defined]


if __name__ == "__main__":
    main()
