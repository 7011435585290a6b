/* What `inspect` counts and finds out, ready to be written in either format. */
#ifndef FXP_REPORT_SUMMARY_H
#define FXP_REPORT_SUMMARY_H

#include "registry/registry.h"

typedef struct fxp_total {
    const char *name;
    uint64_t count, bytes;
} fxp_total;

/* Totals by name, in the order of first use. */
typedef struct fxp_totals {
    FXP_VEC(fxp_total) rows;
    fxp_map positions;
} fxp_totals;

typedef struct fxp_release_fit {
    const char *refusal;  /* the first reason why an export for it fails; NULL if none does */
    const char *obstacle; /* why an archive does not load there as it stands; NULL if it does */
} fxp_release_fit;

typedef struct fxp_summary {
    fxp_program *program;
    bool sound;                 /* without errors; only then are `digest` and `releases` set */
    const char *format_version; /* these three may be NULL */
    const char *schema_version, *torch_version;
    const char *digest;
    size_t subgraphs;
    fxp_totals operators; /* most used first */
    fxp_total weights;    /* a tied weight counts once */
    size_t weights_without_values;
    fxp_totals by_dtype, by_module;
    fxp_release_fit releases[FXP_RELEASE_COUNT];
} fxp_summary;

/* Reads no weight data. */
fxp_summary fxp_summarize(fxp_program *program, bool sound);
void fxp_add_to_total(fxp_context *ctx, fxp_totals *totals, const char *name, uint64_t count, uint64_t bytes);
/* Of an input that takes a weight: interned, and the same for two that are one tensor. */
const char *fxp_tensor_key(fxp_context *ctx, const fxp_node *input);
/* "1.5 MiB" */
const char *fxp_size_words(fxp_context *ctx, uint64_t bytes);

/* The i-th of the program's dims and then of the data-dependent ones; NULL for one to leave out. */
size_t fxp_listed_dim_count(const fxp_program *program);
const fxp_dim *fxp_listed_dim(const fxp_program *program, size_t index);
/* Likewise the stated guards and then the derived ones. */
size_t fxp_listed_guard_count(const fxp_program *program);
const fxp_guard *fxp_listed_guard(const fxp_program *program, size_t index);
const char *fxp_guard_words(fxp_context *ctx, const fxp_guard *guard);
/* "promised", "traced", "derived", "asserted" */
const char *fxp_guard_kind_word(fxp_guard_kind kind);
/* What the signature says of that returned value. */
fxp_output_spec fxp_listed_output(const fxp_program *program, size_t index);

void fxp_write_summary_text(const fxp_summary *summary, const fxp_sink *sink);
void fxp_write_summary_json(const fxp_summary *summary, const fxp_sink *sink);

#endif
