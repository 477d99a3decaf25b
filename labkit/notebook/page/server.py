"""A Jupyter Server extension, switched on by installing labkit.

It keeps labkit notebooks whole through `Keeper`, and gives the plugin its settings and words.
It leaves other notebooks alone. Its second part, `labkit.serving`, sets up a course folder.
"""

from typing import Any

from labkit.datasets.reader.table_file import MAX_BYTES
from labkit.export import dialect
from labkit.messages import LANGUAGES, speaking, text
from labkit.messages.wording import PLAIN_SIGNS
from labkit.notebook.page.idle_kernels import IdleKernels
from labkit.notebook.page.keeper import Keeper
from labkit.storage.ipynb import Json


def _undelayed(connection: Any) -> type:
    """A subclass of Jupyter's connection to a kernel that sends each message at once.

    A move of a slider is answered by several small messages. By default TCP holds back all but the
    first until the browser acknowledges it, which takes about 40 ms.
    """

    class Undelayed(connection):
        def connect(self) -> Any:
            self.websocket_handler.set_nodelay(True)
            return super().connect()

    return Undelayed


def _words(lang: str) -> dict[str, str]:
    """The texts that the plugin shows in the page, in that language."""
    with speaking(lang):
        return {
            "asleep": text("page.asleep"),
            "run": text("page.run"),
            "tooLarge": text("page.too_large", megabytes=MAX_BYTES // 10**6),
            "useCover": text("page.use_cover", label="{label}"),
            "fullWidth": text("checks.full_width", line="{line}", sign="{sign}", plain="{plain}"),
            "displaced": text("page.displaced_kept"),
            "unsaved": text("page.unsaved"),
            "placeholder": text("lesson.answer_here"),
        }


def _load_jupyter_server_extension(server: Any) -> None:
    """Start labkit's part in a Jupyter server, and give the page's plugin its settings."""
    if not hasattr(server.contents_manager, "atomic_writing"):
        return  # its notebooks are not files, so they have no journals
    Keeper(server)
    IdleKernels(server).start()
    settings = server.web_app.settings
    # An uploaded table is one message, and over 10 MB tornado would drop the connection silently.
    settings.setdefault("websocket_max_message_size", 2 * MAX_BYTES)
    connection = "kernel_websocket_connection_class"
    settings[connection] = _undelayed(settings[connection])
    settings.setdefault("page_config_data", {})["labkit"] = {
        "root": server.contents_manager.root_dir,
        "uploadLimit": MAX_BYTES,
        "dialect": dialect.FOR_THE_PAGE,
        "plainSigns": PLAIN_SIGNS,
        "words": {lang: _words(lang) for lang in LANGUAGES},
    }


def _jupyter_server_extension_points() -> list[Json]:
    return [{"module": __name__}, {"module": "labkit.serving.extension"}]
