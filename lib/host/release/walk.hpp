// Finding the files of a release folder.
#pragma once

#include "rainbow/manifest.hpp"

#include <filesystem>

namespace rainbow {

// The path from `folder`, empty for the folder itself; nothing if it is outside. Both have no link in them.
std::optional<std::string> beneath(const std::filesystem::path &folder, const std::filesystem::path &path);

// ReleaseFolder::walk for the folder at `root`, which has no link in it. Errors put `prefix` before a path.
std::vector<std::string> walk_folder(const std::filesystem::path &root, const std::string &prefix,
                                     const std::string &start, const ReleaseFolder::Enters &enters);

} // namespace rainbow
