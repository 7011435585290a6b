/* The reports on a program. */
#include "api/entry.h"
#include "base/output.h"
#include "diff/diff.h"
#include "report/contract.h"
#include "report/explanations.h"
#include "report/report.h"
#include "report/summary.h"
#include "report/view/picture.h"
#include "text/print/writing.h"
#include "text/text_forms.h"

static void print(fxp_program *program, fxp_print_style style, const fxp_sink *sink) {
    (style == FXP_PRINT_PYTHON ? fxp_print_python_form
                               : fxp_print_node_form)(program, fxp_visible_sink(program->ctx, sink));
}

fxp_status fxp_program_print(fxp_program *program, fxp_print_style style, const fxp_sink *sink) {
    FXP_RETURN_STATUS_OF(program, FXP_STAGE_SOUND, print(program, style, sink));
}

fxp_status fxp_program_shapes(fxp_program *program, const fxp_dim_size *dims, size_t count,
                              fxp_report_format format, const fxp_sink *sink) {
    FXP_RETURN_STATUS_OF(
        program, FXP_STAGE_SOUND,
        fxp_write_shapes(program, dims, count, format, fxp_visible_sink(program->ctx, sink)));
}

fxp_status fxp_program_write_dynamic_shapes(fxp_program *program, const fxp_sink *sink) {
    FXP_RETURN_STATUS_OF(program, FXP_STAGE_SOUND,
                         fxp_write_dynamic_shapes(program, fxp_visible_sink(program->ctx, sink)));
}

fxp_status fxp_program_list_ops(fxp_program *program, const char *pattern, fxp_report_format format,
                                const fxp_sink *sink) {
    FXP_RETURN_STATUS_OF(program, FXP_STAGE_NEW,
                         fxp_write_op_list(program, pattern, format, fxp_visible_sink(program->ctx, sink)));
}

fxp_status fxp_program_explain(fxp_program *program, const char *code, const fxp_sink *sink) {
    FXP_RETURN_STATUS_OF(program, FXP_STAGE_NEW, fxp_write_explanation(program->ctx, code, sink));
}

static void inspect(fxp_program *program, fxp_report_format format, const fxp_sink *sink) {
    fxp_summary summary = fxp_summarize(program, fxp_stage_of(program) == FXP_STAGE_SOUND);
    (format == FXP_REPORT_JSON ? fxp_write_summary_json
                               : fxp_write_summary_text)(&summary, fxp_visible_sink(program->ctx, sink));
}

fxp_status fxp_program_inspect(fxp_program *program, fxp_report_format format, const fxp_sink *sink) {
    FXP_RETURN_STATUS_OF(program, FXP_STAGE_FAULTY, inspect(program, format, sink));
}

static fxp_status outline(fxp_program *program, const fxp_outline **made) {
    FXP_RETURN_STATUS_OF(program, FXP_STAGE_FAULTY, fxp_check_stored_weights(program);
                         *made = fxp_outline_program(program));
}

static fxp_status compare(fxp_program *program, const fxp_outline *before, const fxp_outline *after,
                          fxp_report_format format, const fxp_sink *sink, size_t *changes) {
    FXP_RETURN_STATUS_OF(
        program, FXP_STAGE_FAULTY,
        *changes = fxp_write_diff(program->ctx, before, after, format, fxp_visible_sink(program->ctx, sink)));
}

fxp_status fxp_program_diff(fxp_program *before, fxp_program *after, fxp_report_format format,
                            const fxp_sink *sink, size_t *changes) {
    const fxp_outline *old = NULL, *new = NULL;
    *changes = 0;
    fxp_status status = outline(before, &old);
    if (status == FXP_OK) status = outline(after, &new);
    return status == FXP_OK ? compare(after, old, new, format, sink, changes) : status;
}

static void view(fxp_program *program, fxp_view_format format, const fxp_sink *sink) {
    if (format == FXP_VIEW_DOT)
        fxp_write_dot(program, fxp_visible_sink(program->ctx, sink));
    else
        fxp_write_html(program, sink);
}

static void view_to_file(fxp_program *program, fxp_view_format format, const char *path) {
    fxp_spare_inputs(program->ctx, path, NULL);
    fxp_output *file = fxp_open_output(program->ctx, path);
    const fxp_sink sink = fxp_output_sink(file);
    view(program, format, &sink);
    fxp_commit_output(file);
}

fxp_status fxp_program_view(fxp_program *program, fxp_view_format format, const fxp_sink *sink) {
    FXP_RETURN_STATUS_OF(program, FXP_STAGE_FAULTY, view(program, format, sink));
}

fxp_status fxp_program_view_file(fxp_program *program, fxp_view_format format, const char *path) {
    FXP_RETURN_STATUS_OF(program, FXP_STAGE_FAULTY, view_to_file(program, format, path));
}
