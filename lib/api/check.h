/* What the parts of a check share: its settings, its project file and its inputs. */
#ifndef FXP_API_CHECK_H
#define FXP_API_CHECK_H

#include "api/entry.h"
#include "report/verdict.h"

/* Interned. */
typedef FXP_VEC(const char *) fxp_strings;

/* Those from FXP_SPEC on have one value. Across layers they, the targets and the backends replace, and the
 * others add up. */
typedef enum fxp_setting {
    FXP_TARGETS,
    FXP_BACKENDS,
    FXP_DYNAMIC,
    FXP_ALLOW,
    FXP_DENY,
    FXP_OPS,
    FXP_SPEC,
    FXP_GRAPH,
    FXP_STRICT,
    FXP_LOADS,
    FXP_ASSUME_COMPLETE,
    FXP_SETTING_COUNT
} fxp_setting;

/* What is asked of an input. The caller and the project file each give a layer of these. */
typedef struct fxp_settings {
    fxp_strings of[FXP_SETTING_COUNT];
} fxp_settings;

typedef struct fxp_path_rule {
    const char *pattern;
    fxp_strings parts;  /* of the pattern */
    size_t fixed_parts; /* before any "**" */
    fxp_map places;     /* where those lead, with links resolved */
    uint32_t line;
    fxp_settings layer;
    bool matched;
} fxp_path_rule;

/* Zeroed, it is a project with no file, which asks nothing. */
typedef struct fxp_project {
    const char *path;
    const char *folder;      /* as seen from the working directory */
    const char *real_folder; /* absolute, and empty for the root */
    fxp_strings inputs;
    FXP_VEC(fxp_strings) excluded; /* patterns, in parts */
    fxp_settings common;
    FXP_VEC(fxp_path_rule) rules;
} fxp_project;

typedef struct fxp_check_input {
    const char *path;
    fxp_program *program; /* if the caller has loaded it */
    fxp_settings wanted;
} fxp_check_input;

struct fxp_check {
    fxp_context *ctx;
    fxp_settings flags;
    const fxp_verdict_format *format;
    fxp_project project;
    FXP_VEC(fxp_check_input) inputs;
    fxp_strings failures;   /* after which gathering went on */
    const char *stopped_by; /* the failure after which it did not */
    fxp_status status;      /* the worst that a call has had */
};

/* settings.c */

const char *fxp_setting_name(fxp_setting setting);
/* A value that the setting cannot have unwinds with FXP_MISUSE, as does a code both allowed and denied. */
void fxp_add_setting(fxp_context *ctx, fxp_settings *layer, fxp_setting setting, const char *value);
void fxp_refuse_contradiction(fxp_context *ctx, const fxp_settings *layer);
/* Where the two disagree on a code, the layer wins. */
void fxp_overlay_settings(fxp_context *ctx, fxp_settings *below, const fxp_settings *layer);
bool fxp_has_string(const fxp_strings *list, const char *text);

typedef struct fxp_dynamic_axis {
    const char *value;
    int64_t axis;
    bool has_range;
    fxp_range range;
} fxp_dynamic_axis;

/* NAME:AXIS or NAME:AXIS=MIN..MAX */
fxp_dynamic_axis fxp_read_dynamic_axis(fxp_context *ctx, const char *text);

/* NULL if it is not set. */
static inline const char *fxp_setting_value(const fxp_settings *settings, fxp_setting setting) {
    return settings->of[setting].count ? settings->of[setting].items[0] : NULL;
}

static inline bool fxp_is_set(const fxp_settings *settings, fxp_setting setting) {
    return fxp_has_string(&settings->of[setting], "true");
}

/* project_file.c: a fault unwinds, with its place in the context's failure. */

void fxp_read_project(fxp_context *ctx, fxp_project *project, const char *path);

/* project.c */

/* `name` inside `folder`, which may be empty. */
const char *fxp_join_path(fxp_context *ctx, const char *folder, const char *name);
fxp_strings fxp_split_path(fxp_context *ctx, const char *path);
/* Interned, and empty for the root; NULL if there is no such file. */
const char *fxp_real_path(fxp_context *ctx, const char *path);
/* What follows `folder` in `path`, both absolute; NULL if it lies outside. */
const char *fxp_path_below(const char *folder, const char *path);
/* The nearest fxport.yaml, from the working directory up to the repository's root; NULL if there is none. */
const char *fxp_find_project_file(fxp_context *ctx);
/* A rule that covers a file by whatever name that is given. */
fxp_path_rule fxp_new_path_rule(fxp_context *ctx, const fxp_project *project, const char *pattern);
bool fxp_is_excluded(fxp_context *ctx, const fxp_project *project, const char *path);
/* Lays the common settings, then those of each rule that matches, over `result`. */
void fxp_apply_project(fxp_context *ctx, fxp_project *project, const char *path, bool counts_as_match,
                       fxp_settings *result);

/* search.c */

/* Notes a failure that need not stop the call. */
void fxp_note_failure(fxp_check *check, const char *failure);
fxp_check_input *fxp_add_input(fxp_check *check, const char *path, const char *spec_beside);
/* Adds a file, or the graphs anywhere in a folder by order of name. */
void fxp_gather_inputs(fxp_check *check, const char *path);

/* verdict.c */

/* Loads the input, unless the program has been. The verdict lies in `ctx`, and borrows from the program. */
fxp_verdict fxp_judge(fxp_context *ctx, fxp_program *program, const fxp_check_input *input);

#endif
