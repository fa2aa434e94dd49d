find_package(nlohmann_json 3 REQUIRED)
find_package(Threads REQUIRED)

add_library(rainbow_host STATIC
    base/bytes.cpp
    base/error.cpp
    base/key_marks.cpp
    base/log.cpp
    base/pinning.cpp
    base/process.cpp
    base/text.cpp
    base/wire.cpp
    base/wording.cpp
    crypto/core_call.cpp
    crypto/digest.cpp
    crypto/ed25519_verify.cpp
    crypto/hasher.cpp
    crypto/primitives.cpp
    crypto/random.cpp
    io/draft.cpp
    io/input.cpp
    io/json.cpp
    io/lock.cpp
    io/output.cpp
    io/paths.cpp
    io/pem.cpp
    io/recognise.cpp
    io/replaces.cpp
    io/secret_text.cpp
    io/signals.cpp
    io/stamp.cpp
    keys/companions.cpp
    keys/key_file.cpp
    keys/public_key.cpp
    keys/scheme.cpp
    keys/secret_key.cpp
    keys/strength.cpp
    release/block_rules.cpp
    release/claim_rules.cpp
    release/cosigning.cpp
    release/folder.cpp
    release/key_index.cpp
    release/listing.cpp
    release/manifest.cpp
    release/mismatch.cpp
    release/quorum.cpp
    release/selection.cpp
    release/trust.cpp
    release/verifier.cpp
    release/verify.cpp
    release/walk.cpp
    signing/claims.cpp
    signing/known_answers.cpp
    signing/signature.cpp
    signing/signer.cpp)
# Decoding the public key is a good part of a short verification.
set_source_files_properties(io/pem.cpp PROPERTIES COMPILE_OPTIONS $<$<NOT:$<BOOL:${RAINBOW_SANITIZE}>>:-O2>)
# This library parses what attackers write.
target_compile_options(rainbow_host PRIVATE -fstack-protector-strong -D_GLIBCXX_ASSERTIONS)
add_library(rainbow::host ALIAS rainbow_host)
# Only include/ is installed. The other headers are for this project's own parts.
target_include_directories(rainbow_host PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                               $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_compile_features(rainbow_host PUBLIC cxx_std_20)
# By name and not by path, so that a static program gets OpenSSL's archive.
pkg_check_modules(libcrypto REQUIRED libcrypto>=3)
target_include_directories(rainbow_host SYSTEM PRIVATE ${libcrypto_INCLUDE_DIRS})
target_link_libraries(rainbow_host PUBLIC rainbow_core
    PRIVATE ${libcrypto_LDFLAGS} Threads::Threads $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

# A library of its own, so that verifying needs no libusb.
add_subdirectory(token)
add_subdirectory(service)
