/* The outcome of checking one input, and the formats that it is reported in. */
#ifndef FXP_REPORT_VERDICT_H
#define FXP_REPORT_VERDICT_H

#include "base/diagnostic.h"
#include "encoding/json_write.h"
#include "torch/loads/loadable.h"

typedef struct fxp_target_verdict {
    const char *name;
    bool ok, exportable;
    bool asked_to_load;   /* it must, or it was chosen and the input is an archive; so the next two are set */
    const char *obstacle; /* why the file as it stands does not load there; NULL if it does */
    const char *remedy;   /* the export command that removes the obstacle, if any does */
    fxp_needs needs;
} fxp_target_verdict;

typedef enum fxp_backend_outcome {
    FXP_BACKEND_OK,
    FXP_BACKEND_UNKNOWN,
    FXP_BACKEND_FAILED
} fxp_backend_outcome;

typedef struct fxp_backend_verdict {
    const char *name;
    fxp_backend_outcome outcome;
} fxp_backend_verdict;

typedef struct fxp_verdict {
    const char *path;
    size_t graph;           /* its number, where the input has several; else 0 */
    const char *graph_name; /* may be NULL */
    fxp_status status;
    const char *failure; /* why it could not be checked, or NULL */
    size_t nodes, inferred, trusted, errors, warnings;
    FXP_VEC(fxp_diagnostic) findings; /* those that are not allowed, with the severity that they were given */
    FXP_VEC(fxp_target_verdict) targets;
    FXP_VEC(fxp_backend_verdict) backends;
    bool incomplete;     /* it is fine, and an export would ask for what the input left out */
    bool targets_chosen; /* and not the default */
} fxp_verdict;

typedef struct fxp_tally {
    size_t inputs, failed, unchecked, warnings;
} fxp_tally;

/* Where a report goes. */
typedef struct fxp_report_page {
    fxp_buffer out, err;
    bool color, quiet;
} fxp_report_page;

typedef struct fxp_verdict_format {
    const char *name;
    void (*begin)(fxp_report_page *page); /* may be NULL, as may `separator` and `end` */
    void (*report)(const fxp_verdict *verdict, fxp_report_page *page);
    const char *separator; /* between the reports that are not empty */
    void (*end)(const fxp_tally *total, fxp_report_page *page);
} fxp_verdict_format;

extern const fxp_verdict_format fxp_text_format, fxp_github_format, fxp_json_format, fxp_sarif_format;

/* verdict_json.c: the member "needs", unless there are none */
void fxp_put_needs(fxp_json_writer *json, const fxp_needs *needs);

/* findings.c */

static inline const char *fxp_severity_name(fxp_severity severity) {
    return severity == FXP_ERROR ? "error" : severity == FXP_WARNING ? "warning" : "note";
}

/* "<stdin>" for "-" */
const char *fxp_shown_path(const char *path);
/* The file that it lies in. */
const char *fxp_finding_path(const fxp_diagnostic *found, const char *input_path);
/* With its place, the quoted line and its help. */
void fxp_put_finding(fxp_buffer *out, const fxp_diagnostic *found, const char *input_path, bool color);
/* All the notes among the findings, in a few lines. */
void fxp_put_notes(fxp_buffer *out, const fxp_verdict *verdict, bool color);
/* The message, then the model's line and the help, for formats with one field. */
const char *fxp_full_message(fxp_context *ctx, const fxp_diagnostic *found);
/* The column counted in characters, as editors do; 0 if unknown. */
unsigned fxp_character_column(const fxp_diagnostic *found);
/* "a/b" for "./a/b" */
const char *fxp_without_leading_dot(const char *path);

#endif
