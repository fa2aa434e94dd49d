"""Tiny guest programs, and a client of the emulator's link."""
import os
import re
import select
import struct
import subprocess
from pathlib import Path
from typing import Any, Optional

PATIENCE = 120

# put: store a word. get: load one into r1. until: poll for a value. spin: wait some turns of 3 cycles.
PRELUDE = r"""
    .syntax unified
    .thumb
    .macro load register, value
    movw \register, #(\value) & 0xFFFF
    movt \register, #(\value) >> 16 & 0xFFFF
    .endm
    .macro put address, value
    load r0, \address
    load r1, \value
    str r1, [r0]
    .endm
    .macro get address
    load r0, \address
    ldr r1, [r0]
    .endm
    .macro copy address, source
    get \source
    load r0, \address
    str r1, [r0]
    .endm
    .macro until address, mask, value
    load r2, \mask
    load r3, \value
9:  get \address
    ands r1, r2
    cmp r1, r3
    bne 9b
    .endm
    .macro expect value
    load r2, \value
    cmp r1, r2
    it ne
    blne unexpected
    .endm
    .macro spin turns
    load r2, \turns
9:  subs r2, #1
    bne 9b
    .endm
    .macro exit status
    load r0, 0x20000000
    load r1, 0x20026
    movs r2, #\status
    stm r0, {r1, r2}
    mov r1, r0
    movs r0, #0x20
    bkpt 0xAB
    .endm

    .word 0x20001000, guest
    .thumb_func
unexpected:
    exit 99
    .balign 4
    .global guest
    .thumb_func
guest:
"""


def emulator() -> Path:
    return Path(os.environ["RAINBOW_BIN"]) / "rainbow-token-emu"


def run(*words: Any, **options: Any) -> "subprocess.CompletedProcess[str]":
    return subprocess.run([emulator(), *map(str, words)], capture_output=True, text=True, timeout=PATIENCE,
                          stdin=subprocess.DEVNULL, **options)


def assemble(folder: Path, code: str) -> Path:
    """Statements are separated by semicolons. The program ends by exiting with 0."""
    (folder / "guest.s").write_text(f"{PRELUDE}{code}\n exit 0\n")
    for command in ("as -mcpu=cortex-m4 -mfpu=fpv4-sp-d16 guest.s -o guest.o",
                    "ld -Ttext=0 -e guest guest.o -o guest.elf"):
        subprocess.run(f"arm-none-eabi-{command}".split(), cwd=folder, check=True)
    return folder / "guest.elf"


def bench(folder: Path, code: str, *flags: str, **options: Any) -> "subprocess.CompletedProcess[str]":
    return run("bench", "--max-cycles", 50_000_000, *flags, assemble(folder, code), **options)


def counts(done: "subprocess.CompletedProcess[str]") -> tuple[int, int]:
    """Instructions and cycles."""
    found = re.search(r"(\d+) instructions, (\d+) cycles, exit 0", done.stderr)
    assert found, done.stderr
    return int(found[1]), int(found[2])


BULK_OUT, CONTROL, RESET = 1, 2, 3
ATTACHED, BULK_IN, CONTROL_DONE, DETACHED, FAILED, HALTED = range(0x81, 0x87)


class Link:
    def __init__(self, state: Path, *options: Any) -> None:
        self.socket = f"{state}.socket"
        self.process = subprocess.Popen([emulator(), "link", "--state", state, *map(str, options)], bufsize=0,
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def __enter__(self) -> "Link":
        return self

    def __exit__(self, *_: Any) -> None:
        self.close()

    def close(self) -> int:
        assert self.process.stdin
        self.process.stdin.close()
        try:
            return self.process.wait(PATIENCE)
        finally:
            self.process.kill()

    def send(self, kind: int, payload: bytes = b"") -> None:
        assert self.process.stdin
        self.process.stdin.write(struct.pack("<BxH", kind, len(payload)) + payload)

    def _read(self, size: int) -> bytes:
        assert self.process.stdout
        data = b""
        while len(data) < size:
            assert select.select([self.process.stdout], [], [], PATIENCE)[0], "the emulator is silent"
            piece = self.process.stdout.read(size - len(data))
            assert piece, "the emulator ended"
            data += piece
        return data

    def expect(self, kind: int) -> bytes:
        found, size = struct.unpack("<BxH", self._read(4))
        payload = self._read(size)
        assert found == kind, (hex(found), payload)
        return payload

    def request(self, kind: int, request: int, value: int, index: int, length: int) -> Optional[bytes]:
        self.send(CONTROL, struct.pack("<BBHHH", kind, request, value, index, length))
        answer = self.expect(CONTROL_DONE)
        return None if answer[0] else answer[1:]

    def control(self, line: str) -> str:
        """Needs the option --control with the path in `socket`."""
        return run("control", self.socket, line).stdout.strip()
