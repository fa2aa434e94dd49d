#include "rainbow/digest.hpp"

#include "base/text.hpp"
#include "base/wording.hpp"
#include "crypto/primitives.hpp"
#include "io/input.hpp"

namespace rainbow {

std::string hash_name(Hash hash) {
    return hash == Hash::sha256 ? "sha256" : "sha512";
}

size_t hash_size(Hash hash) {
    return hash == Hash::sha256 ? 32 : 64;
}

Hash parse_hash(std::string_view name) {
    for (const Hash hash : {Hash::sha256, Hash::sha512})
        if (to_lower(name) == hash_name(hash)) return hash;
    throw Error(Origin::input, "unknown hash " + quote(name) + ": it must be sha256 or sha512");
}

Digest digest_bytes(ByteView bytes, Hash hash) {
    Hasher hasher(hash);
    hasher.add(bytes);
    return hasher.finish();
}

std::vector<Digest> digest_file(const std::string &path, std::span<const Hash> hashes,
                                const Progress &progress) {
    InputFile file(path);
    std::vector<Hasher> hashers(hashes.begin(), hashes.end());
    // Small enough to stay in the cache between the read and the hash.
    Bytes buffer(32 << 10);
    uint64_t done = 0;
    for (size_t count = buffer.size(); count == buffer.size();) {
        count = file.read(buffer);
        for (Hasher &hasher : hashers) hasher.add(ByteView(buffer).first(count));
        done += count;
        if (progress) progress(done, file.regular_size().value_or(0));
    }
    std::vector<Digest> digests;
    digests.reserve(hashers.size());
    for (Hasher &hasher : hashers) digests.push_back(hasher.finish());
    return digests;
}

Digest digest_file(const std::string &path, Hash hash, const Progress &progress) {
    return digest_file(path, std::span(&hash, 1), progress).front();
}

} // namespace rainbow
