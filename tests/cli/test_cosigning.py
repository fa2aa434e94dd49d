"""Several keys on one signature file: what is kept, and which claims are inherited."""
import hashlib

import pytest
import wire

INHERIT = ["--add", "--inherit", "release.pub"]
FIRST = {"name": "fw.bin", "product": "sensor", "version": "1.10.0"}


@pytest.fixture
def pair(signed):
    signed.keygen("second")
    return signed


def cosign(desk, *words):
    env = {"SOURCE_DATE_EPOCH": "0"}
    [entry] = desk.sign("--json", *words, "fw.bin", key="second", env=env).json["files"]
    assert entry["claims"].pop("time") == "1970-01-01T00:00:00Z"
    return entry["claims"]


def refuses_to_cosign(desk, code, *words, saying):
    desk.refuses(code, "sign", "-k", "second.key", *words, "fw.bin", saying=saying)


@pytest.mark.parametrize("first, again", [("sha256", "sha256"), ("sha512", "sha256"), ("sha256", "sha512")])
def test_signing_again_keeps_other_keys_blocks_over_the_same_bytes(pair, first, again):
    pair.sign("--hash", first, "fw.bin", key="second")
    theirs = wire.blocks(pair / "fw.bin.rsig")[-1]
    assert pair.sign("--hash", again, "--json", "fw.bin").json["files"][0]["blocks"] == 2
    assert wire.blocks(pair / "fw.bin.rsig")[:-1] == [theirs]
    pair.write("fw.bin", (pair / "fw.bin").read_bytes()[::-1])
    pair.sign("--hash", again, "fw.bin")
    assert len(wire.blocks(pair / "fw.bin.rsig")) == 1


def test_a_digest_of_another_hash_drops_nothing_of_its_size(pair):
    image = (pair / "fw.bin").read_bytes()
    for size, blocks in ((len(image), 2), (1, 1)):
        pair.sign("--digest", hashlib.sha512(image).hexdigest(), "--size", size, "-o", "fw.bin.rsig",
                  key="second")
        assert len(wire.blocks(pair / "fw.bin.rsig")) == blocks


def test_the_binary_format_keeps_none_and_says_so(pair):
    assert "loses 1 other" in pair.sign("--format", "binary", "fw.bin", key="second").err
    pair.sign("fw.bin")
    pair.rainbow("verify", "-p", "second.pub", "fw.bin")


def test_claims_but_time_are_inherited_from_a_verified_block(pair):
    first = wire.block(pair / "fw.bin.rsig")
    for _ in range(2):
        assert cosign(pair, *INHERIT, "--hash", "sha512", "--claim", "by=qa") == FIRST | {"by": "qa"}
        assert wire.blocks(pair / "fw.bin.rsig")[:-1] == [first]
    pair.rainbow("verify", "-p", "second.pub", "--min-version", "1.10", "fw.bin")


@pytest.mark.parametrize("whom", [["--inherit", "release.pub"], ["--trust", "trust.json"]])
def test_nothing_is_inherited_from_a_stranger_or_a_forgery(pair, whom):
    pair.rainbow("trust", "add", "release.pub", "--trust", "trust.json")
    pair.rainbow("trust", "threshold", 2, "--trust", "trust.json")
    pair.keygen("stranger")
    genuine = wire.block(pair / "fw.bin.rsig")
    statement = wire.statement_of(genuine) | {"claims": wire.pack(b"channel", b"stable")}
    fields = wire.unpack(genuine)
    forged = wire.pack(fields[0], wire.pack(*statement.values()), *fields[2:])
    other_bytes = pair.sign("-o", "-", "release.pub", key="stranger").out
    pair.write("fw.bin.rsig", wire.pem("SIGNATURE", forged, genuine) + other_bytes)
    pair.append_block("fw.bin", "stranger", "channel=stable", "version=99")
    assert cosign(pair, "--add", *whom) == FIRST
    pair.write("fw.bin.rsig", wire.pem("SIGNATURE", forged))
    refuses_to_cosign(pair, 1, "--add", *whom, saying="no signature to inherit from")


def test_the_rules_of_verify_apply_to_what_is_inherited(pair):
    refuses_to_cosign(pair, 1, *INHERIT, "--expect", "product=toy", saying='"toy" is expected')
    refuses_to_cosign(pair, 1, *INHERIT, "--min-version", "2", saying="minimum version")
    refuses_to_cosign(pair, 2, *INHERIT, "-o", "gone.rsig", saying="no signature to inherit")
    pair.rainbow("trust", "add", "release.pub", "--require", "channel=nightly", "--trust", "trust.json")
    refuses_to_cosign(pair, 1, "--add", "--trust", "trust.json", saying="no channel claim")
    pair.sign("--claim", "name=debug.bin", "fw.bin")
    refuses_to_cosign(pair, 1, *INHERIT, saying="debug.bin")
    assert cosign(pair, *INHERIT, "--any-name") == {"name": "debug.bin"}
    pair.write("fw.bin", "changed")
    refuses_to_cosign(pair, 1, *INHERIT, saying="7 bytes")


def test_verified_blocks_that_disagree_are_not_chosen_between(pair):
    pair.keygen("nightly")
    pair.append_block("fw.bin", "nightly", "version=9", "channel=nightly")
    both = [*INHERIT, "--inherit", "nightly.pub"]
    refuses_to_cosign(pair, 2, *both, saying=['"1.10.0" and "9"', "--expect version="])
    assert cosign(pair, *both, "--expect", "version=1.10.0") == FIRST


def test_a_given_claim_does_not_let_a_contradicting_block_in(pair):
    pair.keygen("nightly")
    pair.rainbow("trust", "add", "nightly.pub", "--require", "channel=nightly", "--trust", "trust.json")
    pair.sign("--claim", "channel=stable", "fw.bin")
    pair.append_block("fw.bin", "nightly", "channel=nightly", "version=99")
    stable = ["--add", "--trust", "trust.json", "--claim", "channel=stable"]
    refuses_to_cosign(pair, 2, *stable, saying='given claim "channel"')
    pair.rainbow("trust", "add", "release.pub", "--trust", "trust.json")
    assert cosign(pair, *stable) == {"channel": "stable", "name": "fw.bin"}
    assert cosign(pair, *INHERIT, "--claim", "channel=lts") == {"channel": "lts", "name": "fw.bin"}


def test_with_no_key_to_verify_with_nothing_is_inherited(pair):
    refuses_to_cosign(pair, 2, "--add", saying=["product, version", "--inherit"])
    refuses_to_cosign(pair, 2, "--add", "--claim", "product=sensor", saying="lack: version")
    assert cosign(pair, "--add", "--claim", "product=sensor", "--claim", "version=1.10.0") == FIRST
    result = pair.sign("--add", "--claim", "product=sensor", "--claim", "version=2", "fw.bin", key="second")
    assert "form no quorum" in result.err
    pair.write("fw.bin", "changed")
    refuses_to_cosign(pair, 2, "--add", saying="signs other bytes")


@pytest.mark.parametrize("words, saying", [
    (["--inherit", "release.pub"], "need --add"),
    (["--add", "--expect", "a=b"], "--expect needs"),
    (["--min-version", "1"], "--min-version needs"),
    ([*INHERIT, "--trust", "trust.json"], "cannot be used with"),
    (["--add", "-o", "-"], "not standard output"),
])
def test_options_that_would_check_nothing_are_refused(pair, words, saying):
    refuses_to_cosign(pair, 2, *words, saying=saying)
