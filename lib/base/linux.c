#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#include "base/linux.h"

#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

void *fxp_map_huge_pages(size_t size, size_t *length) {
    const size_t page = FXP_HUGE_PAGE;
    *length = (size + page - 1) / page * page;
    char *wider = mmap(NULL, *length + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (wider == MAP_FAILED) return NULL;
    const size_t lead = (page - (uintptr_t)wider % page) % page;
    if (lead) munmap(wider, lead);
    munmap(wider + lead + *length, page - lead);
    /* A short tail stays on small pages, so that it costs only what is touched. */
    madvise(wider + lead, (size + page / 2) / page * page, MADV_HUGEPAGE);
    return wider + lead;
}

int fxp_open_nameless_file(const char *folder, int flags, char link[static FXP_LINK_ROOM]) {
    const int descriptor = open(folder, flags | O_TMPFILE, 0666);
    if (descriptor < 0) return -1;
    (void)snprintf(link, FXP_LINK_ROOM, "/proc/self/fd/%d", descriptor);
    if (access(link, F_OK) == 0) return descriptor;
    (void)close(descriptor);
    return -1;
}

void fxp_start_writeback(int descriptor) { (void)sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WRITE); }

bool fxp_is_descriptor_link(const char *path) {
    struct stat link, processes;
    return lstat(path, &link) == 0 && S_ISLNK(link.st_mode) && stat("/proc/self/fd", &processes) == 0 &&
           link.st_dev == processes.st_dev;
}
