"""A full disk, a read-only folder, a closed pipe or a signal leaves all of a command's files, or none."""
import os
import signal
import subprocess

import pytest

COMMANDS = {
    "keygen": ("keygen -o new --no-passphrase --scheme uov-Ip-pkc", {"new.key", "new.pub"}),
    "sign": ("sign -k release.key fw.bin release.pub", {"fw.bin.rsig", "release.pub.rsig"}),
    "manifest": ("sign -k release.key --manifest SUMS fw.bin", {"SUMS", "SUMS.rsig"}),
    "raw": ("raw keygen --scheme uov-Ip-pkc --public pk --secret sk", {"pk", "sk"}),
    "trust": ("trust add release.pub --trust trust.json", {"trust.json"}),
}


def changed(desk, before):
    after = desk.snapshot()
    return {path.name for path in before.keys() | after.keys() if before.get(path) != after.get(path)}


def tampered(desk, command, *injections):
    """Has strace fail or interrupt some of the program's system calls."""
    if desk.rainbow.run(["strace", "true"], code=None).code != 0:
        pytest.skip("programs cannot be traced here")
    return desk.rainbow.run(["strace", "-o", "/dev/null", *(f"--inject={each}" for each in injections),
                             "rainbow", "-q", *command.split()], code=None)


@pytest.mark.parametrize("name", COMMANDS)
@pytest.mark.parametrize("call, error, saying",
                         [("write", "ENOSPC", "no space"), ("fsync", "EIO", "input/output")])
def test_a_failure_in_any_file_leaves_none(signed, name, call, error, saying):
    command, outputs = COMMANDS[name]
    before = signed.snapshot()
    for when in range(1, len(outputs) + 1):
        result = tampered(signed, command, f"{call}:error={error}:when={when}")
        assert result.code == 2 and f"cannot write: {saying}" in result.err
        assert changed(signed, before) == set()


@pytest.mark.parametrize("name", ["keygen", "sign"])
def test_a_file_that_cannot_be_put_in_place_takes_the_first_back(signed, name):
    before = signed.snapshot()
    # Replacing the old signature takes two calls.
    when = 2 if name == "keygen" else 3
    failures = [f"renameat2:error=EROFS:when={when}", "?rename,?renameat:error=EROFS"]
    assert tampered(signed, COMMANDS[name][0], *failures).code == 2
    assert changed(signed, before) == set()


@pytest.mark.parametrize("name", COMMANDS)
@pytest.mark.parametrize("call", ["write", "fsync", "renameat2"])
def test_a_signal_waits_until_all_files_are_whole(signed, name, call):
    command, outputs = COMMANDS[name]
    before = signed.snapshot()
    assert tampered(signed, command, f"{call}:signal=SIGTERM:when=1").code == -signal.SIGTERM
    assert changed(signed, before) == outputs


@pytest.mark.parametrize("name", COMMANDS)
def test_being_killed_while_writing_leaves_nothing(signed, name):
    command, outputs = COMMANDS[name]
    try:
        os.close(os.open(signed.folder, os.O_TMPFILE | os.O_WRONLY))
    except OSError:
        pytest.skip("this file system has no unnamed files")
    before = signed.snapshot()
    assert tampered(signed, command, f"fsync:signal=SIGKILL:when={len(outputs)}").code == -signal.SIGKILL
    assert changed(signed, before) == set()


def test_a_file_system_without_the_newer_calls(signed):
    before = signed.snapshot()
    for name in ("keygen", "sign"):
        assert tampered(signed, COMMANDS[name][0], "renameat2,linkat:error=EINVAL").code == 0
    assert changed(signed, before) == COMMANDS["keygen"][1] | COMMANDS["sign"][1]
    signed.verify("fw.bin", "release.pub")


def test_a_limit_on_file_size_leaves_no_half_of_a_pair(desk):
    before = desk.snapshot()
    assert "new.pub: cannot write" in desk.rainbow.shell(f"ulimit -f 8; rainbow {COMMANDS['keygen'][0]}",
                                                         code=2).err
    assert changed(desk, before) == set()


@pytest.mark.parametrize("options, saying", [("size=16k", "no space"), ("ro", "read-only")])
def test_a_real_full_or_read_only_disk(desk, options, saying):
    os.mkdir(desk / "disk")
    enter = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = f"mount -t tmpfs -o {options} none disk"
    if desk.rainbow.run([*enter, mount], code=None).code != 0:
        pytest.skip("no private file system can be mounted here")
    result = desk.rainbow.run([*enter,
                               f"{mount}; rainbow keygen -o disk/k --no-passphrase; echo $?; ls -A disk"])
    assert result.out == "2\n" and saying in result.err


def test_a_missing_folder(desk):
    desk.refuses_to_sign("-o", "gone/fw.rsig", "fw.bin", saying="gone/fw.rsig: cannot write")


@pytest.mark.parametrize("command", ["sign -k release.key -o - fw.bin", "pubkey release.key", "schemes",
                                     "verify -p release.pub --json fw.bin", "raw kat --scheme uov-Ip-pkc"])
def test_output_that_goes_nowhere_is_an_error(signed, command):
    for redirection in (">/dev/full", ">&-"):
        assert "cannot write" in signed.rainbow.shell(f"rainbow {command} {redirection}", code=2).err
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([signed.rainbow.bin / "rainbow", *command.split()], cwd=signed.folder,
                          stdout=writer,
                          stderr=subprocess.PIPE, env=signed.rainbow.env)
    os.close(writer)
    assert done.returncode == 2 and b"broken pipe" in done.stderr


def test_more_outputs_than_may_be_open_at_once(desk):
    for index in range(80):
        desk.write(f"part{index}", str(index))
    desk.rainbow.shell("ulimit -n 64; files=(part*); rainbow sign -k release.key ${files[*]}\n"
                       "rainbow verify -p release.pub ${files[*]}")
