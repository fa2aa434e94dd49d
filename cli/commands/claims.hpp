// Claims on the command line and in the output.
#pragma once

#include "frame/command.hpp"
#include "frame/console.hpp"
#include "rainbow/signature.hpp"

namespace rainbow::cli {

// The KEY=VALUE pairs of an option, checked.
std::vector<std::pair<std::string, std::string>> claim_pairs(const Arguments &arguments,
                                                             const std::string &option);
// The same. Two values for one key are an error of the origin `conflict`.
Claims claims_of(const Arguments &arguments, const std::string &option, Origin conflict);

void show_claims(Console &console, const Claims &claims);
Json statement_json(const Statement &statement);

} // namespace rainbow::cli
