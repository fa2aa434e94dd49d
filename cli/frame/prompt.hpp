// Secrets and consent. Prompts go to the controlling terminal, so they work while the streams are redirected.
#pragma once

#include "frame/command.hpp"
#include "rainbow/bytes.hpp"

namespace rainbow::cli {

// Where a secret may come from, in this order, before the terminal.
struct SecretSource {
    const char *noun, *option, *variable;
};

inline constexpr SecretSource passphrase_source{"passphrase", "--passphrase-file", "RAINBOW_PASSPHRASE"};
inline constexpr SecretSource new_passphrase_source{"new passphrase", "--new-passphrase-file",
                                                    "RAINBOW_NEW_PASSPHRASE"};
inline constexpr SecretSource pin_source{"PIN", "--pin-file", "RAINBOW_PIN"};
inline constexpr SecretSource new_pin_source{"new PIN", "--new-pin-file", "RAINBOW_NEW_PIN"};

struct GivenSecret {
    Secret value; // UTF-8, trimmed, never empty
    bool typed;
};

// Whether the option or the variable is set.
bool is_supplied(const Arguments &arguments, const SecretSource &source);
// Whether it would come from the terminal, at a prompt or as a file.
bool is_typed(const Arguments &arguments, const SecretSource &source);
// `subject` ends the prompt: "Enter the PIN for SUBJECT: ". With no source, throws and names the options.
GivenSecret read_secret(const Arguments &arguments, const SecretSource &source, const std::string &subject);
// The same for a new one, which is typed twice. A weak one needs --allow-weak.
Secret choose_passphrase(const Arguments &arguments, const SecretSource &source, const std::string &subject);
Secret choose_pin(const Arguments &arguments, const SecretSource &source, const std::string &subject,
                  void (*check_form)(ByteView));

bool has_terminal();
// Shows a line there, if there is one.
void tell(const std::string &line);
// Asks "QUESTION [y/N] ". False if there is no terminal.
bool ask_yes_no(const std::string &question);
// Returns if --yes was given or the user agrees; throws otherwise.
void confirm(const Arguments &arguments, const std::string &question);
inline Option yes_option() {
    return {"-y,--yes", "", "Do not ask for confirmation"};
}

} // namespace rainbow::cli
