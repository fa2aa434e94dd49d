"""Encapsulation on the emulated Cortex-M4."""
import json
import os
from pathlib import Path

FIRMWARE = Path(os.environ["RAINBOW_FIRMWARE_DIR"])
WIPED_STACK = 2560


def test_encapsulation_touches_the_same_addresses_for_every_secret(rainbow):
    result = rainbow.run(
        ["rainbow-token-emu", "bench", "--trace-digest", FIRMWARE / "test-rollo-encapsulate.elf"]
    )
    lines = [json.loads(line) for line in result.out.splitlines()]
    traces = [line["digest"] for line in lines if "digest" in line]
    assert len(set(traces)) == 6 and traces[0::2] == traces[1::2]
    # The deepest frame is the wiping function's own, so it covers all the others.
    assert all(WIPED_STACK < line["stack"] < WIPED_STACK + 640 for line in lines if "stack" in line)
