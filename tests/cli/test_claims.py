"""Claims: what may be signed, what can be demanded, and how they are shown."""
import datetime

import pytest
import wire


def test_expect(signed):
    signed.verify("--expect", "product=sensor", "--expect", "version=1.10.0", "fw.bin")
    signed.refuses_to_verify(1, "--expect", "product=gateway", "fw.bin", saying=['"sensor"', '"gateway"'])
    signed.refuses_to_verify(1, "--expect", "board=a", "fw.bin", saying="no board claim")
    for wrong in ("product=Sensor", "product=senso", "product=sensor ", "product=", "board="):
        signed.verify("--expect", wrong, "fw.bin", code=1)
    signed.refuses_to_verify(1, "--expect", "product=x", "--expect", "product=sensor", "fw.bin")
    signed.refuses_to_verify(2, "--expect", "product", "fw.bin", saying="KEY=VALUE")


ASCENDING = ["0.9", "1.2.0-r9", "1.2.0-r10", "1.2.3+4", "1.2.3+5", "1.9.0", "1.10.0-alpha", "1.10.0-alpha.1",
             "1.10.0~rc9", "1.10.0-RC.10", "v1.10.0", "1.10.0-9-gabc1234", "1.10.0-10-g0123abc", "1.10.0.1",
             "18446744073709551617"]


def test_min_version_admits_nothing_older(desk):
    for version in ASCENDING:
        desk.write(version, "image")
        desk.sign("--claim", f"version={version}", version)
    for index, minimum in enumerate(ASCENDING):
        files = desk.verify("--json", "--min-version", minimum, *ASCENDING, code=1 if index
                            else 0).json["files"]
        assert [entry["file"] for entry in files if entry["ok"]] == ASCENDING[index:]


@pytest.mark.parametrize("version, minimum, saying", [
    ("1.0", "1.0-1", "tools disagree"),
    ("1.0-hotfix1", "1.0", "tools disagree"),
    ("1.0-r2", "1.0+1", "different conventions"),
    ("1.0-3-gdef5678", "1.0-3-gabc1234", "different commits"),
])
def test_min_version_says_why_there_is_no_order(desk, version, minimum, saying):
    desk.sign("--claim", f"version={version}", "fw.bin")
    desk.refuses_to_verify(1, "--min-version", minimum, "fw.bin", saying=["cannot be ordered", saying])


def test_min_version_fails_closed(signed):
    signed.refuses_to_verify(1, "--min-version", "1.11", "fw.bin", saying=['"1.10.0"', "1.11"])
    signed.refuses_to_verify(2, "--min-version", "latest", "fw.bin", saying="cannot be ordered")
    for empty in (["--min-version", ""], ["--min-version="], ["--expect", ""], ["--fingerprint", ""]):
        signed.refuses_to_verify(2, *empty, "fw.bin", saying="is empty")
    assert "cannot be ordered" in signed.sign("--claim", "version=nightly", "fw.bin").err
    signed.refuses_to_verify(1, "--min-version", "0", "fw.bin", saying='"nightly"')
    signed.sign("fw.bin")
    signed.refuses_to_verify(1, "--min-version", "0", "fw.bin", saying="no version claim")


def test_claims_of_two_blocks_are_not_pooled(desk):
    desk.keygen("other")
    desk.sign("--claim", "product=sensor", "--claim", "version=1", "fw.bin")
    desk.sign("--add", "--claim", "product=toy", "--claim", "version=2", "fw.bin", key="other")
    for demands, code in ([["--expect", "product=sensor"], 0], [["--min-version", "2"], 0],
                          [["--expect", "product=sensor", "--min-version", "2"], 1]):
        desk.verify("-p", "other.pub", *demands, "fw.bin", code=code)
    result = desk.verify("-p", "other.pub", "--json", "fw.bin")
    assert "version" not in result.json["files"][0]["claims"] and "disagree on the version" in result.err


def test_name_and_time_are_added_unless_given(desk):
    before = datetime.datetime.now(datetime.timezone.utc).replace(microsecond=0)
    claims = desk.sign("--json", desk / "fw.bin", env={"TZ": "XYZ-9"}).json["files"][0]["claims"]
    assert claims["name"] == "fw.bin" and claims["time"].endswith("Z")
    assert before <= datetime.datetime.fromisoformat(claims["time"]) <= datetime.datetime.now(before.tzinfo)
    given = desk.sign("--json", "--claim", "name=a=b,c", "--claim", "time=then", "fw.bin").json
    assert given["files"][0]["claims"] == {"name": "a=b,c", "time": "then"}
    desk.refuses_to_sign("fw.bin", env={"SOURCE_DATE_EPOCH": "yesterday"}, saying="SOURCE_DATE_EPOCH")


@pytest.mark.parametrize("claim", ["Product=x", "=x", "a b=x", "k" * 33 + "=x", "a=line\nbreak", "a=\x1b[2J",
                                   "a=\x7f", "a=\u009b", b"a=\xff", b"a=\xc0\xaf", b"a=\xed\xa0\x80"])
def test_claims_that_are_not_allowed(desk, claim):
    result = desk.refuses_to_sign("--claim", claim, "fw.bin", saying="is not allowed")
    assert result.err.removesuffix("\n").isprintable()


def test_one_claim_has_one_value(desk):
    desk.refuses_to_sign("--claim", "a=1", "--claim", "a=2", "fw.bin", saying='"1" and "2"')


@pytest.mark.parametrize("claims",
                         [[b"a", b"x\nfw.bin: OK"], [b"b", b"", b"a", b""], [b"a", b"1", b"a", b"2"], [b"a"]])
def test_malformed_claims_in_a_file_are_refused(signed, claims):
    statement = wire.statement_of(wire.block(signed / "fw.bin.rsig")) | {"claims": wire.pack(*claims)}
    wire.replace_field(signed / "fw.bin.rsig", 1, wire.pack(*statement.values()))
    assert signed.refuses(2, "inspect", "fw.bin.rsig").out == ""
    assert signed.refuses_to_verify(2, "fw.bin").out == ""


def test_values_stay_text_and_cannot_reorder_a_line(desk):
    value = 'é "q" \\ %s */ \u202egnp.exe\u2028007'
    desk.sign("--claim", f"note={value}", "--claim", "n=007", "fw.bin")
    claims = desk.verify("--json", "fw.bin").json["files"][0]["claims"]
    assert (claims["note"], claims["n"]) == (value, "007")
    for result in (desk.verify("fw.bin"), desk.rainbow("inspect", "fw.bin.rsig"),
                   desk.verify("--json", "fw.bin")):
        assert "\u202e" not in result.out and "\u2028" not in result.out and "\\u202e" in result.out


def test_a_file_name_cannot_forge_a_line(desk):
    name = "x\nfw.bin: OK\x1b[1A\r"
    desk.write(name, "contents")
    desk.refuses_to_sign(name, saying="--claim name=NAME")
    outputs = [desk.sign("--claim", "name=x", name), desk.verify("--any-name", name),
               desk.verify(name, code=1)]
    for text in (result.out + result.err for result in outputs):
        assert text.replace("\n", "").isprintable() and "\nfw.bin" not in text
    assert desk.verify("--json", name, code=1).json["files"][0]["file"] == name
    assert desk.verify("--json", b"\xff", code=2).json["files"][0]["file"] == "\ufffd"
