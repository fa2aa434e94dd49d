"""A full disk, a read-only folder, a closed pipe or a signal leaves all of a command's files, or none."""
import os
import signal
import subprocess
from pathlib import Path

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


@pytest.mark.parametrize("name", COMMANDS)
@pytest.mark.parametrize("call, error, saying",
                         [("write", "ENOSPC", "no space"), ("fsync", "EIO", "input/output")])
def test_a_failure_in_any_file_leaves_none(signed, name, call, error, saying):
    command, outputs = COMMANDS[name]
    before = signed.snapshot()
    for when in range(1, len(outputs) + 1):
        result = signed.tampered(command, f"{call}:error={error}:when={when}")
        assert result.code == 2 and f"cannot write: {saying}" in result.err
        assert changed(signed, before) == set()


RENAME = "?rename,?renameat,?renameat2"


@pytest.mark.parametrize("name", ["keygen", "sign"])
def test_a_file_that_cannot_be_put_in_place_takes_the_first_back(signed, name):
    signed.sign("release.pub")
    before = signed.snapshot()
    failures = ["linkat:error=EROFS:when=2+", f"{RENAME}:error=EROFS"] if name == "keygen" else [
        f"{RENAME}:error=EROFS:when=2"]
    assert signed.tampered(COMMANDS[name][0], *failures).code == 2
    assert changed(signed, before) == set()


@pytest.mark.parametrize("name", COMMANDS)
@pytest.mark.parametrize("call", ["write", "fsync", "linkat"])
def test_a_signal_leaves_no_file_or_once_they_appear_all(signed, name, call):
    command, outputs = COMMANDS[name]
    before = signed.snapshot()
    assert signed.tampered(command, f"{call}:signal=SIGTERM:when=1").code == -signal.SIGTERM
    assert changed(signed, before) == (outputs if call == "linkat" else set())


@pytest.fixture
def batch(desk):
    """More files than may be open at once, of which every other has a signature."""
    names = [f"part{index:02}" for index in range(80)]
    for name in names:
        desk.write(name, name)
    desk.sign(*names[::2])

    def sign(*injections):
        words = desk.traced(f"sign -k release.key {' '.join(names)}", *injections)
        words[2] = desk.rainbow.env["HOME"] + "/trace"
        result = desk.rainbow.run(["prlimit", "--nofile=32", *words], code=None)
        return result.code, Path(words[2]).read_text()
    return sign


@pytest.mark.parametrize("when", [2, 50])
def test_a_signal_stops_a_batch_at_once_and_takes_it_back(desk, batch, when):
    before = desk.snapshot()
    code, trace = batch(f"fsync:signal=SIGTERM:when={when}")
    assert (code, trace.count("fsync(")) == (-signal.SIGTERM, when)
    assert changed(desk, before) == set()


def test_a_late_failure_takes_a_batch_back(desk, batch):
    before = desk.snapshot()
    assert batch("fsync:error=ENOSPC:when=70")[0] == 2
    assert changed(desk, before) == set()


def require_unnamed_files(desk):
    try:
        os.close(os.open(desk.folder, os.O_TMPFILE | os.O_WRONLY))
    except OSError:
        pytest.skip("this file system has no unnamed files")


def test_a_killed_batch_leaves_only_whole_signatures(desk, batch):
    require_unnamed_files(desk)
    before = desk.snapshot()
    assert batch("fsync:signal=SIGKILL:when=70")[0] == -signal.SIGKILL
    desk.verify(*(name.removesuffix(".rsig") for name in changed(desk, before)))


@pytest.mark.parametrize("name", COMMANDS)
def test_being_killed_while_writing_leaves_nothing(signed, name):
    command, outputs = COMMANDS[name]
    require_unnamed_files(signed)
    before = signed.snapshot()
    assert signed.tampered(command, f"fsync:signal=SIGKILL:when={len(outputs)}").code == -signal.SIGKILL
    assert changed(signed, before) == set()


@pytest.mark.parametrize("name", ["keygen", "raw"])
@pytest.mark.parametrize("call", ["linkat", RENAME, "?unlink,?unlinkat"])
def test_a_new_key_never_has_another_name(desk, name, call):
    command, outputs = COMMANDS[name]
    require_unnamed_files(desk)
    for when in (1, 2):
        before = desk.snapshot()
        desk.tampered(command, f"{call}:signal=SIGKILL:when={when}")
        assert changed(desk, before) <= outputs
        for made in changed(desk, before):
            os.remove(desk / made)


def test_what_a_kill_leaves_in_the_instant_of_replacing_goes_with_the_next_try(signed):
    require_unnamed_files(signed)
    before = signed.snapshot()
    assert signed.tampered("sign -k release.key fw.bin", f"{RENAME}:signal=SIGKILL").code == -signal.SIGKILL
    assert len(changed(signed, before)) == 1
    signed.sign("fw.bin")
    assert changed(signed, before) == {"fw.bin.rsig"}


def test_a_file_system_without_the_newer_calls(signed):
    before = signed.snapshot()
    for name in ("keygen", "sign"):
        assert signed.tampered(COMMANDS[name][0], "renameat2,linkat:error=EINVAL").code == 0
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


def test_no_limit_on_descriptors_caps_a_batch(desk):
    desk.keygen("second")
    for index in range(80):
        desk.write(f"folder{index}/part", str(index))
    desk.rainbow.shell("ulimit -n 64; for i in $(seq 48); do exec {held}</dev/null; done\n"
                       "rainbow sign -k release.key */part\n"
                       "rainbow sign -k second.key --add */part\n"
                       "rainbow verify -p release.pub */part; rainbow verify -p second.pub */part")
