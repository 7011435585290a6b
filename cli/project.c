/* Finding the project file, and matching paths against it. */
#include "project.h"

#include <fnmatch.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool stat_in(const char *folder, const char *name, struct stat *status) {
    char *path = join_path(folder, name);
    bool found = lstat(path, status) == 0; /* a broken link is found too, and so reported */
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
        free_strings(&freed->rules[i].places);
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
static bool matches(const char *pattern_text, const char *path_text) {
    strings pattern = split_path(pattern_text), path = split_path(path_text);
    size_t wanted = 0, seen = 0, retry_wanted = 0, retry_seen = 0;
    while (wanted < pattern.count) {
        if (strcmp(pattern.items[wanted], "**") == 0) {
            retry_wanted = ++wanted;
            retry_seen = seen;
        } else if (seen < path.count && fnmatch(pattern.items[wanted], path.items[seen], 0) == 0) {
            wanted++;
            seen++;
        } else if (retry_wanted && retry_seen < path.count) {
            wanted = retry_wanted;
            seen = ++retry_seen;
        } else {
            break;
        }
    }
    bool matched = wanted == pattern.count;
    free_strings(&pattern);
    free_strings(&path);
    return matched;
}

/* The absolute names of a path: with the links resolved in none of its parts, then in one more each time. */
static strings names_of(const char *path) {
    strings names = {0};
    if (strcmp(path, "-") == 0) return names;
    char *whole = format_text("%s%s/", *path == '/' ? "/." : "./", path);
    for (char *rest = whole; (rest = strchr(rest + 1, '/')) != NULL;) {
        if (strstr(rest, "/../")) continue;
        *rest = '\0';
        char *real = realpath(whole, NULL);
        *rest = '/';
        char *name = real ? format_text("%s%s", real[1] ? real : "", rest) : NULL;
        if (name && !has_string(&names, name)) add_string(&names, name);
        free(name);
        free(real);
    }
    free(whole);
    return names;
}

/* What follows the project's folder in such a name; NULL if it lies outside. */
static const char *below_project(const project *within, const char *name) {
    if (!within->real_folder) return NULL;
    size_t length = within->real_folder[1] ? strlen(within->real_folder) : 0;
    return strncmp(name, within->real_folder, length) == 0 && name[length] == '/' ? name + length : NULL;
}

/* Only the name that the search came by counts, so that a link cannot hide a file from the check. */
bool is_excluded(const project *within, const char *path) {
    if (!within->excluded.count) return false;
    strings names = names_of(path);
    const char *name = NULL;
    for (size_t i = 0; !name && i < names.count; i++) name = below_project(within, names.items[i]);
    bool excluded = false;
    for (size_t i = 0; name && !excluded && i < within->excluded.count; i++)
        excluded = matches(within->excluded.items[i], name);
    free_strings(&names);
    return excluded;
}

static int by_text(const void *a, const void *b) { return strcmp(*(char *const *)a, *(char *const *)b); }

void locate_rule(const project *within, path_rule *rule) {
    const char *any_depth = strstr(rule->pattern, "**");
    while (any_depth && any_depth > rule->pattern && any_depth[-1] != '/') any_depth--;
    rule->rest = any_depth ? any_depth : "";
    text_stream text;
    FILE *stream = open_text(&text);
    for (const char *at = within->folder; *at; at++)
        fprintf(stream, strchr("*?[\\", *at) ? "\\%c" : "%c", *at);
    fprintf(stream, "/%.*s", (int)(strlen(rule->pattern) - strlen(rule->rest)), rule->pattern);
    char *start = close_text(&text);
    glob_t found = {0};
    or_exit(glob(start, GLOB_NOSORT, NULL, &found) == GLOB_NOSPACE ? NULL : start);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char *real = realpath(found.gl_pathv[i], NULL);
        if (real) add_string(&rule->places, real);
        free(real);
    }
    if (rule->places.count) qsort((void *)rule->places.items, rule->places.count, sizeof(char *), by_text);
    globfree(&found);
    free(start);
}

static bool covers_name(const project *within, const path_rule *rule, char *name) {
    const char *below = below_project(within, name);
    bool covered = below && matches(rule->pattern, below);
    for (char *rest = name; !covered && rule->places.count && (rest = strchr(rest + 1, '/')) != NULL;) {
        *rest = '\0';
        covered =
            bsearch((void *)&name, (void *)rule->places.items, rule->places.count, sizeof(char *), by_text) &&
            matches(rule->rest, rest + 1);
        *rest = '/';
    }
    return covered;
}

static bool covers(const project *within, const path_rule *rule, const char *path) {
    strings names = names_of(path);
    bool covered = false;
    for (size_t i = 0; !covered && i < names.count; i++) covered = covers_name(within, rule, names.items[i]);
    free_strings(&names);
    return covered;
}

bool gives_spec(const project *within, const char *path) {
    for (size_t i = 0; i < within->rule_count; i++)
        if (within->rules[i].layer.spec && covers(within, &within->rules[i], path)) return true;
    return within->common.spec != NULL;
}

void apply_project(project *within, const char *path, settings *result) {
    overlay_settings(result, &within->common);
    for (size_t i = 0; i < within->rule_count; i++) {
        path_rule *rule = &within->rules[i];
        if (!covers(within, rule, path)) continue;
        rule->matched = true;
        overlay_settings(result, &rule->layer);
    }
}
