"""Runs the Cortex-M4 test programs in the emulator."""
import os
import subprocess
from pathlib import Path


def run_program(name: str, *options: str) -> list[str]:
    """Returns the lines that it printed. It must exit with 0."""
    emulator = Path(os.environ["RAINBOW_BIN"]) / "rainbow-token-emu"
    program = Path(os.environ["RAINBOW_FIRMWARE_DIR"]) / f"{name}.elf"
    done = subprocess.run([emulator, "bench", *options, program], capture_output=True, text=True)
    assert done.returncode == 0, f"{name} gave {done.returncode}:\n{done.stdout}{done.stderr}"
    return done.stdout.splitlines()
