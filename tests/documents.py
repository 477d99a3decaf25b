"""What a reader finds in an exported document, read by other libraries than those that wrote it."""

import io
import re
import zipfile
from html import unescape
from xml.etree import ElementTree

from pypdf import PdfReader

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"


def part(docx, name="word/document.xml"):
    return zipfile.ZipFile(io.BytesIO(docx)).read(name).decode()


def shown(content, to):
    """The document's text, without white space."""
    if to == "pdf":
        plain = "".join(page.extract_text() for page in PdfReader(io.BytesIO(content)).pages)
    elif to == "docx":
        tags = ElementTree.fromstring(part(content)).iter()
        plain = "".join(tag.text or "" for tag in tags if tag.tag.endswith("}t"))
    else:
        plain = unescape(re.sub("<[^>]*>", "", content.decode().partition("<body>")[2]))
    return squeezed(plain)


def squeezed(plain):
    return "".join(plain.replace("\u200b", "").split())


def pictures_in(content, to):
    if to == "pdf":
        return sum(len(page.images) for page in PdfReader(io.BytesIO(content)).pages)
    return part(content).count("<pic:pic") if to == "docx" else content.count(b"<img ")
