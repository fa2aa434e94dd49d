"""Runs the machine code of `avx512` and `gfni` on Bochs's Ice Lake, for machines whose CPU lacks them."""
import os
import shutil
from pathlib import Path

import guest


def make_disc(rainbow):
    disc = rainbow.folder / "disc"
    disc.mkdir()
    for path in (guest.kernel(rainbow) / "vmlinuz", guest.pack(rainbow), guest.HERE / "avx512/isolinux.cfg",
                 "/usr/lib/ISOLINUX/isolinux.bin", "/usr/lib/syslinux/modules/bios/ldlinux.c32"):
        shutil.copy(path, disc)
    rainbow.shell("xorriso -as mkisofs -o disc.iso -b isolinux.bin -no-emul-boot -boot-load-size 4 "
                  "-boot-info-table disc")


def run_bochs(rainbow):
    # Debian 12 has Bochs 2.7, whose affine GFNI instructions invert every bit.
    rainbow.run([guest.HERE / "unpack.sh", "bochs", "trixie", "bochs", "bochs-term", "bochsbios", "vgabios"])
    libraries = rainbow.folder / "bochs/usr/lib/x86_64-linux-gnu"
    # It exits with 1 when the guest powers off.
    rainbow.run([libraries / "ld-linux-x86-64.so.2", "--library-path", f"{libraries}:{libraries}/pulseaudio",
                 "bochs/usr/bin/bochs-bin", "-q", "-f", guest.HERE / "avx512/bochsrc"], code=1, timeout=3300,
                env={"TERM": "vt100", "LTDL_LIBRARY_PATH": f"{libraries}/bochs/plugins"})
    return (rainbow.folder / "console").read_text()


def test_every_set_on_an_emulated_ice_lake(rainbow):
    root = guest.make_root(rainbow, "avx512/init.sh")
    guest.add_program(root, rainbow.bin.parent / "tests/bin/check_backends")
    shutil.copy(Path(os.environ["RAINBOW_SOURCE"]) / "tests/core/known_answers.txt", root)
    make_disc(rainbow)

    console = run_bochs(rainbow)

    print(console)
    assert "avx512, rainbow-III-circumzenithal: ok" in console
    assert "check_backends exited with 0" in console
