"""`labkit mark --port` serves the page on that port, or says why it cannot."""

import asyncio
import socket

import pytest
from wording import saying

from labkit.cli import main
from labkit.marking.page.server import Session, listen
from labkit.messages import text

pytestmark = pytest.mark.usefixtures("pdfs")


def test_the_page_takes_the_port_that_is_asked_for_and_no_other(office, report, capsys):
    office.put("a.ipynb", report())
    office.grade()
    mark = ["mark", str(office.out), "--no-browser", "--port"]
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        assert main([*mark, str(port)]) == 1
        assert saying("marking.port_taken", port=port).search(capsys.readouterr().err)
    assert main([*mark, "70000"]) == 1
    assert text("marking.no_such_port", port=70000, last=65535) in capsys.readouterr().err

    async def address():
        server, found = listen(Session(office.out, "Teacher"), port)
        socket.create_connection(("127.0.0.1", port)).close()
        server.stop()
        return found

    assert asyncio.run(address()).startswith(f"http://127.0.0.1:{port}/")
