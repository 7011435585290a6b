/* All that the library asks of Linux beyond POSIX. Each may be answered with "no", and the caller does
 * without. */
#ifndef FXP_BASE_LINUX_H
#define FXP_BASE_LINUX_H

#include <stdbool.h>
#include <stddef.h>

enum { FXP_HUGE_PAGE = 2 << 20, FXP_LINK_ROOM = 32 };

/* Zeroed memory that munmap gives back, with `*length` as its length; NULL if there is none. */
void *fxp_map_huge_pages(size_t size, size_t *length);

/* A new file in `folder` that has no name, and so vanishes however the process ends; -1 if there can be none.
 * linkat gives it a name by following `link`. */
int fxp_open_nameless_file(const char *folder, int flags, char link[static FXP_LINK_ROOM]);

/* Has the disk begin on what was written to the file, and does not wait. */
void fxp_start_writeback(int descriptor);

/* Whether it is a link such as /proc/self/fd/1, which stands for an open file and not for the name that it
 * shows. */
bool fxp_is_descriptor_link(const char *path);

#endif
