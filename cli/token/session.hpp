// One command's use of a token: finding it, deciding whether to trust it, asking for the PIN, and Ctrl-C.
#pragma once

#include "frame/console.hpp"
#include "frame/prompt.hpp"
#include "token/connect.hpp"
#include "token/known_tokens.hpp"

#include <csignal>

namespace rainbow::cli {

// `own`, then --token and the options for waiting.
std::vector<Option> reach_options(std::vector<Option> own = {});
// The same with --identity.
std::vector<Option> trust_options(std::vector<Option> own = {});
// The same with --last-tries.
std::vector<Option> unlock_options(std::vector<Option> own = {});

// While it lives, the first Ctrl-C or SIGTERM only sets a flag, so that the token can be told to stop. The
// signal takes its course afterwards.
class DeferredInterrupt {
public:
    DeferredInterrupt();
    DeferredInterrupt(const DeferredInterrupt &) = delete;
    ~DeferredInterrupt();
    static bool happened();

private:
    static constexpr std::array<int, 2> signals{SIGINT, SIGTERM};
    std::array<struct sigaction, signals.size()> before_{};
};

class Session {
public:
    // Reads the options. Does not touch the token yet.
    Session(const Arguments &arguments, Console &console);
    Session(const Session &) = delete;

    const token::Address &address() const { return address_; }
    const token::Patience &patience() const { return patience_; }
    const token::KnownTokens &known() const { return known_; }

    // Both check --identity if it is given.
    token::Client &connect();
    token::Client &connect(const token::Handle &handle);
    token::Client &client() { return *client_; }
    // Lets other programs have the token, and says which it was.
    token::TokenId release();

    // Each of these may ask a person, and so may put a new client in the old one's place.
    // Throws unless the token has a PIN and is in the handle, in --identity or known, or the user accepts it.
    token::Client &recognise();
    // Recognises it first.
    token::Client &unlock();
    bool ask(const std::string &question);
    void confirm(const std::string &question);
    Secret choose_pin(const SecretSource &source);

    // Failing to is only a warning.
    void remember();
    void warn_if_exposed();
    // Adds "token" to the --json document.
    void report_token();

    // Runs requests that may take long, showing that they are alive.
    template <class Work>
    auto with_progress(const std::string &label, Work work) {
        const Showing showing(*this, label);
        return work();
    }
    PublicKey derive_public_key(const Fingerprint &fingerprint);

private:
    struct Showing {
        Showing(Session &owner, const std::string &label);
        Showing(const Showing &) = delete;
        ~Showing() { session.bar_.reset(); }
        Session &session;
    };

    // If `is_person`, other programs may use the token while `ask` runs.
    template <class Ask>
    auto asking(bool is_person, Ask ask);
    void connected();
    void show(token::Activity activity);

    const Arguments &arguments_;
    Console &console_;
    token::Address address_;
    token::Patience patience_;
    token::KnownTokens known_ = token::KnownTokens::of_user(console_.warner());
    std::optional<token::Identity> given_identity_;
    std::optional<ProgressBar> bar_;
    unsigned announced_ = 0; // a bit for each activity
    bool recognised_ = false;
    std::optional<token::Pin> accepted_pin_;
    // In this order, the token is released before a signal ends the program.
    std::optional<DeferredInterrupt> interrupt_{std::in_place};
    std::unique_ptr<token::Client> client_;
};

Json token_json(const token::TokenId &token);

} // namespace rainbow::cli
