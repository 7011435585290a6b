#include "program.h"

#include <string.h>

static bool write_standard_output(void *user, const void *bytes, size_t size) {
    (void)user;
    if (fwrite(bytes, 1, size, stdout) == size) return true;
    clearerr(stdout); /* the library reports it, so main need not */
    return false;
}

const fxp_sink standard_output = {write_standard_output, NULL};

const char *output_path(const arguments *given) {
    const char *path = option_value(given, OPTION_OUTPUT, "-");
    return strcmp(path, "-") == 0 ? NULL : path;
}

fxp_program *new_program(void) { return or_exit(fxp_program_new(NULL)); }

fxp_status add_ops_files(fxp_program *program, const strings *paths) {
    fxp_status status = FXP_OK;
    for (size_t i = 0; i < paths->count && status == FXP_OK; i++)
        status = fxp_program_add_ops(program, &(fxp_file){.path = paths->items[i]});
    return status;
}

fxp_status load_operand(fxp_program *program, const arguments *given, size_t index) {
    const char *spec = option_value(given, OPTION_SPEC, NULL);
    fxp_status status = add_ops_files(program, &given->values[OPTION_OPS]);
    if (status == FXP_OK && has_option(given, OPTION_GRAPH))
        status = fxp_program_choose_graph(program, option_value(given, OPTION_GRAPH, NULL));
    if (status != FXP_OK) return status;
    status = fxp_program_load(program, &(fxp_file){.path = given->operands.items[index]},
                              spec ? &(fxp_file){.path = spec} : NULL);
    bool assumes = has_option(given, OPTION_ASSUME_COMPLETE) && has_graph(program, status);
    return assumes ? worse_status(status, fxp_program_assume_complete(program)) : status;
}

exit_code refuse(fxp_program *program, const arguments *given) {
    usage_error(given->command, "%s", fxp_program_failure(program));
    fxp_program_free(program);
    return EXIT_TROUBLE;
}

exit_code exit_code_of(fxp_status status) {
    return status == FXP_OK ? EXIT_FINE : status == FXP_INVALID ? EXIT_FAULT : EXIT_TROUBLE;
}

exit_code conclude(fxp_program *program, unsigned flags, fxp_status status) {
    fflush(stdout); /* so that, on a terminal, diagnostics do not land inside the result */
    if (fxp_program_write_diagnostics(program, flags, &(fxp_sink){write_at_once, stderr}) != FXP_OK)
        or_exit(NULL);
    if (exit_code_of(status) == EXIT_TROUBLE) complain("%s", fxp_program_failure(program));
    fxp_program_free(program);
    return exit_code_of(status);
}
