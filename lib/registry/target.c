#include "registry/target.h"

#include <stdlib.h>
#include <string.h>

/* version = "2." digits ("." digits)?    Gives the minor number, or -1. */
static long parse_version(const char *text) {
    if (!fxp_starts_with(text, "2.")) return -1;
    size_t digits = strspn(text + 2, "0123456789");
    const char *rest = text + 2 + digits;
    if (rest[0] == '.' && rest[1]) rest += 1 + strspn(rest + 1, "0123456789");
    return digits && digits < 4 && !*rest ? strtol(text + 2, NULL, 10) : -1;
}

static const char *first_by_default(void) { return fxp_release_name(fxp_oldest_of(FXP_HAS_DEFAULT_TARGET)); }

/* A release that the table does not describe is held to both of its neighbours. */
static unsigned releases_for(fxp_context *ctx, long minor) {
    for (fxp_release release = 0; release < FXP_RELEASE_COUNT; release++) {
        const char *name = fxp_release_name(release);
        if (minor > fxp_minor_of(name)) continue;
        if (minor == fxp_minor_of(name)) return 1U << release;
        if (!release)
            fxp_give_up(ctx, FXP_MISUSE, "PyTorch 2.%ld is too old: the oldest target is torch-%s", minor,
                        name);
        const int before = fxp_schema_of(release - 1).major, after = fxp_schema_of(release).major;
        if (before != after)
            fxp_give_up(
                ctx, FXP_MISUSE,
                "PyTorch 2.%ld is no target: it loads only a schema of its own, and so neither what torch-%s "
                "writes (schema %d) nor what torch-%s writes (schema %d)",
                minor, fxp_release_name(release - 1), before, name, after);
        return 1U << release | 1U << (release - 1);
    }
    fxp_give_up(ctx, FXP_MISUSE,
                "PyTorch 2.%ld is newer than any release that fxport knows; the target 'torch' writes what "
                "%s to %s load",
                minor, first_by_default(), fxp_release_name(FXP_NEWEST_RELEASE));
}

fxp_target fxp_parse_target(fxp_context *ctx, const char *name) {
    if (strcmp(name, "fxport") == 0) return (fxp_target){.name = "fxport", .releases = 0};
    if (strcmp(name, "torch") == 0) return (fxp_target){.name = "torch", .releases = FXP_HAS_DEFAULT_TARGET};
    long minor = fxp_starts_with(name, "torch-") ? parse_version(name + strlen("torch-")) : -1;
    if (minor >= 0)
        return (fxp_target){.name = fxp_format(ctx, "torch-2.%ld", minor),
                            .releases = releases_for(ctx, minor)};
    const char *version = name + strcspn(name, "0123456789");
    if (parse_version(version) >= 0)
        fxp_give_up(ctx, FXP_MISUSE, "unknown target '%s'; did you mean 'torch-%s'?", name, version);
    fxp_give_up(ctx, FXP_MISUSE,
                "unknown target '%s'; the targets are torch (%s and later), torch-%s, torch-%s to torch-%s, "
                "and fxport",
                name, first_by_default(), fxp_release_name(0), fxp_release_name(1),
                fxp_release_name(FXP_NEWEST_RELEASE));
}

fxp_target fxp_release_target(fxp_context *ctx, fxp_release release) {
    return (fxp_target){.name = fxp_format(ctx, "torch-%s", fxp_release_name(release)),
                        .releases = 1U << release};
}
