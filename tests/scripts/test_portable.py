"""Only harness/system assumes an operating system."""

import ast
import subprocess
import sys

import pytest

import made

SOURCE = made.ROOT / "workflow" / "eegleak"
ADAPTER = SOURCE / "harness" / "system"
# Files that do not keep to this yet.
EXEMPT = {"files/seen_files.py"}

MODULES = {"fcntl", "grp", "posix", "pty", "pwd", "resource", "syslog", "termios", "tty"}
OF_OS = {
    *("fork", "forkpty", "register_at_fork", "killpg", "setsid", "setpgid", "getpgid", "wait4"),
    *("getuid", "geteuid", "getgid", "chown", "mkfifo", "symlink", "statvfs", "sysconf", "uname"),
    *("nice", "getloadavg", "sched_getaffinity", "sched_setaffinity", "O_NONBLOCK", "O_PATH"),
}
OF_SIGNAL = {
    *("SIGKILL", "SIGHUP", "SIGQUIT", "SIGALRM", "SIGCHLD", "SIGPIPE", "SIGSTOP", "SIGUSR1"),
    *("SIGUSR2", "SIGWINCH", "alarm", "pause", "setitimer", "pthread_sigmask"),
}
NAMES = {*MODULES, *(f"os.{name}" for name in OF_OS), *(f"signal.{name}" for name in OF_SIGNAL)}
NAMES |= {"symlink_to", "start_new_session", "process_group", "preexec_fn", "pass_fds"}
FOLDERS = ("/proc", "/dev/", "/sys/", "/tmp", "/bin/", "/usr/", "/etc/")


def posix_only(code):
    """What the code uses that Windows or macOS lacks."""
    used = set()
    for node in ast.walk(ast.parse(code)):
        match node:
            case ast.Import(names):
                used |= {alias.name for alias in names}
            case ast.ImportFrom(module, names):
                used |= {module, *(f"{module}.{alias.name}" for alias in names)}
            case ast.Attribute(ast.Name("os" | "signal" as module), name):
                used.add(f"{module}.{name}")
            case ast.Attribute(attr=name) | ast.keyword(arg=name) if name not in MODULES:
                used.add(name)
            case ast.Constant(str(text)) if text.startswith(FOLDERS):
                yield text
            case ast.List([ast.Constant("sh" | "bash" as shell), *_]):
                yield shell
    yield from used & NAMES


@pytest.mark.parametrize(
    "code",
    [
        "import fcntl",
        "from os import fork",
        "os.kill(1, signal.SIGKILL)",
        "Popen(words, start_new_session=True)",
        "path.symlink_to(other)",
        "open(f'/proc/{pid}')",
        "run(['sh', '-c', line])",
    ],
)
def test_what_is_not_portable_is_noticed(code):
    assert len(list(posix_only(code))) == 1


def test_nothing_outside_the_adapter_assumes_posix():
    found = {
        name: used
        for file in SOURCE.rglob("*.py")
        if not file.is_relative_to(ADAPTER)
        if (name := file.relative_to(SOURCE).as_posix()) not in EXEMPT
        if (used := list(posix_only(file.read_bytes())))
    }
    assert found == {}


def test_the_adapter_can_be_imported_where_it_cannot_run():
    code = f"""
import concurrent.futures.thread, ctypes, os, random, signal, subprocess, sys
sys.modules.update(dict.fromkeys({MODULES - {"posix"}}))
for module, names in ((os, {OF_OS}), (signal, {OF_SIGNAL})):
    for name in names:
        vars(module).pop(name, None)
import eegleak.harness.launch, eegleak.harness.program
"""
    subprocess.run([sys.executable, "-c", code], check=True)
