#include "program.h"

#include <stdlib.h>
#include <string.h>

#include "render.h"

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

fxp_status load_files(fxp_program *program, const char *path, const char *spec, const strings *ops) {
    fxp_status status = add_ops_files(program, ops);
    if (status != FXP_OK) return status;
    return fxp_program_load(program, &(fxp_file){.path = path}, spec ? &(fxp_file){.path = spec} : NULL);
}

fxp_status load_operand(fxp_program *program, const arguments *given, size_t index) {
    fxp_status status = load_files(program, given->operands.items[index],
                                   option_value(given, OPTION_SPEC, NULL), &given->values[OPTION_OPS]);
    bool assumes = has_option(given, OPTION_ASSUME_COMPLETE) && has_graph(program, status);
    return assumes ? worse_status(status, fxp_program_assume_complete(program)) : status;
}

char *target_problem(const char *target) {
    fxp_program *program = new_program();
    bool known = fxp_program_check_target(program, target) == FXP_OK;
    char *problem = known ? NULL : format_text("%s", fxp_program_failure(program));
    fxp_program_free(program);
    return problem;
}

char *code_problem(const char *code) {
    suggestion nearest = {.wanted = code};
    for (size_t i = 0; fxp_diagnostic_code_at(i); i++) {
        if (strcmp(fxp_diagnostic_code_at(i), code) == 0) return NULL;
        consider(&nearest, fxp_diagnostic_code_at(i));
    }
    if (nearest.best) return format_text("there is no code '%s'; did you mean '%s'?", code, nearest.best);
    return format_text("there is no code '%s'; 'fxport explain' lists them", code);
}

exit_code refuse(const arguments *given, char *problem) {
    exit_code code = usage_error(given->command, "%s", problem);
    free(problem);
    return code;
}

exit_code exit_code_of(fxp_status status) {
    return status == FXP_OK ? EXIT_FINE : status == FXP_INVALID ? EXIT_FAULT : EXIT_TROUBLE;
}

static exit_code report_and_free(fxp_program *program, const char *path, fxp_status status,
                                 fxp_severity least, bool color) {
    fflush(stdout); /* so that, on a terminal, diagnostics do not land inside the result */
    for (size_t i = 0; i < fxp_program_diagnostic_count(program); i++) {
        finding found = finding_of(fxp_program_diagnostic(program, i), path);
        if (found.severity >= least) render_finding(stderr, &found, color);
    }
    if (exit_code_of(status) == EXIT_TROUBLE) complain(stderr, "%s", fxp_program_failure(program));
    fxp_program_free(program);
    return exit_code_of(status);
}

exit_code conclude(fxp_program *program, const arguments *given, const char *path, fxp_status status) {
    return report_and_free(program, path, status, has_option(given, OPTION_QUIET) ? FXP_ERROR : FXP_WARNING,
                           given->color);
}

exit_code conclude_quietly(fxp_program *program, const arguments *given, const char *path,
                           fxp_status status) {
    return report_and_free(program, path, status, FXP_ERROR, given->color);
}
