"""Commands that read a file and write it again, beside others that do the same or change their inputs."""
import fcntl
import json
import os
import stat
import subprocess
import threading

import pytest
import wire

PASSPHRASE = "battery staple"
TRUST = ["--trust", "trust.json"]
REWRITERS = {
    "fw.bin.rsig": "sign -k release.key fw.bin",
    "trust.json": "trust threshold 2 --trust trust.json",
    "release.key": "passwd release.key --new-passphrase-file secret --passphrase-file secret",
    "SUMS": "sign -k release.key --manifest SUMS fw.bin secret.txt",
}


@pytest.fixture
def stored(signed):
    signed.write("secret", PASSPHRASE)
    signed.write("secret.txt", "notes")
    signed.rainbow("trust", "add", "release.pub", *TRUST)
    signed.sign("--manifest", "SUMS", "fw.bin")
    return signed


def at_once(desk, commands):
    """Each is slow between reading the old file and writing the new."""
    jobs = [subprocess.Popen(desk.traced(command, "fsync:delay_enter=100000"), cwd=desk.folder,
                             env=desk.rainbow.env, stderr=subprocess.DEVNULL) for command in commands]
    return [job.wait(120) for job in jobs]


@pytest.mark.parametrize("words", ["fw.bin notes", "--add fw.bin notes", "--manifest SUMS fw.bin notes"])
def test_signers_at_once_lose_no_block(desk, words):
    desk.write("notes", "notes")
    for index in range(4):
        desk.keygen(f"k{index}")
    assert at_once(desk, [f"sign -k k{index}.key {words}" for index in range(4)]) == [0] * 4
    assert {len(wire.blocks(path)) for path in desk.folder.glob("*.rsig")} == {4}


def test_a_list_and_its_signature_come_from_one_command(desk):
    for index in range(4):
        desk.write(f"part{index}", "part")
    assert at_once(desk, [f"sign -k release.key --manifest SUMS part{i}" for i in range(4)]) == [0] * 4
    desk.verify("--manifest", "SUMS")


def test_trust_edits_at_once_are_all_kept(desk):
    for index in range(4):
        desk.keygen(f"k{index}")
    assert at_once(desk, [f"trust add k{index}.pub --trust trust.json" for index in range(4)]) == [0] * 4
    assert len(json.loads((desk / "trust.json").read_text())["keys"]) == 4


def test_nothing_is_locked_or_lost_while_a_signer_waits_for_a_person(stored):
    for name in ("slow", "quick"):
        stored.keygen(name)
    stored.lock_key("slow")
    cosign = ["--add", "--inherit", "release.pub", "fw.bin"]
    with stored.waiting_for_passphrase("sign", "-k", "slow.key", *cosign):
        assert stored.sign(*cosign, key="quick").err == ""
        stored.rainbow("trust", "revoke", stored.fingerprint, "--reason", "stolen", *TRUST)
    assert len(wire.blocks(stored / "fw.bin.rsig")) == 3


def test_the_slower_of_two_new_passphrases_is_refused(desk):
    with desk.waiting_for_passphrase("passwd", "release.key", option="--new-passphrase-file",
                                     secret="the slower one", code=2) as said:
        desk.lock_key("release", PASSPHRASE)
    assert "changed it meanwhile" in said[0]
    desk.sign("fw.bin", env={"RAINBOW_PASSPHRASE": PASSPHRASE})


@pytest.mark.parametrize("name", REWRITERS)
def test_a_lock_that_fails_stops_the_command(stored, name):
    before = stored.snapshot()
    result = stored.tampered(REWRITERS[name], "flock:error=ENOLCK")
    assert result.code == 2 and f"{name}: cannot lock" in result.err and stored.snapshot() == before


def test_a_new_file_needs_no_lock(desk):
    assert desk.tampered("sign -k release.key fw.bin", "flock:error=ENOLCK").code == 0


def test_a_held_lock_is_announced_and_then_given_up(stored):
    def start(name):
        job = subprocess.Popen([stored.rainbow.bin / "rainbow", "-q", *REWRITERS[name].split()],
                               cwd=stored.folder, env=stored.rainbow.env, stderr=subprocess.PIPE, text=True)
        assert f"{name}: is locked by another program" in job.stderr.readline()
        return job

    with open(stored / "trust.json") as trust, open(stored / "fw.bin.rsig") as signature:
        for file in (trust, signature):
            fcntl.flock(file, fcntl.LOCK_EX)
        before = stored.snapshot()
        kept_waiting, interrupted, served = start("trust.json"), start("trust.json"), start("fw.bin.rsig")
        interrupted.terminate()
        assert interrupted.wait(10) < 0 and stored.snapshot() == before
        fcntl.flock(signature, fcntl.LOCK_UN)
        assert served.wait(60) == 0
        assert kept_waiting.wait(120) == 2 and "locked for 20 seconds" in kept_waiting.stderr.read()


@pytest.mark.parametrize("name", REWRITERS)
def test_a_rewritten_file_keeps_its_link_mode_and_group(stored, name):
    real = stored / f"real-{name}"
    os.rename(stored / name, real)
    os.symlink(real.name, stored / name)
    os.chmod(real, 0o640)
    group = 4321 if os.geteuid() == 0 else os.getgroups()[-1]
    os.chown(real, -1, group)
    before = real.read_bytes()
    stored.rainbow.shell(f"umask 077; rainbow {REWRITERS[name]}")
    assert (stored / name).is_symlink() and real.read_bytes() != before
    assert (stat.S_IMODE(real.stat().st_mode), real.stat().st_gid) == (0o640, group)


def test_a_group_that_cannot_be_kept_neither_loses_its_view_nor_passes_its_rights_on(stored):
    if os.geteuid() != 0:
        pytest.skip("only root can give a file to a group that it is not in")
    os.chown(stored / "trust.json", -1, 4321)
    for mode, code in ((0o660, 2), (0o664, 0)):
        os.chmod(stored / "trust.json", mode)
        assert stored.tampered(REWRITERS["trust.json"], "fchown:error=EPERM").code == code
    assert stat.S_IMODE((stored / "trust.json").stat().st_mode) == 0o644


def test_a_rewritten_file_keeps_its_access_list(stored):
    # The owner and user 4321 may write, and the file's group may not read.
    entries = bytes.fromhex("02000000 01000600ffffffff 02000600e1100000 04000000ffffffff 10000600ffffffff"
                            "20000000ffffffff")
    try:
        os.setxattr(stored / "trust.json", "system.posix_acl_access", entries)
    except OSError:
        pytest.skip("this file system has no access lists")
    stored.rainbow(*REWRITERS["trust.json"].split())
    assert os.getxattr(stored / "trust.json", "system.posix_acl_access") == entries


def test_a_key_that_anyone_could_read_becomes_private(desk):
    os.chmod(desk / "release.key", 0o664)
    desk.rainbow("passwd", "release.key", "--no-passphrase")
    assert stat.S_IMODE((desk / "release.key").stat().st_mode) == 0o600


def test_a_key_that_cannot_be_written_back_gets_no_new_passphrase(desk):
    before = desk.snapshot()
    for key in ("/dev/fd/3 3<release.key", "<(cat release.key)"):
        assert "cannot be changed" in desk.rainbow.shell(f"rainbow passwd --no-passphrase {key}", code=2).err
    assert desk.snapshot() == before


def test_other_hard_links_are_mentioned(stored):
    os.link(stored / "trust.json", stored / "copy.json")
    assert "other hard links" in stored.rainbow(*REWRITERS["trust.json"].split()).err


@pytest.mark.parametrize("words", [
    *(f"sign -k release.key {each}" for each in ("fw.bin", "--manifest SUMS fw.bin", "-o out - < fw.bin")),
    "raw sign --scheme uov-Ip-pkc-skc --secret <(head -c 32 /dev/zero) --message fw.bin --signature out"])
def test_a_file_that_changes_while_it_is_hashed_is_not_signed(desk, words):
    os.truncate(desk / "fw.bin", 200 << 20)
    done = threading.Event()

    def scribble():
        with open(desk / "fw.bin", "r+b", buffering=0) as file:
            while not done.wait(0.001):
                os.pwrite(file.fileno(), os.urandom(8), 0)

    writer = threading.Thread(target=scribble)
    writer.start()
    result = desk.rainbow.shell(f"rainbow {words}", code=None)
    done.set()
    writer.join()
    assert result.code == 2 and "changed while" in result.err
    assert {path.name for path in desk.folder.iterdir()} == {"fw.bin", "release.key", "release.pub"}


@pytest.mark.parametrize("words, name", [("fw.bin", "fw.bin"), ("--manifest SUMS fw.bin", "fw.bin"),
                                         ("--manifest SUMS", "SUMS")])
def test_nor_is_one_that_changes_before_the_signature_is_written(stored, words, name):
    stored.lock_key("release")
    old = (stored / name).stat()
    with stored.waiting_for_passphrase("sign", "-k", "release.key", *words.split(), code=2) as said:
        stored.write(name, (stored / name).read_bytes()[::-1])
        os.utime(stored / name, ns=(old.st_atime_ns, old.st_mtime_ns))
        before = stored.snapshot()
    assert f"{name}: changed while" in said[0] and stored.snapshot() == before
