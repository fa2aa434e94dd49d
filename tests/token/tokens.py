"""Emulated tokens for the command-line tests. Every one runs the real token.elf."""
import base64
import contextlib
import errno
import os
import socket
import subprocess
import time
from pathlib import Path

PIN = "pin-246810"
WRONG_PIN = {"RAINBOW_PIN": "pin-135791"}
# The set that the emulator is quickest at, among those that are hybrid and whose public key it can derive.
QUICK_KEY = ("--scheme", "rainbow-I-circumzenithal", "--allow-weak")
STORE = 0x100000  # where the token's records start in its flash
LONG = 120  # seconds after which something has hung, however busy the machine


def until(condition):
    deadline = time.monotonic() + LONG
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def fields(data, count):
    """The first length-prefixed fields."""
    found = []
    for _ in range(count):
        end = 4 + int.from_bytes(data[:4], "big")
        found.append(data[4:end])
        data = data[end:]
    return found


def pem_body(path):
    return base64.b64decode("".join(line for line in path.read_text().splitlines() if line[:1] not in "#-"))


def clear_seeds(key_file):
    """Both halves' seeds, from a key file that has no passphrase."""
    *_, protection, seeds = fields(pem_body(key_file), 6)
    assert protection == b"none"
    return seeds


def listing(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()
            if path.is_file() and path.suffix != ".token"}


def at_terminal(rainbow, typed, *args, code=0, env=None):
    """Runs a command whose terminal types these lines, and returns all that it showed there."""
    ours, theirs = os.openpty()
    try:
        os.write(ours, typed.encode())
        done = subprocess.run(["setsid", "--ctty", "--wait", rainbow.bin / "rainbow", *args],
                              cwd=rainbow.folder, env={**rainbow.env, **(env or {})},
                              stdin=theirs, stdout=theirs, stderr=theirs, timeout=LONG)
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):  # a terminal's end of file
            while chunk := os.read(ours, 4096):
                shown += chunk
    finally:
        os.close(ours)
    assert done.returncode == code, shown.decode()
    return shown.decode()


class Job:
    """A command that runs while the test goes on."""

    def __init__(self, rainbow, command, env=None):
        self.process = subprocess.Popen([str(word) for word in command], cwd=rainbow.folder, text=True,
                                        env={**rainbow.env, **(env or {})}, start_new_session=True,
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        self.out = self.err = ""

    def await_message(self, text):
        while text not in self.err:
            line = self.process.stderr.readline()
            assert line, f"it ended without saying {text!r}:\n{self.err}"
            self.err += line

    def finish(self, code=0):
        self.process.stdin.close()
        self.process.wait(LONG)
        self.out += self.process.stdout.read()
        self.err += self.process.stderr.read()
        assert self.process.returncode == code, self.err
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()


class Gate:
    """A pipe as a secret's file. A command that reads it holds its token until the gate is opened."""

    def __init__(self, path):
        self.path = path
        os.mkfifo(path)

    def await_reader(self, job):
        def has_reader():
            assert job.process.poll() is None, job.process.stderr.read()
            try:
                self.descriptor = os.open(self.path, os.O_WRONLY | os.O_NONBLOCK)
            except OSError as error:
                assert error.errno == errno.ENXIO
                return False
            return True
        until(has_reader)

    def open(self, secret=PIN):
        os.write(self.descriptor, secret.encode())
        os.close(self.descriptor)


class Bus:
    """Tokens on a mock USB bus, for `rainbow` to find through libusb. The first has a serial port too."""

    def __init__(self, rainbow, sockets, states):
        self.rainbow = rainbow
        self.socket, self.port = str(sockets / "control"), str(sockets / "tty")
        command = [rainbow.bin / "rainbow-token-emu", "run", "--control", self.socket, "--serial", self.port]
        command += [word for state in states for word in ("--state", state)]
        self.emulator = Job(rainbow, [*command, "--", "sh", "-c", "env; echo; exec cat"])
        inside = dict(line.rstrip("\n").partition("=")[::2] for line in iter(self.next_line, "\n"))
        self.mock = Path(inside["UMOCKDEV_DIR"])
        rainbow.env.update({name: inside[name] for name in ("LD_PRELOAD", "UMOCKDEV_DIR", "ASAN_OPTIONS")})
        rainbow.env.pop("RAINBOW_TOKEN", None)

    def next_line(self):
        line = self.emulator.process.stdout.readline()
        assert line, self.emulator.process.stderr.read()
        return line

    def __call__(self, control):
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(LONG)
            connection.connect(self.socket)
            connection.sendall(control.encode() + b"\n")
            verdict, _, value = connection.makefile().readline().strip().partition(" ")
        assert verdict == "ok", value
        return value

    def plug(self, rank=0):
        self(f"@{rank} plug")
        until(lambda: self(f"@{rank} state") == "attached")

    def replug(self):
        self("unplug")
        self.plug()

    def dump(self, memory):
        path = Path(self.socket).with_name(memory)
        self(f"dump {memory} {path}")
        return path.read_bytes()

    def serial_number(self, rank):
        return (self.mock / f"sys/bus/usb/devices/1-{rank + 1}/serial").read_text().strip()
