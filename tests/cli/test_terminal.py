"""Prompts and the progress bar, on a pseudo-terminal."""
import fcntl
import os
import pty
import select
import signal
import subprocess
import termios
import time


class Terminal:
    def __init__(self, rainbow, *words):
        self.outer, self.inner = pty.openpty()
        self.screen = b""
        self.process = subprocess.Popen(
            [rainbow.bin / "rainbow", *words], cwd=rainbow.folder, env=rainbow.env, stdin=subprocess.PIPE,
            stdout=subprocess.PIPE, stderr=self.inner, start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(2, termios.TIOCSCTTY, 0))

    def read(self, seconds):
        while select.select([self.outer], [], [], seconds)[0]:
            self.screen += os.read(self.outer, 4096)
            seconds = 0

    def wait_for(self, text, meanwhile=lambda: None):
        deadline = time.monotonic() + 120
        while text not in self.screen:
            assert time.monotonic() < deadline and self.process.poll() is None, self.screen
            meanwhile()
            self.read(0.1)

    def answer(self, prompt, typed):
        self.wait_for(prompt)
        os.write(self.outer, typed)

    def finish(self):
        self.process.communicate(timeout=120)
        self.read(0)
        assert termios.tcgetattr(self.inner)[3] & termios.ECHO
        os.close(self.outer)
        os.close(self.inner)
        return self.process.returncode


def test_a_typed_passphrase_is_asked_twice_and_never_shown(desk):
    terminal = Terminal(desk.rainbow, "keygen", "-o", "typed", "--scheme", "uov-Ip-pkc")
    terminal.answer(b"Enter the passphrase for typed.key: ", " hünter22\n".encode())
    terminal.answer(b"Enter it again: ", "hünter22\n".encode())
    assert terminal.finish() == 0 and b"nter2" not in terminal.screen
    desk.sign("fw.bin", key="typed", env={"RAINBOW_PASSPHRASE": "hünter22"})


def test_a_slip_in_the_second_entry_changes_nothing(desk):
    before = desk.snapshot()
    terminal = Terminal(desk.rainbow, "passwd", "release.key")
    terminal.answer(b"new passphrase", b"one phrase\n")
    terminal.answer(b"again", b"another phrase\n")
    assert terminal.finish() == 2 and desk.snapshot() == before


def test_ctrl_c_at_a_prompt_restores_the_echo(desk):
    before = desk.snapshot()
    terminal = Terminal(desk.rainbow, "keygen", "-o", "typed", "--scheme", "uov-Ip-pkc")
    terminal.answer(b"passphrase", b"\x03")
    assert terminal.finish() == -signal.SIGINT and desk.snapshot() == before


def test_slow_input_shows_a_progress_bar_and_erases_it(desk):
    terminal = Terminal(desk.rainbow, "sign", "-k", "release.key", "-o", "slow.rsig", "-")
    started = time.monotonic()
    terminal.wait_for(b"standard input [", lambda: terminal.process.stdin.write(bytes(65536)))
    assert time.monotonic() - started >= 0.9
    assert terminal.finish() == 0 and terminal.screen.endswith(b"\r\x1b[K")


def test_inherited_claims_are_shown_and_asked_about(signed):
    signed.keygen("second")
    before = signed.snapshot()
    words = ["sign", "-k", "second.key", "--add", "--inherit", "release.pub", "fw.bin"]
    for typed, code in ((b"\n", 2), (b"y\n", 0)):
        assert signed.snapshot() == before
        terminal = Terminal(signed.rainbow, *words)
        terminal.answer(b"[y/N]", typed)
        assert terminal.finish() == code
        assert b"fw.bin:\r\n  name=fw.bin\r\n  product=sensor\r\n  version=1.10.0\r\n" in terminal.screen
    terminal = Terminal(signed.rainbow, *words, "--yes")
    assert terminal.finish() == 0 and b"[y/N]" not in terminal.screen
