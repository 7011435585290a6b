/* The reports on a program. */
#include "api/entry.h"
#include "report/report.h"
#include "text/text_forms.h"

typedef struct print_request {
    fxp_print_style style;
    const fxp_sink *sink;
} print_request;

static void print(fxp_program *program, void *request) {
    const print_request *wanted = request;
    (wanted->style == FXP_PRINT_PYTHON ? fxp_print_python_form : fxp_print_node_form)(program, wanted->sink);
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
    fxp_write_shapes(program, wanted->dims, wanted->count, wanted->format, wanted->sink);
}

fxp_status fxp_program_shapes(fxp_program *program, const fxp_dim_size *dims, size_t count,
                              fxp_report_format format, const fxp_sink *sink) {
    return fxp_enter(program, FXP_STAGE_SOUND, shapes, &(shapes_request){dims, count, format, sink});
}
