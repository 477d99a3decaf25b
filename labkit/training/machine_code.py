"""The training loop as machine code: compiled once for this processor, and kept in a file.

numba takes over 100 MB and a second in every process that imports it. So a child process compiles
kernel.py, and the others load the result with llvmlite alone.

`python -m labkit.training.machine_code` compiles ahead of time. Run by the owner of a shared
install, it spares every user the wait.
"""

import ctypes
import hashlib
import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path

import llvmlite
import llvmlite.binding as llvm
from filelock import FileLock
from platformdirs import user_cache_path

from labkit.files import read_whole, write_whole
from labkit.messages import LabError

HERE = Path(__file__).parent
SOURCES = ("kernel.py", "compiled.py", "machine_code.py")
ENTRY = "labkit_run_epochs"
# The type of `entry` in kernel.py. A call through it releases the GIL.
C_FUNCTION = ctypes.CFUNCTYPE(
    ctypes.c_int64, *[ctypes.c_void_p] * 2, *[ctypes.c_double] * 4, *[ctypes.c_int64] * 2
)
# The functions of the C library that compiled code may call. Every process has them.
IN_EVERY_PROCESS = ("memset", "memcpy", "memmove")
# How the names begin with which numba raises exceptions and frees arrays. The loop does neither.
NEVER_REACHED = ("numba_", "NRT_", "Py", "_Py")
DIGEST_BYTES = 32
LOCK_SECONDS = 120  # after which a process stops waiting for another, and compiles for itself


@cache
def load() -> Callable[..., int]:
    """`entry` of kernel.py, ready to be called."""
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(object_code()))
    engine.finalize_object()
    entry = C_FUNCTION(engine.get_function_address(ENTRY))
    entry.engine = engine  # type: ignore[attr-defined]  # which owns the code's memory
    return entry


def object_code() -> bytes:
    """The kept code if there is any, and otherwise new code, which is kept where that can be."""
    if code := kept_code():
        return code
    files = _files()
    with ExitStack() as held:
        # A kernel that starts while `labkit start` is compiling waits for that, and shares it.
        with suppress(OSError, NotImplementedError):  # a read-only folder, or no locks at all
            files[-1].parent.mkdir(parents=True, exist_ok=True)
            held.enter_context(FileLock(files[-1].with_suffix(".lock"), LOCK_SECONDS))
        if code := kept_code():
            return code
        code = _compile_in_a_child()
        for file in files:
            with suppress(LabError):
                write_whole(file, hashlib.sha256(code).digest() + code)
                break
        return code


def _files() -> list[Path]:
    """Where the code is kept: beside this file or, if that is read-only, in the user's cache."""
    name = f"kernel-{_fingerprint()}.bin"
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return [Path(chosen, name)]
    return [HERE / "__pycache__" / name, user_cache_path("labkit", appauthor=False) / name]


def _fingerprint() -> str:
    """A hash of all that the code depends on: its sources, LLVM and this processor.

    A USB stick or a shared disk meets many processors, and each needs its own code.
    """
    facts = [llvmlite.__version__, llvm.get_process_triple(), llvm.get_host_cpu_name(), _features()]
    sources = b"".join((HERE / name).read_bytes() for name in SOURCES)
    return hashlib.sha256(repr(facts).encode() + sources).hexdigest()[:16]


def kept_code() -> bytes:
    """The object code from an earlier compilation, or b"" if there is none.

    Damaged code would crash, so a file must match its own digest.
    """
    for file in _files():
        with suppress(OSError, LabError):
            content = read_whole(file)
            digest, code = content[:DIGEST_BYTES], content[DIGEST_BYTES:]
            if hashlib.sha256(code).digest() == digest:
                return code
    return b""


def _features() -> str:
    """The instruction sets that this processor has, as LLVM writes them."""
    try:
        return llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # some systems do not tell
        return ""


def _target_machine() -> llvm.TargetMachine:
    """This processor, with the options that numba gives LLVM for code that is loaded in memory."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(
        cpu=llvm.get_host_cpu_name(),
        features=_features(),
        opt=3,
        reloc="static" if target.name.startswith("x86") else "default",
        codemodel="jitdefault",
        jit=True,
    )


def _compile_in_a_child() -> bytes:
    """The child is given this process's path, so that it finds the same labkit and numba."""
    program = f"import sys; sys.path[:] = sys.argv[1:]; import {__spec__.name} as m; m._compile()"
    command = [sys.executable, "-c", program, *map(str, sys.path)]
    # In a session of its own, or Interrupt Kernel would end it too.
    done = subprocess.run(command, input=b"", capture_output=True, start_new_session=True)
    if done.returncode:
        complaints = done.stderr.decode(errors="replace").strip().splitlines()
        raise RuntimeError(complaints[-1] if complaints else f"exit status {done.returncode}")
    return done.stdout


def _compile() -> None:
    """Write the object code to the standard output."""
    output, sys.stdout = sys.stdout.buffer, sys.stderr  # whatever else is printed stays out of it
    from labkit.training.kernel import entry

    module = llvm.parse_assembly(entry.inspect_llvm())
    module.get_function(entry.native_name).name = ENTRY
    module.link_in(_stand_ins(module))
    output.write(_target_machine().emit_object(module))
    output.flush()


def _stand_ins(module: llvm.ModuleRef) -> llvm.ModuleRef:
    """A definition of each name that the module would look for in numba. Using one is a crash."""
    lines = ["declare void @llvm.trap()"]
    for value in [*module.functions, *module.global_variables]:
        name = value.name
        if not value.is_declaration or name.startswith("llvm.") or name in IN_EVERY_PROCESS:
            continue
        if not name.startswith(NEVER_REACHED):
            raise RuntimeError(f"the compiled loop needs {name}, which it would not find")
        if value.is_function:
            lines.append(f"define void @{name}() {{ call void @llvm.trap() unreachable }}")
        else:
            lines.append(f"@{name} = global i8 0")
    return llvm.parse_assembly("\n".join(lines))


if __name__ == "__main__":
    object_code()
