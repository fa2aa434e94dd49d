"""A guest machine with Debian's kernel and no network."""
import platform
import shutil
import subprocess
import time
from pathlib import Path

import pytest

HERE = Path(__file__).parent


def add_program(root, path):
    shutil.copy(path, root / "bin")
    listing = subprocess.run(["ldd", path], capture_output=True, text=True).stdout
    for library in (word for word in listing.split() if word.startswith("/")):
        copy = root / library.lstrip("/")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(library, copy)


def kernel(rainbow):
    return rainbow.bin.parent / "kernel"


def make_root(rainbow, init):
    """A folder for the guest's files, with BusyBox and the USB modules."""
    if platform.machine() != "x86_64":
        pytest.skip("the guest is x86-64, and runs this machine's own programs")
    if not (shutil.which("busybox") and (kernel(rainbow) / "vmlinuz").exists()):
        pytest.skip("it needs BusyBox and Debian's kernel, which `./dev slow` gets")
    root = rainbow.folder / "root"
    for name in ("bin", "dev", "proc", "sys"):
        (root / name).mkdir(parents=True)
    add_program(root, shutil.which("busybox"))
    shutil.copy(HERE / init, root / "init")
    for module in kernel(rainbow).glob("*.ko"):
        shutil.copy(module, root)
    return root


def pack(rainbow):
    rainbow.shell("cd root && find . | busybox cpio -o -H newc -R 0:0 > ../initramfs")
    return rainbow.folder / "initramfs"


def boot_with_token(rainbow, second_port, megabytes, seconds):
    """Runs the guest in QEMU, with the emulated token on its xHCI controller, and returns its console."""
    if not shutil.which("qemu-system-x86_64"):
        pytest.skip("it needs QEMU, which `./dev slow` gets")
    initramfs = pack(rainbow)
    with subprocess.Popen([rainbow.bin / "rainbow-token-emu", "redir", "--state", "token", "--socket", "usb"],
                          cwd=rainbow.folder) as emulator:
        try:
            while not (rainbow.folder / "usb").exists() and emulator.poll() is None:
                time.sleep(0.02)
            console = rainbow.run([
                "qemu-system-x86_64", "-accel", "tcg", "-m", megabytes,
                "-nodefaults", "-display", "none", "-no-reboot",
                "-serial", "stdio", "-serial", f"file:{second_port}", "-device", "qemu-xhci",
                "-chardev", "socket,id=token,path=usb", "-device", "usb-redir,chardev=token",
                "-kernel", kernel(rainbow) / "vmlinuz", "-initrd", initramfs,
                "-append", "console=ttyS0 quiet panic=-1 no_timer_check mitigations=off cryptomgr.notests",
            ], timeout=seconds).out
            print(console)
            assert emulator.wait(60) == 0
        finally:
            emulator.kill()
    return console
