/* How a command gets its program, and how it ends. */
#ifndef CLI_PROGRAM_H
#define CLI_PROGRAM_H

#include "arguments.h"
#include "release_table.h"

#define TARGET_NAME(release, ...) " torch-" release
#define TARGET_HELP                                                                                          \
    "A TARGET is torch (2.10 and later), fxport (no record for PyTorch), or a release:\n " FXP_RELEASES(     \
        TARGET_NAME) "\n"

extern const fxp_sink standard_output;

/* The value of --output; NULL for standard output. */
const char *output_path(const arguments *given);

fxp_program *new_program(void);
fxp_status add_ops_files(fxp_program *program, const strings *paths);
/* Loads that operand, with --graph, --spec, --ops and --assume-complete. */
fxp_status load_operand(fxp_program *program, const arguments *given, size_t index);
/* Makes the program's failure a usage error, and frees it. */
exit_code refuse(fxp_program *program, const arguments *given);

exit_code exit_code_of(fxp_status status);
/* Prints the program's diagnostics and any failure; then frees it. */
exit_code conclude(fxp_program *program, unsigned flags, fxp_status status);

static inline unsigned show_flags(const arguments *given) {
    return (given->color ? FXP_SHOW_COLOR : 0U) | (has_option(given, OPTION_QUIET) ? FXP_SHOW_QUIET : 0U);
}

/* Whether there is a graph to report on, even a faulty one, after a load that ended so. */
static inline bool has_graph(const fxp_program *program, fxp_status loaded) {
    return exit_code_of(loaded) != EXIT_TROUBLE && fxp_program_graph(program);
}

static inline fxp_status worse_status(fxp_status a, fxp_status b) { return a > b ? a : b; }

static inline fxp_report_format report_format(const arguments *given) {
    return has_option(given, OPTION_JSON) ? FXP_REPORT_JSON : FXP_REPORT_TEXT;
}

#endif
