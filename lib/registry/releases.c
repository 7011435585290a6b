#include "registry/releases.h"

#include <stdlib.h>

#include "graph/note_keys.h"

#define ROW(name, major, minor) {name, {major, minor}},
static const struct {
    char name[8];
    fxp_schema_version schema;
} releases[] = {FXP_RELEASES(ROW)};

const char *fxp_release_name(fxp_release release) { return releases[release].name; }

fxp_schema_version fxp_schema_of(fxp_release release) { return releases[release].schema; }

unsigned fxp_readers_of(fxp_release release) {
    static const unsigned layouts[] = {FXP_HAS_ROOT_FOLDER, FXP_HAS_RAW_WEIGHTS};
    unsigned readers = 0;
    for (fxp_release other = 0; other < FXP_RELEASE_COUNT; other++)
        readers |= (unsigned)(releases[other].schema.major == releases[release].schema.major) << other;
    for (size_t i = 0; i < FXP_COUNT(layouts); i++)
        if (fxp_release_has(release, layouts[i])) readers &= layouts[i];
    return readers;
}

unsigned fxp_releases_listing(const fxp_release_list *list, const char *word) {
    while (list->words && !fxp_lists_word(list->words, word)) list++;
    return list->releases;
}

unsigned fxp_dtype_releases(fxp_dtype dtype) {
    return fxp_releases_listing(FXP_LISTED_DTYPES, fxp_dtype_info_of(dtype)->name);
}

int fxp_minor_of(const char *version) {
    long minor = fxp_starts_with(version, "2.") ? strtol(version + 2, NULL, 10) : 0;
    return minor > 0 && minor < 1000 ? (int)minor : 0;
}

int fxp_origin_minor(const fxp_program *program) {
    const char *version = fxp_find_note(&program->notes, FXP_NOTE_TORCH_VERSION);
    return version ? fxp_minor_of(version + strspn(version, "<=")) : 0;
}

bool fxp_minor_has(int minor, unsigned capability) {
    fxp_release release = FXP_NEWEST_RELEASE;
    while (release && fxp_minor_of(releases[release].name) > minor) release--;
    return fxp_release_has(release, capability);
}
