/* Finding the project file, and matching paths against it. */
#include <fnmatch.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "api/check.h"

const char *fxp_join_path(fxp_context *ctx, const char *folder, const char *name) {
    if (*name == '/' || !*folder || strcmp(folder, ".") == 0) return fxp_name(ctx, name);
    return fxp_format(ctx, "%s%s%s", folder, fxp_ends_with(folder, "/") ? "" : "/", name);
}

fxp_strings fxp_split_path(fxp_context *ctx, const char *path) {
    fxp_strings parts = {0};
    for (size_t length; *path; path += length + (path[length] == '/')) {
        length = strcspn(path, "/");
        if (length > 1 || (length && *path != '.')) FXP_PUSH(ctx, parts, fxp_intern(ctx, path, length));
    }
    return parts;
}

const char *fxp_real_path(fxp_context *ctx, const char *path) {
    char real[PATH_MAX];
    return realpath(path, real) ? fxp_name(ctx, real[1] ? real : "") : NULL;
}

const char *fxp_path_below(const char *folder, const char *path) {
    const char *rest = folder && path && fxp_starts_with(path, folder) ? path + strlen(folder) : NULL;
    return rest && (!*rest || *rest == '/') ? rest : NULL;
}

/* A broken link is found too, and so reported. */
static bool holds(fxp_context *ctx, const char *folder, const char *name) {
    struct stat status;
    return lstat(fxp_join_path(ctx, folder, name), &status) == 0;
}

const char *fxp_find_project_file(fxp_context *ctx) {
    for (const char *folder = ".";; folder = fxp_join_path(ctx, folder, "..")) {
        if (holds(ctx, folder, "fxport.yaml")) return fxp_join_path(ctx, folder, "fxport.yaml");
        const char *real = fxp_real_path(ctx, folder);
        if (!real || !*real || holds(ctx, folder, ".git")) return NULL;
    }
}

/* A pattern, from its part `wanted` on, matches a path or any folder above it. "**" stands for any number of
 * folders; only the last one met needs to be tried again, as with "*" in a name. */
static bool matches(fxp_context *ctx, const fxp_strings *pattern, size_t wanted, const char *path_text) {
    fxp_strings path = fxp_split_path(ctx, path_text);
    size_t seen = 0, retry_wanted = 0, retry_seen = 0;
    while (wanted < pattern->count) {
        if (strcmp(pattern->items[wanted], "**") == 0) {
            retry_wanted = ++wanted;
            retry_seen = seen;
        } else if (seen < path.count && fnmatch(pattern->items[wanted], path.items[seen], 0) == 0) {
            wanted++;
            seen++;
        } else if (retry_wanted && retry_seen < path.count) {
            wanted = retry_wanted;
            seen = ++retry_seen;
        } else {
            return false;
        }
    }
    return true;
}

/* The absolute names of a path: with the links resolved in none of its parts, then in one more each time. */
static fxp_strings names_of(fxp_context *ctx, const char *path) {
    fxp_strings names = {0};
    if (strcmp(path, "-") == 0) return names;
    const char *whole = fxp_format(ctx, "%s%s/", *path == '/' ? "/." : "./", path);
    for (const char *rest = whole; (rest = strchr(rest + 1, '/')) != NULL;) {
        if (strstr(rest, "/../")) continue;
        const char *real = fxp_real_path(ctx, fxp_intern(ctx, whole, (size_t)(rest - whole)));
        const char *name = real ? fxp_format(ctx, "%s%s", real, rest) : NULL;
        if (name && !fxp_has_string(&names, name)) FXP_PUSH(ctx, names, name);
    }
    return names;
}

/* Only the name that the search came by counts, so that a link cannot hide a file from the check. */
bool fxp_is_excluded(fxp_context *ctx, const fxp_project *project, const char *path) {
    fxp_strings names = project->excluded.count ? names_of(ctx, path) : (fxp_strings){0};
    const char *name = NULL;
    for (size_t i = 0; !name && i < names.count; i++)
        name = fxp_path_below(project->real_folder, names.items[i]);
    for (size_t i = 0; name && i < project->excluded.count; i++)
        if (matches(ctx, &project->excluded.items[i], 0, name)) return true;
    return false;
}

static void free_matches(void *found) { globfree(found); }

fxp_path_rule fxp_new_path_rule(fxp_context *ctx, const fxp_project *project, const char *pattern) {
    fxp_path_rule rule = {.pattern = pattern, .parts = fxp_split_path(ctx, pattern)};
    fxp_buffer start = {.ctx = ctx};
    for (const char *at = project->folder; *at; at++)
        fxp_putf(&start, strchr("*?[\\", *at) ? "\\%c" : "%c", *at);
    while (rule.fixed_parts < rule.parts.count && !strstr(rule.parts.items[rule.fixed_parts], "**"))
        fxp_putf(&start, "/%s", rule.parts.items[rule.fixed_parts++]);
    glob_t *found = FXP_NEW(ctx, glob_t);
    fxp_cleanup *cleanup = fxp_defer(ctx, free_matches, found);
    if (glob(fxp_buffer_text(&start), GLOB_NOSORT, NULL, found) == GLOB_NOSPACE)
        fxp_unwind(ctx, FXP_NO_MEMORY);
    for (size_t i = 0; i < found->gl_pathc; i++) {
        const char *real = fxp_real_path(ctx, found->gl_pathv[i]);
        if (real) fxp_map_insert(ctx, &rule.places, real);
    }
    fxp_finish(cleanup);
    return rule;
}

static bool covers(fxp_context *ctx, const fxp_project *project, const fxp_path_rule *rule,
                   const char *name) {
    const char *below = fxp_path_below(project->real_folder, name);
    if (below && matches(ctx, &rule->parts, 0, below)) return true;
    for (const char *rest = name; rest; rest = strchr(rest + 1, '/'))
        if (fxp_map_find(&rule->places, fxp_intern(ctx, name, (size_t)(rest - name))) &&
            matches(ctx, &rule->parts, rule->fixed_parts, rest))
            return true;
    return false;
}

void fxp_apply_project(fxp_context *ctx, fxp_project *project, const char *path, bool counts_as_match,
                       fxp_settings *result) {
    fxp_overlay_settings(ctx, result, &project->common);
    fxp_strings names = project->rules.count ? names_of(ctx, path) : (fxp_strings){0};
    for (size_t i = 0; i < project->rules.count; i++) {
        fxp_path_rule *rule = &project->rules.items[i];
        bool covered = false;
        for (size_t k = 0; !covered && k < names.count; k++)
            covered = covers(ctx, project, rule, names.items[k]);
        rule->matched |= covered && counts_as_match;
        if (covered) fxp_overlay_settings(ctx, result, &rule->layer);
    }
}
