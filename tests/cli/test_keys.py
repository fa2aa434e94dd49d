"""keygen, pubkey, passwd and inspect."""
import os
import stat

import pytest
import wire

SMALL = ["--scheme", "uov-Ip-pkc"]


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_the_secret_key_is_private_whatever_the_umask(rainbow):
    rainbow.shell("umask 0; rainbow keygen -o k --no-passphrase")
    assert (mode(rainbow.folder / "k.key"), mode(rainbow.folder / "k.pub")) == (0o600, 0o666)
    assert len((rainbow.folder / "k.key").read_text().splitlines()) < 12


@pytest.mark.parametrize("taken", ["new.key", "new.pub"])
def test_keygen_overwrites_nothing(desk, taken):
    desk.write(taken, "precious")
    desk.refuses(2, "keygen", "-o", "new", "--no-passphrase", saying=f"{taken}: already exists")
    os.remove(desk / taken)
    os.symlink("elsewhere", desk / taken)
    desk.refuses(2, "keygen", "-o", "new", "--no-passphrase", saying=f"{taken}: already exists")


@pytest.mark.parametrize("words, saying", [
    ([], ["--passphrase-file", "RAINBOW_PASSPHRASE", "--no-passphrase"]),
    (["--passphrase-file", "/dev/null"], "the passphrase is empty"),
    (["--no-passphrase", "--passphrase-file", "fw.bin"], "cannot be used with"),
    (["--no-passphrase", "--scheme", "rainbow-r1-Ia", "--allow-weak"], "only in `rainbow raw`"),
    (["--no-passphrase", "--backup", "b.key"], "--backup needs --token"),
    (["--no-passphrase", "--touch"], "--touch needs --token"),
    (["--no-token", "--token", "emu:none"], "cannot be used with"),
])
def test_what_keygen_refuses(desk, words, saying):
    desk.refuses(2, "keygen", "-o", "new", *words, saying=saying, env={"RAINBOW_PASSPHRASE": ""})


def test_keygen_must_be_told_where_the_key_goes_while_a_token_is_set(desk):
    env = {"RAINBOW_TOKEN": "emu:none"}
    desk.refuses(2, "keygen", "-o", "new", "--no-passphrase", env=env, saying=["--token", "--no-token"])
    desk.rainbow("keygen", "-o", "new", "--no-passphrase", "--no-token", *SMALL, env=env)
    desk.sign("fw.bin", key="new", env=env)
    assert not (desk / "none").exists()


def test_passwd_sets_changes_and_removes_the_passphrase(desk):
    desk.write("first", "the first\n")
    desk.rainbow("passwd", "release.key", "--new-passphrase-file", "first")
    desk.refuses_to_sign("fw.bin", saying=["--passphrase-file", "RAINBOW_PASSPHRASE"])
    desk.refuses(2, "passwd", "release.key", "--no-passphrase", env={"RAINBOW_PASSPHRASE": "hunter22"},
                 saying="release.key: wrong passphrase")
    desk.refuses(2, "passwd", "release.key", "--passphrase-file", "first", saying="RAINBOW_NEW_PASSPHRASE")
    desk.rainbow("passwd", "release.key", "--passphrase-file", "first",
                 env={"RAINBOW_PASSPHRASE": "the option wins", "RAINBOW_NEW_PASSPHRASE": "the second"})
    os.symlink("release.key", desk / "link.key")
    desk.rainbow("passwd", "link.key", "--no-passphrase", "--passphrase-file", "-", stdin=b"the second")
    assert (desk / "link.key").is_symlink() and mode(desk / "release.key") == 0o600
    desk.sign("fw.bin")
    desk.verify("fw.bin")


def test_inspect_checks_a_backup_and_its_passphrase_without_a_token(desk):
    desk.rainbow("passwd", "release.key", env={"RAINBOW_NEW_PASSPHRASE": "hunter22"})
    os.remove(desk / "release.pub")
    [locked] = desk.rainbow("inspect", "--json", "release.key").json["files"]
    assert (locked["fingerprint"], locked["encrypted"], locked["checked"]) == (desk.fingerprint, True, False)
    right = desk.rainbow("inspect", "-v", "release.key", env={"RAINBOW_PASSPHRASE": "hunter22"})
    assert "the passphrase is right" in right.out and "hunter22" not in right.out + right.err
    desk.refuses(2, "inspect", "release.key", env={"RAINBOW_PASSPHRASE": "other"}, saying="wrong passphrase")
    desk.refuses(2, "inspect", "--check", "release.key", saying="--passphrase-file")


def test_inspect_describes_every_kind_of_file(signed):
    signed.rainbow("trust", "add", "release.pub", "--trust", "trust.json")
    signed.sign("--manifest", "SUMS", "--format", "binary", "fw.bin")
    names = ["release.pub", "release.key", "fw.bin.rsig", "SUMS.rsig", "SUMS", "trust.json", "fw.bin"]
    files = signed.rainbow("inspect", "--json", *names, code=2).json["files"]
    assert [entry.get("type") for entry in files] == ["public-key", "secret-key", "signature", "signature",
                                                      "manifest", "trust", None]
    assert files[0]["fingerprint"] == files[2]["signatures"][0]["fingerprint"] == signed.fingerprint
    assert "not verified" in signed.rainbow("inspect", "fw.bin.rsig").out


def test_pubkey_rebuilds_the_public_key(desk):
    original = (desk / "release.pub").read_bytes()
    os.remove(desk / "release.pub")
    assert desk.rainbow("pubkey", "release.key").stdout == original
    assert desk.rainbow("pubkey", "release.key", "--json").json["pem"].encode() == original
    for _ in range(2):
        desk.rainbow("pubkey", "release.key", "-o", "release.pub")
    assert (desk / "release.pub").read_bytes() == original


def test_pubkey_never_gives_another_key_that_lies_beside(desk):
    original = (desk / "release.pub").read_bytes()
    desk.rainbow("passwd", "release.key", env={"RAINBOW_NEW_PASSPHRASE": "hunter22"})
    assert desk.rainbow("pubkey", "release.key").stdout == original
    desk.keygen("other")
    os.rename(desk / "other.pub", desk / "release.pub")
    desk.refuses(2, "pubkey", "release.key", saying="passphrase")


@pytest.mark.parametrize("compiler", ["cc -std=c99 -x c", "c++ -x c++"])
def test_pubkey_as_c_compiles_to_the_key(desk, compiler):
    hostile = "key\n#error forged\n.pub"
    os.rename(desk / "release.pub", desk / hostile)
    desk.rainbow("pubkey", hostile, "--format", "c", "-o", "key.c")
    assert "#error" not in (desk / "key.c").read_text()
    desk.write("main.c", """#include <stdint.h>
#include <stdio.h>
extern const uint8_t rainbow_public_key[], rainbow_public_key_fingerprint[];
extern const uint32_t rainbow_public_key_size;
int main(void) {
    fwrite(rainbow_public_key_fingerprint, 1, 32, stdout);
    fwrite(rainbow_public_key, 1, rainbow_public_key_size, stdout);
}
""")
    printed = desk.rainbow.shell(f"{compiler} -Wall -Wextra -pedantic -Werror main.c key.c && ./a.out").stdout
    assert printed == bytes.fromhex(desk.fingerprint) + wire.block(desk / hostile)


def test_pubkey_takes_only_an_identifier_as_the_symbol(desk):
    assert "const uint8_t boot_key[" in desk.rainbow("pubkey", "release.pub", "--format=c",
                                                     "--symbol=boot_key").out
    for symbol in ("1st", "a;b"):
        desk.refuses(2, "pubkey", "release.pub", "--format", "c", "--symbol", symbol, saying="C identifier")
