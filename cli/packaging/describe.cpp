// rainbow-describe FOLDER writes the manual pages and the completion scripts. It runs during the build.
#include "packaging/describe.hpp"

#include "commands/commands.hpp"

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>

namespace rainbow::cli {

std::vector<NamedCommand> flatten(const Command &command, const std::string &path) {
    std::vector<NamedCommand> all{{path, &command}};
    for (const Command &each : command.subcommands)
        std::ranges::move(flatten(each, path + " " + each.name), std::back_inserter(all));
    return all;
}

std::vector<Option> named_options(const Command &command) {
    std::vector<Option> options = command.options;
    std::erase_if(options, [](const Option &option) { return option.is_operand(); });
    if (command.subcommands.empty()) std::ranges::move(common_options(), std::back_inserter(options));
    options.push_back({"-h,--help", "", "Describe this command"});
    return options;
}

bool takes_file(const Option &option) {
    return (option.traits & (input_file | output_file)) != 0;
}

bool takes_file_operand(const Command &command) {
    return std::ranges::any_of(
        command.options, [](const Option &option) { return option.is_operand() && takes_file(option); });
}

std::string escaped(std::string_view text, std::string_view characters) {
    std::string result;
    for (const char c : text) {
        if (characters.find(c) != std::string_view::npos) result += '\\';
        result += c;
    }
    return result;
}

namespace {

void save(const std::filesystem::path &path, const std::string &text) {
    std::filesystem::create_directories(path.parent_path());
    std::ofstream file;
    file.exceptions(std::ios::failbit | std::ios::badbit);
    file.open(path);
    file << text << std::flush;
}

void describe_all(const std::filesystem::path &folder) {
    const Command root = root_command();
    save(folder / "man/rainbow.1", overview_page(root));
    for (const Command &command : root.subcommands)
        save(folder / "man" / ("rainbow-" + command.name + ".1"),
             command_page(command, "rainbow " + command.name));
    for (const Command &program : {root, standalone_verify_command()}) {
        save(folder / "bash" / program.name, bash_completion(program));
        save(folder / "zsh" / ("_" + program.name), zsh_completion(program));
        save(folder / "fish" / (program.name + ".fish"), fish_completion(program));
    }
}

} // namespace
} // namespace rainbow::cli

int main(int argc, char **argv) {
    try {
        if (argc != 2) throw std::invalid_argument("name one folder");
        rainbow::cli::describe_all(argv[1]);
        return 0;
    } catch (const std::exception &error) {
        std::fprintf(stderr, "rainbow-describe: %s\n", error.what());
        return 2;
    }
}
