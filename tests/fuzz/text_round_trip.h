/* What must hold of any text that is read: a refusal has a diagnostic, and what is accepted prints, in both
 * styles, as text that is accepted and prints the same. */
#ifndef FXP_TESTS_FUZZ_TEXT_ROUND_TRIP_H
#define FXP_TESTS_FUZZ_TEXT_ROUND_TRIP_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fxport.h"

typedef struct printed_text {
    char *bytes;
    size_t size;
} printed_text;

static bool append_text(void *user, const void *bytes, size_t size) {
    printed_text *text = user;
    char *grown = realloc(text->bytes, text->size + size);
    if (!grown) abort();
    memcpy(grown + text->size, bytes, size);
    *text = (printed_text){grown, text->size + size};
    return true;
}

static printed_text print_program(fxp_program *program, fxp_print_style style) {
    printed_text text = {0};
    if (fxp_program_print(program, style, &(fxp_sink){append_text, &text}) != FXP_OK) abort();
    return text;
}

static void require_reads_back(fxp_program *program, fxp_print_style style) {
    printed_text first = print_program(program, style), second = {0};
    fxp_program *again = fxp_program_new(NULL);
    if (!again) abort();
    fxp_status status = fxp_program_load(again, &(fxp_file){"printed", first.bytes, first.size}, NULL);
    if (status == FXP_OK) second = print_program(again, style);
    if (!second.bytes || first.size != second.size || memcmp(first.bytes, second.bytes, first.size) != 0) {
        (void)fprintf(stderr, "this does not read back:\n%.*s\n", (int)first.size, first.bytes);
        abort();
    }
    free(first.bytes);
    free(second.bytes);
    fxp_program_free(again);
}

/* FXP_MISUSE means that the input has several graphs, or not this one. */
static fxp_status round_trip_graph(const fxp_file *text, const fxp_file *spec, const char *graph) {
    fxp_program *program = fxp_program_new(NULL);
    if (!program || (graph && fxp_program_choose_graph(program, graph) != FXP_OK)) abort();
    fxp_status status = fxp_program_load(program, text, spec);
    if (status == FXP_INVALID && !fxp_program_diagnostic_count(program)) abort();
    if (status == FXP_OK) {
        require_reads_back(program, FXP_PRINT_NODE);
        require_reads_back(program, FXP_PRINT_PYTHON);
    }
    fxp_program_free(program);
    return status;
}

static void read_and_round_trip(const fxp_file *text, const fxp_file *spec) {
    if (round_trip_graph(text, spec, NULL) != FXP_MISUSE) return;
    for (char number[] = "1"; *number <= '4'; ++*number)
        if (round_trip_graph(text, spec, number) == FXP_MISUSE) return;
}

#endif
