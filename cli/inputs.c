#include "inputs.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct search {
    input_list *list;
    project *within;
    const settings *flags;
    strings followed; /* the folders that links have led to */
} search;

static void add_input(const search *s, const char *path, const char *spec_beside) {
    input_list *list = s->list;
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 4;
        list->items = or_exit(realloc(list->items, list->capacity * sizeof(input)));
    }
    input *added = &list->items[list->count++];
    *added = (input){.path = format_text("%s", path)};
    if (spec_beside) added->wanted.spec = format_text("%s", spec_beside);
    apply_project(s->within, path, &added->wanted);
    overlay_settings(&added->wanted, s->flags);
}

/* NAME.yaml beside NAME.txt, or else the folder's spec.yaml; NULL if there is neither. */
static char *find_spec_beside(const char *folder, const char *path) {
    struct stat status;
    char *spec = format_text("%.*s.yaml", (int)(strrchr(path, '.') - path), path);
    if (stat(spec, &status) == 0) return spec;
    free(spec);
    spec = join_path(folder, "spec.yaml");
    if (stat(spec, &status) == 0) return spec;
    free(spec);
    return NULL;
}

static void consider_file(const search *s, const char *folder, const char *path) {
    bool is_graph = has_suffix(path, ".fx"), is_archive = has_suffix(path, ".pt2");
    if (!is_graph && !is_archive && !has_suffix(path, ".txt")) return;
    /* What cannot be read is taken too, so that the check says why. */
    const char *content = NULL;
    if (is_archive || fxp_identify(&(fxp_file){.path = path}, &content) != FXP_OK) content = "program";
    bool is_fragment = strcmp(content, "fragment") == 0;
    char *spec = is_fragment || strcmp(content, "graph") == 0 ? find_spec_beside(folder, path) : NULL;
    bool has_spec = spec || s->flags->spec || (is_fragment && gives_spec(s->within, path));
    if (is_graph || (is_fragment ? has_spec : strcmp(content, "other") != 0)) add_input(s, path, spec);
    free(spec);
}

static int is_visible(const struct dirent *entry) { return entry->d_name[0] != '.'; }

static int by_name(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

/* A link to a folder is followed once, and never upward, so the search ends. */
static bool follows_link(search *s, const char *folder, const char *path) {
    char *from = realpath(folder, NULL), *to = realpath(path, NULL);
    size_t length = to && to[1] ? strlen(to) : 0;
    bool upward = from && to && strncmp(from, to, length) == 0 && (!from[length] || from[length] == '/');
    bool follows = to && !upward && !has_string(&s->followed, to);
    if (follows) add_string(&s->followed, to);
    free(from);
    free(to);
    return follows;
}

static bool search_folder(search *s, const char *folder);

/* A link that leads nowhere hides nothing, unlike a place that cannot be looked at. */
static bool search_entry(search *s, const char *folder, const char *path) {
    struct stat own, status = {0};
    if (lstat(path, &own) != 0 || (stat(path, &status) != 0 && errno == EACCES)) {
        complain(stderr, "cannot read %s: %s", path, strerror(errno));
        return false;
    }
    if (S_ISDIR(status.st_mode))
        return (S_ISLNK(own.st_mode) && !follows_link(s, folder, path)) || search_folder(s, path);
    if (S_ISREG(status.st_mode) || !status.st_mode) consider_file(s, folder, path);
    return true;
}

static bool search_folder(search *s, const char *folder) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_visible, by_name);
    bool readable = count >= 0;
    if (!readable) complain(stderr, "cannot read the folder %s: %s", folder, strerror(errno));
    for (int i = 0; i < count; i++) {
        char *path = join_path(folder, entries[i]->d_name);
        if (!is_excluded(s->within, path)) readable &= search_entry(s, folder, path);
        free(path);
        free(entries[i]);
    }
    free((void *)entries);
    return readable;
}

bool gather_inputs(input_list *list, const char *path, project *within, const settings *flags) {
    search s = {.list = list, .within = within, .flags = flags};
    struct stat status;
    if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISDIR(status.st_mode)) {
        add_input(&s, path, NULL);
        return true;
    }
    size_t before = list->count;
    bool readable = search_folder(&s, path);
    free_strings(&s.followed);
    if (!readable) return false;
    if (list->count == before)
        complain(stderr, "found no .pt2 file, .fx file or .txt file with a graph in '%s'", path);
    return list->count > before;
}

void free_inputs(input_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].path);
        free_settings(&list->items[i].wanted);
    }
    free(list->items);
}
