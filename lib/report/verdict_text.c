/* The verdicts that people read: plain text, and the same with GitHub's annotations. */
#include "report/verdict.h"
#include "text/print/writing.h"

static void put_target(fxp_buffer *out, const fxp_target_verdict *target) {
    fxp_putf(out, "  %s: %s", target->name, target->ok ? "ok" : "failed");
    if (target->asked_to_load && !target->obstacle) {
        fxp_put(out, "; the file loads as it stands");
    } else if (target->asked_to_load) {
        fxp_putf(out, "%s the file does not load as it stands: ", target->ok ? " to export, but" : ";");
        fxp_put_one_line(out, target->obstacle);
    }
    if (target->exportable && target->remedy) {
        fxp_put(out, "\n    ");
        fxp_put_one_line(out, target->remedy);
    }
    for (size_t i = 0; i < target->needs.count; i++) {
        fxp_put(out, i ? ", " : "\n    the loading process needs: ");
        fxp_put_one_line(out, target->needs.items[i]);
    }
    fxp_put_char(out, '\n');
}

static void put_backend(fxp_buffer *out, const fxp_backend_verdict *backend) {
    static const char outcomes[][12] = {"ok", "cannot tell", "failed"};
    fxp_put(out, "  ");
    fxp_put_one_line(out, backend->name);
    fxp_putf(out, ": %s\n", outcomes[backend->outcome]);
}

static void report_text(const fxp_verdict *verdict, fxp_report_page *page) {
    if (page->quiet && verdict->status == FXP_OK) return;
    for (size_t i = 0; i < verdict->findings.count; i++)
        if (verdict->findings.items[i].severity != FXP_NOTE)
            fxp_put_finding(&page->err, &verdict->findings.items[i], verdict->path, page->color);
    if (!page->quiet) fxp_put_notes(&page->err, verdict, page->color);
    if (verdict->failure) return;
    fxp_buffer *out = &page->out;
    fxp_put_one_line(out, fxp_shown_path(verdict->path));
    if (verdict->graph) fxp_putf(out, ", graph %zu", verdict->graph);
    if (verdict->graph_name) fxp_put_one_line(out, fxp_format(out->ctx, " (%s)", verdict->graph_name));
    if (verdict->status == FXP_OK)
        fxp_putf(out, ": ok, %zu node%s (%zu inferred, %zu trusted)", verdict->nodes,
                 fxp_plural(verdict->nodes), verdict->inferred, verdict->trusted);
    else
        fxp_put(out, verdict->errors ? ": failed" : ": failed under --strict");
    if (verdict->errors) fxp_putf(out, ", %zu error%s", verdict->errors, fxp_plural(verdict->errors));
    if (verdict->warnings) fxp_putf(out, ", %zu warning%s", verdict->warnings, fxp_plural(verdict->warnings));
    if (verdict->incomplete)
        fxp_put(out, "; incomplete: export needs what it leaves out, or --assume-complete");
    fxp_put_char(out, '\n');
    for (size_t i = 0; verdict->targets_chosen && i < verdict->targets.count; i++)
        put_target(out, &verdict->targets.items[i]);
    for (size_t i = 0; i < verdict->backends.count; i++) put_backend(out, &verdict->backends.items[i]);
}

static void put_summary(const fxp_tally *total, fxp_report_page *page) {
    if (total->inputs < 2 || (page->quiet && !total->failed && !total->unchecked)) return;
    fxp_putf(&page->out, "%zu inputs: %zu ok, %zu failed", total->inputs,
             total->inputs - total->failed - total->unchecked, total->failed);
    if (total->unchecked) fxp_putf(&page->out, ", %zu could not be checked", total->unchecked);
    if (total->warnings)
        fxp_putf(&page->out, ", %zu warning%s", total->warnings, fxp_plural(total->warnings));
    fxp_put_char(&page->out, '\n');
}

const fxp_verdict_format fxp_text_format = {.name = "text", .report = report_text, .end = put_summary};

/* A workflow command ends at a line break, and a property also at ":" or ",". */
static void put_github(fxp_buffer *out, const char *text, bool is_property) {
    while (*text) {
        const char *end = text + strcspn(text, is_property ? "%\r\n:," : "%\r\n");
        fxp_put_visible(out, text, end, false);
        if (*end) fxp_putf(out, "%%%02X", (unsigned)*end++);
        text = end;
    }
}

static void begin_annotation(fxp_buffer *out, fxp_severity severity, const char *path) {
    fxp_putf(out, "::%s file=", severity == FXP_NOTE ? "notice" : fxp_severity_name(severity));
    put_github(out, fxp_without_leading_dot(path), true);
}

static void end_annotation(fxp_buffer *out, const char *title, const char *message) {
    fxp_putf(out, ",title=%s::", title);
    put_github(out, message, false);
    fxp_put_char(out, '\n');
}

static void report_github(const fxp_verdict *verdict, fxp_report_page *page) {
    fxp_buffer *out = &page->out;
    for (size_t i = 0; i < verdict->findings.count; i++) {
        const fxp_diagnostic *found = &verdict->findings.items[i];
        unsigned line = found->place.line, column = fxp_character_column(found);
        begin_annotation(out, found->severity, fxp_finding_path(found, verdict->path));
        if (line) fxp_putf(out, column ? ",line=%u,col=%u" : ",line=%u", line, column);
        end_annotation(out, fxp_code_name(found->code), fxp_full_message(out->ctx, found));
    }
    if (verdict->failure) {
        begin_annotation(out, FXP_ERROR, fxp_shown_path(verdict->path));
        end_annotation(out, "fxport", verdict->failure);
    }
}

const fxp_verdict_format fxp_github_format = {.name = "github", .report = report_github, .end = put_summary};
