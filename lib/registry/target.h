/* Who must be able to load an archive, and whether a program fits them. */
#ifndef FXP_REGISTRY_TARGET_H
#define FXP_REGISTRY_TARGET_H

#include "registry/registry.h"

typedef struct fxp_target {
    const char *name;             /* "torch", "torch-2.7", "fxport" */
    unsigned releases;            /* all of which must load it; 0 for the protobuf record alone */
    bool ignores_changed_kernels; /* as the writers of format 1.0 did */
    bool only_judged;             /* nothing is written, so steps that every release loads need not be made */
} fxp_target;

/* An unknown name unwinds with FXP_MISUSE. */
fxp_target fxp_parse_target(fxp_context *ctx, const char *name);
/* The target of that release alone. */
fxp_target fxp_release_target(fxp_context *ctx, fxp_release release);

#endif
