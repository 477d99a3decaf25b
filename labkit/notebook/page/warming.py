"""Does a first kernel's slow work ahead of it, while the student reads the welcome page.

The server extension runs this module in a process of its own. After the first time it ends at once.
"""

from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

from labkit.training import machine_code

# On their first import Python compiles these and what they need, and matplotlib lists the fonts.
FIRST_IMPORTS = ("ipykernel.kernelapp", "labkit.course.calls")

if __name__ == "__main__" and not machine_code.kept_code():
    with ThreadPoolExecutor(1) as beside:
        beside.submit(machine_code.object_code)  # if it fails, the kernel will say why
        for name in FIRST_IMPORTS:
            import_module(name)
