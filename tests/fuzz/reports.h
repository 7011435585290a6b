/* What must hold of any input: dims, cost and the check against backends give an answer or a refusal. */
#ifndef FXP_TESTS_FUZZ_REPORTS_H
#define FXP_TESTS_FUZZ_REPORTS_H

#include <stdio.h>
#include <stdlib.h>

#include "fxport.h"

static bool discard_report(void *user, const void *bytes, size_t size) {
    (void)user;
    (void)bytes;
    (void)size;
    return true;
}

static const fxp_sink nowhere = {discard_report, NULL};

/* Of the loaded program against the backends or, if that is NULL, of each graph in the file. */
static void run_check(fxp_program *program, const char *path) {
    static const char backends[][16] = {"onnx", "executorch", "aotinductor", "core-aten"};
    fxp_check *check = fxp_check_new(NULL);
    if (!check) abort();
    for (size_t i = 0; program && i < sizeof backends / sizeof *backends; i++)
        if (fxp_check_set(check, "backends", backends[i]) != FXP_OK) abort();
    if ((program ? fxp_check_add_program(check, program) : fxp_check_add(check, path)) != FXP_OK) abort();
    const fxp_status status = fxp_check_run(check, 0, 1, &nowhere, &nowhere);
    if (status != FXP_OK && status != FXP_INVALID) abort();
    fxp_check_free(check);
}

/* Only for a file does the check lend one graph's reading of it to the next. */
static void check_each_graph(const fxp_file *input) {
    char path[32];
    FILE *file = tmpfile();
    if (!file || fwrite(input->bytes, 1, input->size, file) != input->size || fflush(file) != 0) abort();
    (void)snprintf(path, sizeof path, "/dev/fd/%d", fileno(file));
    run_check(NULL, path);
    (void)fclose(file);
}

static void require_answer(const fxp_program *program, fxp_status status) {
    if (status == FXP_INVALID ? !fxp_program_diagnostic_count(program) : status != FXP_OK) abort();
}

static void try_reports(const fxp_file *input) {
    fxp_program *program = fxp_program_new(NULL);
    if (!program) abort();
    const fxp_status status = fxp_program_load(program, input, NULL);
    if (status == FXP_MISUSE && fxp_program_graph_name(program, 1)) check_each_graph(input);
    if (status == FXP_OK) {
        require_answer(program, fxp_program_write_dynamic_shapes(program, &nowhere));
        require_answer(program, fxp_program_cost(program, NULL, 0, NULL, NULL, FXP_REPORT_JSON, &nowhere));
        /* Reading the backends' files takes longer than all the rest, so only some inputs get there. */
        if (input->size % 8 == 0) run_check(program, NULL);
    }
    fxp_program_free(program);
}

#endif
