"""What the tests of installed copies and of the docs share."""
import os
import re
from pathlib import Path

SOURCE = Path(os.environ["RAINBOW_SOURCE"])
BUILD = Path(os.environ["RAINBOW_BIN"]).parent
SECRETS = {"RAINBOW_PIN": "a test PIN", "RAINBOW_PASSPHRASE": "a test passphrase"}


def code_blocks(page, language):
    blocks = re.findall(rf"^```{language}\n(.*?)^```", (SOURCE / "docs" / page).read_text(),
                        re.DOTALL | re.MULTILINE)
    assert blocks
    return blocks


def use_only(rainbow, prefix):
    rainbow.bin = prefix / "bin"
    rainbow.env["PATH"] = f"{rainbow.bin}:/usr/bin:/bin"


def with_token(rainbow, script, env=None):
    """Runs a shell script with the folder's emulated token plugged in."""
    return rainbow.run([rainbow.bin / "rainbow-token-emu", "run", "--state", "test.token", "--",
                        "bash", "-euo", "pipefail", "-c", script], env={**SECRETS, **(env or {})})


def run_the_main_job(rainbow, prefix):
    """Signs the installed firmware with the emulated token, by both ways in, and verifies it."""
    use_only(rainbow, prefix)
    image = (prefix / "share/rainbow/token.bin").read_bytes()
    (rainbow.folder / "fw.bin").write_bytes(image)
    with_token(rainbow, "rainbow token init; rainbow keygen -o release --token usb --no-backup")
    signed = rainbow("sign", "-k", "release.key", "--token", "emu:test.token", "--json", "fw.bin",
                     env=SECRETS)
    assert signed.json["files"][0]["signer"] is not None
    rainbow.shell("rainbow-verify -p release.pub fw.bin")
    (rainbow.folder / "fw.bin").write_bytes(image[::-1])
    rainbow.shell("rainbow-verify -p release.pub fw.bin", code=1)
