// The files that signing needs beside a key file or a handle.
#pragma once

#include "rainbow/keys.hpp"

namespace rainbow {

// NAME.pub for NAME.key.
std::string public_path_beside(const std::string &key_path);
// The public key at `given`, or if that is empty the one beside the key. Throws unless it has the
// fingerprint. `setting` is how a user gives it, such as "-p".
PublicKey load_public_half(const std::string &key_path, const Fingerprint &fingerprint,
                           const std::string &given, const std::string &setting);

// A PIN, passphrase or credential: normalised, and refused if it is empty. Errors name `source`.
Secret clean_secret(ByteView raw, const std::string &source, const std::string &noun);
// If there is no such file, these two speak of `setting` and not of `path`, which may be the secret itself.
Secret load_secret(const std::string &path, const std::string &noun, const std::string &setting);
void require_secret_file(const std::string &path, const std::string &setting);

} // namespace rainbow
