// Commands are data: the parser, the help, the manual pages and shell completion all come from one table.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace rainbow::cli {

class Console;

enum Trait : unsigned {
    required = 1,
    repeated = 2,
    input_file = 4, // completed as a file, and never overwritten by this command
    output_file = 8,
    secret_file = 16 | input_file, // its name is never shown, since the secret may have been given instead
};

struct Option {
    // "-k,--key", "--add", or "FILE" for an operand. Arguments knows it by the last of its names.
    std::string names;
    // What the help calls the value; empty for a flag or an operand.
    std::string value;
    std::string help;
    unsigned traits = 0;
    // Values that the shell offers. The command checks the value itself.
    std::vector<std::string> (*suggestions)() = nullptr;

    std::string key() const { return names.substr(names.find(',') + 1); }
    bool is_operand() const { return !names.starts_with('-'); }
    bool is_flag() const { return !is_operand() && value.empty(); }
};

// Asking about an option that the command does not have gives "absent".
class Arguments {
public:
    void add(const Option &option, std::vector<std::string> values);

    bool has(const std::string &key) const { return values_.contains(key); }
    const std::vector<std::string> &all(const std::string &key) const;
    std::optional<std::string> get(const std::string &key) const;
    // Throws a usage error if it is absent.
    const std::string &value(const std::string &key) const;
    uint64_t number(const std::string &key) const;
    // Throws a usage error if `key` was given along with any of the others.
    void exclude(const std::string &key, std::initializer_list<const char *> others) const;
    // Every value of an input_file option, for Outputs.
    const std::vector<std::string> &input_files() const { return input_files_; }
    const std::vector<std::string> &secret_files() const { return secret_files_; }

private:
    std::map<std::string, std::vector<std::string>> values_;
    std::vector<std::string> input_files_, secret_files_;
};

// Every command also takes --json, --quiet, --verbose, --pin-file and --passphrase-file.
struct Command {
    std::string name;
    std::string summary;     // one line, with no full stop
    std::string description; // paragraphs, parted by an empty line; not wrapped
    std::vector<Option> options = {};
    // Fails by throwing an Error, or through Console::fail to carry on with other files.
    void (*run)(const Arguments &, Console &) = nullptr;
    std::vector<std::string> examples = {}; // whole command lines
    std::vector<Command> subcommands = {};
    bool asks_for_secrets = true; // so a stray word may be one
};

std::vector<Option> common_options();

} // namespace rainbow::cli
