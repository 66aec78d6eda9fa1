"""Models made without training, and signals that strain the arithmetic."""

import numpy as np

from collarkit_codegen.spec.catalogue import FEATURES, SETS, with_sources
from collarkit_codegen.spec.model import Centroids, Confidence, Model, Sampling, Tree, Trees


def sampling(window=52, step=None, rate_hz=26, axes=6, **ranges):
    step = step or max(1, window // 4)
    return Sampling(rate_hz=rate_hz, axes=axes, window_samples=window, step_samples=step, **ranges)


def feature_names(names=None):
    """With all that they are made from."""
    return [f.name for f in with_sources(map(FEATURES.get, names) if names else SETS["axes"])]


def random_tree(rng, splits, features, classes, thresholds=(-32768, 32767)):
    """Any shape, with every leaf different."""
    nodes, leaves = [], []

    def grow(size):
        if size == 0:
            leaves.append((int(rng.integers(classes)), int(rng.integers(-32767, 32768))))
            return -len(leaves)
        index = len(nodes)
        nodes.append(None)
        left = int(rng.binomial(size - 1, rng.uniform(0.2, 0.8)))
        test = int(rng.integers(features)), int(rng.integers(*thresholds))
        nodes[index] = (*test, grow(left), grow(size - 1 - left))
        return index

    grow(splits)
    return Tree(splits=nodes, leaves=leaves)


def tree_model(seed=0, trees=3, splits=7, classes=3, features=None, method="odds", **settings):
    rng = np.random.default_rng(seed)
    features = feature_names(features)
    thresholds = settings.pop("thresholds", (-1000, 1000))
    extras = {name: settings.pop(name) for name in set(settings) & set(Model.model_fields)}
    return Model(
        **extras,
        kind="boosting",
        classes=[f"c{n}" for n in range(classes)] if isinstance(classes, int) else classes,
        sampling=sampling(**settings),
        features=features,
        confidence=Confidence(method=method, scale=int(rng.integers(2000, 40000))),
        body=Trees(
            start=rng.integers(-5000, 5000, count := _count(classes)).tolist(),
            trees=[
                random_tree(rng, splits, len(features), count, thresholds) for _ in range(trees)
            ],
        ),
    )


def voting(model):
    trees = [
        tree.model_copy(update={"leaves": [(label, 9999) for label, _ in tree.leaves]})
        for tree in model.body.trees
    ]
    return model.model_copy(update={"body": model.body.model_copy(update={"trees": trees})})


def like_lightgbm(model):
    """Each tree scores one class, and its scores fit a byte."""
    trees = [
        tree.model_copy(
            update={"leaves": [(n % len(model.classes), s % 256 * 9) for _, s in tree.leaves]}
        )
        for n, tree in enumerate(model.body.trees)
    ]
    return model.model_copy(update={"body": model.body.model_copy(update={"trees": trees})})


def _count(classes):
    return classes if isinstance(classes, int) else len(classes)


def centroid_model(seed=0, classes=3, features=None, **settings):
    rng = np.random.default_rng(seed)
    features = feature_names(features)
    count = len(features)
    return Model(
        kind="centroid",
        classes=[f"c{n}" for n in range(classes)],
        sampling=sampling(**settings),
        features=features,
        confidence=Confidence(method="odds", scale=2**20),
        body=Centroids(
            offsets=rng.integers(-32767, 32768, count).tolist(),
            scales=[(32767, 1), *(2 ** rng.uniform(0, 15, (count - 1, 2))).astype(int).tolist()],
            centroids=rng.integers(-16383, 16384, (classes, count)).tolist(),
        ),
    )


def hard_signals(seed, length, axes=6):
    """Name -> int16 samples. Many go beyond any sensor's range, to be clamped."""
    rng = np.random.default_rng(seed)
    shape = (length, axes)
    extremes = np.array([-32768, 32767])
    flip = np.arange(length)[:, None] % 2
    spike = np.full(shape, -32768)
    spike[rng.integers(length, size=axes), np.arange(axes)] = 32767
    blip = np.zeros(shape)
    blip[length // 2] = 1
    signals = {
        "zero": np.zeros(shape),
        "highest": np.full(shape, 32767),
        "lowest": np.full(shape, -32768),
        "constant": np.tile(rng.integers(-16000, 16000, axes), (length, 1)),
        "alternating": np.tile(extremes[flip], axes),
        "opposed": extremes[(flip + np.arange(axes)) % 2],
        "halves": np.tile(extremes[(np.arange(length) * 2 // length)[:, None]], axes),
        "spike": spike,
        "dip": -1 - spike,
        "blip": blip,
        "rails": rng.choice(extremes, shape),
        "ramp": np.linspace(-20000, 20000, length)[:, None] * rng.uniform(-1, 1, axes),
        "upright": np.tile([1000, 1, 1, 20000, -20000, 20000][:axes], (length, 1)),
    }
    for size in (1, 7, 300, 5000, 20000):
        centre = rng.integers(-1000, 1000, axes)
        signals[f"noise {size}"] = centre + rng.integers(-size, size + 1, shape)
        signals[f"skewed {size}"] = np.clip(
            centre + size * rng.exponential(size=shape), None, 32767
        )
    return {name: np.asarray(samples).astype(np.int16) for name, samples in signals.items()}
