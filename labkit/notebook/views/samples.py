"""A data set's samples, with the classes side by side, as the lab prints its table."""

from IPython.display import display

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
    columns = [
        (text("views.class_feature", name=name, feature=feature), values)
        for k, name in enumerate(data.classes)
        for feature, values in zip(data.features, data.X[data.y == k].T, strict=True)
    ] or [
        *zip(data.features, data.X.T, strict=True),
        *((text("plots.target"), values) for values in data.targets.T),
    ]
    longest = max(len(values) for _, values in columns)
    whole = len(columns) <= MOST_COLUMNS and longest <= MOST_ROWS
    if (
        not whole
        and data.classes
        and len(data) <= MOST_LISTED
        and len(data.features) < MOST_COLUMNS
    ):
        return _one_below_the_other(data)
    del columns[MOST_COLUMNS:]
    rows = [
        [str(i + 1), *(number(v[i], "g") if i < len(v) else "" for _, v in columns)]
        for i in range(min(longest, MOST_ROWS))
    ]
    name = data.name or text("data.unnamed")
    caption = text("views.samples" if whole else "views.some_samples", name=name)
    return Table(caption, ["", *(heading for heading, _ in columns)], rows)


def _one_below_the_other(data: Dataset) -> Table:
    """For a small set whose classes do not fit side by side."""
    rows = [
        [str(index), *(number(value, "g") for value in x), data.classes[y]]
        for index, (x, y) in enumerate(zip(data.X, data.y, strict=True), start=1)
    ]
    caption = text("views.samples", name=data.name or text("data.unnamed"))
    return Table(caption, ["", *data.features, text("views.class")], rows)
