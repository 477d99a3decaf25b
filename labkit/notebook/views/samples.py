"""A data set's samples, with the classes side by side, as the lab prints its table."""

from IPython.display import display

from labkit.core.neuron import Array
from labkit.datasets.dataset import Dataset
from labkit.messages import text
from labkit.messages.numbers import number
from labkit.storage.markup import table_html
from labkit.storage.record import Table
from labkit.training import checks

MOST_ROWS, MOST_COLUMNS = 20, 12
MOST_LISTED = 48  # samples, one below the other


def samples(data: Dataset) -> None:
    """Show the samples as a table, which exports print too. Of a large set it shows a part."""
    show_table(sample_table(checks.dataset(data)))


def show_table(table: Table) -> None:
    """Display the table, with its cells in the output's metadata for the exports."""
    exported = {"caption": table.caption, "facts": [table.header, *table.rows]}
    display({"text/html": table_html(table)}, raw=True, metadata={"labkit": exported})


def sample_table(data: Dataset) -> Table:
    """The samples with the classes side by side, or as much of them as fits."""
    columns = _columns(data)
    longest = max(len(values) for _, values in columns)
    whole = len(columns) <= MOST_COLUMNS and longest <= MOST_ROWS
    fits_as_list = len(data) <= MOST_LISTED and len(data.features) < MOST_COLUMNS
    if not whole and data.classes and fits_as_list:
        return _one_below_the_other(data)
    del columns[MOST_COLUMNS:]
    rows = []
    for i in range(min(longest, MOST_ROWS)):
        cells = [number(values[i], "g") if i < len(values) else "" for _, values in columns]
        rows.append([str(i + 1), *cells])
    name = data.name or text("data.unnamed")
    caption = text("views.samples" if whole else "views.some_samples", name=name)
    return Table(caption, ["", *(heading for heading, _ in columns)], rows)


def _columns(data: Dataset) -> list[tuple[str, Array]]:
    """A heading and values for each feature of each class, or for each feature and target."""
    if not data.classes:
        features = list(zip(data.features, data.X.T, strict=True))
        return features + [(text("plots.target"), values) for values in data.targets.T]
    return [
        (text("views.class_feature", name=name, feature=feature), values)
        for k, name in enumerate(data.classes)
        for feature, values in zip(data.features, data.X[data.y == k].T, strict=True)
    ]


def _one_below_the_other(data: Dataset) -> Table:
    """A table with a row for each sample, for a small set whose classes do not fit side by side."""
    rows = [
        [str(index), *(number(value, "g") for value in x), data.classes[y]]
        for index, (x, y) in enumerate(zip(data.X, data.y, strict=True), start=1)
    ]
    caption = text("views.samples", name=data.name or text("data.unnamed"))
    return Table(caption, ["", *data.features, text("views.class")], rows)
