// What the commands that make, open or show keys have in common.
#pragma once

#include "frame/command.hpp"
#include "frame/console.hpp"
#include "rainbow/keys.hpp"

namespace rainbow::cli {

// Asks for the passphrase if the file has one.
SecretKey unlock(const Arguments &arguments, const std::string &path, const KeyFile &file);
// The new passphrase if one is supplied, and else the passphrase. Empty under --no-passphrase.
Secret passphrase_for_new_key(const Arguments &arguments, const std::string &path);

// The public key beside a key file, if there is one and it has this fingerprint.
std::optional<PublicKey> public_key_beside(const std::string &key_path, const Fingerprint &fingerprint);

void show_key(Console &console, Json &entry, Scheme scheme, bool hybrid, const Fingerprint &fingerprint);

} // namespace rainbow::cli
