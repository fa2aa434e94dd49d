#include "base/log.hpp"
#include "base/wording.hpp"
#include "commands/claims.hpp"
#include "commands/commands.hpp"
#include "commands/sign_jobs.hpp"
#include "io/recognise.hpp"
#include "keys/companions.hpp"
#include "keys/key_files.hpp"
#include "rainbow/signer.hpp"
#include "service/service_cli.hpp"
#include "token/token_cli.hpp"

#include <algorithm>

namespace rainbow::cli {
namespace {

// A key file or a handle, not yet unlocked.
struct SigningKey {
    std::string path;
    Secret contents;
    std::optional<KeyFile> file;
    Fingerprint fingerprint{};
};

SigningKey read_signing_key(const Arguments &arguments) {
    const std::string &path = arguments.value("--key");
    SigningKey key{path, read_secret_file(path, key_file_limit), {}};
    naming(path, [&] {
        if (recognise(key.contents).type == FileType::token_key)
            key.fingerprint = handle_fingerprint(key.contents);
        else
            key.fingerprint = key.file.emplace(KeyFile::from_pem(key.contents)).fingerprint();
    });
    if (key.file && arguments.has("--token"))
        throw Error(Origin::input, input_name(path) + ": is a key file, so --token would not be used",
                    "`rainbow token import` puts it on a token and gives a handle to sign with");
    return key;
}

bool wants_server(const Arguments &arguments) {
    arguments.exclude("--server", {"--key"});
    if (!arguments.has(arguments.has("--server") ? "--public" : "--key"))
        throw Error(Origin::input, "--key is required, or else --server with -p NAME.pub");
    return arguments.has("--server");
}

bool wants_binary(const Arguments &arguments) {
    const std::string format = arguments.get("--format").value_or("pem");
    if (format != "pem" && format != "binary")
        throw Error(Origin::input, "--format must be pem or binary, not " + quote(format));
    if (format == "binary" && arguments.has("--add"))
        throw Error(Origin::input, "--add cannot be used with --format binary, which holds one signature");
    if (arguments.has("--add") && arguments.get("--output") == "-")
        throw Error(Origin::input, "--add needs a signature file to add to, not standard output");
    return format == "binary";
}

// A file has one block for each key.
void drop_own_blocks(SignJob &job, const Fingerprint &fingerprint) {
    std::erase_if(job.kept, [&](const Signature &old) { return old.statement().fingerprint == fingerprint; });
    if (job.kept.size() >= max_signature_blocks)
        throw Error(Origin::input,
                    job.output + ": already has the limit of " + counted(max_signature_blocks, "block"));
}

void report(Console &console, const std::vector<SignJob> &jobs) {
    Json files = Json::array();
    for (const SignJob &job : jobs) {
        const Statement &statement = job.kept.back().statement();
        const std::string others =
            job.kept.size() > 1 ? ", beside " + counted(job.kept.size() - 1, "other") : "";
        console.line((job.source.empty() ? "digest" : input_name(job.source)) + ": signed");
        console.field("signature", (job.output == "-" ? "standard output" : job.output) + others);
        console.field("key", to_hex(statement.fingerprint));
        show_claims(console, statement.subject.claims);
        Json entry = statement_json(statement).set("file", job.source.empty() ? Json() : Json(job.source));
        entry.set("signature", job.output).set("blocks", job.kept.size());
        if (job.token_cycles) entry.set("token_cycles", *job.token_cycles);
        files.push(std::move(entry));
    }
    console.report().set("files", std::move(files));
}

void sign(const Arguments &arguments, Console &console) {
    const bool binary = wants_binary(arguments);
    const std::vector<std::string> paths = signature_paths(arguments);
    for (const std::string &path : paths) console.reserve_output(path);
    const bool remote = wants_server(arguments);
    const SigningKey key = remote ? SigningKey() : read_signing_key(arguments);
    const PublicKey public_key =
        remote ? PublicKey::load(arguments.value("--public"))
               : load_public_half(key.path, key.fingerprint, arguments.get("--public").value_or(""), "-p");
    std::unique_ptr<Signer> signer = open_server_signer(arguments, console, public_key);
    if (public_key.scheme().weak()) console.warn(public_key.scheme().weakness());

    // Two co-signers at once must not lose each other's block.
    const FolderLocks locks(arguments.has("--add") ? paths : std::vector<std::string>());
    Outputs outputs(arguments.input_files());
    std::vector<SignJob> jobs = plan_signing(arguments, console, outputs);
    if (jobs.empty()) return;
    for (SignJob &job : jobs) drop_own_blocks(job, public_key.fingerprint());

    if (!remote)
        signer = key.file ? make_signer(unlock(arguments, key.path, *key.file))
                          : open_token_signer(arguments, console, key.path, key.contents, public_key);
    for (SignJob &job : jobs) {
        log_debug("signing for " + job.output);
        const Signature &signature = job.kept.emplace_back(sign_checked(*signer, public_key, job.subject));
        job.token_cycles = token_cycles(*signer);
        if (binary)
            outputs.add(job.output, signature.encode(), Existing::replace);
        else
            outputs.add(job.output, as_bytes(signatures_to_pem(job.kept)), Existing::replace);
    }
    signer.reset();
    outputs.commit();
    report(console, jobs);
}

std::vector<std::string> hashes() {
    return {"sha256", "sha512"};
}
std::vector<std::string> formats() {
    return {"pem", "binary"};
}

} // namespace

Command sign_command() {
    Command command{
        .name = "sign",
        .summary = "Sign files, a whole release, or a digest",
        .description =
            "Writes FILE.rsig for each FILE: all of them or none, each verified first. The claims `name` and "
            "`time` are added unless given; `time` honours SOURCE_DATE_EPOCH.\n\n"
            "With --manifest and files or folders, it writes a list that `sha256sum -c` accepts, and signs "
            "that once. With --manifest alone, it signs an existing list as it is.",
        .options = {{"FILE", "", "The files to sign or list; - is standard input", repeated | input_file},
                    {"-k,--key", "FILE", "The secret key, or the handle of a key on a token", input_file},
                    {"-p,--public", "FILE", "Its public key (default: NAME.pub beside NAME.key)", input_file},
                    {"--claim", "KEY=VALUE", "Sign this claim too, such as product=sensor or version=1.10.0",
                     repeated},
                    {"--hash", "HASH", "sha256 (the default) or sha512", 0, hashes},
                    {"-o,--output", "FILE", "Write the signature to FILE; - is standard output", output_file},
                    {"--format", "FORMAT", "pem (the default), or binary for a bootloader", 0, formats},
                    {"--add", "", "Keep the other keys' signatures, and inherit their claims but `time`"},
                    {"--manifest", "SUMS", "Sign this list of checksums, writing it first if files are named",
                     output_file},
                    {"--digest", "HEX", "Sign the file that has this digest, without seeing it"},
                    {"--size", "N", "That file's size in bytes"}},
        .run = sign,
        .examples = {"rainbow sign -k release.key --claim product=sensor --claim version=1.10.0 firmware.bin",
                     "rainbow sign -k release.key --manifest dist/SHA256SUMS dist",
                     "rainbow sign -k second.key --add firmware.bin",
                     "rainbow sign -p release.pub --server https://signer.example.com:8470 firmware.bin"},
    };
    for (const Option &option : token_sign_options()) command.options.push_back(option);
    for (const Option &option : server_sign_options()) command.options.push_back(option);
    return command;
}

} // namespace rainbow::cli
