"""The speech-perception network of Hoffman and McGlashan (1997).

"Synaptic elimination, neurodevelopment, and the mechanism of hallucinated 'voices' in
schizophrenia". An Elman network learns to name the words of a degraded stream, and so comes to
lean on the word order that its storage layer remembers.
"""

from typing import Annotated, Self

import numpy as np
from pydantic import Field
from sklearn.base import BaseEstimator

from neurogauge.core.arrays import Array
from neurogauge.core.errors import InputError
from neurogauge.core.inputs import Inputs
from neurogauge.core.modality import Block
from neurogauge.methods.params import Positive, check_params
from neurogauge.methods.speech import elman
from neurogauge.methods.speech.streams import SILENCE, sound, with_silence, word_stream

_UpToAThousand = Annotated[int, Field(ge=1, le=1000)]
_BelowOne = Annotated[float, Field(ge=0, lt=1)]


class SpeechNetwork(BaseEstimator):
    """An Elman network that learns to name the words of degraded speech.

    It reads the block `sentences` and the constants `phonetic_codes` and `output_codes`. Where the
    paper is silent, the defaults make the intact network behave like the paper's.

    Parameters
    ----------
    hidden : int
        The number of hidden cells, and of storage cells.
    passes : int
        How often the training sentences are heard.
    units_off : int
        The active inputs that are switched off in each training word.
    learning_rate : float
        The size of each backpropagation step.
    margin : float
        A word is heard only if half the squared distance to the next word is this much more.
    training_pauses : int
        The null inputs after each training sentence. Their target is silence.
    initial_weight : float
        Weights start uniform within this distance of zero.
    random_state : int or None
        Draws the first weights, the order of the sentences and their degradation.
    threshold : float
        A word is heard only if the mean activation of its features reaches this.

    Examples
    --------
    >>> from neurogauge import Inputs
    >>> import numpy as np
    >>> codes = {"phonetic_codes": np.eye(3), "output_codes": np.eye(3)}
    >>> sentences = Inputs.of(sentences=np.array([[0, 1, 2]] * 20), constants=codes)
    >>> network = SpeechNetwork(units_off=0, learning_rate=0.5, random_state=0).fit(sentences)
    >>> network.perceive(np.eye(3, dtype=bool)).tolist()
    [0, 1, 2]
    """

    def __init__(
        self,
        hidden: _UpToAThousand = 40,
        passes: _UpToAThousand = 60,
        units_off: Annotated[int, Field(ge=0, le=25)] = 2,
        learning_rate: Positive = 0.025,
        margin: _BelowOne = 0.0,
        training_pauses: Annotated[int, Field(ge=0, le=20)] = 1,
        initial_weight: float = 0.5,
        random_state: int | None = None,
        threshold: _BelowOne = 0.68,
    ) -> None:
        self.hidden = hidden
        self.passes = passes
        self.units_off = units_off
        self.learning_rate = learning_rate
        self.margin = margin
        self.training_pauses = training_pauses
        self.initial_weight = initial_weight
        self.random_state = random_state
        self.threshold = threshold

    def fit(self, X: Inputs, y: Array | None = None) -> Self:
        """Each pass has the sentences in a new order, and every word degraded anew."""
        check_params(self)
        sentences, rng = X.block(Block.SENTENCES), np.random.default_rng(self.random_state)
        phonetic, self.codes_ = X.constants["phonetic_codes"], X.constants["output_codes"] * 1.0
        if len(phonetic) != len(self.codes_):
            raise InputError("Every word needs both a phonetic code and an output code.")
        targets, size = with_silence(self.codes_), self.hidden
        shapes = (phonetic.shape[1], size), (size, size), (size, targets.shape[1])
        weights = elman.Weights(*(self.initial_weight * rng.uniform(-1, 1, s) for s in shapes))
        order = np.concatenate([rng.permutation(len(sentences)) for _ in range(self.passes)])
        stream = word_stream(sentences[order], self.training_pauses)
        units = sound(stream, phonetic, self.units_off, rng)
        self.weights_ = elman.train(weights, units, stream, targets, self.learning_rate)
        return self

    def perceive(self, units: Array, weights: elman.Weights | None = None) -> Array:
        """The word heard at each step of input, or `SILENCE`. `weights` may be lesioned ones."""
        weights = weights or self.weights_
        if units.shape[1:] != (width := len(weights.input_to_hidden),):
            raise InputError(f"Each step needs {width} input units, as from `streams.sound`.")
        output, _, _ = elman.listen(weights, units)
        return best_fit(output, self.codes_, self.margin, self.threshold)


def best_fit(output: Array, codes: Array, margin: float, threshold: float = 0.0) -> Array:
    """The word whose code is nearest to each output, or `SILENCE` if it is no clear fit.

    Its features' mean activation must reach `threshold`, and half the squared distance to the
    next word must be `margin` more than to it.
    """
    overlap, sizes = output @ codes.T, codes.sum(axis=1)
    fit = overlap - sizes / 2
    steps, best = np.arange(len(fit)), fit.argmax(axis=1)
    highest, fit[steps, best] = fit[steps, best], -np.inf
    distinct = highest - fit.max(axis=1) >= margin
    strong = overlap[steps, best] / sizes[best] >= threshold
    return np.where(distinct & strong, best, SILENCE)
