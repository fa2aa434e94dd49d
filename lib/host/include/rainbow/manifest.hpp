// Lists of checksums, as sha256sum writes them, and the folder whose files they cover.
#pragma once

#include "rainbow/digest.hpp"
#include "rainbow/error.hpp"

#include <memory>

namespace rainbow {

struct ManifestEntry {
    std::string path; // relative to the list, with no "." or ".." in it
    Hash hash = Hash::sha256;
    Bytes digest;
};

// Takes the plain, binary, tagged, escaped and zero-terminated forms. A repeated line counts once. Refuses
// an empty list, two digests of one hash for a path, and a path that leaves the folder.
// Verify the very same bytes first.
std::vector<ManifestEntry> parse_manifest(ByteView contents);
std::string write_manifest(std::span<const ManifestEntry> entries);

// The folder that a list is in. No file outside it is opened, through a link either.
class ReleaseFolder {
public:
    explicit ReleaseFolder(const std::string &path);
    ~ReleaseFolder();

    // Turns a path from the current folder into one from this; empty for this folder itself. Links in
    // here keep their names.
    std::optional<std::string> locate(const std::string &path) const;
    // The path of a listed file from the current folder.
    std::string path_of(const std::string &listed) const;
    // Everything but folders at or under `listed`, sorted. A link to a folder in here is followed, unless it
    // leads back to one that holds it or `enters` declines; then the link itself is given.
    using Enters = std::function<bool(const std::string &link)>;
    std::vector<std::string> walk(const std::string &listed = {}, const Enters &enters = {}) const;

    // These two work on all the cores, and give an error or nothing for each entry. Progress counts files.
    using Results = std::vector<std::optional<Error>>;
    Results fill_digests(std::span<ManifestEntry> entries, const Progress &progress = {}) const;
    Results check(std::span<const ManifestEntry> entries, const Progress &progress = {}) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace rainbow
