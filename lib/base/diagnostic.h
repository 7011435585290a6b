/* Located errors and warnings, collected in the context for the caller to render. */
#ifndef FXP_BASE_DIAGNOSTIC_H
#define FXP_BASE_DIAGNOSTIC_H

#include "base/context.h"

typedef enum fxp_code {
    FXP_SYNTAX,
    FXP_BAD_SPEC,
    FXP_UNDEFINED_NAME,
    FXP_DUPLICATE_NAME,
    FXP_UNKNOWN_OP,
    FXP_BAD_ARGUMENTS,
    FXP_SHAPE_MISMATCH,
    FXP_DTYPE_MISMATCH,
    FXP_ANNOTATION_MISMATCH,
    FXP_CONSTRAINT_VIOLATION,
    FXP_SPECIALIZED_DIM,
    FXP_DATA_DEPENDENT,
    FXP_EDGE_SIZE,
    FXP_UNCHECKED_OP,
    FXP_UNSERIALIZABLE,
    FXP_MISSING_WEIGHTS,
    FXP_BAD_WEIGHTS,
    FXP_BAD_ARCHIVE,
    FXP_UNSUPPORTED_VERSION,
    FXP_UNSAFE_CONTENT,
    FXP_LIMIT,
    FXP_INCOMPLETE_INPUT,
    FXP_MODEL_LIMIT,
    FXP_UNSUPPORTED_OP,
    FXP_UNCERTAIN_OP,
    FXP_UNSUPPORTED_DTYPE,
    FXP_UNSUPPORTED_SHAPE,
    FXP_DROPPED_GUARD,
    FXP_CODE_COUNT
} fxp_code;

/* A text that diagnostics quote from. `text` is NULL for a file that is not text. */
typedef struct fxp_source {
    const char *name, *text;
    size_t length;
    FXP_VEC(size_t) line_starts; /* built when first needed */
    uint32_t last_quoted_line;   /* kept, so that many faults on one long line cost linear time */
    const char *last_quoted;
} fxp_source;

/* Builds `line_starts` now, so that copies of the source share it. */
void fxp_index_lines(fxp_context *ctx, fxp_source *source);

/* Lines and columns count from 1, columns in bytes; 0 means unknown. A NULL source is the main input. */
typedef struct fxp_place {
    fxp_source *source;
    uint32_t line, column;
} fxp_place;

#define FXP_NOWHERE ((fxp_place){0})

struct fxp_diagnostic {
    fxp_code code;
    fxp_severity severity;
    fxp_place place;
    const char *message;
    /* The rest may be NULL. */
    const char *quoted_line; /* the line at `place` */
    const char *node;
    const char *origin; /* the model's own Python line, as "file.py:12: code" */
    const char *help;
    const char *gist; /* of a note: its message without the reason */
    size_t order;     /* of reporting */
};

/* "shape-mismatch" */
const char *fxp_code_name(fxp_code code);

fxp_diagnostic *fxp_report(fxp_context *ctx, fxp_severity severity, fxp_code code, fxp_place place,
                           const char *format, ...) FXP_PRINTF(5, 6);
#define fxp_error(ctx, ...) fxp_report(ctx, FXP_ERROR, __VA_ARGS__)
#define fxp_warning(ctx, ...) fxp_report(ctx, FXP_WARNING, __VA_ARGS__)
/* Reports an error and unwinds with FXP_INVALID. */
_Noreturn void fxp_fatal(fxp_context *ctx, fxp_code code, fxp_place place, const char *format, ...)
    FXP_PRINTF(4, 5);

/* What a statement reported while the diagnostics so far were set aside. */
typedef struct fxp_aside {
    fxp_diagnostics diagnostics;
    size_t error_count;
    bool cut_short; /* it unwound with FXP_INVALID */
} fxp_aside;

void fxp_set_aside(fxp_context *ctx, fxp_aside *aside);
void fxp_take_back(fxp_context *ctx, fxp_aside *aside, fxp_status status);

/* Runs the statement as if nothing had been reported, and puts what it reports in `aside` alone. Unwinding
 * with FXP_INVALID ends only the statement. */
#define FXP_ASIDE(ctx, aside, ...)                                                                           \
    do {                                                                                                     \
        fxp_status fxp_ended_with;                                                                           \
        fxp_set_aside(ctx, aside);                                                                           \
        FXP_TRY(ctx, fxp_ended_with, __VA_ARGS__);                                                           \
        fxp_take_back(ctx, aside, fxp_ended_with);                                                           \
    } while (0)

/* NULL if there was none. */
const fxp_diagnostic *fxp_first_error(const fxp_aside *aside);
/* Reports after all those of at least this severity, and unwinds if the statement did. Says whether none is
 * an error. */
bool fxp_adopt(fxp_context *ctx, const fxp_aside *aside, fxp_severity least);

/* Runs a statement that reports all the faults it finds, and then unwinds with FXP_INVALID if there was one.
 */
#define FXP_JUDGE(ctx, ...)                                                                                  \
    do {                                                                                                     \
        fxp_aside fxp_judged;                                                                                \
        FXP_ASIDE(ctx, &fxp_judged, __VA_ARGS__);                                                            \
        if (!fxp_adopt(ctx, &fxp_judged, FXP_NOTE)) fxp_unwind(ctx, FXP_INVALID);                            \
    } while (0)

/* Puts the diagnostics in the order of their places, file by file. */
void fxp_sort_diagnostics(fxp_context *ctx);

#endif
