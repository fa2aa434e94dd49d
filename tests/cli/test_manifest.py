"""Whole releases."""
import hashlib
import os

import pytest

SUMS = ["--manifest", "dist/SUMS"]
DIGEST = hashlib.sha256(b"a").hexdigest()
ODD_NAMES = ["two words", "-dash", "-", "back\\slash", "固件", "*star", " blank ", "a (1) = b", "#hash",
             "line\nbreak",
             "cr\r"]


@pytest.fixture
def release(desk):
    for name in ("a", "b", "sub/c"):
        desk.write(f"dist/{name}", name)
    desk.sign(*SUMS, "dist")
    return desk


def outcomes(result):
    return {entry["file"]: entry["ok"] for entry in result.json["files"]}


def test_a_release_is_listed_signed_and_checked(release):
    by_coreutils = release.rainbow.shell("cd dist; sha256sum -c --status SUMS; sha256sum a b sub/c").stdout
    assert (release / "dist/SUMS").read_bytes() == by_coreutils
    assert release.verify(*SUMS,
                          "--complete").out.endswith("dist/a: OK\ndist/b: OK\ndist/sub/c: OK\n3 files OK\n")
    release.sign(*SUMS, "dist/")
    assert (release / "dist/SUMS").read_bytes() == by_coreutils


def test_each_file_gets_a_result(release):
    release.write("dist/a", "changed")
    os.remove(release / "dist/b")
    result = release.verify(*SUMS, "--json", code=1)
    assert outcomes(result) == {"dist/a": False, "dist/b": False, "dist/sub/c": True}
    assert DIGEST in result.err and hashlib.sha256(b"changed").hexdigest() in result.err
    release.write("dist/a", "a")
    release.refuses_to_verify(2, *SUMS, saying="dist/b: cannot open")


def test_many_files_keep_their_own_results(desk):
    for index in range(300):
        desk.write(f"dist/{index:03}", str(index))
    desk.sign(*SUMS, "dist")
    for index in range(0, 300, 7):
        desk.write(f"dist/{index:03}", "changed")
    assert outcomes(desk.verify(*SUMS, "--json", code=1)) == {f"dist/{i:03}": i % 7 != 0 for i in range(300)}


def test_named_files_are_relative_to_the_current_folder(release):
    os.remove(release / "dist/b")
    assert outcomes(release.verify(*SUMS, "--json", "./dist/a", release / "dist/sub/c")) == {
        "dist/a": True, "dist/sub/c": True}
    release.rainbow.shell("cd dist/sub; rainbow verify -p ../../release.pub --manifest ../SUMS c ../a")
    release.write("a", "a")
    release.write("dist/new", "new")
    for unlisted in ("a", "dist/new"):
        release.refuses_to_verify(1, *SUMS, "dist/a", unlisted, saying=f"{unlisted}: is not listed")


@pytest.mark.parametrize("extra", ["new", ".hidden", "sub/deep/new", "sub/SUMS.rsig"])
def test_complete_rejects_what_is_not_listed(release, extra):
    release.write(f"dist/{extra}", "new")
    release.verify(*SUMS)
    release.refuses_to_verify(1, *SUMS, "--complete", saying=f"dist/{extra}: is not listed")


def test_complete_sees_links_and_pipes(release):
    os.symlink("..", release / "dist/up")
    os.mkfifo(release / "dist/pipe")
    assert [name for name, ok in outcomes(release.verify(*SUMS, "--complete", "--json", code=1)).items()
            if not ok] == ["dist/pipe", "dist/up"]


def test_a_changed_list_is_rejected_before_any_file_is_read(release):
    release.write("dist/SUMS", f"{DIGEST}  a\n")
    assert release.refuses_to_verify(1, *SUMS, "--json").json["files"] == []


@pytest.mark.parametrize("convert, saying", [
    (lambda text: text.replace("\n", "\r\n").encode(), "only its line endings differ"),
    (lambda text: text.encode("utf-8-sig"), "only its encoding differs"),
    (lambda text: text.replace("\n", "\r\n").encode("utf-16"), "only its encoding differs"),
])
def test_a_list_saved_again_after_signing_is_rejected_and_explained(release, convert, saying):
    release.write("dist/SUMS", convert((release / "dist/SUMS").read_text()))
    release.refuses_to_verify(1, *SUMS, saying=saying)


def test_a_listed_text_with_other_line_endings(desk):
    desk.write("dist/fw.hex", ":00000001FF\n")
    desk.sign(*SUMS, "dist")
    desk.write("dist/fw.hex", ":00000001FF\r\n")
    desk.refuses_to_verify(1, *SUMS, saying="only its line endings differ")


def test_one_kind_never_verifies_as_the_other(release):
    release.refuses_to_verify(1, "dist/SUMS", saying="verify it with --manifest")
    release.refuses_to_sign("--add", "dist/SUMS", saying="signs a manifest")
    release.sign("dist/SUMS")
    release.refuses_to_verify(1, *SUMS, saying="signed as a file")


def test_claims_and_cosigning_apply_to_a_list(release):
    release.keygen("second")
    release.sign(*SUMS, "--add", "--claim", "version=2", key="second")
    release.refuses_to_verify(1, *SUMS, "--min-version", "2")
    release.verify(*SUMS, "-p", "second.pub", "--min-version", "2", "--check-name")
    release.write("dist/a", "changed")
    release.refuses_to_sign(*SUMS, "--add", "dist", saying="signs other bytes")


@pytest.mark.parametrize("tool", ["sha256sum", "sha256sum -b", "sha256sum --tag", "sha256sum -z", "sha512sum",
                                  "sha512sum --tag -z", "shasum -a 256", "shasum -a 512 -b",
                                  "shasum -a 256 --tag"])
def test_another_tools_list_is_signed_as_it_is(desk, tool):
    # shasum does not escape a carriage return, so even its own check cannot read that name.
    names = ODD_NAMES[:-1] if tool.startswith("shasum") else ODD_NAMES
    for name in names:
        desk.write(f"dist/{name}", name)
    listed = desk.rainbow.shell(f"cd dist; {tool} ./*").stdout
    desk.write("dist/SUMS", listed)
    desk.sign(*SUMS)
    assert (desk / "dist/SUMS").read_bytes() == listed
    assert outcomes(desk.verify(*SUMS, "--complete", "--json")) == {f"dist/{name}": True for name in names}


@pytest.mark.parametrize("line", [f"{DIGEST} a", f"{DIGEST.upper()}  a", f"SHA2-256(a)= {DIGEST}",
                                  f"# comment\n\n{DIGEST}  .//a"])
def test_other_forms_of_a_line(release, line):
    release.write("dist/SUMS", line)
    release.sign(*SUMS)
    assert outcomes(release.verify(*SUMS, "--json")) == {"dist/a": True}


@pytest.mark.parametrize("hash", ["sha256", "sha512"])
def test_odd_names_are_listed_so_that_coreutils_reads_them(desk, hash):
    for name in ODD_NAMES:
        desk.write(f"dist/{name}", name)
    desk.sign(*SUMS, "--hash", hash, "dist")
    checked = desk.rainbow.shell(f"cd dist; {hash}sum -c --strict SUMS").stdout
    assert checked.count(b": OK\n") == len(ODD_NAMES)
    assert desk.verify(*SUMS, "--complete").out.replace("\n", "").isprintable()


@pytest.mark.parametrize("text, saying", [
    ("# nothing\n", "empty"),
    (f"{DIGEST}  a\n{DIGEST}  ./a\n", '"a" twice'),
    (f"{DIGEST}  ../fw.bin\n", "may leave"),
    (f"{DIGEST}  sub/../../fw.bin\n", "may leave"),
    (f"{DIGEST}  /fw.bin\n", "may leave"),
    (f"{DIGEST}  sub/\n", "not a file's name"),
    (f"{DIGEST}  a\nsome text\n", "line 2"),
    (f"{DIGEST}  a\n{DIGEST[:-1]}  b\n", "line 2"),
    (f"{DIGEST[:40]}  a\n", "SHA-1"),
    (f"MD5 (a) = {DIGEST[:32]}\n", "MD5"),
    (f"SHA512 (a) = {DIGEST}\n", "another length"),
    (f"\\{DIGEST}  a\\q\n", "unknown escape"),
])
def test_lists_that_are_refused(release, text, saying):
    release.write("dist/SUMS", text)
    release.refuses_to_sign(*SUMS, saying=["dist/SUMS", saying])


@pytest.mark.parametrize("name, saying", [("a ", "ends in a blank"), ("sub\\c", "only / parts folders")])
def test_a_name_that_an_editor_or_windows_changed(release, name, saying):
    release.write("dist/SUMS", f"{DIGEST}  {name}\n")
    release.sign(*SUMS)
    release.refuses_to_verify(2, *SUMS, saying=saying)


def test_no_link_leads_out_of_the_folder(release):
    os.rename(release / "dist/sub", release / "dist/real")
    os.symlink("real", release / "dist/sub")
    release.verify(*SUMS)
    release.verify(*SUMS, "dist/sub/c")
    os.rename(release / "dist/real", release / "dist-outside")
    os.symlink("../dist-outside", release / "dist/real")
    release.refuses_to_verify(2, *SUMS, saying="dist/sub/c: leaves the list's folder")
    os.rename(release / "dist/a", release / "a")
    os.symlink(release / "a", release / "dist/a")
    release.refuses_to_verify(2, *SUMS, "dist/a", saying="dist/a: leaves the list's folder")
    release.refuses_to_sign(*SUMS, "dist/a", saying="leaves the list's folder")
    release.refuses_to_sign(*SUMS, "fw.bin", saying="outside the folder")


@pytest.mark.parametrize("make, saying", [(os.mkfifo, "not a regular file"), (os.mkdir, "is a folder")])
def test_a_listed_path_must_be_a_regular_file(release, make, saying):
    os.remove(release / "dist/a")
    make(release / "dist/a")
    release.refuses_to_verify(2, *SUMS, saying=saying)


def test_what_cannot_be_listed(release):
    release.refuses_to_sign(*SUMS, "dist/a", "dist", saying="named twice")
    release.refuses_to_sign(*SUMS, "dist/SUMS", saying="cannot be listed")
    release.refuses_to_sign(*SUMS, "dist/gone", saying="dist/gone: cannot open")
    release.refuses_to_sign("--manifest", "dist/a", "dist/b", saying="not overwritten with a list")
    os.mkdir(release / "dist/empty")
    release.refuses_to_sign(*SUMS, "dist/empty", saying="would be empty")
    os.mkfifo(release / "dist/pipe")
    release.refuses_to_sign(*SUMS, "dist", saying="not a regular file")


def test_warnings_about_likely_mistakes(release):
    assert "do not publish it" in release.sign("--manifest", "SUMS", ".").err
    release.write("dist/SUMS", f"{DIGEST}  a\n{DIGEST}  SUMS\n")
    assert "can never match" in release.sign(*SUMS).err
