"""Pictures in a student's work: pasted ones, files in their own folder, and outputs."""

import base64
import copy
import io
import re
import zlib
from functools import partial
from html import unescape
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

from PIL import Image, ImageOps

from labkit.export.pandoc import Node, attributes, node, words
from labkit.reading.work import Work
from labkit.storage.ipynb import Json, dig, joined

MOST_BYTES = 20_000_000
MOST_PIXELS = 50_000_000
# Lengths on the page are in CSS pixels, 96 to the inch, as in a student's <img width="100">.
PAGE = (605, 756)  # the largest picture: 16 by 20 cm
LARGE = 113  # 3 cm
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "WEBP")
_SVG_DOTS = 192
_SVG_PAGE = """#set page(width: auto, height: auto, margin: 0pt)
#context {
  let (width, height) = measure(image("picture.svg"))
  image("picture.svg", width: width * calc.min(1, 16cm / width, 20cm / height))
}"""
# What leads up to a picture's address, and the address.
_ADDRESS = re.compile(
    r"""(!\[[^\]\n]*\]\(\s*<|<img\s[^<>]*?src\s*=\s*["'])([^"'<>\n]+)
      | (!\[[^\]\n]*\]\(\s*|<img\s[^<>]*?src\s*=\s*|^\[[^\]\n]+\]:[ ]*)
        ((?:[^\s()<>]|\([^\s()]*\))+)""",
    re.VERBOSE | re.MULTILINE | re.IGNORECASE,
)


def find(url: str, attachments: Json, folder: Path | None) -> str:
    """The picture at an address in a cell, in base64 or as SVG; "" if it is not there.

    Nothing is fetched, and nothing outside `folder` is read.
    """
    if url.startswith("data:"):
        return unquote(url.partition(",")[2])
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


def image(
    encoded: str,
    description: str = "",
    size: dict[str, str] | None = None,
    room: tuple[int, int] = PAGE,
) -> Node | None:
    """A PNG or JPEG sized for the page, or None if the bytes are not a whole picture.

    `size` holds the attributes of its <img>, and `room` the largest width and height.
    """
    try:
        content = encoded.encode() if "<" in encoded[:100] else base64.b64decode(encoded)
        is_svg = content.lstrip(b"\xef\xbb\xbf \r\n\t").startswith(b"<")
        if is_svg:
            # Its words would be lost to a search, and to a screen reader.
            lettering = re.findall(r"<(?:text|tspan)\b[^<>]*>([^<>]+)", content.decode())
            description = " ".join([description, *map(unescape, lettering[:50])]).strip()
            content = _from_svg(content)
        picture = Image.open(io.BytesIO(content), formats=_FORMATS)
        if len(content) > MOST_BYTES or picture.width * picture.height > MOST_PIXELS:
            return None
        picture.load()
        kind = "jpeg" if picture.format in ("JPEG", "MPO") else "png"
        dots = _SVG_DOTS if is_svg else max(picture.info.get("dpi", (0,))[0], 110)
        if picture.format == "PNG":
            pixels = picture.size
        else:
            content, pixels = _upright_and_small(picture, kind)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    width = _width_on_page(pixels, dots, size or {}, room)
    url = f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
    return node("Image", attributes(width=str(max(round(width), 1))), words(description), [url, ""])


def _upright_and_small(picture: Image.Image, kind: str) -> tuple[bytes, tuple[int, int]]:
    """The picture saved again as "jpeg" or "png", and its new width and height.

    A phone's photograph may be huge, and on its side.
    """
    upright = ImageOps.exif_transpose(picture).convert("RGB" if kind == "jpeg" else "RGBA")
    upright.thumbnail((2000, 2000))
    buffer = io.BytesIO()
    upright.save(buffer, kind, quality=90)
    return buffer.getvalue(), upright.size


def _width_on_page(
    pixels: tuple[int, int], dots_per_inch: float, size: dict[str, str], room: tuple[int, int]
) -> float:
    """The width that the <img> asks for, or else the picture's own, but no more than fits."""
    across, down = pixels
    most_width, most_height = room
    shape = across / down
    wanted = _asked(size, shape) or 96 * across / dots_per_inch
    return min(wanted, most_width, most_height * shape)


def is_large(item: Node) -> bool:
    """Whether the node is a picture, and too wide to stand among words."""
    return item["t"] == "Image" and width_of(item) > LARGE


def width_of(picture: Node) -> int:
    """The width of a node that `image` made, in CSS pixels."""
    (_, _, pairs), _, _ = picture["c"]
    return int(dict(pairs)["width"])


def address_of(picture: Node) -> str:
    """The data: address that holds the whole picture."""
    _, _, (address, _) = picture["c"]
    return address


def unpacked(picture: Node) -> tuple[str, str]:
    """What `image` made, as "png" or "jpeg" and the bytes in base64."""
    kind, encoded = address_of(picture).removeprefix("data:image/").split(";base64,")
    return kind, encoded


def self_contained(work: Work, folder: Path) -> Json:
    """A copy of the notebook that holds the pictures which it took from its folder."""

    def embed(attachments: Json | None, found: re.Match[str]) -> str:
        """Replace the address of a picture's file by that of a copy inside the notebook."""
        start, url = filter(None, found.groups())
        if ":" in url:  # it is no file of the folder's
            return found[0]
        picture = image(find(url, {}, folder))
        if not picture:
            return found[0]
        if attachments is None:  # an output can have none
            return start + address_of(picture)
        kind, encoded = unpacked(picture)
        name = f"file-{zlib.crc32(encoded.encode()):08x}.{kind}"
        attachments[name] = {f"image/{kind}": encoded}
        return f"{start}attachment:{name}"

    nb = copy.deepcopy(work.notebook)
    for cell, saved in zip(work.cells, nb["cells"], strict=True):
        attachments = dig(saved, "attachments")
        if cell.kind == "markdown" and _ADDRESS.search(cell.source):
            own = None if saved.get("cell_type") == "code" else attachments
            saved["source"] = _ADDRESS.sub(partial(embed, own), joined(saved["source"]))
            if attachments:
                saved["attachments"] = attachments
        for data in (dig(output, "data") for output in dig(saved, "outputs", kind=list)):
            for form in data.keys() & {"text/html", "text/markdown"}:
                data[form] = _ADDRESS.sub(partial(embed, None), joined(data[form]))
    return nb


def _from_svg(svg: bytes) -> bytes:
    """The SVG as a PNG, in which nothing can run or load.

    One with embedded HTML raises ValueError, since typst would leave that part blank.
    """
    from labkit.export import typst  # which a notebook's first cell must not wait for

    if len(svg) > MOST_BYTES or b"<foreignObject" in svg:
        raise ValueError("svg")
    with typst.scratch() as root:
        (root / "picture.svg").write_bytes(svg)
        try:
            return typst.run(_SVG_PAGE, root, format="png", ppi=_SVG_DOTS)
        except typst.Error as error:
            raise ValueError("svg") from error


def _asked(size: dict[str, str], shape: float) -> float:
    """The width that an <img> asks for by its width, its height or its style; or 0."""
    style = dict(re.findall(r"(?<![\w-])(width|height) *:([^;]+)", size.get("style", "")))
    for side, scale in (("width", 1), ("height", shape)):
        given = (size | style).get(side, "").strip()
        if length := re.fullmatch(r"(\d{1,5}(?:\.\d+)?)(px|%)?", given):
            amount, unit = length.groups()
            if unit == "%":
                page_width, _ = PAGE
                return float(amount) * (page_width / 100)
            return float(amount) * scale
    return 0
