#include "registry/target.h"

#include <stdlib.h>
#include <string.h>

#define TARGET_LIST "torch (2.10 and later), torch-2.4, torch-2.6 to torch-2.14, and fxport"

static long minor_of(fxp_release release) { return strtol(fxp_release_name(release) + 2, NULL, 10); }

/* version = "2." digits ("." digits)?    Gives the minor number, or -1. */
static long parse_version(const char *text) {
    if (!fxp_starts_with(text, "2.")) return -1;
    size_t digits = strspn(text + 2, "0123456789");
    const char *rest = text + 2 + digits;
    if (rest[0] == '.' && rest[1]) rest += 1 + strspn(rest + 1, "0123456789");
    return digits && digits < 4 && !*rest ? strtol(text + 2, NULL, 10) : -1;
}

/* A release that the registry does not describe is held to both of its neighbours. */
static unsigned releases_for(fxp_context *ctx, long minor) {
    for (fxp_release release = 0; release < FXP_RELEASE_COUNT; release++) {
        if (minor > minor_of(release)) continue;
        if (minor == minor_of(release)) return 1U << release;
        if (release == FXP_TORCH_2_4)
            fxp_give_up(ctx, FXP_MISUSE, "PyTorch 2.%ld is too old: the oldest target is torch-2.4", minor);
        if (release == FXP_TORCH_2_6)
            fxp_give_up(ctx, FXP_MISUSE,
                        "PyTorch 2.5 is no target: it loads only schema 7, and so neither what torch-2.4 "
                        "writes (schema 5) nor what torch-2.6 writes (schema 8)");
        return 1U << release | 1U << (release - 1);
    }
    fxp_give_up(ctx, FXP_MISUSE,
                "PyTorch 2.%ld is newer than any release that fxport knows; the target 'torch' writes what "
                "2.10 to %s load",
                minor, fxp_release_name(FXP_RELEASE_COUNT - 1));
}

fxp_target fxp_parse_target(fxp_context *ctx, const char *name) {
    if (strcmp(name, "fxport") == 0) return (fxp_target){.name = "fxport", .releases = 0};
    if (strcmp(name, "torch") == 0)
        return (fxp_target){.name = "torch", .releases = FXP_SINCE(FXP_TORCH_2_10)};
    long minor = fxp_starts_with(name, "torch-") ? parse_version(name + strlen("torch-")) : -1;
    if (minor >= 0)
        return (fxp_target){.name = fxp_format(ctx, "torch-2.%ld", minor),
                            .releases = releases_for(ctx, minor)};
    const char *version = name + strcspn(name, "0123456789");
    if (parse_version(version) >= 0)
        fxp_give_up(ctx, FXP_MISUSE, "unknown target '%s'; did you mean 'torch-%s'?", name, version);
    fxp_give_up(ctx, FXP_MISUSE, "unknown target '%s'; the targets are " TARGET_LIST, name);
}

fxp_target fxp_release_target(fxp_context *ctx, fxp_release release) {
    return (fxp_target){.name = fxp_format(ctx, "torch-%s", fxp_release_name(release)),
                        .releases = 1U << release};
}

fxp_release fxp_oldest_release(const fxp_target *target) {
    fxp_release release = 0;
    while (release + 1 < FXP_RELEASE_COUNT && !(target->releases & 1U << release)) release++;
    return release;
}
