#include "inputs.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* How far into a .txt file the start of a graph is looked for. */
enum { SNIFFED_BYTES = 1 << 16 };

typedef struct search {
    input_list *list;
    project *within;
    const settings *flags;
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

typedef enum text_kind { OTHER_TEXT, WHOLE_GRAPH, GRAPH_WITHOUT_SPEC } text_kind;

static text_kind sniff(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file) return WHOLE_GRAPH; /* so that the check says why it cannot be read */
    char *text = or_exit(malloc(SNIFFED_BYTES + 1));
    size_t length = fread(text, 1, SNIFFED_BYTES, file), kept = 0;
    fclose(file);
    for (size_t i = 0; i < length; i++) /* dropping NULs makes the ASCII in UTF-16 readable */
        if (text[i]) text[kept++] = text[i];
    text[kept] = '\0';

    const char *nodes = strstr(text, "graph():"), *front_matter = strstr(text, "---");
    bool has_spec =
        front_matter && (nodes ? front_matter < nodes : strstr(front_matter, "\ninputs:") != NULL);
    bool is_python = strstr(text, "ExportedProgram:") || strstr(text, "class GraphModule(");
    text_kind kind = is_python || has_spec ? WHOLE_GRAPH : nodes ? GRAPH_WITHOUT_SPEC : OTHER_TEXT;
    free(text);
    return kind;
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
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) return;
    text_kind kind = is_archive ? WHOLE_GRAPH : sniff(path);
    if (kind == OTHER_TEXT && !is_graph) return;
    char *spec = kind == GRAPH_WITHOUT_SPEC ? find_spec_beside(folder, path) : NULL;
    add_input(s, path, spec);
    free(spec);
}

static int is_visible(const struct dirent *entry) { return entry->d_name[0] != '.'; }

static int by_name(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

/* Links to folders are not followed, so the search ends. */
static bool search_folder(const search *s, const char *folder) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_visible, by_name);
    bool readable = count >= 0;
    if (!readable) complain(stderr, "cannot read the folder %s: %s", folder, strerror(errno));
    for (int i = 0; i < count; i++) {
        char *path = join_path(folder, entries[i]->d_name);
        struct stat status;
        if (!is_excluded(s->within, path)) {
            if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode))
                readable &= search_folder(s, path);
            else
                consider_file(s, folder, path);
        }
        free(path);
        free(entries[i]);
    }
    free((void *)entries);
    return readable;
}

bool gather_inputs(input_list *list, const char *path, project *within, const settings *flags) {
    search s = {list, within, flags};
    struct stat status;
    if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISDIR(status.st_mode)) {
        add_input(&s, path, NULL);
        return true;
    }
    size_t before = list->count;
    if (!search_folder(&s, path)) return false;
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
