/* Fails the Nth allocation, read or write of a load and an export, for every N. Each run must end in a clean
 * error, with all memory and files given back and the earlier output as it was. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "fxport.h"

#define FROZEN "testdata/formats/1.0/"
#define EARLIER "earlier"

enum { DESCRIPTORS = 256, LARGEST_OUTPUT = 1 << 20 };

typedef enum fault { FAIL_ALLOCATION, FAIL_READ, FAIL_WRITE, STUTTER } fault;

static struct {
    fault kind;
    long countdown; /* to the call that fails; negative once it has, or if none is to */
    long live_blocks;
    bool interrupted;
    bool nameless_files; /* whether the output may be a file without a name */
} injector = {.countdown = -1};

static char folder[] = "/tmp/fxport-fault-XXXXXX", output[sizeof folder + sizeof "/out.pt2"];

static bool fails(fault kind, int error) {
    if (injector.kind != kind || injector.countdown < 0 || injector.countdown--) return false;
    errno = error;
    return true;
}

/* Every other call is interrupted, and the rest do half of their work. */
static bool stutters(size_t *size) {
    if (injector.kind != STUTTER) return false;
    *size = (*size + 1) / 2;
    injector.interrupted = !injector.interrupted;
    errno = EINTR;
    return injector.interrupted;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's --wrap names these. */
ssize_t __real_pread64(int file, void *into, size_t size, off_t offset);
ssize_t __wrap_pread64(int file, void *into, size_t size, off_t offset);
ssize_t __real_write(int file, const void *bytes, size_t size);
ssize_t __wrap_write(int file, const void *bytes, size_t size);
int __real_linkat(int from_folder, const char *from, int to_folder, const char *to, int flags);
int __wrap_linkat(int from_folder, const char *from, int to_folder, const char *to, int flags);
int __real_rename(const char *from, const char *to);
int __wrap_rename(const char *from, const char *to);
int __real_access(const char *path, int mode);
int __wrap_access(const char *path, int mode);

ssize_t __wrap_pread64(int file, void *into, size_t size, off_t offset) {
    return fails(FAIL_READ, EIO) || stutters(&size) ? -1 : __real_pread64(file, into, size, offset);
}

ssize_t __wrap_write(int file, const void *bytes, size_t size) {
    return fails(FAIL_WRITE, ENOSPC) || stutters(&size) ? -1 : __real_write(file, bytes, size);
}

int __wrap_linkat(int from_folder, const char *from, int to_folder, const char *to, int flags) {
    return fails(FAIL_WRITE, ENOSPC) ? -1 : __real_linkat(from_folder, from, to_folder, to, flags);
}

int __wrap_rename(const char *from, const char *to) {
    return fails(FAIL_WRITE, ENOSPC) ? -1 : __real_rename(from, to);
}

int __wrap_access(const char *path, int mode) {
    return !injector.nameless_files && strstr(path, "/proc/") == path ? -1 : __real_access(path, mode);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void *allocate(void *user, size_t size) {
    (void)user;
    if (fails(FAIL_ALLOCATION, ENOMEM)) return NULL;
    injector.live_blocks++;
    return calloc(1, size);
}

static void release(void *user, void *memory) {
    (void)user;
    injector.live_blocks--;
    free(memory);
}

typedef struct job {
    const char *input, *weights, *target;
} job;

static const job jobs[] = {
    {FROZEN "model.fx", FROZEN "model.safetensors", "fxport"},
    {FROZEN "model.fx", FROZEN "model.torch-2.6.pt2", "torch"},
    {FROZEN "model.fxport.pt2", NULL, "torch-2.6"},
    {FROZEN "model.torch.pt2", NULL, "torch-2.8"},
    {FROZEN "model.torch-2.8.pt2", NULL, "fxport"},
    {"testdata/formats/deflated.pt2", NULL, "torch"},
};

static fxp_status run(const job *work) {
    fxp_program *program = fxp_program_new(&(fxp_allocator){allocate, release, NULL});
    if (!program) return FXP_NO_MEMORY;
    fxp_status status = fxp_program_load(program, &(fxp_file){.path = work->input}, NULL);
    if (!status) status = fxp_program_audit(program);
    if (!status && work->weights)
        status = fxp_program_attach_weights(program, &(fxp_file){.path = work->weights});
    if (!status) status = fxp_program_export_file(program, work->target, 0, output);
    if (status == FXP_IO_ERROR)
        assert_non_null(
            strstr(fxp_program_failure(program), strerror(injector.kind == FAIL_READ ? EIO : ENOSPC)));
    fxp_program_free(program);
    return status;
}

static int open_descriptors(void) {
    int count = 0;
    for (int i = 0; i < DESCRIPTORS; i++) count += fcntl(i, F_GETFD) >= 0;
    return count;
}

static size_t read_only_file(char *into) {
    DIR *listing = opendir(folder);
    assert_non_null(listing);
    int names = 0;
    while (listing && readdir(listing)) names++;
    if (listing) closedir(listing);
    assert_int_equal(names, 3); /* with "." and ".." */
    int file = open(output, O_RDONLY);
    ssize_t size = read(file, into, LARGEST_OUTPUT);
    close(file);
    assert_in_range(size, 1, LARGEST_OUTPUT - 1);
    return (size_t)size;
}

/* Returns the size of the output, which is left in `content`. */
static size_t attempt(const job *work, fault kind, long nth, fxp_status *status, char *content) {
    int file = open(output, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    assert_int_equal(__real_write(file, EARLIER, sizeof EARLIER), sizeof EARLIER);
    close(file);
    int descriptors = open_descriptors();
    injector.kind = kind;
    injector.countdown = nth;
    *status = run(work);
    /* A fault that was met is never passed over. */
    assert_int_equal(*status == FXP_OK, nth < 0 || injector.countdown >= 0);
    injector.kind = FAIL_ALLOCATION;
    injector.countdown = -1;
    assert_int_equal(injector.live_blocks, 0);
    assert_int_equal(open_descriptors(), descriptors);
    return read_only_file(content);
}

static void try_every_fault(fault kind, fxp_status expected, bool nameless_files) {
    static char wanted[LARGEST_OUTPUT], found[LARGEST_OUTPUT];
    injector.nameless_files = nameless_files;
    for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++) {
        fxp_status status;
        size_t wanted_size = attempt(&jobs[i], FAIL_ALLOCATION, -1, &status, wanted), size;
        long nth = 0;
        for (; size = attempt(&jobs[i], kind, nth, &status, found), status != FXP_OK; nth++) {
            assert_int_equal(status, expected);
            assert_int_equal(size, sizeof EARLIER);
            assert_string_equal(found, EARLIER);
        }
        assert_int_equal(nth > 0, kind != STUTTER);
        assert_int_equal(size, wanted_size);
        assert_memory_equal(found, wanted, size);
    }
}

static void every_allocation_may_fail(void **state) {
    (void)state;
    try_every_fault(FAIL_ALLOCATION, FXP_NO_MEMORY, true);
    try_every_fault(FAIL_ALLOCATION, FXP_NO_MEMORY, false);
}

static void every_read_may_fail(void **state) {
    (void)state;
    try_every_fault(FAIL_READ, FXP_IO_ERROR, false);
}

static void every_write_may_fail(void **state) {
    (void)state;
    try_every_fault(FAIL_WRITE, FXP_IO_ERROR, true);
    try_every_fault(FAIL_WRITE, FXP_IO_ERROR, false);
}

static void short_and_interrupted_calls_are_no_fault(void **state) {
    (void)state;
    try_every_fault(STUTTER, FXP_OK, true);
}

static int make_folder(void **state) {
    (void)state;
    return !mkdtemp(folder) || snprintf(output, sizeof output, "%s/out.pt2", folder) < 0;
}

static int remove_folder(void **state) {
    (void)state;
    return unlink(output) || rmdir(folder);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_allocation_may_fail),
        cmocka_unit_test(every_read_may_fail),
        cmocka_unit_test(every_write_may_fail),
        cmocka_unit_test(short_and_interrupted_calls_are_no_fault),
    };
    return cmocka_run_group_tests(tests, make_folder, remove_folder);
}
