"""Each runtime, as a function from a model and runs of samples to the words that it reports."""

from collarkit.emulation.interpreter import Interpreter
from collarkit.emulation.replay import sample_words

from . import viper
from .native import build_for


def in_c(processor):
    def run(model, runs, size, folder):
        outcome = build_for(processor, model, folder).run(sample_words(runs), size)
        assert outcome.failure is None
        return outcome.words

    return run


def in_the_interpreter(model, runs, _, folder):
    outcome = Interpreter(model, folder / "collar").replay(runs)
    assert outcome.failure is None
    return outcome.words


RUNTIMES = {
    "native": in_c("native"),
    "avr": in_c("avr"),
    "m0": in_c("m0"),
    "interpreter": in_the_interpreter,
    "32 bits": lambda model, runs, _, folder: viper.replay_in_32_bits(model, runs, folder),
}
