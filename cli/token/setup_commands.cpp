// token init, check-pin, change-pin, reset and lock-debug.
#include "base/wording.hpp"
#include "token/commands.hpp"
#include "token/session.hpp"

namespace rainbow::cli {
namespace {

Option new_pin_option() {
    return {"--new-pin-file", "FILE", "Read the new PIN from FILE (or set RAINBOW_NEW_PIN)", secret_file};
}

Secret choose_pin(const Arguments &arguments, const SecretSource &source, const token::Client &client) {
    Secret pin = choose_secret(arguments, source, client.name()).value;
    token::check_new_pin(pin);
    return pin;
}

// A first PIN is both the PIN and a new one. An option comes before either variable.
const SecretSource &first_pin_source(const Arguments &arguments) {
    if (arguments.has(new_pin_source.option)) return new_pin_source;
    if (arguments.has(pin_source.option)) return pin_source;
    return !is_supplied(arguments, new_pin_source) && is_supplied(arguments, pin_source) ? pin_source
                                                                                         : new_pin_source;
}

// A blank token is taken on trust. But a provisioning script that runs again must not give its PIN to a
// device that only claims to be a known token, gone blank.
void require_no_impostor(const Arguments &arguments, Session &session) {
    const token::TokenId id = session.client().id();
    if (arguments.has("--identity") || session.known().look_up(id) != token::Familiarity::changed) return;
    if (ask_yes_no("Token " + id.serial + " was known here under another identity. Have you reset it?"))
        return;
    throw token::Failure(token::Problem::untrusted,
                         session.client().name() + " is blank, but " + session.known().path() +
                             " lists it with another identity, so no PIN was sent to it",
                         "it was reset elsewhere, or is a look-alike; if you reset it, give --identity " +
                             to_hex(id.identity));
}

void initialise(const Arguments &arguments, Console &console) {
    Session session(arguments, console);
    token::Client &client = session.connect();
    client.require_blank();
    const token::TokenId id = client.id();
    require_no_impostor(arguments, session);
    const Secret pin = choose_pin(arguments, first_pin_source(arguments), client);

    // Noted first, so that a token which took the PIN just before a power cut is not a stranger afterwards.
    session.remember();
    client.trust(id.identity);
    client.initialise(pin);

    console.line("Set the PIN of " + client.name() + ".");
    console.field("identity", to_hex(id.identity));
    console.note("Keep the identity: on another machine, it tells this token from a look-alike.");
    console.report().set("serial", id.serial).set("identity", to_hex(id.identity));
}

void check_pin(const Arguments &arguments, Console &console) {
    Session session(arguments, console);
    token::Client &client = session.connect();
    session.unlock();
    const unsigned tries = client.info().pin_tries_left;
    console.line("The PIN is right, and " + client.name() + " has " + std::to_string(tries) + " tries left.");
    console.report().set("pin_tries_left", tries);
    session.report_token();
}

void change_pin(const Arguments &arguments, Console &console) {
    Session session(arguments, console);
    token::Client &client = session.connect();
    session.unlock();
    client.change_pin(choose_pin(arguments, new_pin_source, client));
    console.line("Changed the PIN of " + client.name() + ".");
    session.report_token();
}

void reset(const Arguments &arguments, Console &console) {
    Session session(arguments, console);
    token::Client &client = session.connect();
    const token::TokenId id = client.id();
    const unsigned keys = client.info().key_count;
    confirm(arguments, "Erase the PIN, identity, log and " + counted(keys, "key") + " of " + client.name() +
                           " for good?");
    session.with_progress("erasing", [&] { client.reset(); });
    console.line("Erased " + client.name() + ". `rainbow token init` gives it a new PIN.");
    console.report().set("token", token_json(id)).set("keys_erased", keys);
    try {
        session.known().forget(id);
    } catch (const Error &error) {
        console.warn(std::string("its old identity is still among the known tokens: ") + error.what());
    }
}

void lock_debug(const Arguments &arguments, Console &console) {
    Session session(arguments, console);
    token::Client &client = session.connect();
    const rb_info &info = client.refresh();
    if ((info.debug_open || info.bootloader_open) && !info.lock_pending) {
        confirm(arguments,
                "Close the debug port and factory bootloader of " + client.name() +
                    "? New firmware will then need a probe's full erase, which destroys all keys.");
        if (info.state != RB_STATE_BLANK) session.unlock();
        client.lock_debug();
        client.refresh();
    }
    console.line("The debug port and factory bootloader of " + client.name() +
                 (info.lock_pending ? " close at its next power cycle: replug it now." : " are closed."));
    session.report_token();
    console.report().set("lock_pending", info.lock_pending);
}

} // namespace

Command token_init_command() {
    return {"init",
            "Give a blank token its PIN",
            "A PIN has 6 to 128 bytes and may be any text. It is taken as a new PIN, or else from --pin-file "
            "or RAINBOW_PIN. Eight wrong PINs in a row destroy the token's keys.\n\n"
            "The token joins your list of known tokens. Keep the identity that is printed: on another "
            "machine, it tells this token from a look-alike.",
            trust_options({new_pin_option()}),
            initialise,
            {"rainbow token init", "rainbow token init --token emu:test.token --new-pin-file pin.txt"}};
}

Command token_check_pin_command() {
    return {"check-pin",
            "Check a PIN, and restore the token's tries",
            "A right PIN restores all tries, and a wrong one spends one. Nothing is signed.",
            unlock_options(),
            check_pin,
            {"rainbow token check-pin"}};
}

Command token_change_pin_command() {
    return {"change-pin",
            "Change a token's PIN",
            "The keys stay. What was sealed under the old PIN is erased from the flash.",
            unlock_options({new_pin_option()}),
            change_pin,
            {"rainbow token change-pin --pin-file old.txt --new-pin-file new.txt"}};
}

Command token_reset_command() {
    return {"reset",
            "Erase a token's keys, PIN, log and identity",
            "It needs no PIN, so it also revives a blocked token. The token gets a new identity, which no "
            "existing handle names.",
            trust_options({yes_option()}),
            reset,
            {"rainbow token reset"}};
}

Command token_lock_debug_command() {
    return {
        "lock-debug",
        "Close a token's debug port and factory bootloader",
        "While they are open, whoever can reach the board can read its memory. They close at the next power "
        "cycle. No command reopens them: only a probe's full erase does, and that destroys all keys.",
        unlock_options({yes_option()}),
        lock_debug,
        {"rainbow token lock-debug"}};
}

} // namespace rainbow::cli
