// Works out what `rainbow sign` is to sign, before any secret is asked for.
#pragma once

#include "frame/command.hpp"
#include "frame/console.hpp"
#include "io/output.hpp"
#include "rainbow/signature.hpp"

namespace rainbow::cli {

struct SignJob {
    std::string source; // empty for a bare digest
    std::string output;
    Subject subject;
    std::vector<Signature> kept; // the blocks already in the output, under --add
    std::optional<uint64_t> token_cycles = {};
};

// The signature files that the arguments ask for. Throws a usage error.
std::vector<std::string> signature_paths(const Arguments &arguments);
// Hashes every input, and adds a new manifest to `outputs`. Empty if it reported any failure.
std::vector<SignJob> plan_signing(const Arguments &arguments, Console &console, Outputs &outputs);

} // namespace rainbow::cli
