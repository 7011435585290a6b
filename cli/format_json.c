/* The report of `check` as one JSON object a line. */
#include <string.h>

#include "escape.h"
#include "verdict.h"

static const char *truth(bool value) { return value ? "true" : "false"; }

/* Leaves out a member whose text is NULL. */
static void put_member(FILE *stream, const char *key, const char *text) {
    if (!text) return;
    fprintf(stream, ", \"%s\": ", key);
    put_json(stream, text);
}

static void put_finding(FILE *stream, const finding *found, const char *input_path) {
    const fxp_diagnostic *diagnostic = found->diagnostic;
    unsigned line = fxp_diagnostic_line(diagnostic), column = fxp_diagnostic_column(diagnostic);
    fprintf(stream, "{\"code\": \"%s\", \"severity\": \"%s\"", fxp_diagnostic_code(diagnostic),
            severity_name(found->severity));
    put_member(stream, "message", fxp_diagnostic_message(diagnostic));
    put_member(stream, "node", fxp_diagnostic_node(diagnostic));
    if (strcmp(shown_path(found->path), shown_path(input_path)) != 0) put_member(stream, "path", found->path);
    if (line) fprintf(stream, ", \"line\": %u", line);
    if (line && column) fprintf(stream, ", \"column\": %u", column);
    put_member(stream, "origin", fxp_diagnostic_origin(diagnostic));
    put_member(stream, "help", fxp_diagnostic_help(diagnostic));
    fputc('}', stream);
}

static void put_target(FILE *stream, const target_verdict *target) {
    fputs("{\"target\": ", stream);
    put_json(stream, target->name);
    fprintf(stream, ", \"ok\": %s", truth(target->ok));
    if (target->asked_to_load) {
        fprintf(stream, ", \"loads\": %s", truth(!target->obstacle));
        put_member(stream, "obstacle", target->obstacle);
        put_member(stream, "command", target->exportable ? target->remedy : NULL);
    }
    fputc('}', stream);
}

static void report_json(const verdict *judged, const report_streams *to) {
    FILE *stream = to->out;
    fputs("{\"path\": ", stream);
    put_json(stream, judged->path);
    fprintf(stream, ", \"ok\": %s, \"nodes\": %zu, \"inferred\": %zu, \"trusted\": %zu, \"diagnostics\": [",
            truth(judged->code == EXIT_FINE), judged->nodes, fxp_program_inferred_count(judged->program),
            fxp_program_trusted_count(judged->program));
    for (size_t i = 0; i < judged->finding_count; i++) {
        if (i) fputs(", ", stream);
        put_finding(stream, &judged->findings[i], judged->path);
    }
    fputs("], \"targets\": [", stream);
    for (size_t i = 0; i < judged->target_count; i++) {
        if (i) fputs(", ", stream);
        put_target(stream, &judged->targets[i]);
    }
    fputc(']', stream);
    if (judged->incomplete) fputs(", \"incomplete\": true", stream);
    put_member(stream, "failure", judged->failure);
    fputs("}\n", stream);
}

const check_format json_format = {.name = "json", .report = report_json};
