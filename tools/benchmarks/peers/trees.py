"""The same fitted trees through each compiler, used as its own documentation describes."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from lightgbm import LGBMClassifier
from sklearn.ensemble import RandomForestClassifier

from collarkit.arrays import Ints
from collarkit.emulation.replay import feature_words
from collarkit.training.convert import convert, estimator_labels
from collarkit_codegen.spec.catalogue import SETS
from collarkit_codegen.spec.model import Model, Sampling

from .rig import PROCESSORS, cost, ours

ROWS = 200
_PARTS = 4  # m2cgen's code is split into this many parts, so that each fits an AVR's flash


@dataclass(frozen=True)
class Entry:
    """One compiler's results on one processor."""

    flash_bytes: int
    cycles: float | None  # for one window
    agreement: float | None  # with the estimator in Python


def as_model(estimator: Any, table: Ints, sampling: Sampling) -> Model:  # noqa: ANN401
    body, confidence = convert(estimator, table)
    return Model(
        kind="lightgbm" if isinstance(estimator, LGBMClassifier) else "forest",
        classes=[str(label) for label in estimator.classes_],
        sampling=sampling,
        features=[feature.name for feature in SETS["axes"]],
        confidence=confidence,
        body=body,
    )


def one_tree(table: Ints, classes: Ints, sampling: Sampling) -> Model:
    """A minimal model, for a benchmark that measures only the features."""
    return as_model(RandomForestClassifier(1, max_depth=2).fit(table, classes), table, sampling)


def _entry(processor: str, model: Model, code: str, rows: Ints, expected: Ints) -> Entry:
    found = cost(processor, model, code, feature_words(rows))
    if found.cycles is None or found.output is None:
        return Entry(found.flash_bytes, None, None)
    agreement = float((found.output[:, -2] == expected).mean())
    return Entry(found.flash_bytes, found.cycles / len(rows), agreement)


def _classify(body: str) -> str:
    return f"\nck_answer_t peer_classify(const int16_t *features) {{\n{body}\n}}\n"


def _emlearn(forest: RandomForestClassifier) -> str:
    with np.errstate():
        import emlearn

    code = emlearn.convert(forest, method="inline", dtype="int16_t").save(
        name="forest", include_proba=False
    )
    code = re.sub(r"#include <eml_\w+\.h>", "", code)
    call = f"forest_predict(features, {forest.n_features_in_})"
    return code + _classify(f"return (ck_answer_t){{(uint8_t){call}, 0}};")


def _micromlgen(forest: RandomForestClassifier) -> str:
    """micromlgen's `predict` method, taken out of its C++ class. It takes floats."""
    import micromlgen

    code = micromlgen.port(forest)
    method = code[code.index("int predict(") : code.index("return classIdx;")]
    method = re.sub(r"\d\.\d+(e[-+]?\d+)?", r"\g<0>f", method)
    return f"static {method} return classIdx; }}" + _classify(
        "float x[CK_MODEL_FEATURES];\n"
        "for (uint8_t i = 0; i < CK_MODEL_FEATURES; i++) x[i] = features[i];\n"
        "return (ck_answer_t){(uint8_t)predict(x), 0};"
    )


def compare_forests(table: Ints, classes: Ints, sampling: Sampling) -> dict[tuple[str, str], Entry]:
    forest = RandomForestClassifier(10, max_depth=8, random_state=0).fit(table, classes)
    model, rows = as_model(forest, table, sampling), table[:: len(table) // ROWS]
    codes = {
        "packed": ours("classify"),
        "emlearn": _emlearn(forest),
        "micromlgen": _micromlgen(forest),
    }
    return {
        (processor, name): _entry(processor, model, code, rows, estimator_labels(forest, rows))
        for processor in PROCESSORS
        for name, code in codes.items()
    }


def _m2cgen(code: str, classes: int, keep: slice, number: str) -> str:
    """Adapts m2cgen's C. Trees outside `keep` are replaced by a read of one input.

    `number` is the C type to compute in: `double`, as m2cgen writes it, or `float`.
    """
    trees = list(re.finditer(r"^    double (var\d+);\n    if .*?^    }\n", code, re.S | re.M))
    for tree in reversed([tree for tree in trees if tree not in trees[keep]]):
        code = f"{code[: tree.start()]}    double {tree[1]} = input[0];\n{code[tree.end() :]}"
    code = re.sub(r"^(void|double) ", r"static \1 ", code, flags=re.M)
    if number == "float":
        code = re.sub(r"\bdouble\b", "float", code).replace("exp(", "expf(")
        code = re.sub(r"\d\.\d+(e[-+]?\d+)?", r"\g<0>f", code)
    return code + _classify(
        f"{number} x[CK_MODEL_FEATURES], chances[{classes}];\n"
        "for (uint8_t i = 0; i < CK_MODEL_FEATURES; i++) x[i] = features[i];\n"
        "score(x, chances);\nuint8_t best = 0;\n"
        f"for (uint8_t i = 1; i < {classes}; i++) if (chances[i] > chances[best]) best = i;\n"
        "return (ck_answer_t){best, (uint16_t)(1000 * chances[best])};"
    )


def compare_boosting(
    table: Ints, classes: Ints, sampling: Sampling
) -> tuple[dict[tuple[str, str], Entry], Model]:
    import m2cgen

    count = len(np.unique(classes))
    rounds = 100 if count == 2 else round(100 / count)
    boosted = LGBMClassifier(
        n_estimators=rounds, num_leaves=15, verbose=-1, n_jobs=1, random_state=0
    )
    boosted.fit(table, classes)
    model, rows = as_model(boosted, table, sampling), table[:: len(table) // ROWS]
    code, expected = m2cgen.export_to_c(boosted), estimator_labels(boosted, rows)
    entries = {}
    for processor in PROCESSORS:
        entries[processor, "packed"] = _entry(processor, model, ours("classify"), rows, expected)

        def of_m2cgen(keep: slice, number: str = "double", processor: str = processor) -> Entry:
            return _entry(processor, model, _m2cgen(code, count, keep, number), rows, expected)

        if processor != "AVR":
            entries[processor, "m2cgen"] = of_m2cgen(slice(None))
            entries[processor, "m2cgen, edited to floats"] = of_m2cgen(slice(None), "float")
            continue
        # An AVR's doubles are floats already. What the parts share is counted once.
        none = of_m2cgen(slice(0, 0))
        parts = [of_m2cgen(slice(part, None, _PARTS)) for part in range(_PARTS)]
        entries[processor, "m2cgen"] = Entry(
            none.flash_bytes + sum(part.flash_bytes - none.flash_bytes for part in parts),
            sum(part.cycles or 0 for part in parts) - (_PARTS - 1) * (none.cycles or 0),
            None,
        )
    return entries, model
