"""Boots Debian's kernel in QEMU with the emulated token on its xHCI controller, and signs through it."""
import os
import platform
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest

PIN = {"RAINBOW_PIN": "123456", "RAINBOW_NEW_PIN": "123456"}


def add_program(root, path, name):
    shutil.copy(path, root / "bin" / name)
    listing = subprocess.run(["ldd", path], capture_output=True, text=True).stdout
    for library in re.findall(r"(/\S+) \(0x", listing):
        copy = root / library.lstrip("/")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(library, copy)


def make_initramfs(rainbow, kernel):
    root = rainbow.folder / "root"
    for name in ("bin", "dev", "proc", "sys"):
        (root / name).mkdir(parents=True)
    add_program(root, shutil.which("busybox"), "busybox")
    add_program(root, rainbow.bin / "rainbow", "rainbow")
    shutil.copy(Path(__file__).with_name("init.sh"), root / "init")
    files = [rainbow.folder / name for name in ("release.key", "release.pub", "image.bin")]
    for path in [*kernel.glob("*.ko"), *files]:
        shutil.copy(path, root)
    rainbow.shell("cd root && find . | busybox cpio -o -H newc > ../initramfs")


def test_signing_through_a_real_kernel(rainbow):
    kernel = rainbow.bin.parent / "kernel"
    if platform.machine() != "x86_64":
        pytest.skip("the guest is x86-64, and runs this machine's own `rainbow`")
    if not (shutil.which("qemu-system-x86_64") and shutil.which("busybox") and (kernel / "vmlinuz").exists()):
        pytest.skip("it needs QEMU, BusyBox and Debian's kernel, which `./dev slow` gets")

    shutil.copy(Path(os.environ["RAINBOW_FIRMWARE_DIR"]) / "token.bin", rainbow.folder / "image.bin")
    rainbow("token", "init", "--token", "emu:token", env=PIN)
    rainbow("keygen", "-o", "release", "--token", "emu:token", "--no-backup", env=PIN)
    make_initramfs(rainbow, kernel)

    with subprocess.Popen([rainbow.bin / "rainbow-token-emu", "redir", "--state", "token", "--socket", "usb"],
                          cwd=rainbow.folder) as emulator:
        try:
            while not (rainbow.folder / "usb").exists() and emulator.poll() is None:
                time.sleep(0.02)
            console = rainbow.run([
                "qemu-system-x86_64", "-accel", "tcg", "-m", 512,
                "-nodefaults", "-display", "none", "-no-reboot",
                "-serial", "stdio", "-serial", "file:image.bin.rsig", "-device", "qemu-xhci",
                "-chardev", "socket,id=token,path=usb", "-device", "usb-redir,chardev=token",
                "-kernel", kernel / "vmlinuz", "-initrd", "initramfs",
                "-append", "console=ttyS0 quiet panic=-1 no_timer_check mitigations=off cryptomgr.notests",
            ], timeout=550).out
            assert emulator.wait(60) == 0, console
        finally:
            emulator.kill()

    print(console)
    serial = re.search(r"the kernel found: ([0-9A-F]{16}), ", console)
    assert serial and serial[1] in rainbow("token", "list", "--token", "emu:token").out
    assert "rainbow exited with 0" in console and not re.search(r"usb 1-1.*(error|invalid|can't)", console)
    rainbow("verify", "-p", "release.pub", "image.bin")
