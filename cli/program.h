/* How a command gets its program, and how it ends. */
#ifndef CLI_PROGRAM_H
#define CLI_PROGRAM_H

#include "arguments.h"

#define DEFAULT_TARGET "torch"
#define TARGET_HELP                                                                                          \
    "A TARGET is torch (2.10 and later), a release from torch-2.4 to torch-2.14, or\n"                       \
    "fxport (no record for PyTorch).\n"

extern const fxp_sink standard_output;

/* The value of --output; NULL for standard output. */
const char *output_path(const arguments *given);

fxp_program *new_program(void);
fxp_status add_ops_files(fxp_program *program, const strings *paths);
/* `spec` may be NULL. */
fxp_status load_files(fxp_program *program, const char *path, const char *spec, const strings *ops);
/* Loads that operand, with --spec, --ops and --assume-complete. */
fxp_status load_operand(fxp_program *program, const arguments *given, size_t index);
/* NULL if there is such a target; else why not, which the caller frees. */
char *target_problem(const char *target);
/* The same for a diagnostic's code. */
char *code_problem(const char *code);
/* Makes such a problem a usage error, and frees it. */
exit_code refuse(const arguments *given, char *problem);

exit_code exit_code_of(fxp_status status);
/* Prints the diagnostics of the program read from `path`, and any failure; then frees it. */
exit_code conclude(fxp_program *program, const arguments *given, const char *path, fxp_status status);
/* The same without the warnings. */
exit_code conclude_quietly(fxp_program *program, const arguments *given, const char *path, fxp_status status);

/* Whether there is a graph to report on, even a faulty one, after a load that ended so. */
static inline bool has_graph(const fxp_program *program, fxp_status loaded) {
    return exit_code_of(loaded) != EXIT_TROUBLE && fxp_program_graph(program);
}

static inline fxp_status worse_status(fxp_status a, fxp_status b) { return a > b ? a : b; }

static inline fxp_report_format report_format(const arguments *given) {
    return has_option(given, OPTION_JSON) ? FXP_REPORT_JSON : FXP_REPORT_TEXT;
}

#endif
