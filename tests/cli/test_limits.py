"""Each limit is tried at and just past its value, under a cap on memory and processor time."""
import json
import os

import pytest
import wire

MIB = 1 << 20


def capped(desk, command, code, mebibytes=128):
    return desk.rainbow.shell(f"ulimit -v {mebibytes * 1024} -t 10; {command}", code=code).err


def pad(desk, name, size, filler=b"#"):
    text = (desk / name).read_bytes()
    desk.write(name, text + filler * (size - len(text)))


@pytest.mark.parametrize("name, mebibytes, command", [
    ("release.pub", 16, "verify -p {} fw.bin"),
    ("release.key", 16, "sign -k {} -p release.pub fw.bin"),
    ("fw.bin.rsig", 1, "verify -p release.pub -s {} fw.bin"),
    ("trust.json", 4, "verify --trust {} fw.bin"),
])
def test_sizes_of_files(signed, name, mebibytes, command):
    signed.rainbow("trust", "add", "release.pub", "--trust", "trust.json")
    pad(signed, name, mebibytes * MIB, b" ")
    capped(signed, "rainbow " + command.format(name), 0)
    pad(signed, name, mebibytes * MIB + 1, b" ")
    for source in (name, f"<(cat {name})", "/dev/zero"):
        assert f"limit of {mebibytes} MiB" in capped(signed, "rainbow " + command.format(source), 2)
    assert f"limit of {mebibytes} MiB" in capped(signed, f"rainbow inspect {name}", 2)


def test_size_of_a_manifest(desk):
    desk.sign("--manifest", "SUMS", "fw.bin")
    os.truncate(desk / "SUMS", 256 * MIB + 1)
    for command in ("sign -k release.key --manifest", "verify -p release.pub --manifest", "inspect"):
        assert "limit of 256 MiB" in capped(desk, f"rainbow {command} SUMS", 2)


def test_number_of_blocks(signed):
    signed.keygen("other")
    one = (signed / "fw.bin.rsig").read_text()
    signed.write("fw.bin.rsig", one * 64)
    capped(signed, "rainbow verify -p release.pub fw.bin", 0)
    assert "limit of 64 blocks" in capped(signed, "rainbow sign -k other.key --add fw.bin", 2)
    signed.write("fw.bin.rsig", one * 65)
    assert "limit of 64 blocks" in capped(signed, "rainbow verify -p release.pub fw.bin", 2)


def test_size_of_claims(desk):
    room = 2048 - len(wire.pack(b"name", b"", b"time", b""))
    desk.sign("--claim", "time=", "--claim", "name=" + "x" * room, "fw.bin")
    desk.verify("--any-name", "fw.bin")
    desk.refuses_to_sign("--claim", "time=", "--claim", "name=" + "x" * (room + 1), "fw.bin",
                         saying="limit of 2 KiB")
    statement = wire.statement_of(wire.block(desk / "fw.bin.rsig"))
    statement["claims"] = wire.pack(b"name", b"x" * (room + 1), b"time", b"")
    wire.replace_field(desk / "fw.bin.rsig", 1, wire.pack(*statement.values()))
    assert "2 KiB" in capped(desk, "rainbow verify -p release.pub fw.bin", 2)


@pytest.mark.parametrize("costs",
                         [(19, 8, 1), (18, 9, 1), (17, 8, 5), (64, 8, 1), (17, 2**61, 1), (17, 8, 2**32),
                          (2**64 - 1, 1, 1), (0, 0, 0)])
def test_absurd_scrypt_costs(desk, costs):
    header = wire.unpack(wire.block(desk / "release.key"))[:4]
    body = wire.pack(*header, b"scrypt-aes-256-gcm", *costs, bytes(32), bytes(12), bytes(80))
    desk.write("release.key", wire.pem("SECRET KEY", body))
    assert "limit of 256 MiB" in capped(desk, "RAINBOW_PASSPHRASE=x rainbow sign -k release.key fw.bin", 2)


def test_a_length_field_of_four_gigabytes(signed):
    signed.write("huge", wire.pack(b"rainbow-signature-v1") + b"\xff\xff\xff\xff")
    assert "not well-formed" in capped(signed, "rainbow verify -p release.pub -s huge fw.bin", 2)


def test_an_endless_passphrase(desk):
    assert "limit of 64 KiB" in capped(desk, "rainbow keygen -o new --passphrase-file /dev/zero", 2)


def test_too_little_memory_for_scrypt_is_named_as_the_cause(desk):
    desk.lock_key("release", "long enough")
    for command in ("keygen -o new", "sign -k release.key fw.bin"):
        said = capped(desk, f"RAINBOW_PASSPHRASE='long enough' rainbow {command}", 2, mebibytes=100)
        assert "needs 128 MiB" in said and "ulimit -v" in said and "--no-passphrase" not in said
    assert not list(desk.folder.glob("new*"))


@pytest.mark.parametrize("scheme", ["rainbow-III-circumzenithal", "rainbow-V-classic", "uov-V-classic"])
def test_a_large_file_takes_under_32_mebibytes(desk, scheme):
    desk.keygen("large", "--scheme", scheme)
    os.truncate(desk / "fw.bin", 100 * MIB)
    for command in ("sign -k large.key fw.bin", "verify -p large.pub fw.bin",
                    "verify -p large.pub -s fw.bin.rsig -",
                    "sign -k large.key --manifest SUMS fw.bin", "verify -p large.pub --manifest SUMS"):
        desk.rainbow.shell(f"/usr/bin/time -f %M -o peak rainbow {command} < fw.bin")
        assert int((desk / "peak").read_text()) < 32 * 1024, command


@pytest.mark.parametrize("form", ["", "--manifest"])
def test_an_endless_input_is_read_only_a_little_past_the_signed_size(desk, form):
    desk.keygen("stranger")
    desk.sign("--manifest", "SUMS", "fw.bin")
    desk.sign(*form.split(), "SUMS", "-o", "sig")
    desk.sign("--digest", "ab" * 32, "--size", 2**62, "-o", "boast", key="stranger")
    desk.write("both", (desk / "boast").read_bytes() + (desk / "sig").read_bytes())
    os.truncate(desk / "SUMS", 200 * MIB)
    for source in ("/dev/zero", "<(yes)", "SUMS"):
        command = f"rainbow verify -p release.pub {form} {source} -s"
        assert "but the signed" in capped(desk, f"{command} both", 1)
        assert "the trusted key is" in capped(desk, f"{command} boast", 1)


def test_only_the_trusted_keys_that_sign_stay_in_memory(signed):
    # Any bytes are a UOV public key, so these need not be generated.
    signed.keygen("large", "--scheme", "uov-Is-classic")
    tag, scheme, key, _ = wire.unpack(wire.block(signed / "large.pub"))
    for index in range(100):
        encoded = wire.pack(tag, scheme, bytes([index]) + key[1:], b"")
        signed.write(f"k{index}.pub", wire.pem("PUBLIC KEY", encoded))
    keys = [{"name": name, "file": f"{name}.pub", "fingerprint": signed.fingerprint_of(name)}
            for name in [*(f"k{index}" for index in range(100)), "release"]]
    signed.write("trust.json",
                 json.dumps({"format": "rainbow-trust-v1", "threshold": 1, "keys": keys, "revoked": []}))
    signed.rainbow.shell("/usr/bin/time -f %M -o peak rainbow verify --trust trust.json fw.bin")
    assert int((signed / "peak").read_text()) < 32 * 1024 < 100 * len(key) / 1024
    signed.write("k99.pub", (signed / "k98.pub").read_bytes())
    signed.refuses(2, "verify", "--trust", "trust.json", "fw.bin", saying="k99.pub: holds the key")
