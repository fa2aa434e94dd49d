// The options that say which signatures count, and the words for why one does not.
#pragma once

#include "frame/command.hpp"
#include "rainbow/verify.hpp"

namespace rainbow::cli {

// From --trust or else `key_option`, and the options that make demands.
Policy policy_of(const Arguments &arguments, const std::string &key_option);
// For a verdict that has a refusal.
Error rejection(const Verdict &verdict, const Refusal &refusal);

} // namespace rainbow::cli
