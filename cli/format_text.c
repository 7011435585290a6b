/* The reports of `check` that people read: plain text, and the same with GitHub's annotations. */
#include <stdlib.h>

#include "escape.h"
#include "verdict.h"

static void put_target(FILE *stream, const target_verdict *target) {
    fprintf(stream, "  %s: %s", target->name, target->ok ? "ok" : "failed");
    if (target->asked_to_load && !target->obstacle) {
        fputs("; the file loads as it stands", stream);
    } else if (target->asked_to_load) {
        fprintf(stream, "%s the file does not load as it stands: ", target->ok ? " to export, but" : ";");
        put_visible(stream, target->obstacle);
    }
    if (target->exportable && target->remedy) {
        fputs("\n    ", stream);
        put_visible(stream, target->remedy);
    }
    fputc('\n', stream);
}

static void put_outcome(const verdict *judged, const report_streams *to) {
    if (judged->failure || (to->quiet && judged->code == EXIT_FINE)) return;
    FILE *stream = to->out;
    put_visible(stream, shown_path(judged->path));
    if (judged->code == EXIT_FINE)
        fprintf(stream, ": ok, %zu node%s (%zu inferred, %zu trusted)", judged->nodes, plural(judged->nodes),
                fxp_program_inferred_count(judged->program), fxp_program_trusted_count(judged->program));
    else
        fputs(judged->errors ? ": failed" : ": failed under --strict", stream);
    if (judged->errors) fprintf(stream, ", %zu error%s", judged->errors, plural(judged->errors));
    if (judged->warnings) fprintf(stream, ", %zu warning%s", judged->warnings, plural(judged->warnings));
    if (judged->incomplete)
        fputs("; incomplete: export needs what it leaves out, or --assume-complete", stream);
    fputc('\n', stream);
    for (size_t i = 0; judged->targets_chosen && i < judged->target_count; i++)
        put_target(stream, &judged->targets[i]);
}

static void report_text(const verdict *judged, const report_streams *to) {
    for (size_t i = 0; i < judged->finding_count; i++)
        if (!to->quiet || judged->code != EXIT_FINE) render_finding(to->err, &judged->findings[i], to->color);
    put_outcome(judged, to);
}

static void put_summary(const tally *total, bool quiet) {
    if (total->inputs < 2 || (quiet && !total->failed && !total->unchecked)) return;
    printf("%zu inputs: %zu ok, %zu failed", total->inputs, total->inputs - total->failed - total->unchecked,
           total->failed);
    if (total->unchecked) printf(", %zu could not be checked", total->unchecked);
    if (total->warnings) printf(", %zu warning%s", total->warnings, plural(total->warnings));
    putchar('\n');
}

const check_format text_format = {.name = "text", .report = report_text, .end = put_summary};

/* A workflow command ends at a line break, and a property also at ":" or ",". */
static void put_github(FILE *stream, const char *text, bool is_property) {
    while (*text) {
        const char *start = text;
        uint32_t code = next_character(&text);
        if (code == '%' || code == '\r' || code == '\n' || (is_property && (code == ':' || code == ',')))
            fprintf(stream, "%%%02X", (unsigned)code);
        else
            put_visible_span(stream, start, text);
    }
}

static void begin_annotation(FILE *stream, fxp_severity severity, const char *path) {
    fprintf(stream, "::%s file=", severity_name(severity));
    put_github(stream, without_leading_dot(shown_path(path)), true);
}

static void end_annotation(FILE *stream, const char *title, const char *message) {
    fprintf(stream, ",title=%s::", title);
    put_github(stream, message, false);
    fputc('\n', stream);
}

static void report_github(const verdict *judged, const report_streams *to) {
    for (size_t i = 0; i < judged->finding_count; i++) {
        const finding *found = &judged->findings[i];
        unsigned line = fxp_diagnostic_line(found->diagnostic), column = character_column(found);
        begin_annotation(to->out, found->severity, found->path);
        if (line) fprintf(to->out, column ? ",line=%u,col=%u" : ",line=%u", line, column);
        char *message = full_message(found);
        end_annotation(to->out, fxp_diagnostic_code(found->diagnostic), message);
        free(message);
    }
    if (judged->failure) {
        begin_annotation(to->out, FXP_ERROR, judged->path);
        end_annotation(to->out, "fxport", judged->failure);
    }
}

const check_format github_format = {.name = "github", .report = report_github, .end = put_summary};
