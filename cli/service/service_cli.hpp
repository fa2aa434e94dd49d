// `rainbow serve` and `rainbow credential`, and what `sign` calls under --server.
#pragma once

#include "frame/command.hpp"
#include "frame/console.hpp"
#include "rainbow/signer.hpp"

namespace rainbow::cli {

Command serve_command();
Command credential_command();

std::vector<Option> server_sign_options();
// Null without --server. Checks the options and reads the credential, but does not connect yet.
std::unique_ptr<Signer> open_server_signer(const Arguments &arguments, Console &console,
                                           const PublicKey &key);

} // namespace rainbow::cli
