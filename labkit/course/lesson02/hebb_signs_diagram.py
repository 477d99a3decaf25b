"""The four cases of Hebb's rule for signals of ±1."""

from matplotlib.figure import Figure

from labkit.course.shared.kit import INK, NEGATIVE, POSITIVE, text

SIZE = (9.2, 1.5)
CAPTION = "lesson02.signs_caption"


def draw(figure: Figure) -> None:
    cases = ((1, 1), (-1, -1), (1, -1), (-1, 1))
    for ax, (x, y) in zip(figure.subplots(1, 4), cases, strict=True):
        colour = POSITIVE if x == y else NEGATIVE
        ax.set(xlim=(-0.5, 1.5), ylim=(-1, 1))
        ax.set_axis_off()
        head = {"arrowstyle": "-|>", "color": colour, "linewidth": 4 if x == y else 1}
        ax.annotate("", (0.82, 0), (0.18, 0), arrowprops=head)
        for place, name, signal in ((0, "$x_i$", x), (1, "$y$", y)):
            fill, ink = (INK, "white") if signal > 0 else ("white", INK)
            ax.plot(place, 0, "o", markersize=28, mfc=fill, mec=INK)
            ax.text(place, 0, f"${signal:+}$", color=ink, ha="center", va="center", size=11)
            ax.text(place, 0.45, name, ha="center", size=12)
        change = rf"$\Delta w_i={'+' if x == y else '-'}\eta$"
        ax.text(0.5, -0.7, change, color=colour, ha="center", size=12)
        ax.set_title(text("lesson02.agree" if x == y else "lesson02.disagree"), size=10)
