/* What must hold of any archive that is read: a refusal has a diagnostic, and what is accepted prints as text
 * that reads back, and exports to an archive that exports to the same bytes. */
#ifndef FXP_TESTS_FUZZ_ARCHIVE_ROUND_TRIP_H
#define FXP_TESTS_FUZZ_ARCHIVE_ROUND_TRIP_H

#include "reports.h"
#include "text_round_trip.h"

/* Gives no bytes if the input is refused. `weights` may be NULL. */
static printed_text export_input(const fxp_file *input, const fxp_file *weights) {
    printed_text archive = {0};
    fxp_program *program = fxp_program_new(NULL);
    if (!program || fxp_program_choose_graph(program, NULL) != FXP_OK) abort(); /* all of a package */
    fxp_status status = fxp_program_load(program, input, NULL);
    if (!status) status = fxp_program_inspect(program, FXP_REPORT_JSON, &(fxp_sink){discard_report, NULL});
    if (!status) status = weights ? fxp_program_attach_weights(program, weights) : fxp_program_audit(program);
    if (!status) status = fxp_program_export(program, "fxport", 0, &(fxp_sink){append_text, &archive});
    if (status && (status != FXP_INVALID || !fxp_program_diagnostic_count(program))) abort();
    fxp_program_free(program);
    if (!status) return archive;
    free(archive.bytes);
    return (printed_text){0};
}

static void export_and_round_trip(const fxp_file *input, const fxp_file *weights) {
    try_reports(input);
    printed_text first = export_input(input, weights);
    if (!first.bytes) return;
    fxp_file exported = {"exported", first.bytes, first.size};
    printed_text second = export_input(&exported, NULL);
    if (!second.bytes || first.size != second.size || memcmp(first.bytes, second.bytes, first.size) != 0) {
        (void)fprintf(stderr, "the exported archive %s\n",
                      second.bytes ? "changes when exported" : "is refused");
        abort();
    }
    read_and_round_trip(&exported, NULL);
    free(first.bytes);
    free(second.bytes);
}

#endif
