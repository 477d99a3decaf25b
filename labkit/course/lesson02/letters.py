"""Letters of 10 × 10 pixels, and a memory that stores them by Hebb's rule."""

from functools import cache
from typing import Any

import numpy as np

from labkit.core.hebb import hebb
from labkit.core.neuron import Array, sgn

SIDE = 10
PIXELS = SIDE * SIDE
PASSES = 5
NAMES = "XLPZNHEC"
_DRAWN = """
##......##  ###.......  ########..  ##########  ###.....##  ##......##  ##########  ..#######.
###....###  ###.......  #########.  ##########  ####....##  ##......##  ##########  .#########
.###..###.  ###.......  ##.....###  ......###.  ####....##  ##......##  ##........  ###.....##
..######..  ###.......  ##.....###  .....###..  ##.##...##  ##......##  ##........  ##........
...####...  ###.......  #########.  ....###...  ##.##...##  ##########  ########..  ##........
...####...  ###.......  ########..  ...###....  ##...##.##  ##########  ########..  ##........
..######..  ###.......  ##........  ..###.....  ##...##.##  ##......##  ##........  ##........
.###..###.  ##########  ##........  .###......  ##....####  ##......##  ##........  ###.....##
###....###  ##########  ##........  ##########  ##....####  ##......##  ##########  .#########
##......##  ##########  ##........  ##########  ##.....###  ##......##  ##########  ..#######.
"""
_ROWS = np.array([[list(part) for part in row.split()] for row in _DRAWN.strip().splitlines()])
# A row for each letter, with +1 for ink and −1 for paper.
LETTERS = np.where(_ROWS.swapaxes(0, 1) == "#", 1.0, -1.0).reshape(-1, PIXELS)


def store(letters: Array) -> Array:
    """(H-3) w_ij = Σ_p x_i · x_j, with w_ii = 0: the weights that store these rows of pixels."""
    w = hebb(letters, letters, bias=False).weights
    np.fill_diagonal(w, 0)
    return w


@cache
def _memory(count: int) -> Array:
    """The weights that store the first `count` letters."""
    return store(LETTERS[:count])


def recall(count: int, flipped: int, cut: int, seed: int, painted: Any = ()) -> list[Array]:
    """Damaged copies of the first `count` letters, and what each pass makes of them.

    `flipped` pixels of each are inverted, and about `cut` per cent of the weights are set to 0.
    With the same seed, raising either number only adds to the damage. `painted` holds the
    (pixel, value) pairs that the student drew, which overwrite those pixels of the first copy.
    """
    rng = np.random.default_rng(seed)
    is_cut = 100 * rng.random((PIXELS, PIXELS)) < cut
    w = np.where(is_cut, 0, _memory(count))
    shuffled_numbers = rng.random((count, PIXELS)).argsort(axis=1)  # 0 to 99, for each letter
    copies = np.where(shuffled_numbers < flipped, -LETTERS[:count], LETTERS[:count])
    for pixel, value in painted:
        copies[0, pixel] = value
    states = [copies]
    for _ in range(PASSES):
        states.append(sgn(states[-1] @ w))
    return states
