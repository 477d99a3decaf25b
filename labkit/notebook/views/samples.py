"""A data set's samples, with the classes side by side, as the lab prints its table."""

from IPython.display import display

from labkit.datasets.dataset import Dataset
from labkit.messages import text
from labkit.messages.numbers import number
from labkit.notebook.markup import table_html
from labkit.notebook.records.record import Table
from labkit.training import checks

MOST_ROWS, MOST_COLUMNS = 20, 12


def samples(data: Dataset) -> None:
    """Show the samples as a table, which exports print too. Of a large set it shows a part."""
    table = sample_table(checks.dataset(data))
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
    del columns[MOST_COLUMNS:]
    rows = [
        [str(i + 1), *(number(v[i], "g") if i < len(v) else "" for _, v in columns)]
        for i in range(min(longest, MOST_ROWS))
    ]
    name = data.name or text("data.unnamed")
    caption = text("views.samples" if whole else "views.some_samples", name=name)
    return Table(caption, ["", *(heading for heading, _ in columns)], rows)
