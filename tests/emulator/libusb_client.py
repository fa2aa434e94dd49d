"""Scenes that test_run.py plays under `rainbow-token-emu run`, with nothing but libusb."""
import ctypes
import os
import signal
import subprocess
import sys
import threading
from typing import Any

from emulator_support import PATIENCE, run

NO_DEVICE, BUSY, TIMEOUT, OVERFLOW, PIPE = -4, -6, -7, -8, -9
BAD_FRAME = b"\0\1\1\1\0"
usb = ctypes.CDLL("libusb-1.0.so.0")
usb.libusb_open.argtypes = [ctypes.c_void_p, ctypes.c_void_p]


def control(line: str) -> None:
    assert run("control", "socket", line).returncode == 0


def open_token() -> ctypes.c_void_p:
    context, handle, devices = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.POINTER(ctypes.c_void_p)()
    assert usb.libusb_init(ctypes.byref(context)) == 0
    assert usb.libusb_get_device_list(context, ctypes.byref(devices)) == 1
    assert usb.libusb_open(devices[0], ctypes.byref(handle)) == 0
    return handle


def bulk(handle: Any, endpoint: int, data: bytes, timeout_ms: int = 1000 * PATIENCE) -> tuple[int, bytes]:
    buffer, moved = ctypes.create_string_buffer(data, len(data)), ctypes.c_int()
    status = usb.libusb_bulk_transfer(handle, endpoint, buffer, len(data), ctypes.byref(moved), timeout_ms)
    return status, buffer.raw[:moved.value]


def claim_and_talk(handle: Any) -> None:
    assert usb.libusb_claim_interface(handle, 0) == 0
    assert bulk(handle, 0x01, BAD_FRAME) == (0, BAD_FRAME)
    status, answer = bulk(handle, 0x81, bytes(4096))
    assert status == 0 and answer


def recovery() -> None:
    handle = open_token()
    claim_and_talk(handle)
    assert bulk(handle, 0x81, bytes(64), timeout_ms=50) == (TIMEOUT, b"")
    claim_and_talk(handle)
    assert usb.libusb_control_transfer(handle, 2, 3, 0, 0x81, None, 0, 0) == 0
    assert bulk(handle, 0x81, bytes(64))[0] == PIPE
    assert usb.libusb_clear_halt(handle, 0x81) == 0
    claim_and_talk(handle)
    assert usb.libusb_reset_device(handle) == 0
    claim_and_talk(handle)
    bulk(handle, 0x01, BAD_FRAME)
    assert bulk(handle, 0x81, bytes(2))[0] == OVERFLOW


def unplugging() -> None:
    handle = open_token()
    claim_and_talk(handle)
    puller = threading.Timer(0.1, control, ["unplug"])
    puller.start()
    assert bulk(handle, 0x81, bytes(64))[0] == NO_DEVICE
    puller.join()
    control("plug")
    assert bulk(handle, 0x01, BAD_FRAME)[0] == NO_DEVICE
    claim_and_talk(open_token())


def holder() -> None:
    handle = open_token()
    claim_and_talk(handle)
    print(flush=True)
    bulk(handle, 0x81, bytes(64))


def rivals() -> None:
    handle = open_token()
    with subprocess.Popen([sys.executable, __file__, "holder"], stdout=subprocess.PIPE) as rival:
        assert rival.stdout and rival.stdout.readline()
        assert usb.libusb_claim_interface(handle, 0) == BUSY
        os.kill(rival.pid, signal.SIGKILL)
    assert any(usb.libusb_claim_interface(handle, 0) == 0 for _ in range(1000))
    claim_and_talk(handle)


if __name__ == "__main__":
    {scene.__name__: scene for scene in (recovery, unplugging, holder, rivals)}[sys.argv[1]]()
