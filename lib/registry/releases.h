/* The PyTorch releases, as schema/releases.yaml describes them. */
#ifndef FXP_REGISTRY_RELEASES_H
#define FXP_REGISTRY_RELEASES_H

#include "graph/program.h"
#include "release_table.h"

/* A row of that table, the oldest first. A set of releases, such as FXP_HAS_FLOATS, is a mask of 1 <<
 * release. */
typedef int fxp_release;

#define FXP_NEWEST_RELEASE (FXP_RELEASE_COUNT - 1)
#define FXP_ALL_RELEASES ((1U << FXP_RELEASE_COUNT) - 1)

static inline bool fxp_release_has(fxp_release release, unsigned capability) {
    return capability >> release & 1;
}
/* The oldest of a set that is not empty. */
static inline fxp_release fxp_oldest_of(unsigned releases) { return __builtin_ctz(releases); }
/* That release and every later one. */
static inline unsigned fxp_since(fxp_release release) { return FXP_ALL_RELEASES >> release << release; }

typedef struct fxp_schema_version {
    int major, minor;
} fxp_schema_version;

/* "2.10" */
const char *fxp_release_name(fxp_release release);
fxp_schema_version fxp_schema_of(fxp_release release);
/* The releases that read the schema and the layout of an archive written for this one. */
unsigned fxp_readers_of(fxp_release release);

/* A row of one of the FXP_LISTED_ tables. */
typedef struct fxp_release_list {
    unsigned releases;
    const char *words;
} fxp_release_list;

unsigned fxp_releases_listing(const fxp_release_list *list, const char *word);
/* The releases that can save and load this dtype. */
unsigned fxp_dtype_releases(fxp_dtype dtype);

/* Any release of PyTorch 2, in the table or not, goes by its minor number. */

/* 10 for "2.10.0+cpu"; 0 for anything else. */
int fxp_minor_of(const char *version);
/* Of the release that first saved the program, which says what its calls mean; 0 where that is unknown. */
int fxp_origin_minor(const fxp_program *program);
/* Whether it has the capability, or else the last release before it in the table does. */
bool fxp_minor_has(int minor, unsigned capability);

/* An FXP_KERNEL_ constant: the last minor with a kernel's old meaning, and the first with the new. */
#define FXP_CHANGE(last_old, first_new) ((last_old)*1000 + (first_new))
static inline int fxp_last_old(int change) { return change / 1000; }
static inline int fxp_first_new(int change) { return change % 1000; }
static inline bool fxp_predates(int minor, int change) { return minor <= fxp_last_old(change); }
/* Whether it lies between the two, so that its meaning is not known. */
static inline bool fxp_is_amid(int minor, int change) {
    return !fxp_predates(minor, change) && minor < fxp_first_new(change);
}

#endif
