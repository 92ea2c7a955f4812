"""A lesion-sweep cell: train one network, then test it under every lesion."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import get_args

import numpy as np

from neurogauge.core.arrays import Array
from neurogauge.core.errors import InputError
from neurogauge.core.modality import Block
from neurogauge.datasets.synthetic.speech import corpus_for
from neurogauge.harness.papers.speech_pruning.tasks.lesion_sweep import Options
from neurogauge.harness.tasks.task import CellContext, CellOutput
from neurogauge.methods.speech import lesions
from neurogauge.methods.speech.elman import Weights
from neurogauge.methods.speech.network import SpeechNetwork
from neurogauge.methods.speech.streams import (
    SILENCE,
    last_word,
    mark,
    shuffle_within,
    sound,
    word_stream,
)

_PRUNING_LEVELS = (*range(0, 70, 2), *range(70, 101))
_CELL_LOSS_LEVELS = (0, 2.5, 5, 7.5, 10, 15, *range(20, 100, 10))


@dataclass(frozen=True, eq=False)
class _Speech:
    stream: Array
    units: Array


def run(cell: CellContext) -> CellOutput:
    options, network = Options.parse(cell.options, "task_options"), cell.method
    if not isinstance(network, SpeechNetwork):
        raise InputError("A lesion sweep takes 'speech-network' or a subclass, without tuning.")
    cell = replace(cell, inputs=corpus_for(cell.dataset, cell.seed).inputs())
    known = cell.inputs[cell.fold.train]
    aside = known.block("for_validation")
    with cell.timed("fit"):
        network.fit(known[~aside])
    with cell.timed("predict"):
        sentences = known.block(Block.SENTENCES)
        return _sweep(cell, network, options, sentences[~aside], sentences[aside])


def _sweep(
    cell: CellContext, network: SpeechNetwork, options: Options, trained_on: Array, set_aside: Array
) -> CellOutput:
    rng, words = np.random.default_rng([cell.seed, 1]), cell.inputs.constants["words"].tolist()

    def speak(sentences: Array, units_off: int = options.units_off) -> _Speech:
        stream = word_stream(sentences)
        return _Speech(
            stream, sound(stream, cell.inputs.constants["phonetic_codes"], units_off, rng)
        )

    sentences = np.tile(
        cell.inputs[cell.fold.tests["test"]].block(Block.SENTENCES), (options.hearings, 1)
    )
    test, validation = speak(sentences), speak(set_aside)
    controls = {"clear": speak(sentences, 0), "shuffled": speak(shuffle_within(sentences, rng))}
    can_follow = _successions(trained_on, len(words))

    def measure(speech: _Speech, perceived: Array) -> dict[str, float]:
        marks = mark(speech.stream, perceived)
        after, invented = (
            last_word(speech.stream)[marks.hallucinated],
            perceived[marks.hallucinated],
        )
        return {
            "detection": marks.detected.sum() / marks.spoken.sum(),
            "misidentification": marks.misidentified.sum() / marks.spoken.sum(),
            "hallucinations": len(invented) / options.hearings,
            "hallucinated_wont": (invented == words.index("won't")).sum() / options.hearings,
            "hallucinated_in_order": can_follow[after, invented].sum() / options.hearings,
        }

    rows, transcripts = [], []
    settings = [(*lesion, test) for lesion in _lesions(network.weights_, validation.units, rng)]
    settings += [(name, 0, network.weights_, speech) for name, speech in controls.items()]
    for lesion, level, weights, speech in settings:
        perceived = network.perceive(speech.units, weights)
        elsewhere = measure(validation, network.perceive(validation.units, weights))
        rows.append(
            {
                "test_set": "test",
                "lesion": lesion,
                "level": float(level),
                **measure(speech, perceived),
                "validation_detection": elsewhere["detection"],
                "synapse_loss": lesions.synapse_loss(network.weights_, weights),
            }
        )
        if lesion == "pruning":
            transcripts.append(perceived)
    records = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    artefacts = {"spoken": test.stream, "last_word": last_word(test.stream), "heard": transcripts}
    indices = {name: np.array(values, np.int8) for name, values in artefacts.items()}
    return CellOutput(records, {**indices, "words": np.array(words)})


def _lesions(
    intact: Weights, units: Array, rng: np.random.Generator
) -> Iterator[tuple[str, float, Weights]]:
    """Each lesion's name, its level in per cent, and the weights that it leaves."""
    for level in _PRUNING_LEVELS:
        yield "pruning", level, lesions.prune(intact, level / 100)
    for layer in get_args(lesions.Layer):
        ranked = lesions.most_active_first(intact, units, layer)
        orders = {
            "most active": ranked,
            "least active": ranked[::-1],
            "random": rng.permutation(ranked),
        }
        for choice, order in orders.items():
            for share in _CELL_LOSS_LEVELS:
                cells = order[: round(share / 100 * len(order))]
                yield f"{choice} {layer} cells", share, lesions.remove_cells(intact, layer, cells)


def _successions(sentences: Array, words: int) -> Array:
    """Whether one word is ever directly followed by another within a sentence."""
    follows = np.zeros((words, words), bool)
    inside = sentences[:, 1:] != SILENCE
    follows[sentences[:, :-1][inside], sentences[:, 1:][inside]] = True
    return follows
