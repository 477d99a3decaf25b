"""The exercises of 01_neuron."""

import numpy as np

from labkit.core.neuron import logistic, net, step, tanh
from labkit.course.shared.mistakes import UNEQUAL_LENGTHS, sample_and_weights
from labkit.notebook.exercises.exercise import Exercise, Mistake

EXERCISES = [
    Exercise(
        "net",
        sample_and_weights,
        net,
        [
            Mistake("lesson01.no_bias", lambda x, w: net(x, [0, *w[1:]])),
            Mistake("lesson01.bias_subtracted", lambda x, w: net(x, [-w[0], *w[1:]])),
            Mistake("lesson01.bias_last", lambda x, w: net(x, np.roll(w, 1))),
            Mistake("lesson01.weights_shifted", lambda x, w: net(x, [0, *w[:-1]])),
            Mistake("lesson01.weights_shifted", lambda x, w: net(x, [w[0], *w[:-1]])),
            Mistake("shared.not_summed", lambda x, w: w[0] + w[1:] * x),
            Mistake("shared.not_summed", lambda x, w: w * [1, *x]),
        ],
        edge_cases=[(np.array([2.0, 1]), np.array([-1, 1, 1.5]))],  # the lesson's example
        may_change=(0,),
        errors=UNEQUAL_LENGTHS,
    ),
    Exercise(
        "sigmoid",
        lambda rng: (rng.uniform(-5, 5, rng.integers(2, 7)).round(1),),
        logistic,
        [
            Mistake("lesson01.exponent_sign", lambda nets: logistic(-nets)),
            Mistake("lesson01.brackets", lambda nets: 1 + np.exp(-nets)),
            Mistake("lesson01.minus_in_denominator", lambda nets: 1 / (1 - np.exp(-nets))),
            Mistake("lesson01.other_function", tanh),
            Mistake("lesson01.other_function", step),
        ],
        edge_cases=[(np.array([-2.0, 0.0, 2.0]),), (np.array([-40.0, 40.0]),)],
        tolerance=1e-4,  # a sigmoid that clips its net input at ±10 is right too
        may_change=(0,),
        errors={"Python scalars|truth value": "lesson01.whole_array"},
    ),
]
