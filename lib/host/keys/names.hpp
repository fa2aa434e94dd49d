// Scheme names as people type them and as files hold them.
#pragma once

#include "rainbow/error.hpp"
#include "rainbow/scheme.hpp"

#include <span>

namespace rainbow {

std::vector<std::string> scheme_names();
// The index of the name, whatever its case. Throws with the nearest matches.
size_t match_scheme_name(std::string_view typed, std::span<const std::string> names);
// The scheme that a key file names. Throws unless it is one that keys can have.
Scheme stored_scheme(std::string_view name);
void require_seeds(Scheme scheme);

} // namespace rainbow
