#include "io/output.hpp"

#include "crypto/primitives.hpp"
#include "io/input.hpp"
#include "io/paths.hpp"
#include "io/recognise.hpp"

#include <csignal>
#include <fcntl.h>
#include <list>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace rainbow {
namespace {

std::optional<struct stat> status_of(const std::string &path) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0) return std::nullopt;
    return status;
}

// Renaming over one of these would replace the device or the link instead of writing to it.
bool is_stream(const std::string &path) {
    if (path == "-" || path == "/dev/stdout" || path == "/dev/stderr" || path.starts_with("/dev/fd/") ||
        path.starts_with("/proc/self/fd/"))
        return true;
    const auto status = status_of(path);
    return status && (S_ISCHR(status->st_mode) || S_ISFIFO(status->st_mode));
}

Error already_exists(const std::string &path) {
    return {Origin::input, path + ": already exists, and is never overwritten by this command",
            "choose another name, or move the file away first"};
}

void write_stream(const Outputs::File &file) {
    if (file.path == "-") return write_all(STDOUT_FILENO, file.contents, "standard output");
    const Descriptor stream(open(file.path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY));
    if (!stream) throw errno_error(Origin::host, file.path, "write");
    write_all(stream.get(), file.contents, file.path);
}

class SignalsHeld {
public:
    SignalsHeld() {
        sigset_t all;
        sigfillset(&all);
        pthread_sigmask(SIG_BLOCK, &all, &before_);
    }
    SignalsHeld(const SignalsHeld &) = delete;
    ~SignalsHeld() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

private:
    sigset_t before_{};
};

// A file written in full beside its destination. Unless it is kept, it is taken back.
class Staged {
public:
    explicit Staged(const Outputs::File &file)
        : file_(file), target_(file.existing == Existing::update ? resolved(file.path) : file.path) {}
    Staged(const Staged &) = delete;
    ~Staged() {
        if (state_ == State::created) unlink(target_.c_str());
        if (state_ == State::exchanged) rename_with(RENAME_EXCHANGE);
        if (!temporary_.empty()) unlink(temporary_.c_str());
    }

    // A file without a name leaves nothing behind even if the process is killed, but must be held open.
    void write(bool unnamed) {
        if (unnamed)
            unnamed_ = Descriptor(open(folder_of(target_).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode()));
        if (unnamed_)
            fill(unnamed_);
        else
            write_named();
    }

    void give_name() {
        if (!unnamed_) return;
        const std::string self = "/proc/self/fd/" + std::to_string(unnamed_.get()), name = temporary_name();
        if (linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0)
            temporary_ = name;
        else
            write_named();
    }

    void place() {
        if (rename_with(RENAME_NOREPLACE)) {
            state_ = State::created;
            return;
        }
        // Some file systems have neither flag, and then the check cannot be atomic.
        const bool exists = errno == EEXIST || path_exists(target_);
        if (exists && file_.existing == Existing::refuse) throw already_exists(file_.path);
        if (exists && rename_with(RENAME_EXCHANGE))
            state_ = State::exchanged;
        else if (rename(temporary_.c_str(), target_.c_str()) == 0)
            state_ = exists ? State::settled : State::created;
        else
            throw failure();
    }

    // Returns the folder whose entry has changed.
    std::string keep() {
        state_ = State::settled;
        return folder_of(target_);
    }

private:
    enum class State { settled, created, exchanged };

    mode_t mode() const { return file_.access == Access::owner_only ? 0600 : 0666; }

    std::string temporary_name() const {
        std::array<uint8_t, 8> unique{};
        random_bytes(unique);
        return folder_of(target_) + "/.rainbow-" + to_hex(unique) + ".tmp";
    }

    void write_named() {
        const std::string name = temporary_name();
        const Descriptor out(open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode()));
        if (!out) throw failure();
        temporary_ = name;
        fill(out);
    }

    void fill(const Descriptor &out) const {
        if (const auto old = status_of(target_); old && file_.existing == Existing::update) {
            // Only root can give a file away, and only root would lock its owner out by not doing so.
            if (geteuid() == 0 && fchown(out.get(), old->st_uid, old->st_gid) != 0) errno = 0;
            if (file_.access == Access::shared) fchmod(out.get(), old->st_mode & 0777);
        }
        write_all(out.get(), file_.contents, file_.path);
        if (fsync(out.get()) != 0 && errno != EINVAL) throw failure();
    }

    bool rename_with(unsigned flags) const {
        return renameat2(AT_FDCWD, temporary_.c_str(), AT_FDCWD, target_.c_str(), flags) == 0;
    }
    Error failure() const { return errno_error(Origin::host, file_.path, "write"); }

    const Outputs::File &file_;
    std::string target_, temporary_;
    Descriptor unnamed_;
    State state_ = State::settled;
};

} // namespace

Outputs::Outputs(std::span<const std::string> inputs) {
    for (const std::string &input : inputs) protect(input);
}

void Outputs::protect(const std::string &input) {
    if (const auto status = status_of(input == "-" ? "/dev/stdin" : input);
        status && S_ISREG(status->st_mode))
        inputs_.emplace(status->st_dev, status->st_ino);
}

void Outputs::check(const std::string &path, Existing existing) const {
    if (path.empty()) throw Error(Origin::input, "an output file's name is empty");
    const auto status = status_of(path == "-" ? "/dev/stdout" : path);
    if (status && existing != Existing::update && inputs_.contains({status->st_dev, status->st_ino}))
        throw Error(Origin::input, path + ": is also an input of this command, so it is not overwritten");
    if (is_stream(path)) return;
    if (status && !S_ISREG(status->st_mode))
        throw Error(Origin::input, path + (S_ISDIR(status->st_mode) ? ": is a folder, not a file"
                                                                    : ": is not a regular file"));
    if (existing == Existing::refuse && path_exists(path)) throw already_exists(path);
    if (existing == Existing::replace && status && recognise_file(path).nature == Nature::key)
        throw Error(Origin::input, path + ": holds a key, so it is not overwritten",
                    "choose another name, or move the file away first");
    const std::string folder = folder_of(existing == Existing::update ? resolved(path) : path);
    if (access((folder + "/.").c_str(), W_OK) != 0) throw errno_error(Origin::host, path, "write");
}

void Outputs::add(const std::string &path, ByteView contents, Existing existing, Access access) {
    check(path, existing);
    if (path != "/dev/null" && !claimed_.insert(path == "-" ? path : resolved(path)).second)
        throw Error(Origin::input, path + ": is named for two outputs");
    files_.push_back({path, Secret(contents.begin(), contents.end()), existing, access});
}

void Outputs::commit() {
    const std::vector<File> files = std::exchange(files_, {});
    // A pipe may block for ever, so these come before signals are held.
    std::vector<const File *> regular;
    for (const File &file : files)
        if (is_stream(file.path))
            write_stream(file);
        else
            regular.push_back(&file);

    const SignalsHeld held;
    std::list<Staged> staged;
    for (const File *file : regular) {
        const bool may_hold_open = staged.size() < 32;
        staged.emplace_back(*file).write(may_hold_open);
    }
    for (Staged &file : staged) file.give_name();
    for (Staged &file : staged) file.place();
    std::set<std::string> folders;
    for (Staged &file : staged) folders.insert(file.keep());
    staged.clear();
    for (const std::string &folder : folders)
        if (const Descriptor entry{open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)})
            fsync(entry.get());
}

FolderLocks::FolderLocks(std::span<const std::string> files) {
    // Taking them in one order, each once, rules out a deadlock.
    std::set<std::string> folders;
    for (const std::string &file : files) folders.insert(folder_of(resolved(file)));
    for (const std::string &folder : folders)
        if (Descriptor held{open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)})
            if (flock(held.get(), LOCK_EX) == 0) held_.push_back(std::move(held));
}

void write_all(int descriptor, ByteView bytes, const std::string &name) {
    while (!bytes.empty()) {
        const ssize_t count = write(descriptor, bytes.data(), bytes.size());
        if (count < 0 && errno != EINTR) throw errno_error(Origin::host, name, "write");
        if (count > 0) bytes = bytes.subspan(static_cast<size_t>(count));
    }
}

} // namespace rainbow
