"""A build farm's habits, through libusb: queues, killed jobs, pulled cables and several tokens."""
import json
import os
import sys

import pytest
from tokens import QUICK_KEY, listing, until

SIGN = ("sign", "-k", "release.key", "image.bin")

# Another program that claims the token, does something to it, and stays until it is killed.
INTRUDER = """
import ctypes, sys, zlib
usb = ctypes.CDLL("libusb-1.0.so.0")
usb.libusb_open_device_with_vid_pid.restype = ctypes.c_void_p
assert usb.libusb_init(None) == 0
ids = [int(text, 16) for text in sys.argv[1:]]
device = ctypes.c_void_p(usb.libusb_open_device_with_vid_pid(None, *ids))
assert usb.libusb_claim_interface(device, 0) == 0
{}
print("done", file=sys.stderr, flush=True)
sys.stdin.read()
"""
# A greeting whose answer it never reads, and half of the next frame.
HALF_A_FRAME = r"""
hello = b"Rb\1\1\0\0\0\7\0\0"
hello += zlib.crc32(hello).to_bytes(4, "big")
wire = b"\0" + b"".join(bytes([len(run) + 1]) + run for run in hello.split(b"\0")) + b"\0"
wire += b"\0\xffRb\1\3" + b"x" * 100
assert usb.libusb_bulk_transfer(device, 1, wire, len(wire), None, 0) == 0
"""
HALTED_ENDPOINTS = """
for endpoint in (0x01, 0x81):
    assert usb.libusb_control_transfer(device, 2, 3, 0, endpoint, None, 0, 0) == 0
"""


def problem(result):
    return result.json["error"]["code"]


def without_overriding(rainbow, *args, code):
    """Even root must obey file modes then."""
    drop = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    if drop and rainbow.run([*drop, "true"], code=None).code != 0:
        pytest.skip("root cannot give up its capabilities here")
    return rainbow.run([*drop, rainbow.bin / "rainbow", *args], code=code)


def test_an_absent_token(ready, plug_in):
    bus = plug_in()
    serial = bus.serial_number(0)
    bus("unplug")
    failed = ready(*SIGN, "--json", code=3)
    assert problem(failed) == "absent"
    assert f"no token with the serial number {serial} is plugged in" in failed.err
    assert "no token is plugged in" in ready("token", "info", code=3).err
    assert "plug it in" in ready("token", "doctor", code=3).out
    assert ready("token", "list", "--json").json["tokens"] == []


def test_a_forbidden_token_gets_the_udev_rule(ready, plug_in):
    bus = plug_in()
    for node in bus.mock.glob("dev/bus/usb/*/*"):
        node.chmod(0)
    rule = (ready.bin.parent / "70-rainbow-token.rules").read_text().splitlines()[-1]
    failed = without_overriding(ready, *SIGN, "--json", code=3)
    assert problem(failed) == "forbidden" and "no permission" in failed.err and rule in failed.err
    assert rule in without_overriding(ready, "token", "doctor", code=3).out


@pytest.mark.parametrize("way", ["usb", "serial", "emu"])
def test_a_busy_token_is_queued_for(ready, plug_in, start, hold, way):
    if way != "emu":
        port = plug_in().port
        ready.env["RAINBOW_TOKEN"] = "usb" if way == "usb" else f"serial:{port}"
    first, gate = hold(*SIGN)
    failed = ready(*SIGN, "--wait", "0", "--json", code=3)
    assert problem(failed) == "busy" and "is busy: another program" in failed.err
    assert ready("token", "list", "--json").json["tokens"][0]["state"] == "busy"

    second = start(*SIGN, "-o", "second.rsig", "--json")
    second.await_message("Waiting for another program")
    gate.open()
    first.finish()
    assert json.loads(second.finish().out)["files"][0]["counter"] == 2


@pytest.mark.parametrize("after_bytes", [0, 150])
def test_a_stalled_reply_ends_at_the_deadline(ready, plug_in, hold, after_bytes):
    bus = plug_in()
    before = listing(ready.folder)
    bus(f"stall {after_bytes}")
    failed = ready(*SIGN, "--timeout", "1", "--json", code=3, timeout=60)
    assert problem(failed) == "silent" and "is not answering (nothing for 1 second)" in failed.err
    assert listing(ready.folder) == before
    bus("resume")
    ready(*SIGN)


def test_concurrent_jobs_each_get_their_own_signature(ready, plug_in, start):
    plug_in()
    names = [f"part-{number}.bin" for number in range(6)]
    for name in names:
        (ready.folder / name).write_text(name)
    jobs = [start("sign", "-k", "release.key", name, "--json") for name in names]
    assert sorted(json.loads(job.finish().out)["files"][0]["counter"] for job in jobs) == [1, 2, 3, 4, 5, 6]
    ready("verify", "-p", "release.pub", "--check-name", *names)


@pytest.mark.parametrize("mess", [HALF_A_FRAME, HALTED_ENDPOINTS], ids=["mid-frame", "halted"])
def test_a_killed_client_leaves_the_token_usable_at_once(ready, plug_in, start, mess):
    device = plug_in().mock / "sys/bus/usb/devices/1-1"
    ids = [(device / name).read_text() for name in ("idVendor", "idProduct")]
    job = start("-c", INTRUDER.format(mess), *ids, program=sys.executable)
    job.await_message("done")
    job.kill()
    ready(*SIGN, "--wait", "0")


def test_frames_that_end_with_a_full_packet(ready, plug_in):
    bus = plug_in()
    captures = [ready.folder / name for name in ("in", "out")]
    for capture in captures:
        bus(f"capture-{capture.name} {capture}")

    # Each byte of the name adds one to both frames, but the stuffing may skip a length.
    def signs_with_full_packets():
        names = ["x" * size for size in range(1, 65)]
        for name in names:
            (ready.folder / name).touch()
        ready("sign", "-k", "release.key", *names)
        return all(any((len(frame) + 2) % 64 == 0 for frame in capture.read_bytes().split(b"\0"))
                   for capture in captures)
    until(signs_with_full_packets)


def test_another_product_with_the_same_ids_is_sent_nothing(ready, plug_in):
    bus = plug_in()
    bus(f"flip {bus.dump('flash').index(b'rainbow token frames')} 5")
    bus.replug()
    bus(f"capture-out {ready.folder / 'sent'}")
    assert problem(ready(*SIGN, "--json", code=3)) == "absent"
    assert "another product" in ready("token", "doctor", code=3).out
    assert (ready.folder / "sent").read_bytes() == b""


def test_an_unplug_within_a_batch_leaves_the_old_files(ready, plug_in, start):
    bus = plug_in()
    ready(*SIGN)
    ready("keygen", "-o", "touch", "--token", "usb", "--no-backup", "--touch", *QUICK_KEY)
    before = listing(ready.folder)
    job = start("sign", "-k", "touch.key", "image.bin", "release.pub", "--json")
    job.await_message("Touch the token")
    bus("wait 100")
    bus("button press")
    job.err = ""
    job.await_message("Touch the token")
    bus("unplug")
    assert json.loads(job.finish(3).out)["error"]["code"] == "unplugged"
    assert listing(ready.folder) == before
    bus.plug()
    assert ready(*SIGN, "--json").json["files"][0]["counter"] == 3


def test_a_power_cut_in_the_emulator_that_rainbow_started(ready):
    before = listing(ready.folder)
    assert "lost power" in ready(*SIGN, env={"RAINBOW_EMU_OPTIONS": "--do 'cut-power 3'"}, code=3).err
    assert listing(ready.folder) == before


@pytest.mark.parametrize("direction", ["in", "out"])
def test_noise_on_the_cable_fails_cleanly(ready, plug_in, hold, direction):
    bus = plug_in()
    job, gate = hold(*SIGN)
    bus(f"tamper {direction} 20 1")
    gate.open()
    assert "damaged frame" in job.finish(3).err
    assert not list(ready.folder.glob("*.rsig"))
    ready(*SIGN)


def test_the_handle_picks_among_several_tokens(ready, plug_in, hold):
    bus = plug_in("stranger.token", "a.token", "spare.token")
    stranger, first, spare = map(bus.serial_number, range(3))

    def signer(*options):
        return ready(*SIGN, "--json", *options).json["token"]["serial"]

    listed = ready("token", "list", "--json").json["tokens"]
    states = {token["serial"]: token["state"] for token in listed}
    assert states == {stranger: "blank", first: "ready", spare: "blank"}
    assert "several tokens" in ready("token", "reset", "--yes", code=2).err
    assert "is not in the handle" in ready(*SIGN, "--token", f"usb:{stranger}", code=3).err
    assert signer() == first

    on_spare = ("--token", f"usb:{spare.lower()}")
    ready("token", "init", *on_spare)
    imported = ready("token", "import", "release.backup", "-o", "release.key", "--json", *on_spare).json
    job, gate = hold(*SIGN, "--token", f"usb:{first}")
    assert signer("--wait", "0") == spare
    gate.open()
    job.finish()

    ready("token", "delete", imported["fingerprint"], "--yes", *on_spare)
    assert signer() == first
    bus("@1 unplug")
    assert "does not hold the key" in ready(*SIGN, code=3).err
