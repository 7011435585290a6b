/* Reports on a verified program, for people and as JSON. */
#ifndef FXP_REPORT_REPORT_H
#define FXP_REPORT_REPORT_H

#include "graph/program.h"

static inline const char *fxp_form_word(fxp_form form) {
    static const char words[][16] = {[FXP_FORM_NODE] = "node_text",
                                     [FXP_FORM_PYTHON] = "python_text",
                                     [FXP_FORM_FXPORT_ARCHIVE] = "fxport_archive",
                                     [FXP_FORM_TORCH_ARCHIVE] = "torch_archive"};
    return words[form];
}

static inline const char *fxp_dim_kind_word(fxp_dim_kind kind) {
    return kind == FXP_DIM_DECLARED ? "declared" : kind == FXP_DIM_AUTO ? "auto" : "data";
}

/* Needs a program without errors. Writes nothing if the sizes break a range or a guard. */
void fxp_write_shapes(fxp_program *program, const fxp_dim_size *dims, size_t count, fxp_report_format format,
                      const fxp_sink *sink);
/* The JSON of fxp_program_write_steps. Needs a program without errors. */
void fxp_write_steps(fxp_program *program, const char *target_name, const fxp_sink *sink);
/* Reports unknown-op if no operator matches. */
void fxp_write_op_list(fxp_program *program, const char *pattern, fxp_report_format format,
                       const fxp_sink *sink);

#endif
