"""An emulated token, its handle and its signature, as the first format version stored them."""
import lzma
import shutil
from pathlib import Path

# The state file lacks the firmware, which the emulator programs into it at each start.
SAMPLES = Path(__file__).parent / "samples/emulated-v1"


def test_an_old_token_keeps_its_key_log_and_tries(rainbow):
    shutil.copytree(SAMPLES, rainbow.folder, dirs_exist_ok=True)
    (rainbow.folder / "a.token").write_bytes(lzma.decompress((SAMPLES / "a.token.xz").read_bytes()))
    info = rainbow("token", "info", "--json").json
    assert (info["keys"], info["counter"], info["pin_tries_left"], info["damaged_records"]) == (1, 1, 7, 0)
    assert "present" in rainbow("token", "log", "image.bin.rsig").out

    rainbow("pubkey", "release.key", "-o", "release.pub")
    rainbow("verify", "-p", "release.pub", "image.bin")
    assert rainbow("sign", "-k", "release.key", "image.bin", "--json").json["files"][0]["counter"] == 2
    rainbow("verify", "-p", "release.pub", "image.bin")
