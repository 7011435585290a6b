/* Finding the project file, and matching paths against it. */
#include "project.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool stat_in(const char *folder, const char *name, struct stat *status) {
    char *path = join_path(folder, name);
    bool found = stat(path, status) == 0;
    free(path);
    return found;
}

static bool is_top_folder(const char *folder) {
    struct stat here, above;
    return stat_in(folder, ".git", &here) || !stat_in(folder, ".", &here) || !stat_in(folder, "..", &above) ||
           (here.st_dev == above.st_dev && here.st_ino == above.st_ino);
}

char *find_project_file(void) {
    char *folder = format_text("."), *found = NULL;
    for (struct stat status;;) {
        if (stat_in(folder, "fxport.yaml", &status)) found = join_path(folder, "fxport.yaml");
        if (found || is_top_folder(folder)) break;
        char *above = join_path(folder, "..");
        free(folder);
        folder = above;
    }
    free(folder);
    return found;
}

void free_project(project *freed) {
    for (size_t i = 0; i < freed->rule_count; i++) {
        free(freed->rules[i].pattern);
        free_settings(&freed->rules[i].layer);
    }
    free(freed->rules);
    free_settings(&freed->common);
    free_strings(&freed->inputs);
    free_strings(&freed->excluded);
    free(freed->path);
    free(freed->folder);
    free(freed->real_folder);
}

static strings split_path(const char *path) {
    strings parts = {0};
    char *copy = format_text("%s", path), *rest = NULL;
    for (char *part = strtok_r(copy, "/", &rest); part; part = strtok_r(NULL, "/", &rest))
        if (strcmp(part, ".") != 0) add_string(&parts, part);
    free(copy);
    return parts;
}

/* A pattern matches a path or any folder above it. "**" stands for any number of folders; only the last one
 * met needs to be tried again, as with "*" in a name. */
static bool matches(const char *pattern_text, const strings *path) {
    strings pattern = split_path(pattern_text);
    size_t wanted = 0, seen = 0, retry_wanted = 0, retry_seen = 0;
    while (wanted < pattern.count) {
        if (strcmp(pattern.items[wanted], "**") == 0) {
            retry_wanted = ++wanted;
            retry_seen = seen;
        } else if (seen < path->count && fnmatch(pattern.items[wanted], path->items[seen], 0) == 0) {
            wanted++;
            seen++;
        } else if (retry_wanted && retry_seen < path->count) {
            wanted = retry_wanted;
            seen = ++retry_seen;
        } else {
            break;
        }
    }
    bool matched = wanted == pattern.count;
    free_strings(&pattern);
    return matched;
}

/* The parts of a path below the project's folder; none if it lies outside. A link keeps its own name. */
static strings parts_within(const project *within, const char *path) {
    strings parts = {0};
    if (!within->real_folder || strcmp(path, "-") == 0) return parts;
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    char *folder = format_text("%.*s.", (int)(name - path), path), *real = realpath(folder, NULL);
    size_t root = strcmp(within->real_folder, "/") == 0 ? 0 : strlen(within->real_folder);
    if (real && strncmp(real, within->real_folder, root) == 0 && (!real[root] || real[root] == '/')) {
        parts = split_path(real + root);
        add_string(&parts, name);
    } else if (*path != '/' && strcmp(within->folder, ".") == 0 && !strstr(path, "../")) {
        parts = split_path(path); /* through a link to a folder elsewhere */
    }
    free(real);
    free(folder);
    return parts;
}

bool is_excluded(const project *within, const char *path) {
    if (!within->excluded.count) return false;
    strings parts = parts_within(within, path);
    bool excluded = false;
    for (size_t i = 0; parts.count && !excluded && i < within->excluded.count; i++)
        excluded = matches(within->excluded.items[i], &parts);
    free_strings(&parts);
    return excluded;
}

void apply_project(project *within, const char *path, settings *result) {
    overlay_settings(result, &within->common);
    strings parts = parts_within(within, path);
    for (size_t i = 0; parts.count && i < within->rule_count; i++) {
        path_rule *rule = &within->rules[i];
        if (!matches(rule->pattern, &parts)) continue;
        rule->matched = true;
        overlay_settings(result, &rule->layer);
    }
    free_strings(&parts);
}
