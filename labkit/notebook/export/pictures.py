"""Pictures in a student's text: pasted ones, and files in their own folder."""

import base64
import io
from pathlib import Path, PureWindowsPath
from typing import Any
from urllib.parse import unquote

from PIL import Image, ImageOps

from labkit.notebook.export.pandoc import Node, attributes, node, words
from labkit.notebook.records.outputs import joined
from labkit.notebook.work.cells import dig

MOST_BYTES = 20_000_000
MOST_PIXELS = 50_000_000
PAGE = (16.0, 20.0)  # the largest picture, in cm
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "WEBP")


def find(url: str, attachments: dict[str, Any], folder: Path | None) -> str:
    """The picture's bytes in base64, or "". Nothing is fetched, and nothing outside is read."""
    if url.startswith("data:"):
        return url.partition(",")[2]
    if url.startswith("attachment:"):
        name = url.removeprefix("attachment:")
        bundle = dig(attachments, name) or dig(attachments, unquote(name))
        return joined(next(iter(bundle.values()), ""))
    relative = PureWindowsPath(unquote(url))  # it reads both kinds of slash, and drives
    if folder is None or relative.anchor:
        return ""
    try:
        path = folder.joinpath(*relative.parts).resolve()
        if path.is_relative_to(folder.resolve()) and path.is_file():
            with path.open("rb") as file:
                return base64.b64encode(file.read(MOST_BYTES + 1)).decode()
    except (OSError, ValueError, RuntimeError):
        pass
    return ""


def image(encoded: str, description: str = "") -> Node | None:
    """A PNG or JPEG sized for the page, or None if the bytes are not a whole picture."""
    try:
        content = base64.b64decode(encoded)
        picture = Image.open(io.BytesIO(content), formats=_FORMATS)
        if len(content) > MOST_BYTES or picture.width * picture.height > MOST_PIXELS:
            return None
        picture.load()
        kind = "jpeg" if picture.format in ("JPEG", "MPO") else "png"
        dots = max(picture.info.get("dpi", (0,))[0], 110)
        if picture.format != "PNG":  # a phone's photograph may be huge, and on its side
            upright = ImageOps.exif_transpose(picture).convert("RGB" if kind == "jpeg" else "RGBA")
            upright.thumbnail((2000, 2000))
            upright.save(buffer := io.BytesIO(), kind, quality=90)
            content, size = buffer.getvalue(), upright.size
        else:
            size = picture.size
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    width = min(2.54 * size[0] / dots, PAGE[0], PAGE[1] * size[0] / size[1])
    url = f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
    return node("Image", attributes(width=f"{float(width):.2f}cm"), words(description), [url, ""])


def is_large(item: Node) -> bool:
    """Is this a picture, and too wide to stand among words?"""
    return item["t"] == "Image" and float(dict(item["c"][0][2])["width"].removesuffix("cm")) > 3


def unpacked(picture: Node) -> tuple[str, str]:
    """What `image` made, as "png" or "jpeg" and the bytes in base64."""
    kind, encoded = picture["c"][2][0].removeprefix("data:image/").split(";base64,")
    return kind, encoded
