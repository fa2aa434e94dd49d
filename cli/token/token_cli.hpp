// `rainbow token`, and what the other commands call when a key is on a token.
#pragma once

#include "frame/command.hpp"
#include "frame/console.hpp"
#include "rainbow/signer.hpp"

namespace rainbow::cli {

Command token_command();

// For sign and pubkey.
std::vector<Option> token_sign_options();
std::vector<Option> token_keygen_options();

// keygen with --token: makes the key, writes all files and prints the result.
void keygen_with_token(const Arguments &arguments, Console &console, Scheme scheme, bool hybrid,
                       const std::string &key_path, const std::string &public_path);

// In these, `file` is the contents of a handle.
Fingerprint handle_fingerprint(ByteView file);
void inspect_handle(ByteView file, Console &console, Json &entry);
// Finds the token and unlocks it. It stays this program's until the signer is destroyed.
std::unique_ptr<Signer> open_token_signer(const Arguments &arguments, Console &console,
                                          const std::string &handle_path, ByteView file,
                                          const PublicKey &key);
PublicKey public_key_from_token(const Arguments &arguments, Console &console, const std::string &handle_path,
                                ByteView file);

// What the signer's latest signature cost, if it is a token.
std::optional<uint64_t> token_cycles(const Signer &signer);

} // namespace rainbow::cli
