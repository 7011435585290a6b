/* The PyTorch release that a program came from, which says what its calls mean. */
#ifndef FXP_REGISTRY_ORIGIN_H
#define FXP_REGISTRY_ORIGIN_H

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "graph/note_keys.h"
#include "graph/program.h"

/* 10 for "2.10.0+cpu"; 0 for anything but a release of PyTorch 2. */
static inline int fxp_minor_of(const char *version) {
    long minor = fxp_starts_with(version, "2.") ? strtol(version + 2, NULL, 10) : 0;
    return minor > 0 && minor < 1000 ? (int)minor : 0;
}

/* 10 for a program that 2.10 first saved; 0 where that is unknown, and the newest meaning holds. */
static inline int fxp_origin_minor(const fxp_program *program) {
    const char *version = fxp_find_note(&program->notes, FXP_NOTE_TORCH_VERSION);
    return version ? fxp_minor_of(version + strspn(version, "<=")) : 0;
}

#endif
