"""`run`: tokens that unmodified libusb programs find."""
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from emulator_support import PATIENCE, assemble, emulator, run


@pytest.fixture(autouse=True)
def short_paths(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("RAINBOW_EMU_OPTIONS", raising=False)


@pytest.mark.parametrize("scene", ["recovery", "unplugging", "rivals"])
def test_libusb(scene):
    client = Path(__file__).with_name("libusb_client.py")
    done = run("run", "--state", "token", "--control", "socket", "--", sys.executable, client, scene)
    assert (done.returncode, done.stderr) == (0, "")


def test_each_token_has_a_port_and_a_serial_number():
    listing = "cat /sys/bus/usb/devices/*/serial; echo"
    script = f"{listing}; {emulator()} control socket @0 unplug >/dev/null; {listing}"
    done = run("run", "--state", "a", "--state", "b", "--seed", 1, "--control", "socket",
               "--", "sh", "-c", script)
    both, left = (part.split() for part in done.stdout.split("\n\n")[:2])
    assert len(set(both)) == 2 and left == both[1:]


@pytest.mark.parametrize("command, status", [(["sh", "-c", "exit 9"], 9), (["sh", "-c", "kill $$"], 143),
                                             (["no-such-program"], 127)])
def test_the_status_is_the_commands(command, status):
    assert run("run", "--state", "token", "--", *command).returncode == status


def test_a_signal_reaches_the_command():
    script = "trap 'exit 5' TERM; echo; while :; do sleep 0.05; done"
    with subprocess.Popen([emulator(), "run", "--state", "token", "--", "sh", "-c", script],
                          stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGTERM)
        assert process.wait(PATIENCE) == 5


def test_the_command_never_starts_without_its_tokens(tmp_path):
    assert run("run", "--state", "a", "--state", "a", "--", "touch", "ran").returncode == 125
    broken = assemble(tmp_path, "get 0x40088000")
    assert run("run", "--state", "a", "--firmware", broken, "--", "touch", "ran").returncode == 126
    assert not (tmp_path / "ran").exists()


def test_a_broken_rule_fails_a_command_that_did_not_notice():
    # The flip makes the first instruction of the firmware's poll a load from nothing, or worse.
    control = f"{emulator()} control socket"
    script = f"for bit in $(seq 0 31); do {control} flip board_poll $bit; {control} wait 50; done; true"
    done = run("run", "--state", "token", "--control", "socket", "--", "sh", "-c", script)
    assert done.returncode == 126 and "rainbow-token-emu: " in done.stderr
