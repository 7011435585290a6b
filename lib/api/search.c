/* Turning the files and folders that a check is given into a list of inputs. */
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "api/check.h"
#include "archive/parts.h"
#include "base/limits.h"
#include "text/read/dump.h"
#include "text/text_forms.h"

enum { HEAD_BYTES = 1 << 20 };

void fxp_note_failure(fxp_check *check, const char *failure) {
    FXP_PUSH(check->ctx, check->failures, failure);
    if (check->status == FXP_OK) check->status = FXP_IO_ERROR;
}

static fxp_settings settings_for(fxp_check *check, const char *path, const char *spec_beside, bool is_input) {
    fxp_settings wanted = {0};
    if (spec_beside) fxp_add_setting(check->ctx, &wanted, FXP_SPEC, spec_beside);
    fxp_apply_project(check->ctx, &check->project, path, is_input, &wanted);
    fxp_overlay_settings(check->ctx, &wanted, &check->flags);
    return wanted;
}

fxp_check_input *fxp_add_input(fxp_check *check, const char *path, const char *spec_beside) {
    fxp_check_input input = {fxp_name(check->ctx, path), NULL, settings_for(check, path, spec_beside, true)};
    FXP_PUSH(check->ctx, check->inputs, input);
    return &check->inputs.items[check->inputs.count - 1];
}

typedef struct look {
    const char *path;
    fxp_source *text;
    fxp_sign sign;
} look;

static void look_into(fxp_program *scratch, look *seen) {
    fxp_input input = *fxp_open_input(scratch->ctx, seen->path);
    fxp_file_kind kind = fxp_kind_of_file(scratch->ctx, &input);
    if (kind == FXP_FILE_ZIP) seen->sign = FXP_SIGN_PROGRAM;
    if (kind != FXP_FILE_TEXT) return;
    /* Such a text cannot be loaded, and its start says whether it is meant to be. */
    if (input.size > FXP_MAX_TEXT_BYTES) input.size = HEAD_BYTES;
    seen->text = fxp_read_source(scratch->ctx, &input);
    seen->sign = fxp_look_for_dump(scratch->ctx, seen->text);
}

static fxp_status try_look_into(fxp_program *program, look *seen) {
    FXP_RETURN_STATUS_OF(program, FXP_STAGE_NEW, look_into(program, seen));
}

static fxp_status read_alone(fxp_program *scratch, fxp_source *text) {
    FXP_RETURN_STATUS_OF(scratch, FXP_STAGE_NEW,
                         fxp_read_text(scratch, fxp_find_programs(scratch->ctx, text), 0, NULL));
}

/* Asks the readers that loading uses. What cannot be read counts as a program, so that the check says why. */
static fxp_sign sign_in(const fxp_context *ctx, const char *path) {
    look seen = {.path = path};
    fxp_program *scratch = fxp_program_new(&ctx->allocator);
    if (!scratch || try_look_into(scratch, &seen) != FXP_OK) seen.sign = FXP_SIGN_PROGRAM;
    if (seen.sign == FXP_SIGN_FRAGMENT && read_alone(scratch, seen.text) != FXP_INVALID)
        seen.sign = FXP_SIGN_GRAPH;
    fxp_program_free(scratch);
    return seen.sign;
}

/* NAME.yaml beside NAME.txt, or else the folder's spec.yaml; NULL if there is neither. */
static const char *find_spec_beside(fxp_context *ctx, const char *folder, const char *path) {
    struct stat status;
    const char *spec = fxp_format(ctx, "%.*s.yaml", (int)(strrchr(path, '.') - path), path);
    if (stat(spec, &status) == 0) return spec;
    spec = fxp_join_path(ctx, folder, "spec.yaml");
    return stat(spec, &status) == 0 ? spec : NULL;
}

static void consider_file(fxp_check *check, const char *folder, const char *path) {
    bool is_graph = fxp_ends_with(path, ".fx"), is_archive = fxp_ends_with(path, ".pt2");
    if (!is_graph && !is_archive && !fxp_ends_with(path, ".txt")) return;
    fxp_sign sign = is_archive ? FXP_SIGN_PROGRAM : sign_in(check->ctx, path);
    bool needs_spec = sign == FXP_SIGN_FRAGMENT || sign == FXP_SIGN_GRAPH;
    const char *spec = needs_spec ? find_spec_beside(check->ctx, folder, path) : NULL;
    if (sign == FXP_SIGN_FRAGMENT && !settings_for(check, path, spec, false).of[FXP_SPEC].count)
        sign = FXP_SIGN_NONE;
    if (is_graph || sign != FXP_SIGN_NONE) fxp_add_input(check, path, spec);
}

typedef struct search {
    fxp_check *check;
    fxp_map followed; /* the folders that links have led to */
} search;

static void cannot_read(const search *s, const char *what, const char *path) {
    fxp_note_failure(s->check,
                     fxp_format(s->check->ctx, "cannot read %s%s: %s", what, path, strerror(errno)));
}

/* A link to a folder is followed once, and never upward, so the search ends. */
static bool follows_link(search *s, const char *folder, const char *path) {
    fxp_context *ctx = s->check->ctx;
    const char *to = fxp_real_path(ctx, path);
    return to && !fxp_path_below(to, fxp_real_path(ctx, folder)) &&
           !fxp_map_insert(ctx, &s->followed, to)->index++;
}

static void search_folder(search *s, const char *folder);

/* A link that leads nowhere hides nothing, unlike a place that cannot be looked at. */
static void search_entry(search *s, const char *folder, const char *path) {
    struct stat own, status = {0};
    if (lstat(path, &own) != 0 || (stat(path, &status) != 0 && errno == EACCES))
        cannot_read(s, "", path);
    else if (S_ISREG(status.st_mode) || !status.st_mode)
        consider_file(s->check, folder, path);
    else if (S_ISDIR(status.st_mode) && (!S_ISLNK(own.st_mode) || follows_link(s, folder, path)))
        search_folder(s, path);
}

typedef struct listing {
    struct dirent **entries;
    int count;
} listing;

static void free_listing(void *state) {
    listing *list = state;
    for (int i = 0; i < list->count; i++) free(list->entries[i]);
    free((void *)list->entries);
}

static int is_visible(const struct dirent *entry) { return entry->d_name[0] != '.'; }

static int by_name(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

static void search_folder(search *s, const char *folder) {
    fxp_context *ctx = s->check->ctx;
    listing *list = FXP_NEW(ctx, listing);
    fxp_cleanup *cleanup = fxp_defer(ctx, free_listing, list);
    list->count = scandir(folder, &list->entries, is_visible, by_name);
    if (list->count < 0) cannot_read(s, "the folder ", folder);
    for (int i = 0; i < list->count; i++) {
        const char *path = fxp_join_path(ctx, folder, list->entries[i]->d_name);
        if (!fxp_is_excluded(ctx, &s->check->project, path)) search_entry(s, folder, path);
    }
    fxp_finish(cleanup);
}

void fxp_gather_inputs(fxp_check *check, const char *path) {
    struct stat status;
    if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISDIR(status.st_mode)) {
        fxp_add_input(check, path, NULL);
        return;
    }
    size_t found_or_failed = check->inputs.count + check->failures.count;
    search_folder(&(search){.check = check}, path);
    if (check->inputs.count + check->failures.count == found_or_failed)
        fxp_note_failure(
            check,
            fxp_format(check->ctx, "found no .pt2 file, .fx file or .txt file with a graph in '%s'", path));
}
