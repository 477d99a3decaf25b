"""What a record calls its data. A bundled set has a name for code, and another for readers."""

from labkit.datasets.dataset import Dataset
from labkit.messages import text

TITLED = (
    "table1", "iris", "wine", "digits", "xor", "circles", "spirals", "gaussians",
    "sine", "bump", "step", "zigzag",
)  # fmt: skip


def data_name(name: str) -> str:
    """The title of a bundled data set. Other data, such as a student's file, keeps its name."""
    if name == "samples30":  # the lab's original table, even where a teacher has another
        return text("views.data_table1")
    return text(f"views.data_{name}") if name in TITLED else name


def data_column(data: Dataset) -> str:
    """The data's name and number of samples, as a record's table shows them."""
    return f"{data_name(data.name)} ({len(data)})".strip()


def reworded(column: str) -> str:
    """An older record's data column, which has the name for code, as it is written today."""
    name, _, size = column.rpartition(" ")
    return f"{data_name(name)} {size}"
