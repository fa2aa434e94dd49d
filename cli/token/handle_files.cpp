#include "token/handle_files.hpp"

#include "io/input.hpp"
#include "io/paths.hpp"
#include "io/recognise.hpp"
#include "keys/companions.hpp"

namespace rainbow::cli {
namespace {

void require_same_key(const std::string &path, const Fingerprint &found, const Fingerprint &wanted) {
    if (found != wanted)
        throw Error(Origin::input, path + ": is for the key " + to_hex(found) + ", not " + to_hex(wanted),
                    "choose another name for the handle, or move this file away first");
}

} // namespace

HandleFiles::HandleFiles(const Arguments &arguments, std::string handle_path, const Fingerprint &fingerprint)
    : outputs_(arguments.input_files()), handle_path_(std::move(handle_path)),
      public_path_(public_path_beside(handle_path_)), fingerprint_(fingerprint),
      lacks_public_key_(handle_path_ != "-" && !path_exists(public_path_)) {
    outputs_.check(handle_path_, existing_handle() ? Existing::update : Existing::refuse);
    if (lacks_public_key_)
        outputs_.check(public_path_, Existing::refuse);
    else if (handle_path_ != "-")
        require_same_key(public_path_, PublicKey::load(public_path_).fingerprint(), fingerprint_);
}

std::optional<token::Handle> HandleFiles::existing_handle() const {
    if (handle_path_ == "-" || !path_exists(handle_path_)) return std::nullopt;
    const Secret contents = read_secret_file(handle_path_, key_file_limit);
    if (const Recognised found = recognise(contents); found.type != FileType::token_key)
        throw Error(Origin::input,
                    handle_path_ + ": already exists and is " + found.description +
                        ", so it is not overwritten",
                    "choose another name for the handle");
    token::Handle handle = naming(handle_path_, [&] { return token::Handle::from_pem(contents); });
    require_same_key(handle_path_, handle.fingerprint, fingerprint_);
    return handle;
}

void HandleFiles::write(Console &console, const token::TokenId &token, const std::string &scheme,
                        const std::optional<PublicKey> &key) {
    // Imports on two tokens at once must both end up in the handle.
    const FolderLocks lock({&handle_path_, 1});
    lacks_public_key_ = lacks_public_key_ && !path_exists(public_path_);
    const std::optional<token::Handle> existing = existing_handle();
    token::Handle handle = existing.value_or(token::Handle{scheme, fingerprint_, {}});
    handle.add(token);
    outputs_.add(handle_path_, handle.to_pem(), existing ? Existing::update : Existing::refuse);
    if (lacks_public_key_ && key) outputs_.add(public_path_, as_bytes(key->to_pem()), Existing::refuse);
    outputs_.commit();

    const size_t count = handle.tokens.size();
    console.field("handle",
                  handle_path_ + (count > 1 ? " (names " + std::to_string(count) + " tokens)" : ""));
    const bool has_public_key = handle_path_ != "-" && (!lacks_public_key_ || key);
    if (has_public_key) console.field("public key", public_path_);
    console.report()
        .set("handle", handle_path_)
        .set("public_key", has_public_key ? Json(public_path_) : Json());
}

} // namespace rainbow::cli
