#include "release/listing.hpp"

#include "base/text.hpp"
#include "base/wording.hpp"
#include "io/draft.hpp"
#include "io/secret_text.hpp"
#include "release/list_lines.hpp"

#include <algorithm>
#include <climits>
#include <unistd.h>
#include <unordered_set>

namespace rainbow {
namespace {

constexpr size_t npos = std::string_view::npos;

bool has_windows_start(std::string_view name) {
    return name.starts_with(".\\") || name.starts_with("..\\") || name.starts_with('\\') ||
           (name.size() > 2 && name[1] == ':' && (name[2] == '\\' || name[2] == '/'));
}

bool is_too_long(std::string_view name) {
    for (size_t start = 0, end = 0; start < name.size(); start = end + 1)
        if ((end = std::min(name.size(), name.find('/', start))) - start > NAME_MAX) return true;
    return name.size() >= PATH_MAX;
}

class Review {
public:
    Review(const ReleaseFolder &folder, std::span<const ListLine> lines, const std::string &list,
           const std::string &signature)
        : folder_(folder), real_folder_(resolved(folder_of(list)) + "/"), list_(folder.locate(list)),
          signature_(folder.locate(signature)) {
        for (const ListLine &line : lines) listed_.insert(line.entry.path);
    }

    bool is_here(const std::string &name) const { return access(folder_.path_of(name).c_str(), R_OK) == 0; }

    // Empty if the line may verify, here or elsewhere.
    std::string flaw(const ListLine &line) const {
        const std::string &name = line.entry.path;
        if (name == list_ || name == signature_) return "which is the list itself or its signature";
        for (size_t slash = 0; (slash = name.find('/', slash + 1)) != npos;)
            if (listed_.contains(std::string_view(name).substr(0, slash)))
                return "but another line has " + quote(name.substr(0, slash)) + " as a file";
        if (is_here(name)) return is_regular_file(folder_.path_of(name)) ? "" : "which is not a regular file";
        if (has_windows_start(name) || (name.find('\\') != npos && !line.literal))
            return "which is a Windows path: paths are relative to the list, and only / parts folders";
        if (((name == "-" || name == "stdin") && !line.literal) || trim(name).empty())
            return "which stands for standard input or nothing, and not for a file";
        if (is_too_long(name)) return "which is too long for a file's name";
        if (const auto meant = file_meant(line.entry))
            return "but paths are relative to the list and blanks count, and from there that file is " +
                   quote(*meant);
        return {};
    }

private:
    bool has_digest(const std::string &name, const ManifestEntry &entry) const {
        const ManifestEntry moved{name, entry.hash, entry.digest};
        return !listed_.contains(name) && !folder_.check({&moved, 1}).front();
    }

    // A file that is here under another spelling shows that the list was not made for some other place.
    std::optional<std::string> file_meant(const ManifestEntry &entry) const {
        std::string spelling(trim(entry.path));
        std::ranges::replace(spelling, '\\', '/');
        for (size_t start = 0;;) {
            const std::string rest = spelling.substr(start);
            if (!rest.empty() && is_here(rest) &&
                ((start != 0 && !listed_.contains(rest) &&
                  real_folder_.ends_with("/" + spelling.substr(0, start))) ||
                 has_digest(rest, entry)))
                return rest;
            if ((start = spelling.find('/', start)) == npos) return std::nullopt;
            start++;
        }
    }

    const ReleaseFolder &folder_;
    std::string real_folder_;
    std::optional<std::string> list_, signature_;
    std::unordered_set<std::string_view> listed_;
};

} // namespace

std::vector<std::string> files_to_list(const ReleaseFolder &folder, std::span<const std::string> named,
                                       const std::string &list, const std::string &signature) {
    const auto own = folder.locate(list), own_signature = folder.locate(signature);
    std::vector<std::string> files;
    for (const std::string &path : named) {
        const auto place = folder.locate(path);
        if (path == "-" || !place)
            throw Error(Origin::input, input_name(path) + ": is outside the folder of " + list,
                        "paths in a list are relative to it, so put the list beside or above the files");
        if (place == own || place == own_signature)
            throw Error(Origin::input, path + ": is an output of this command, so it cannot be listed",
                        "name the folder instead: then the list and its signature are left out");
        for (std::string &file : folder.walk(*place))
            if (file != own && file != own_signature) files.push_back(std::move(file));
    }
    std::ranges::sort(files);
    files.erase(std::unique(files.begin(), files.end()), files.end());
    if (files.empty()) throw Error(Origin::input, list + ": would be empty, since there is no file to list");
    return files;
}

void require_publishable(const ReleaseFolder &folder, const std::string &listed) {
    const std::string path = folder.path_of(listed);
    if (const auto secret = is_regular_file(path) ? secret_in_file(path) : std::nullopt)
        throw Error(Origin::input, path + ": holds " + *secret + ", which must not go out with a release",
                    "move it out of the release; if it has been published, replace it");
    if (is_draft_name(listed))
        throw Error(Origin::input,
                    path + ": was left by a rainbow command that was killed, or is still running",
                    "delete it once none is running");
}

ListReview review_list(const ReleaseFolder &folder, ByteView contents, const std::string &list,
                       const std::string &signature) {
    const std::vector<ListLine> lines = naming(list, [&] { return parse_list_lines(contents); });
    const Review review(folder, lines, list, signature);
    ListReview result;
    for (const ListLine &line : lines) {
        if (const std::string flaw = review.flaw(line); !flaw.empty())
            throw Error(Origin::input,
                        input_name(list) + ": could never verify: line " + std::to_string(line.number) +
                            " names " + quote(line.entry.path) + ", " + flaw,
                        how_to_make_a_list);
        if (review.is_here(line.entry.path)) {
            require_publishable(folder, line.entry.path);
            result.present.push_back(line.entry);
        } else {
            result.absent++;
        }
    }
    return result;
}

} // namespace rainbow
