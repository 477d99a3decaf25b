"""A student's HTML, cut down to what can neither run nor load anything."""

import re
from itertools import accumulate
from string import ascii_lowercase

import nh3

MOST_CELLS = 20_000  # of a table, once its short rows are filled up
DEEPEST = 20  # tags within each other

# What only a browser can show.
ACTIVE = re.compile(r"(?i)<(script|svg|canvas|iframe|object|embed|video|audio)[\s>]")

_BOXES = re.compile(
    r"(?i)(</?)(center|details|summary|figure|figcaption|section|article|aside|header|footer|d[ldt])\b"
)
_CHINESE = "[\u3000-\u303f\u4e00-\u9fff\uff00-\uffef]"
_CHINESE_BREAK = re.compile(f"(?s)(<pre.*?</pre>)|(?<={_CHINESE})\n(?={_CHINESE})")
_TAGS = """a b blockquote br caption code del div em h1 h2 h3 h4 h5 h6 hr i img li ol p pre s strike
    strong sub sup table tbody td tfoot th thead tr u ul"""
_ATTRIBUTES = {  # what each may hold
    "a": {"href": ".*"},
    "code": {"class": "language-python"},
    "img": dict.fromkeys(("src", "alt", "width", "height", "style"), "(?s).*"),
    "ol": {"start": r"\d{1,6}"},
}
_ATTRIBUTES["td"] = _ATTRIBUTES["th"] = {
    "colspan": r"[1-9]\d?",
    "rowspan": r"[1-9]\d?",
    "style": "text-align: ?(left|right|center);?",
}
_SANITISER = nh3.Cleaner(
    tags=set(_TAGS.split()),
    attributes={"*": set()} | {tag: set(names) for tag, names in _ATTRIBUTES.items()},
    attribute_filter=lambda tag, name, value: (
        value if re.fullmatch(_ATTRIBUTES.get(tag, {}).get(name, ""), value) else None
    ),
    # Nothing is loaded. These are kept so that a warning can name them; a letter is a drive.
    url_schemes={"http", "https", "mailto", "data", "attachment", "file", *ascii_lowercase},
    link_rel=None,
)


def sanitised(page: str) -> str:
    """The HTML with only the allowed tags and attributes.

    Boxes become <div>, and a line break between Chinese characters leaves no space.
    """
    return _CHINESE_BREAK.sub(r"\1", _SANITISER.clean(_BOXES.sub(r"\1div", page)))


def too_intricate(page: str) -> bool:
    """Whether the HTML is nested too deeply, or has too large a table, for pandoc to read in time.

    The page must be sanitised, so that its tags are balanced.
    """
    slashes = re.findall(r"<(/?)(?!br|hr|img)\w", page)  # for each tag, "/" if it closes
    deepest = max(accumulate(-1 if slash else 1 for slash in slashes), default=0)
    row_widths = [
        sum(int(span or 1) for span in re.findall(r'<t[dh]\b(?:[^>]*colspan="(\d+))?', row))
        for row in page.split("<tr>")
    ]
    return deepest > DEEPEST or len(row_widths) * max(row_widths) > MOST_CELLS
