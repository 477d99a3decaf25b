"""Plain `jupyter lab` gets the course's settings in a course folder, and in no other."""

import json
import re
import urllib.request

from browser import Lab, until

from labkit.cli import main
from labkit.handout.folder import init
from labkit.handout.servers import is_served
from labkit.messages import text


def fetch(lab, path):
    """The address that it leads to, and the text there."""
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    request = urllib.request.Request(lab.url + path, None, {"Authorization": f"token {lab.token}"})
    with direct.open(request) as response:
        return response.url.removeprefix(lab.url), response.read().decode()


def first_page(lab):
    address, html = fetch(lab, "/")
    config = re.search(r'(?s)id="jupyter-config-data".*?>(.*?)</script>', html)[1]
    return address.rstrip("?"), json.loads(config)


def locale(lab):
    setting = fetch(lab, "/lab/api/settings/@jupyterlab/translation-extension:plugin")[1]
    return json.loads(setting)["settings"].get("locale")


def test_a_course_folder_opens_on_its_welcome_page_in_its_language(tmp_path):
    init(tmp_path, "zh")
    with Lab(None, tmp_path) as lab:
        address, config = first_page(lab)
        assert address == "/lab/tree/00_welcome.ipynb" and locale(lab) == "zh_CN"
        assert {"comm_msg", "kernel_info_request"} <= set(config["untracked_message_types"])
        assert is_served(tmp_path)


def test_a_course_folders_kernels_are_encrypted(tmp_path):
    init(tmp_path, "en")
    with Lab(None, tmp_path) as lab:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        direct.open(f"{lab.url}/api/kernels?token={lab.token}", b"{}").close()
        (connection,) = (lab.home / "runtime").glob("kernel-*.json")
        assert "curve_publickey" in json.loads(connection.read_bytes())


def test_options_that_were_given_are_kept(tmp_path):
    init(folder := tmp_path / "work", "zh")
    lab = Lab(None, folder)
    lab.options = ["--LabApp.default_url=/doc", f"--LabApp.user_settings_dir={tmp_path / 'mine'}"]
    with lab:
        assert first_page(lab)[0] == "/doc" and locale(lab) is None


def test_another_folder_is_left_alone_though_a_course_in_it_is_guarded(tmp_path, capsys):
    (tmp_path / "01_notes.ipynb").write_bytes(b"{}")
    init(folder := tmp_path / "labkit-work", "zh")
    with Lab(None, tmp_path) as lab:
        address, config = first_page(lab)
        assert address == "/lab" and locale(lab) is None
        assert "comm_msg" not in config["untracked_message_types"]
        assert sorted(path.name for path in tmp_path.iterdir()) == ["01_notes.ipynb", folder.name]
        assert main(["update", str(folder)]) == 0

        lab.api("contents/labkit-work/01_neuron.ipynb")
        until(lambda: is_served(folder), "the server's note")
        assert main(["update", str(folder), "--lang", "en"]) == 1
        assert text("cli.close_first", path=folder) in capsys.readouterr().err
    assert main(["update", str(folder)]) == 0
