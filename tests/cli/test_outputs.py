"""An output replaces only an empty file or one of its own kind."""
import os

import pytest

RAW = "--scheme uov-Ip-pkc-skc"
KEM = "--scheme rollo-plus-I-128"
WRITERS = {
    "signature": "sign -k release.key -o {} fw.bin",
    "binary": "sign -k release.key --format binary -o {} fw.bin",
    "list": "sign -k release.key --manifest {} -o list.rsig fw.bin",
    "c": "pubkey release.pub --format c -o {}",
    "pem": "pubkey release.key -o {}",
    "raw": f"raw sign {RAW} --secret raw.sk --message fw.bin --signature {{}}",
    "ciphertext": f"kem encap {KEM} --public kem.pk --shared /dev/null --ciphertext {{}}",
    "shared": f"kem encap {KEM} --public kem.pk --ciphertext /dev/null --shared {{}}",
}


@pytest.mark.parametrize("kind", WRITERS)
def test_nothing_of_another_kind_is_replaced(signed, kind):
    signed.rainbow("trust", "add", "release.pub", "--trust", "trust.json")
    for name in ("raw", "other"):
        signed.rainbow(*f"raw keygen {RAW} --public {name}.pk --secret {name}.sk".split())
    signed.rainbow(*f"kem keygen {KEM} --public kem.pk --secret kem.sk".split())
    signature = (signed / "fw.bin.rsig").read_text()
    precious = {"image": bytes(range(256)) * 9, "pin": "5f1c9a0bc2d45f1c9a0bc2d45f1c9a0b",
                "notes": f"Signed with:\n{signature}", "script": "sha256sum $(ls)\n", "cut": signature[:200],
                "main.c": "int main(void) {}\n", "blank": "\n", "remarks": "# only comments\n"}
    for name, contents in precious.items():
        signed.write(name, contents)
    for name in [*precious, "trust.json", "other.sk", "other.pk"]:
        signed.refuses(2, *WRITERS[kind].format(name).split(), saying=[name, "overwritten"])

    signed.write("out", "")
    signed.rainbow(*WRITERS[kind].format("out").split())
    assert (signed / "out").stat().st_size > 0
    signed.rainbow(*WRITERS[kind].format("out").split(), code=2 if kind == "shared" else 0)


@pytest.mark.parametrize("scheme, contents",
                         [("rainbow-r2-Ia-compressed", bytes(64)), ("uov-Is-pkc-skc", "5f" * 48)],
                         ids=["key", "passphrase"])
def test_nor_is_a_key_or_a_passphrase_of_a_signatures_length(desk, scheme, contents):
    desk.rainbow("raw", "keygen", "--scheme", scheme, "--public", "pk", "--secret", "sk")
    sign = ["raw", "sign", "--scheme", scheme, "--secret", "sk", "--message", "fw.bin", "--signature"]
    desk.rainbow(*sign, "sig")
    assert (desk / "sig").stat().st_size == len(contents)
    desk.write("precious", contents)
    desk.refuses(2, *sign, "precious", saying="overwritten")


def test_a_forgotten_name_costs_no_image(desk):
    desk.write("a.bin", bytes(9000))
    for option in ("-o", "--manifest"):
        before = desk.snapshot()
        result = desk.rainbow.shell(f"rainbow sign -k release.key {option} *.bin", code=2)
        assert "name left out" in result.err and desk.snapshot() == before


def test_a_link_that_leads_nowhere_is_not_followed(desk):
    os.symlink("elsewhere", desk / "fw.bin.rsig")
    desk.refuses_to_sign("fw.bin", saying="leads to no file")


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_no_input_is_overwritten_by_any_name(desk, link):
    desk.write("secret.txt", "passphrase")
    for target in ("fw.bin", "release.key", "release.pub", "secret.txt"):
        link(desk / target, desk / "alias")
        for output in ("alias", f"./{target}", desk / target):
            desk.refuses_to_sign("--passphrase-file", "secret.txt", "-o", output, "fw.bin",
                                 saying="not overwritten")
        os.remove(desk / "alias")
    desk.refuses(2, "pubkey", "release.key", "-o", "release.key", saying="not overwritten")


def test_no_other_key_is_overwritten(desk):
    desk.keygen("other")
    desk.write("id_ed25519", "-----BEGIN OPENSSH PRIVATE KEY-----\n")
    desk.write("test.token", b"rainbow-token-state" + bytes(100))
    for key in ("other.key", "other.pub", "id_ed25519", "test.token"):
        desk.refuses_to_sign("-o", key, "fw.bin", saying="holds a key")
        desk.refuses_to_sign("--manifest", key, "fw.bin", saying="holds a key")
        desk.refuses(2, "pubkey", "release.key", "-o", key, saying="holds a key")
