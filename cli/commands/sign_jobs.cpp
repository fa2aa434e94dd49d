#include "commands/sign_jobs.hpp"

#include "base/text.hpp"
#include "base/wording.hpp"
#include "commands/claims.hpp"
#include "io/paths.hpp"
#include "io/recognise.hpp"
#include "rainbow/manifest.hpp"
#include "rainbow/verify.hpp"

#include <algorithm>

namespace rainbow::cli {
namespace {

Digest digest_of_arguments(const Arguments &arguments) {
    const std::string &text = arguments.value("--digest");
    const std::optional<Bytes> value = from_hex(trim(text));
    const Hash likely = value && value->size() == hash_size(Hash::sha512) ? Hash::sha512 : Hash::sha256;
    const Hash hash = arguments.has("--hash") ? parse_hash(arguments.value("--hash")) : likely;
    if (!value || value->size() != hash_size(hash))
        throw Error(Origin::input, "--digest must be the " + std::to_string(2 * hash_size(hash)) +
                                       " hexadecimal digits of a " + hash_name(hash) + " digest, not " +
                                       quote(text) + " (" + counted(trim(text).size(), "character") + ")");
    return {hash, *value, arguments.number("--size")};
}

// Guards against `--manifest *.bin`, where the list's name was left out.
void require_replaceable_list(const std::string &path) {
    if (regular_size(path).value_or(0) == 0) return;
    if (const Recognised found = recognise_file(path); found.type != FileType::manifest)
        throw Error(Origin::input,
                    path + ": is " + found.description + ", so it is not overwritten with a list",
                    "--manifest takes the name of the list to write, such as SHA256SUMS");
}

class Planner {
public:
    Planner(const Arguments &arguments, Console &console, Outputs &outputs)
        : arguments_(arguments), console_(console), outputs_(outputs),
          given_(claims_of(arguments, "--claim", Origin::input)) {
        if (const auto name = arguments.get("--hash")) hash_ = parse_hash(*name);
    }

    std::vector<SignJob> plan() {
        const std::vector<std::string> paths = signature_paths(arguments_);
        std::vector<SignJob> jobs;
        for (size_t i = 0; i < paths.size(); i++) {
            try {
                jobs.push_back(plan_one(paths[i], i));
            } catch (const Error &error) {
                fail(error);
            }
        }
        if (failed_) jobs.clear();
        return jobs;
    }

private:
    void fail(const Error &error) {
        console_.fail(error);
        failed_ = true;
    }

    SignJob plan_one(const std::string &output, size_t index) {
        SignJob job{{}, output, {}, {}};
        if (arguments_.has("--add") && path_exists(output))
            job.kept = load_signatures(output);
        else if (arguments_.has("--add"))
            console_.warn(output + ": does not exist yet, so there is nothing to add to");
        // The first hash is the one to sign; the others are for comparing with the kept blocks.
        std::vector<Hash> hashes{
            hash_.value_or(job.kept.empty() ? Hash::sha256 : hashes_used(job.kept).back())};
        for (const Hash hash : hashes_used(job.kept))
            if (hash != hashes[0]) hashes.push_back(hash);

        std::vector<Digest> digests;
        if (arguments_.has("--digest")) {
            digests.push_back(digest_of_arguments(arguments_));
        } else if (const auto manifest = arguments_.get("--manifest")) {
            job.source = *manifest;
            job.subject.kind = Kind::manifest;
            const Bytes list = arguments_.has("FILE") ? make_list(job, hashes[0]) : read_list(*manifest);
            if (failed_) return job;
            for (const Hash hash : hashes) digests.push_back(digest_bytes(list, hash));
        } else {
            job.source = arguments_.all("FILE")[index];
            digests = hash_file(job.source, hashes);
        }
        outputs_.check(output, Existing::replace);
        job.subject.digest = digests.front();
        naming(output, [&] { require_same_bytes(job, digests); });
        job.subject.claims = claims_for(job);
        return job;
    }

    std::vector<Digest> hash_file(const std::string &path, std::span<const Hash> hashes) {
        if (is_folder(path))
            throw Error(Origin::input, path + ": is a folder, not a file", "--manifest signs a whole folder");
        if (is_regular_file(path))
            if (const Recognised found = recognise_file(path); found.description == lfs_pointer)
                console_.warn(path + ": is " + found.description + "; " + found.hint);
        ProgressBar bar(console_, input_name(path));
        return digest_file(path, hashes, bar.callback());
    }

    static void require_same_bytes(const SignJob &job, const std::vector<Digest> &digests) {
        for (const Signature &signature : job.kept) {
            const Subject &old = signature.statement().subject;
            const auto digest = std::ranges::find(digests, old.digest.hash, &Digest::hash);
            if (old.kind != job.subject.kind)
                throw Error(Origin::input,
                            "signs a " + kind_name(old.kind) + ", not a " + kind_name(job.subject.kind));
            if (digest == digests.end())
                throw Error(Origin::input, "signs a " + hash_name(old.digest.hash) +
                                               " digest, which cannot be compared with the one given");
            if (*digest != old.digest)
                throw Error(Origin::input,
                            "signs other bytes (" + to_hex(old.digest.value) + ", " +
                                counted(old.digest.size, "byte") + ") than these (" + to_hex(digest->value) +
                                ", " + counted(digest->size, "byte") + ")",
                            "without --add, the old signatures are replaced");
        }
    }

    Claims claims_for(const SignJob &job) {
        Claims claims = given_;
        for (const Signature &signature : job.kept)
            for (const auto &[key, value] : signature.statement().subject.claims) {
                if (key == "time" || given_.contains(key) ||
                    claims.emplace(key, value).first->second == value)
                    continue;
                // Picking one could lend this key to a block that a thief put there.
                throw Error(Origin::input,
                            job.output + ": its signatures disagree on the claim " + quote(key) + ": " +
                                quote(claims[key]) + " and " + quote(value),
                            "say which is right with --claim " + key + "=VALUE");
            }
        add_default_claims(claims, job.source.empty() ? "" : own_name(job.source));
        encode_claims(claims);
        if (const auto version = claims.find("version");
            version != claims.end() && !is_version(version->second))
            console_.warn("the version " + quote(version->second) +
                          " cannot be ordered, so --min-version will reject it");
        return claims;
    }

    Bytes read_list(const std::string &path) {
        Bytes list = read_file(path, manifest_limit);
        const std::vector<ManifestEntry> entries = naming(path, [&] { return parse_manifest(list); });
        // `sha256sum * > SUMS` does this from its second run on.
        for (const std::string &name : {own_name(path), own_name(path) + ".rsig"})
            if (std::ranges::count(entries, name, &ManifestEntry::path) != 0)
                console_.warn(path + ": lists " + quote(name) + ", which can never match");
        return list;
    }

    std::vector<std::string> files_to_list(const ReleaseFolder &folder, const SignJob &job) {
        const auto list = folder.locate(job.source), signature = folder.locate(job.output);
        std::vector<std::string> files;
        for (const std::string &path : arguments_.all("FILE")) {
            const auto place = folder.locate(path);
            if (path == "-" || !place)
                throw Error(Origin::input, input_name(path) + ": is outside the folder of " + job.source,
                            "paths in a list are relative to it, so put the list beside or above the files");
            if (place == list || place == signature)
                throw Error(Origin::input, path + ": is an output of this command, so it cannot be listed",
                            "name the folder instead: then the list and its signature are left out");
            for (std::string &file : folder.walk(*place))
                if (file != list && file != signature) files.push_back(std::move(file));
        }
        std::ranges::sort(files);
        if (const auto twice = std::ranges::adjacent_find(files); twice != files.end())
            throw Error(Origin::input, folder.path_of(*twice) + ": is named twice");
        if (const auto key = arguments_.get("--key"))
            if (const auto place = folder.locate(*key); place && std::ranges::binary_search(files, *place))
                console_.warn(*key + ": the signing key is among the listed files; do not publish it");
        if (files.empty())
            throw Error(Origin::input, job.source + ": would be empty, since there is no file to list");
        return files;
    }

    Bytes make_list(const SignJob &job, Hash hash) {
        const ReleaseFolder folder(folder_of(job.source));
        std::vector<ManifestEntry> entries;
        for (std::string &file : files_to_list(folder, job)) {
            outputs_.protect(folder.path_of(file));
            entries.push_back({std::move(file), hash, {}});
        }
        // With files to list, the list is an output and no input.
        outputs_.check(job.source, Existing::replace);
        require_replaceable_list(job.source);

        const ReleaseFolder::Results results = [&] {
            ProgressBar bar(console_, job.source);
            return folder.fill_digests(entries, bar.callback());
        }();
        for (const auto &error : results)
            if (error) fail(*error);
        const std::string text = write_manifest(entries);
        if (text.size() > manifest_limit.size)
            throw Error(Origin::input,
                        job.source + ": would be larger than the limit of " + size_text(manifest_limit.size));
        outputs_.add(job.source, as_bytes(text), Existing::replace);
        console_.report().set("listed", entries.size());
        return {text.begin(), text.end()};
    }

    const Arguments &arguments_;
    Console &console_;
    Outputs &outputs_;
    Claims given_;
    std::optional<Hash> hash_;
    bool failed_ = false;
};

} // namespace

std::vector<std::string> signature_paths(const Arguments &arguments) {
    arguments.exclude("--digest", {"--manifest", "FILE"});
    if (arguments.has("--digest") != arguments.has("--size"))
        throw Error(Origin::input, "--digest and --size go together: a signature covers both");
    std::vector<std::string> paths = arguments.all(arguments.has("--manifest") ? "--manifest" : "FILE");
    if (paths.empty() && !arguments.has("--digest"))
        throw Error(Origin::input, "name the files to sign, or give --manifest or --digest");
    if (arguments.has("--output") && paths.size() > 1)
        throw Error(Origin::input, "-o names the signature of one file, but several are named");
    if (arguments.has("--output")) return arguments.all("--output");
    if (paths.empty() || std::ranges::count(paths, "-") != 0)
        throw Error(Origin::input, "-o is required, since there is no file to name the signature after");
    for (std::string &path : paths) path += ".rsig";
    return paths;
}

std::vector<SignJob> plan_signing(const Arguments &arguments, Console &console, Outputs &outputs) {
    if (const auto manifest = arguments.get("--manifest")) {
        if (arguments.has("FILE"))
            console.reserve_output(*manifest);
        else
            outputs.protect(*manifest);
    }
    return Planner(arguments, console, outputs).plan();
}

} // namespace rainbow::cli
