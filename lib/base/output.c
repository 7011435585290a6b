#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/input.h"
#include "base/linux.h"
#include "base/text.h"

enum { SENT_AT_ONCE = 1 << 20 };
enum { MOST_LINKS = 40, MOST_ATTEMPTS = 1000, NAME_ROOM = 64, OPEN_FLAGS = O_WRONLY | O_CLOEXEC | O_NOCTTY };

struct fxp_output {
    fxp_context *ctx;
    const char *path;        /* as it was given */
    const char *destination; /* with links followed; NULL when writing in place */
    int descriptor;
    char *temporary; /* the destination's folder, and room for a name */
    size_t folder_length, unsent;
    bool named;               /* `temporary` exists */
    char link[FXP_LINK_ROOM]; /* by which a file without a name can be given one */
};

bool fxp_should_retry(int descriptor, bool writing) {
    if (errno != EAGAIN) return errno == EINTR;
    struct pollfd wanted = {.fd = descriptor, .events = writing ? POLLOUT : POLLIN};
    return poll(&wanted, 1, -1) >= 0 || errno == EINTR;
}

bool fxp_write_all(int descriptor, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t put = write(descriptor, (const char *)bytes + done, size - done);
        if (put < 0 && !fxp_should_retry(descriptor, true)) return false;
        if (put > 0) done += (size_t)put;
    }
    return true;
}

static _Noreturn void cannot_write(const fxp_output *output, int error) {
    fxp_give_up(output->ctx, FXP_IO_ERROR, "cannot write %s: %s", output->path, strerror(error));
}

static void abandon(void *state) {
    fxp_output *output = state;
    if (output->descriptor >= 0) (void)close(output->descriptor);
    if (output->named) (void)unlink(output->temporary);
}

static int folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

/* Unlike realpath, this also follows a link to a file that does not exist yet, and stops at a descriptor. */
static const char *follow_links(const fxp_output *output) {
    const char *path = output->path;
    for (int i = 0; i < MOST_LINKS; i++) {
        char target[PATH_MAX];
        ssize_t length = readlink(path, target, sizeof target);
        if (length <= 0 || fxp_is_descriptor_link(path)) return path;
        int kept = target[0] == '/' ? 0 : folder_length(path);
        path = fxp_format(output->ctx, "%.*s%.*s", kept, path, (int)length, target);
    }
    cannot_write(output, ELOOP);
}

/* Gives the open file a fresh name beside the destination, or creates it under one. */
static bool take_temporary_name(fxp_output *output) {
    for (int attempt = 0; attempt < MOST_ATTEMPTS && !output->named; attempt++) {
        (void)snprintf(output->temporary + output->folder_length, NAME_ROOM, ".fxport-%ld-%d.tmp",
                       (long)getpid(), attempt);
        if (output->descriptor >= 0) {
            output->named =
                linkat(AT_FDCWD, output->link, AT_FDCWD, output->temporary, AT_SYMLINK_FOLLOW) == 0;
        } else {
            output->descriptor = open(output->temporary, OPEN_FLAGS | O_CREAT | O_EXCL, 0666);
            output->named = output->descriptor >= 0;
        }
        if (!output->named && errno != EEXIST) break;
    }
    return output->named;
}

static void open_temporary(fxp_output *output, const char *destination) {
    output->destination = destination;
    output->folder_length = (size_t)folder_length(destination);
    output->temporary = fxp_alloc(output->ctx, output->folder_length + NAME_ROOM, 1);
    memcpy(output->temporary, destination, output->folder_length);
    output->descriptor =
        fxp_open_nameless_file(output->folder_length ? output->temporary : ".", OPEN_FLAGS, output->link);
    if (output->descriptor < 0 && !take_temporary_name(output)) cannot_write(output, errno);
}

static bool is_file(const struct stat *status, dev_t device, ino_t inode) {
    return status->st_dev == device && status->st_ino == inode;
}

void fxp_spare_inputs(fxp_context *ctx, const char *path, const fxp_input *superseded) {
    struct stat old;
    if (stat(path, &old) != 0) return;
    bool in_place = fxp_is_descriptor_link(follow_links(&(fxp_output){.ctx = ctx, .path = path}));
    if (superseded && !in_place && is_file(&old, superseded->device, superseded->inode)) return;
    for (size_t i = 0; i < ctx->files.count; i++) {
        const fxp_input *input = ctx->files.items[i];
        if (is_file(&old, input->device, input->inode))
            fxp_give_up(ctx, FXP_IO_ERROR, "cannot write %s: that would overwrite the input %s", path,
                        input->name);
    }
}

/* A descriptor of this process is shared, so that its position moves on. Another's is appended to. */
static int open_in_place(const char *path, const struct stat *old) {
    if (!fxp_is_descriptor_link(path)) return open(path, OPEN_FLAGS);
    int number = (int)strtol(path + folder_length(path), NULL, 10);
    struct stat own;
    bool is_own = fstat(number, &own) == 0 && is_file(old, own.st_dev, own.st_ino);
    return is_own ? fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : open(path, OPEN_FLAGS | O_APPEND);
}

fxp_output *fxp_open_output(fxp_context *ctx, const char *path) {
    fxp_output *output = FXP_NEW(ctx, fxp_output);
    *output = (fxp_output){.ctx = ctx, .path = path, .descriptor = -1};
    fxp_defer(ctx, abandon, output);
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (!exists && (errno != ENOENT || !*path)) cannot_write(output, errno);
    const char *destination = follow_links(output);
    if (exists && (!S_ISREG(old.st_mode) || fxp_is_descriptor_link(destination))) {
        output->descriptor = open_in_place(destination, &old);
        if (output->descriptor < 0) cannot_write(output, errno);
        return output;
    }
    if (exists && access(path, W_OK) != 0) cannot_write(output, errno);
    open_temporary(output, destination);
    /* Some file systems have no permissions, and there this may fail. */
    if (exists) (void)fchmod(output->descriptor, old.st_mode & 0777);
    return output;
}

static bool write_output(void *user, const void *bytes, size_t size) {
    fxp_output *output = user;
    if (!fxp_write_all(output->descriptor, bytes, size)) cannot_write(output, errno);
    /* The commit waits for the disk, so that works on one part while the next is made. */
    output->unsent += size;
    if (output->destination && output->unsent >= SENT_AT_ONCE) {
        fxp_start_writeback(output->descriptor);
        output->unsent = 0;
    }
    return true;
}

fxp_sink fxp_output_sink(fxp_output *output) { return (fxp_sink){write_output, output}; }

/* A network file system may report a failed write only now. */
static bool close_output(fxp_output *output) {
    int descriptor = output->descriptor;
    output->descriptor = -1;
    return close(descriptor) == 0;
}

/* EINVAL is from a file system that has nothing to sync. */
static bool reaches_disk(int descriptor) { return fsync(descriptor) == 0 || errno == EINVAL; }

/* Makes the rename last. A folder that may be written and not read cannot be opened for that. */
static void sync_folder(fxp_output *output) {
    output->temporary[output->folder_length] = '\0';
    output->descriptor = open(output->folder_length ? output->temporary : ".", O_RDONLY | O_CLOEXEC);
    if (output->descriptor >= 0 && !(reaches_disk(output->descriptor) && close_output(output)))
        cannot_write(output, errno);
}

void fxp_commit_output(fxp_output *output) {
    if (!output->destination) {
        if (!close_output(output)) cannot_write(output, errno);
        return;
    }
    /* Otherwise a crash could leave the new name on an empty file, with the old one gone. */
    if (!reaches_disk(output->descriptor)) cannot_write(output, errno);
    /* Signals wait while the temporary name exists. */
    sigset_t all, before;
    (void)sigfillset(&all);
    (void)pthread_sigmask(SIG_BLOCK, &all, &before);
    bool replaced = take_temporary_name(output) && close_output(output) &&
                    rename(output->temporary, output->destination) == 0;
    int error = errno;
    if (!replaced && output->named) (void)unlink(output->temporary);
    output->named = false;
    (void)pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!replaced) cannot_write(output, error);
    sync_folder(output);
}
