"""What a record calls its data. A bundled set has a name for code, and another for readers."""

from labkit.datasets.dataset import Dataset
from labkit.messages import text

TITLED = (
    "table1", "iris", "wine", "digits", "xor", "circles", "spirals", "gaussians",
    "sine", "bump", "step", "zigzag",
)  # fmt: skip


def data_name(name: str) -> str:
    """Any other data, such as a student's file, keeps its own name."""
    if name == "samples30":  # the lab's original table, even where a teacher has another
        return text("views.data_table1")
    return text(f"views.data_{name}") if name in TITLED else name


def data_column(data: Dataset) -> str:
    """Its name and its number of samples."""
    return f"{data_name(data.name)} ({len(data)})".strip()


def reworded(column: str) -> str:
    """Today's `data_column` for that of an older record, which has the name for code."""
    name, _, size = column.rpartition(" ")
    return f"{data_name(name)} {size}"
