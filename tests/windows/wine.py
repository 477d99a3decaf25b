"""A Chinese Windows under Wine: code page 936, and a user called 张三.

Wine 8 lacks a few things that Windows has. They are mended here, in the test's own copy of the
program, and never in the zip.
"""

import os
import shutil
import subprocess
import zipfile
from pathlib import Path

USER = "张三"

# Rust's standard library draws its random numbers from this DLL.
FORWARDER = "LIBRARY bcryptprimitives\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"
SITE_CUSTOMIZE = """
import _winapi, os

del _winapi.CopyFile2  # Wine lacks it, and shutil can do without

def note_address(address):  # in place of the default browser
    with open("C:/opened.txt", "a", encoding="utf-8") as file:
        print(address, file=file)

os.startfile = note_address
"""


class Windows:
    def __init__(self, folder):
        self.folder = folder
        self.drive = folder / "prefix" / "drive_c"
        self.home = self.drive / "users" / USER
        self.environment = {
            "PATH": os.defpath,
            "HOME": str(folder),
            "USER": USER,
            "LOCPATH": str(folder),
            "LC_ALL": "zh_CN.UTF-8",
            "WINEPREFIX": str(folder / "prefix"),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree,mshtml,winemenubuilder.exe=",
        }
        if not self.drive.exists():
            folder.mkdir(parents=True, exist_ok=True)
            locale = ["localedef", "-f", "UTF-8", "-i", "zh_CN", folder / "zh_CN.UTF-8"]
            subprocess.run(locale, check=True)
            self.run("winecfg", "-v", "win10")
            (self.home / "Downloads").unlink()  # a link to the home folder, outside drive C
            (self.home / "Downloads").mkdir()
            (folder / "forwarder.def").write_text(FORWARDER, encoding="ascii")
            dll = self.drive / "windows/system32/bcryptprimitives.dll"
            link = ["ld", "-m", "i386pep", "--dll", "-e", "0", "-o", dll, folder / "forwarder.def"]
            subprocess.run(link, check=True)

    def path(self, path):
        """As Windows writes it."""
        drive, *parts = path.relative_to(self.drive.parent).parts
        return "\\".join([f"{drive[-1].upper()}:", *parts])

    def plug_in_a_stick(self):
        """An empty drive E:, which Windows calls removable."""
        stick, link = self.drive.with_name("drive_e"), self.drive.with_name("dosdevices") / "e:"
        shutil.rmtree(stick, ignore_errors=True)
        stick.mkdir()
        link.unlink(missing_ok=True)
        link.symlink_to(stick)
        self.run("reg", "add", r"HKLM\Software\Wine\Drives", "/v", "e:", "/d", "floppy", "/f")
        self.switch_off()
        return stick

    def unzip(self, archive, folder):
        shutil.rmtree(folder, ignore_errors=True)
        with zipfile.ZipFile(archive) as opened:
            opened.extractall(folder)
        (folder / "app/DLLs/_wmi.pyd").unlink()  # platform.py would hang in Wine's WMI
        (folder / "app/Lib/sitecustomize.py").write_text(SITE_CUSTOMIZE, encoding="utf-8")

    def start(self, *command, cwd=None, **variables):
        """Windows' Python under Wine needs its output in a pipe."""
        words = [self.path(word) if isinstance(word, Path) else word for word in command]
        return subprocess.Popen(
            [shutil.which("wine"), *words],
            env=self.environment | variables,
            cwd=cwd or self.folder,
            stdin=subprocess.PIPE,  # Windows takes NUL for a terminal, and labkit would ask
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )

    def run(self, *command, **options):
        """The exit status, and what was printed."""
        process = self.start(*command, **options)
        output, _ = process.communicate(timeout=1800)
        return process.returncode, output.decode("gbk", errors="replace")

    def opened(self):
        """The addresses that the default browser was asked to open."""
        file = self.drive / "opened.txt"
        return file.read_text(encoding="utf-8").split() if file.exists() else []

    def switch_off(self):
        """End every program in this prefix, and no other."""
        subprocess.run([shutil.which("wineserver"), "-k"], env=self.environment)
        subprocess.run([shutil.which("wineserver"), "-w"], env=self.environment)
        (self.drive / "opened.txt").unlink(missing_ok=True)
