// Which files of a verified list are to be checked, and which that are there it does not cover.
#pragma once

#include "rainbow/manifest.hpp"

namespace rainbow {

struct Selection {
    std::vector<ManifestEntry> entries;
    // By their paths from the current folder.
    std::vector<std::pair<std::string, Error>> failures;
};

struct Scope {
    std::string list, signature;
    // Files, and folders under which everything must be listed. With none, all the listed files.
    std::span<const std::string> named;
    // Nothing in the list's own folder may be unlisted.
    bool complete;
};

Selection select_entries(const ReleaseFolder &folder, std::vector<ManifestEntry> listed, const Scope &scope);

} // namespace rainbow
