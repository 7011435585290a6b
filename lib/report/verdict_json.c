/* The verdicts that programs read: one JSON object a line, or one SARIF 2.1.0 log. */
#include "encoding/json_write.h"
#include "report/explanations.h"
#include "report/verdict.h"

static void put_finding(fxp_json_writer *json, const fxp_diagnostic *found, const char *input_path) {
    const char *path = fxp_finding_path(found, input_path);
    fxp_json_open(json, NULL, '{');
    fxp_json_put_text(json, "code", fxp_code_name(found->code));
    fxp_json_put_text(json, "severity", fxp_severity_name(found->severity));
    fxp_json_put_text(json, "message", found->message);
    fxp_json_put_text(json, "node", found->node);
    if (strcmp(path, fxp_shown_path(input_path)) != 0) fxp_json_put_text(json, "path", path);
    if (found->place.line) fxp_json_put_int(json, "line", found->place.line);
    if (found->place.line && found->place.column) fxp_json_put_int(json, "column", found->place.column);
    fxp_json_put_text(json, "origin", found->origin);
    fxp_json_put_text(json, "help", found->help);
    fxp_json_close(json, '}');
}

void fxp_put_needs(fxp_json_writer *json, const fxp_needs *needs) {
    if (!needs->count) return;
    fxp_json_open(json, "needs", '[');
    for (size_t i = 0; i < needs->count; i++) fxp_json_put_text(json, NULL, needs->items[i]);
    fxp_json_close(json, ']');
}

static void put_target(fxp_json_writer *json, const fxp_target_verdict *target) {
    fxp_json_open(json, NULL, '{');
    fxp_json_put_text(json, "target", target->name);
    fxp_json_put_bool(json, "ok", target->ok);
    if (target->asked_to_load) {
        fxp_json_put_bool(json, "loads", !target->obstacle);
        fxp_json_put_text(json, "obstacle", target->obstacle);
        if (target->exportable) fxp_json_put_text(json, "command", target->remedy);
    }
    fxp_put_needs(json, &target->needs);
    fxp_json_close(json, '}');
}

static void put_backends(fxp_json_writer *json, const fxp_verdict *verdict) {
    static const char outcomes[][8] = {"ok", "unknown", "failed"};
    if (!verdict->backends.count) return;
    fxp_json_open(json, "backends", '[');
    for (size_t i = 0; i < verdict->backends.count; i++) {
        fxp_json_open(json, NULL, '{');
        fxp_json_put_text(json, "backend", verdict->backends.items[i].name);
        fxp_json_put_text(json, "verdict", outcomes[verdict->backends.items[i].outcome]);
        fxp_json_close(json, '}');
    }
    fxp_json_close(json, ']');
}

static void report_json(const fxp_verdict *verdict, fxp_report_page *page) {
    fxp_json_writer *json = &(fxp_json_writer){.out = &page->out};
    fxp_json_open(json, NULL, '{');
    fxp_json_put_text(json, "path", verdict->path);
    if (verdict->graph) fxp_json_put_count(json, "graph", verdict->graph);
    fxp_json_put_text(json, "graph_name", verdict->graph_name);
    fxp_json_put_bool(json, "ok", verdict->status == FXP_OK);
    fxp_json_put_count(json, "nodes", verdict->nodes);
    fxp_json_put_count(json, "inferred", verdict->inferred);
    fxp_json_put_count(json, "trusted", verdict->trusted);
    fxp_json_open(json, "diagnostics", '[');
    for (size_t i = 0; i < verdict->findings.count; i++)
        put_finding(json, &verdict->findings.items[i], verdict->path);
    fxp_json_close(json, ']');
    fxp_json_open(json, "targets", '[');
    for (size_t i = 0; i < verdict->targets.count; i++) put_target(json, &verdict->targets.items[i]);
    fxp_json_close(json, ']');
    put_backends(json, verdict);
    if (verdict->incomplete) fxp_json_put_bool(json, "incomplete", true);
    fxp_json_put_text(json, "failure", verdict->failure);
    fxp_json_end_line(json);
}

const fxp_verdict_format fxp_json_format = {.name = "json", .report = report_json};

#define SARIF_SCHEMA                                                                                         \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
/* A new line at each depth of the log. */
#define IN_LOG "\n  "
#define IN_RUN "\n    "
#define IN_LIST "\n      "

static void put_wrapped(fxp_json_writer *json, const char *key, const char *inner_key, const char *text) {
    fxp_json_open(json, key, '{');
    fxp_json_put_text(json, inner_key, text);
    fxp_json_close(json, '}');
}

/* In a SARIF message a single brace marks a placeholder, so a literal one is doubled. */
static void put_message(fxp_json_writer *json, const char *key, const char *text) {
    fxp_buffer doubled = {.ctx = json->out->ctx};
    for (; *text; text++) {
        fxp_put_char(&doubled, *text);
        if (*text == '{' || *text == '}') fxp_put_char(&doubled, *text);
    }
    put_wrapped(json, key, "text", fxp_buffer_text(&doubled));
}

static fxp_json_writer *after(fxp_json_writer *json, const char *gap) {
    json->gap = gap;
    return json;
}

static void close_each(fxp_json_writer *json, const char *brackets) {
    while (*brackets) fxp_json_close(json, *brackets++);
}

static void begin_sarif(fxp_report_page *page) {
    fxp_json_writer *json = &(fxp_json_writer){.out = &page->out};
    fxp_json_open(json, NULL, '{');
    fxp_json_put_text(after(json, IN_LOG), "$schema", SARIF_SCHEMA);
    fxp_json_put_text(after(json, IN_LOG), "version", "2.1.0");
    fxp_json_open(after(json, IN_LOG), "runs", '[');
    fxp_json_open(json, NULL, '{');
    fxp_json_open(after(json, IN_RUN), "tool", '{');
    fxp_json_open(json, "driver", '{');
    fxp_json_put_text(json, "name", "fxport");
    fxp_json_put_text(json, "version", FXP_VERSION);
    fxp_json_open(json, "rules", '[');
    for (size_t i = 0; fxp_explanation_at(i); i++) {
        const fxp_explanation *rule = fxp_explanation_at(i);
        fxp_json_open(after(json, IN_LIST), NULL, '{');
        fxp_json_put_text(json, "id", rule->code);
        put_message(json, "shortDescription", rule->summary);
        put_message(json, "fullDescription", rule->meaning);
        put_message(
            json, "help",
            fxp_format(page->out.ctx, "'fxport explain %s' gives an example and its fix.", rule->code));
        fxp_json_close(json, '}');
    }
    close_each(after(json, IN_RUN), "]}}");
    fxp_json_put_text(after(json, IN_RUN), "columnKind", "unicodeCodePoints");
    fxp_json_open(after(json, IN_RUN), "results", '[');
}

static const char *uri_of(fxp_context *ctx, const char *path) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~/";
    fxp_buffer uri = {.ctx = ctx};
    fxp_put(&uri, *path == '/' ? "file://" : "");
    for (const char *at = fxp_without_leading_dot(path); *at; at++)
        fxp_putf(&uri, strchr(plain, *at) ? "%c" : "%%%02X", (unsigned char)*at);
    return uri.bytes;
}

static void put_result(fxp_json_writer *json, const fxp_diagnostic *found, const char *input_path) {
    fxp_context *ctx = json->out->ctx;
    unsigned line = found->place.line, column = fxp_character_column(found);
    fxp_json_open(after(json, IN_LIST), NULL, '{');
    fxp_json_put_text(json, "ruleId", fxp_code_name(found->code));
    fxp_json_put_text(json, "level", fxp_severity_name(found->severity));
    put_message(json, "message", fxp_full_message(ctx, found));
    fxp_json_open(json, "locations", '[');
    fxp_json_open(json, NULL, '{');
    fxp_json_open(json, "physicalLocation", '{');
    put_wrapped(json, "artifactLocation", "uri", uri_of(ctx, fxp_finding_path(found, input_path)));
    /* An archive has no lines, and code scanning shows no result without one. */
    fxp_json_open(json, "region", '{');
    fxp_json_put_int(json, "startLine", line ? line : 1);
    if (line && column) fxp_json_put_int(json, "startColumn", column);
    close_each(json, "}}");
    if (found->node) {
        fxp_json_open(json, "logicalLocations", '[');
        fxp_json_open(json, NULL, '{');
        fxp_json_put_text(json, "name", found->node);
        fxp_json_put_text(json, "kind", "variable");
        close_each(json, "}]");
    }
    close_each(json, "}]}");
}

static void report_sarif(const fxp_verdict *verdict, fxp_report_page *page) {
    fxp_json_writer json = {.out = &page->out};
    for (size_t i = 0; i < verdict->findings.count; i++)
        put_result(&json, &verdict->findings.items[i], verdict->path);
}

static void end_sarif(const fxp_tally *total, fxp_report_page *page) {
    fxp_json_writer *json = &(fxp_json_writer){.out = &page->out};
    fxp_json_close(after(json, IN_RUN), ']');
    fxp_json_open(after(json, IN_RUN), "invocations", '[');
    fxp_json_open(json, NULL, '{');
    fxp_json_put_bool(json, "executionSuccessful", total->inputs && !total->unchecked);
    close_each(json, "}]");
    close_each(after(json, IN_LOG), "}]");
    fxp_json_end_line(after(json, "\n"));
}

const fxp_verdict_format fxp_sarif_format = {"sarif", begin_sarif, report_sarif, ",", end_sarif};
