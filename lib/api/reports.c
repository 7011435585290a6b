/* The reports on a program. */
#include "api/entry.h"
#include "base/output.h"
#include "diff/diff.h"
#include "report/explanations.h"
#include "report/report.h"
#include "report/summary.h"
#include "report/view/picture.h"
#include "text/print/writing.h"
#include "text/text_forms.h"

typedef struct print_request {
    fxp_print_style style;
    const fxp_sink *sink;
} print_request;

static void print(fxp_program *program, void *request) {
    const print_request *wanted = request;
    (wanted->style == FXP_PRINT_PYTHON ? fxp_print_python_form : fxp_print_node_form)(
        program, fxp_visible_sink(program->ctx, wanted->sink));
}

fxp_status fxp_program_print(fxp_program *program, fxp_print_style style, const fxp_sink *sink) {
    return fxp_enter(program, FXP_STAGE_SOUND, print, &(print_request){style, sink});
}

typedef struct shapes_request {
    const fxp_dim_size *dims;
    size_t count;
    fxp_report_format format;
    const fxp_sink *sink;
} shapes_request;

static void shapes(fxp_program *program, void *request) {
    const shapes_request *wanted = request;
    fxp_write_shapes(program, wanted->dims, wanted->count, wanted->format,
                     fxp_visible_sink(program->ctx, wanted->sink));
}

fxp_status fxp_program_shapes(fxp_program *program, const fxp_dim_size *dims, size_t count,
                              fxp_report_format format, const fxp_sink *sink) {
    return fxp_enter(program, FXP_STAGE_SOUND, shapes, &(shapes_request){dims, count, format, sink});
}

typedef struct report_request {
    fxp_report_format format;
    const fxp_sink *sink;
    const char *pattern;
} report_request;

static void list_ops(fxp_program *program, void *request) {
    const report_request *wanted = request;
    fxp_write_op_list(program, wanted->pattern, wanted->format, fxp_visible_sink(program->ctx, wanted->sink));
}

fxp_status fxp_program_list_ops(fxp_program *program, const char *pattern, fxp_report_format format,
                                const fxp_sink *sink) {
    return fxp_enter(program, FXP_STAGE_NEW, list_ops, &(report_request){format, sink, pattern});
}

static void explain(fxp_program *program, void *request) {
    const report_request *wanted = request;
    fxp_write_explanation(program->ctx, wanted->pattern, wanted->sink);
}

fxp_status fxp_program_explain(fxp_program *program, const char *code, const fxp_sink *sink) {
    return fxp_enter(program, FXP_STAGE_NEW, explain, &(report_request){FXP_REPORT_TEXT, sink, code});
}

static void inspect(fxp_program *program, void *request) {
    const report_request *wanted = request;
    fxp_summary summary = fxp_summarize(program, fxp_stage_of(program) == FXP_STAGE_SOUND);
    (wanted->format == FXP_REPORT_JSON ? fxp_write_summary_json : fxp_write_summary_text)(
        &summary, fxp_visible_sink(program->ctx, wanted->sink));
}

fxp_status fxp_program_inspect(fxp_program *program, fxp_report_format format, const fxp_sink *sink) {
    return fxp_enter(program, FXP_STAGE_FAULTY, inspect, &(report_request){format, sink, NULL});
}

typedef struct diff_request {
    const fxp_outline *before, *after;
    fxp_report_format format;
    const fxp_sink *sink;
    size_t changes;
} diff_request;

static void outline(fxp_program *program, void *request) {
    fxp_check_stored_weights(program);
    *(const fxp_outline **)request = fxp_outline_program(program);
}

static void diff(fxp_program *program, void *request) {
    diff_request *wanted = request;
    wanted->changes = fxp_write_diff(program->ctx, wanted->before, wanted->after, wanted->format,
                                     fxp_visible_sink(program->ctx, wanted->sink));
}

fxp_status fxp_program_diff(fxp_program *before, fxp_program *after, fxp_report_format format,
                            const fxp_sink *sink, size_t *changes) {
    diff_request request = {.format = format, .sink = sink};
    fxp_status status = fxp_enter(before, FXP_STAGE_FAULTY, outline, (void *)&request.before);
    if (status == FXP_OK) status = fxp_enter(after, FXP_STAGE_FAULTY, outline, (void *)&request.after);
    if (status == FXP_OK) status = fxp_enter(after, FXP_STAGE_FAULTY, diff, &request);
    *changes = request.changes;
    return status;
}

typedef struct view_request {
    fxp_view_format format;
    const fxp_sink *sink;
    const char *path; /* if there is no sink */
} view_request;

static void view(fxp_program *program, void *request) {
    const view_request *wanted = request;
    if (!wanted->sink) fxp_spare_inputs(program->ctx, wanted->path, NULL);
    fxp_output *file = wanted->sink ? NULL : fxp_open_output(program->ctx, wanted->path);
    fxp_sink sink = wanted->sink ? *wanted->sink : fxp_output_sink(file);
    if (wanted->format == FXP_VIEW_DOT)
        fxp_write_dot(program, fxp_visible_sink(program->ctx, &sink));
    else
        fxp_write_html(program, &sink);
    if (file) fxp_commit_output(file);
}

fxp_status fxp_program_view(fxp_program *program, fxp_view_format format, const fxp_sink *sink) {
    return fxp_enter(program, FXP_STAGE_FAULTY, view, &(view_request){format, sink, NULL});
}

fxp_status fxp_program_view_file(fxp_program *program, fxp_view_format format, const char *path) {
    return fxp_enter(program, FXP_STAGE_FAULTY, view, &(view_request){format, NULL, path});
}
