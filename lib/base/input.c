#include "base/input.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/limits.h"
#include "base/output.h"
#include "base/text.h"

enum { SPOOL_MEMORY = 8 << 20, PIPE_PIECE = 64 << 10, HEAD = 9 };

struct fxp_spool {
    fxp_input *input;
    fxp_buffer held; /* everything, until there is a file */
};

struct fxp_turns {
    const fxp_turn *current;
    int descriptor;
};

struct fxp_turn {
    fxp_turns *turns;
    const char *path; /* absolute, since the caller may change folders */
    struct timespec modified;
};

static void close_input(void *state) {
    fxp_input *input = state;
    if (input->descriptor >= 0) (void)close(input->descriptor);
    input->descriptor = -1;
}

static fxp_input *new_input(fxp_context *ctx, const char *name) {
    fxp_input *input = FXP_NEW(ctx, fxp_input);
    *input = (fxp_input){.name = fxp_name(ctx, name), .descriptor = -1};
    fxp_defer(ctx, close_input, input);
    return input;
}

static _Noreturn void cannot_read(fxp_context *ctx, const fxp_input *input, int error) {
    fxp_give_up(ctx, FXP_IO_ERROR, "cannot read %s: %s", input->name, strerror(error));
}

fxp_spool *fxp_new_spool(fxp_context *ctx, const char *name) {
    fxp_spool *spool = FXP_NEW(ctx, fxp_spool);
    *spool = (fxp_spool){.input = new_input(ctx, name), .held = {.ctx = ctx}};
    return spool;
}

static const char *temporary_folder(void) {
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

static _Noreturn void cannot_spool(const fxp_spool *spool) {
    const char *reason = strerror(errno);
    fxp_give_up(spool->held.ctx, FXP_IO_ERROR, "cannot keep %s in %s: %s (TMPDIR names another folder)",
                spool->input->name, temporary_folder(), reason);
}

static void move_to_file(fxp_spool *spool) {
    fxp_buffer path = {.ctx = spool->held.ctx}, *held = &spool->held;
    fxp_putf(&path, "%s/fxport-XXXXXX", temporary_folder());
    int descriptor = spool->input->descriptor = mkstemp(path.bytes);
    if (descriptor < 0 || unlink(path.bytes) != 0 || fcntl(descriptor, F_SETFD, FD_CLOEXEC) != 0 ||
        !fxp_write_all(descriptor, held->bytes, held->length))
        cannot_spool(spool);
    fxp_discard(held->ctx, held->bytes, held->capacity);
    *held = (fxp_buffer){.ctx = held->ctx};
}

void fxp_spool_bytes(void *state, const void *bytes, size_t size) {
    fxp_spool *spool = state;
    fxp_input *input = spool->input;
    input->size += size;
    if (input->descriptor < 0 && input->size > SPOOL_MEMORY) move_to_file(spool);
    if (input->descriptor < 0)
        fxp_put_bytes(&spool->held, bytes, size);
    else if (!fxp_write_all(input->descriptor, bytes, size))
        cannot_spool(spool);
}

const fxp_input *fxp_spooled_input(const fxp_spool *spool) {
    if (spool->input->descriptor < 0)
        spool->input->memory = (const unsigned char *)fxp_buffer_text(&spool->held);
    return spool->input;
}

static _Noreturn void too_much_text(fxp_context *ctx, const fxp_input *input) {
    fxp_fatal(ctx, FXP_LIMIT, FXP_NOWHERE, "%s is larger than %d MiB, the limit for text", input->name,
              (int)(FXP_MAX_TEXT_BYTES >> 20));
}

/* Only a ZIP or a safetensors file may be of any size, so an endless stream of anything else is cut off. */
static bool may_hold_weights(fxp_context *ctx, const fxp_input *input) {
    unsigned char head[HEAD];
    fxp_read_input(ctx, input, 0, head, sizeof head);
    return memcmp(head, "PK\3\4", 4) == 0 || memcmp(head + 4, "\0\0\0\0{", 5) == 0;
}

static const fxp_input *spool_stream(fxp_context *ctx, const fxp_input *stream) {
    fxp_spool *spool = fxp_new_spool(ctx, stream->name);
    unsigned char *piece = fxp_alloc(ctx, PIPE_PIECE, 1);
    for (bool unlimited = false;;) {
        ssize_t got = read(stream->descriptor, piece, PIPE_PIECE);
        if (got == 0) break;
        if (got < 0 && !fxp_should_retry(stream->descriptor, false)) cannot_read(ctx, stream, errno);
        if (got > 0) fxp_spool_bytes(spool, piece, (size_t)got);
        if (unlimited || spool->input->size <= FXP_MAX_TEXT_BYTES) continue;
        unlimited = may_hold_weights(ctx, spool->input);
        if (!unlimited) too_much_text(ctx, stream);
    }
    fxp_discard(ctx, piece, PIPE_PIECE);
    return fxp_spooled_input(spool);
}

/* Gives `input`, or for a stream a copy of all that it holds. */
static const fxp_input *open_into(fxp_context *ctx, fxp_input *input, const char *path) {
    const bool standard = strcmp(path, "-") == 0;
    input->descriptor = standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)
                                 : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    struct stat status;
    if (input->descriptor < 0 || fstat(input->descriptor, &status) != 0) cannot_read(ctx, input, errno);
    if (S_ISDIR(status.st_mode)) cannot_read(ctx, input, EISDIR);
    input->device = status.st_dev;
    input->inode = status.st_ino;
    if (S_ISREG(status.st_mode)) FXP_PUSH(ctx, ctx->files, input);
    /* Some file systems give every file the size 0. */
    if (S_ISREG(status.st_mode) && status.st_size > 0 && lseek(input->descriptor, 0, SEEK_CUR) == 0) {
        input->size = (uint64_t)status.st_size;
        return input;
    }
    const fxp_input *spooled = spool_stream(ctx, input);
    close_input(input);
    return spooled;
}

const fxp_input *fxp_open_input(fxp_context *ctx, const char *path) {
    return open_into(ctx, new_input(ctx, strcmp(path, "-") == 0 ? "<stdin>" : path), path);
}

static void end_turn(void *state) {
    fxp_turns *turns = state;
    if (turns->current) (void)close(turns->descriptor);
    turns->current = NULL;
}

fxp_turns *fxp_new_turns(fxp_context *ctx) {
    fxp_turns *turns = FXP_NEW(ctx, fxp_turns);
    fxp_defer(ctx, end_turn, turns);
    return turns;
}

const fxp_input *fxp_open_input_in_turn(fxp_context *ctx, const char *path, fxp_turns *turns) {
    fxp_input *input = new_input(ctx, path);
    const fxp_input *opened = open_into(ctx, input, path);
    if (opened != input) return opened;
    char absolute[PATH_MAX];
    struct stat status;
    if (!realpath(path, absolute) || fstat(input->descriptor, &status) != 0) cannot_read(ctx, input, errno);
    const fxp_turn turn = {turns, fxp_name(ctx, absolute), status.st_mtim};
    input->turn = fxp_copy(ctx, &turn, 1, sizeof turn);
    end_turn(turns);
    *turns = (fxp_turns){input->turn, input->descriptor};
    input->descriptor = -1;
    return input;
}

static bool is_unchanged(const fxp_input *input, const struct stat *now) {
    const struct timespec then = input->turn->modified;
    return now->st_dev == input->device && now->st_ino == input->inode &&
           (uint64_t)now->st_size == input->size && now->st_mtim.tv_sec == then.tv_sec &&
           now->st_mtim.tv_nsec == then.tv_nsec;
}

static int descriptor_of(fxp_context *ctx, const fxp_input *input) {
    if (!input->turn) return input->descriptor;
    fxp_turns *turns = input->turn->turns;
    if (turns->current == input->turn) return turns->descriptor;
    end_turn(turns);
    /* A pipe that has taken the file's place must not be waited for. */
    const int descriptor = open(input->turn->path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (descriptor < 0) cannot_read(ctx, input, errno);
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !is_unchanged(input, &status)) {
        (void)close(descriptor);
        fxp_give_up(ctx, FXP_IO_ERROR, "cannot read %s: it changed after its header was read", input->name);
    }
    *turns = (fxp_turns){input->turn, descriptor};
    return descriptor;
}

const fxp_input *fxp_memory_input(fxp_context *ctx, const char *name, const void *bytes, size_t size) {
    fxp_input *input = new_input(ctx, name);
    input->memory = size ? bytes : "";
    input->size = size;
    return input;
}

void fxp_read_input(fxp_context *ctx, const fxp_input *input, uint64_t offset, void *into, size_t size) {
    if (offset > input->size || size > input->size - offset) cannot_read(ctx, input, ERANGE);
    if (input->memory) {
        if (size) memcpy(into, input->memory + offset, size);
        return;
    }
    const int descriptor = descriptor_of(ctx, input);
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(descriptor, (char *)into + done, size - done, (off_t)(offset + done));
        if (got == 0) fxp_give_up(ctx, FXP_IO_ERROR, "cannot read %s: it shrank while open", input->name);
        if (got < 0 && errno != EINTR) cannot_read(ctx, input, errno);
        if (got > 0) done += (size_t)got;
    }
}

fxp_source *fxp_read_source(fxp_context *ctx, const fxp_input *input) {
    if (input->size > FXP_MAX_TEXT_BYTES) too_much_text(ctx, input);
    char *text = fxp_alloc(ctx, (size_t)input->size + 1, 1);
    fxp_read_input(ctx, input, 0, text, (size_t)input->size);
    fxp_source *source = FXP_NEW(ctx, fxp_source);
    *source = (fxp_source){.name = input->name, .text = text, .length = (size_t)input->size};
    return source;
}
