"""Many paths, which the renderer draws in one call.

matplotlib's collections do the same, but take longer to be made and checked than to be drawn.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.path import Path
from matplotlib.transforms import IdentityTransform

AS_IT_IS = IdentityTransform()
SOLID, DASHED = (0, None), (0, (5, 2.2))  # an offset, and lengths in points


class Shapes(Artist):
    """Many paths, drawn as one artist.

    Each look is one value for all the paths, or one for each. Widths are in points.
    """

    def __init__(
        self,
        paths: Iterable[Any],
        fills: Any = (),
        edges: Any = (),
        widths: Any = 0,
        dashes: Sequence[Any] = (SOLID,),
        alpha: Any = None,
    ) -> None:
        super().__init__()
        self.paths = [path if isinstance(path, Path) else Path(path) for path in paths]
        colours = to_rgba_array(fills, alpha), to_rgba_array(edges, alpha)
        self.looks = *colours, np.atleast_1d(widths), dashes
        self.places: Any = None

    def at(self, places: Any, sizes: Any) -> "Shapes":
        """Use the paths as markers: put each at a place in the data, scaled to a size in points."""
        self.places, self.sizes = np.reshape(places, (-1, 2)), np.atleast_1d(sizes)
        return self

    def onto(self, ax: Axes, zorder: float = 2, clip: bool = True) -> None:
        """Add the shapes to the axes.

        Without `at`, the paths are in the data's coordinates, and the axes must be linear.
        """
        self.zorder = zorder
        self.to_screen = ax.transData
        self.bounds = ax.bbox if clip else None
        ax.add_artist(self)

    def draw(self, renderer: Any) -> None:
        """Hand all the paths to the renderer, as markers if `at` has given them places."""
        if self.places is None:  # the paths are in the data's coordinates
            to_pixels, scalings, offsets = self.to_screen, np.empty((0, 3, 3)), np.zeros((1, 2))
        else:  # each is scaled to its size, and moved to its place
            to_pixels, offsets = AS_IT_IS, self.to_screen.transform(self.places)
            scalings = renderer.points_to_pixels(self.sizes)[:, None, None] * np.eye(3)
            scalings[:, 2, 2] = 1
        if not len(offsets):
            return
        pen = renderer.new_gc()
        pen.set_clip_rectangle(self.bounds)
        geometry = to_pixels, self.paths, scalings, offsets, AS_IT_IS
        antialiased, urls = [True], [None]
        renderer.draw_path_collection(pen, *geometry, *self.looks, antialiased, urls, "screen")
