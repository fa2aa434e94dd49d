// What may be signed as a release: no secret, no leftover, and no list that could never verify.
#pragma once

#include "rainbow/manifest.hpp"

namespace rainbow {

// The files at or under the `named` paths, sorted, without the list and its signature. Not yet checked.
std::vector<std::string> files_to_list(const ReleaseFolder &folder, std::span<const std::string> named,
                                       const std::string &list, const std::string &signature);
// Throws if the file must not be published.
void require_publishable(const ReleaseFolder &folder, const std::string &listed);

// Of a list that another tool wrote.
struct ListReview {
    std::vector<ManifestEntry> present;
    size_t absent = 0; // they may be on another machine
};

// Throws if the list could never verify, or names a file that must not be published.
ListReview review_list(const ReleaseFolder &folder, ByteView contents, const std::string &list,
                       const std::string &signature);

} // namespace rainbow
