"""Behind a frozen backbone, a network learns from each picture's features, worked out once."""

import time
from functools import lru_cache

import numpy as np

from playground.data import feature_store
from playground.data.caches import cached
from playground.data.catalog import data_set
from playground.data.feature_store import Features, digest
from playground.data.samples import Samples, Selection
from playground.data.sizing import architecture_of, check_photo_count
from playground.data.splits import Splits, split, splits_of
from playground.engine.backbones.running import backbone
from playground.experiment import Data, Experiment

PICTURES_IN_A_ROUND = 8
MOST_RECENT = 200

_recent: dict[tuple[str, bytes], np.ndarray] = {}  # of pictures that are in no data set


def compute_features(experiment: Experiment, seconds: float) -> float:
    """Work on them for about so long. Returns the share that is done."""
    if not (networks := architecture_of(experiment).pretrained):
        return 1
    name, source = experiment.data.name, data_set(experiment.data)
    deadline, pictures = (
        time.monotonic() + seconds,
        _pictures(experiment.data, experiment.training.seed),
    )
    check_photo_count(len(pictures))
    waiting = {}
    for network in networks:
        known = feature_store.known(name, network)
        earlier = {} if known else feature_store.read_from_earlier_sets(name, network, [*pictures])
        feature_store.write(name, network, earlier)
        waiting[network] = pictures.keys() - known - earlier.keys()
    queue = [key for key in pictures if any(key in each for each in waiting.values())]
    done: dict[str, Features] = {network: {} for network in networks}
    while queue and (time.monotonic() < deadline or not any(done.values())):
        for network in networks:
            if keys := [key for key in queue[:PICTURES_IN_A_ROUND] if key in waiting[network]]:
                rows = backbone(network).features(np.stack([pictures[k] for k in keys]), source)
                done[network] |= zip(keys, rows, strict=True)
        del queue[:PICTURES_IN_A_ROUND]
    for network, features in done.items() if source.is_here else ():  # or deleted meanwhile
        feature_store.write(name, network, features)
    return 1 - len(queue) / len(pictures)


def network_inputs(experiment: Experiment, samples: np.ndarray) -> np.ndarray:
    """The samples themselves, unless there is a backbone."""
    if not (networks := architecture_of(experiment).pretrained):
        return samples
    return _features(experiment.data, networks, list(samples))


def network_splits(experiment: Experiment) -> Splits:
    if not (networks := architecture_of(experiment).pretrained):
        return splits_of(experiment)
    return _featured(experiment.data, experiment.training.seed, networks)


@lru_cache(maxsize=8)
def _featured(data: Data, seed: int, networks: tuple[str, ...]) -> Splits:
    training, validation, test = (
        Samples(_features(data, networks, _views(each)), each.labels)
        for each in vars(split(data, seed)).values()
    )
    return Splits(Selection(training, np.arange(len(training)), training.labels), validation, test)


def _views(samples: Samples | Selection) -> list[np.ndarray]:
    """Without copying any pixels."""
    if isinstance(samples, Selection):
        return [samples.pool.inputs[row] for row in samples.rows]
    return list(samples.inputs)


@cached(2)
def _pictures(data: Data, seed: int) -> dict[bytes, np.ndarray]:
    parts = vars(split(data, seed)).values()
    return {digest(picture): picture for each in parts for picture in _views(each)}


def _features(data: Data, networks: tuple[str, ...], pictures: list[np.ndarray]) -> np.ndarray:
    keys, columns = [digest(each) for each in pictures], []
    for network in networks:
        found = {key: _recent[network, key] for key in keys if (network, key) in _recent}
        found |= feature_store.read(data.name, network, set(keys) - set(found))
        if new := {key: each for key, each in zip(keys, pictures, strict=True) if key not in found}:
            rows = backbone(network).features(np.stack([*new.values()]), data_set(data))
            found |= zip(new, rows, strict=True)
            _recent.update({(network, key): found[key].copy() for key in [*new][-MOST_RECENT:]})
        columns.append(np.stack([found[key] for key in keys]))
    for old in [*_recent][:-MOST_RECENT]:
        del _recent[old]
    return np.hstack(columns)
