"""Writing a cover's fields into the setup cell."""

import json
import re
from collections.abc import Mapping

_VALUE = r"""("(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*'|[\w.]+)"""


def with_fields(source: str, fields: Mapping[str, str]) -> str:
    """The cell's code with those keyword arguments set, where it has them."""

    def filled(found: re.Match[str]) -> str:
        return found[1] + json.dumps(fields[found[2]], ensure_ascii=False)

    return re.sub(rf"\b(({'|'.join(fields)}) *= *){_VALUE}", filled, source)
