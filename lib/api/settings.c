/* What a check asks of an input, and how layers of that combine. */
#include <errno.h>
#include <stdlib.h>

#include "api/check.h"
#include "backend/backend.h"
#include "base/characters.h"
#include "registry/target.h"
#include "report/explanations.h"

const char *fxp_setting_name(fxp_setting setting) {
    static const char names[FXP_SETTING_COUNT][16] = {"targets", "backends", "dynamic",        "allow",
                                                      "deny",    "ops",      "spec",           "graph",
                                                      "strict",  "loads",    "assume_complete"};
    return names[setting];
}

bool fxp_has_string(const fxp_strings *list, const char *text) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], text) == 0) return true;
    return false;
}

/* number = "-"? digit+ */
static bool accept_number(const char **at, int64_t *number) {
    if (!fxp_is_digit((*at)[**at == '-'])) return false;
    char *end;
    errno = 0;
    *number = strtoll(*at, &end, 10);
    *at = end;
    return !errno;
}

/* range = number ".." number? */
static bool accept_range(const char **at, fxp_range *range) {
    if (!accept_number(at, &range->min) || !fxp_starts_with(*at, "..")) return false;
    *at += strlen("..");
    range->max = FXP_NO_MAX;
    return (!**at || accept_number(at, &range->max)) && range->min >= 0 && range->min <= range->max;
}

fxp_dynamic_axis fxp_read_dynamic_axis(fxp_context *ctx, const char *text) {
    const char *colon = strrchr(text, ':'), *at = colon ? colon + 1 : "";
    fxp_dynamic_axis wanted = {0};
    bool read = colon != text && accept_number(&at, &wanted.axis);
    wanted.has_range = read && *at == '=';
    at += wanted.has_range;
    if (wanted.has_range) read = accept_range(&at, &wanted.range);
    if (!read || *at)
        fxp_give_up(ctx, FXP_MISUSE,
                    "a dynamic axis is written NAME:AXIS or NAME:AXIS=MIN..MAX, such as x:0 or "
                    "ids:1=1..2048, not '%s'",
                    text);
    wanted.value = fxp_intern(ctx, text, (size_t)(colon - text));
    return wanted;
}

void fxp_add_setting(fxp_context *ctx, fxp_settings *layer, fxp_setting setting, const char *value) {
    if (setting == FXP_DYNAMIC) fxp_read_dynamic_axis(ctx, value);
    if (setting == FXP_ALLOW || setting == FXP_DENY) fxp_find_explanation(ctx, value);
    if (setting == FXP_TARGETS) fxp_parse_target(ctx, value);
    if (setting == FXP_BACKENDS) fxp_require_backend_name(ctx, value);
    if (setting >= FXP_STRICT && strcmp(value, "true") != 0 && strcmp(value, "false") != 0)
        fxp_give_up(ctx, FXP_MISUSE, "expected true or false");
    if (setting >= FXP_SPEC) layer->of[setting].count = 0;
    FXP_PUSH(ctx, layer->of[setting], fxp_name(ctx, value));
}

void fxp_refuse_contradiction(fxp_context *ctx, const fxp_settings *layer) {
    const fxp_strings *allowed = &layer->of[FXP_ALLOW];
    for (size_t i = 0; i < allowed->count; i++)
        if (fxp_has_string(&layer->of[FXP_DENY], allowed->items[i]))
            fxp_give_up(ctx, FXP_MISUSE, "'%s' is both allowed and denied", allowed->items[i]);
}

static void remove_strings(fxp_strings *list, const fxp_strings *unwanted) {
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (!fxp_has_string(unwanted, list->items[i])) list->items[kept++] = list->items[i];
    list->count = kept;
}

void fxp_overlay_settings(fxp_context *ctx, fxp_settings *below, const fxp_settings *layer) {
    remove_strings(&below->of[FXP_ALLOW], &layer->of[FXP_DENY]);
    remove_strings(&below->of[FXP_DENY], &layer->of[FXP_ALLOW]);
    for (fxp_setting setting = 0; setting < FXP_SETTING_COUNT; setting++) {
        const fxp_strings *given = &layer->of[setting];
        if ((setting <= FXP_BACKENDS || setting >= FXP_SPEC) && given->count) below->of[setting].count = 0;
        for (size_t i = 0; i < given->count; i++)
            if (!fxp_has_string(&below->of[setting], given->items[i]))
                FXP_PUSH(ctx, below->of[setting], given->items[i]);
    }
}
