"""The smallest example, built with the real Arduino core and run on the emulated UNO."""

from dataclasses import replace

import numpy as np

from collarkit.emulation.uno import Uno
from collarkit.inference.predict import predict
from collarkit_codegen.spec.boards import UNO
from collarkit_codegen.targets.arduino.build import build_sketch
from collarkit_codegen.targets.arduino.export import export_sketch
from collarkit_codegen.toolchain import flash_image


def test_it_prints_the_labels_that_predict_gives(cat_model, cat_recordings, tmp_path):
    labels = replace(UNO, arduino=replace(UNO.arduino, sketch="Labels"))
    sketch = export_sketch(cat_model, labels, tmp_path / "Cat")
    board = Uno(flash_image(build_sketch(sketch, UNO, tmp_path / "build")))
    board.play(cat_recordings[0].values, cat_recordings[0].clock.rate_hz)
    windows = predict(cat_model, cat_recordings[0])
    same = []
    while board.seconds < 20:
        assert board.run(0.25)
        nearest = np.abs(windows["end_ms"] - 1000 * board.seconds).argmin()
        lines = board.receive().decode().split("%\r\n")[:-1]
        same += [line.split()[0] == windows["label"][nearest] for line in lines if " " in line]
    assert len(same) > 30
    assert np.mean(same) > 0.9
