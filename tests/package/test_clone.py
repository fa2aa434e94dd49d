"""A second build, from a clone in another folder: its firmware is the same, and it works once installed."""
import os
import shutil

import pytest
from installed import BUILD, SOURCE, run_the_main_job


def setting(name):
    [line] = [line for line in (BUILD / "CMakeCache.txt").read_text().splitlines()
              if line.startswith(f"{name}:")]
    return f"-D{line}"


def test_a_clone_builds_the_same_firmware_and_works_with_the_checkout_gone(rainbow):
    listed = rainbow.run(["git", "-C", SOURCE, "ls-files", "-z"], code=None)
    if listed.code != 0:
        pytest.skip("the source is not a Git checkout")
    # The working tree, and not its last commit, is what the first build was made from.
    for name in os.fsdecode(listed.stdout).split("\0"):
        if (SOURCE / name).is_file():
            (rainbow.folder / "origin" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(SOURCE / name, rainbow.folder / "origin" / name)
    rainbow.shell(f"""git -C origin init -q && git -C origin add -A
        git -C origin -c user.name=test -c user.email=test@example.org commit -qm copy
        git clone -q file://$PWD/origin elsewhere/clone && cd elsewhere/clone
        cmake --preset default -DRAINBOW_TESTS=OFF -DCMAKE_CXX_FLAGS_RELEASE=-O0 \\
            {setting("RAINBOW_USB_VENDOR")} {setting("RAINBOW_USB_PRODUCT")}
        cmake --build build -j {os.cpu_count()} && cmake --install build --prefix ../../prefix
        cd ../.. && rm -rf origin elsewhere""", timeout=1500)
    prefix = rainbow.folder / "prefix"
    assert (prefix / "share/rainbow/token.bin").read_bytes() == (BUILD / "firmware/token.bin").read_bytes()
    run_the_main_job(rainbow, prefix)
