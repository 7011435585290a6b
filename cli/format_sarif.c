/* The report of `check` as one SARIF 2.1.0 log. */
#include <stdlib.h>
#include <string.h>

#include "escape.h"
#include "explanations.h"
#include "verdict.h"

/* In a SARIF message a single brace marks a placeholder, so a literal one is doubled. */
static void put_message(FILE *stream, const char *text) {
    text_stream doubled;
    for (FILE *to = open_text(&doubled); *text; text++) {
        fputc(*text, to);
        if (*text == '{' || *text == '}') fputc(*text, to);
    }
    char *message = close_text(&doubled);
    put_json(stream, message);
    free(message);
}

static void begin_sarif(void) {
    printf("{\n"
           "  \"$schema\": \"https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
           "sarif-schema-2.1.0.json\",\n"
           "  \"version\": \"2.1.0\",\n"
           "  \"runs\": [{\n"
           "    \"tool\": {\"driver\": {\"name\": \"fxport\", \"version\": \"%s\", \"rules\": [",
           fxp_version());
    for (size_t i = 0; explanation_at(i); i++) {
        const explanation *rule = explanation_at(i);
        printf("%s\n      {\"id\": \"%s\", \"shortDescription\": {\"text\": ", i ? "," : "", rule->code);
        put_message(stdout, rule->summary);
        fputs("}, \"fullDescription\": {\"text\": ", stdout);
        put_message(stdout, rule->meaning);
        printf("}, \"help\": {\"text\": \"'fxport explain %s' gives an example and its fix.\"}}", rule->code);
    }
    fputs("\n    ]}},\n    \"columnKind\": \"unicodeCodePoints\",\n    \"results\": [", stdout);
}

static void put_uri(FILE *stream, const char *path) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~/";
    fputs(*path == '/' ? "\"file://" : "\"", stream);
    for (const char *at = without_leading_dot(shown_path(path)); *at; at++)
        fprintf(stream, strchr(plain, *at) ? "%c" : "%%%02X", (unsigned char)*at);
    fputc('"', stream);
}

static void put_result(FILE *stream, const finding *found) {
    unsigned line = fxp_diagnostic_line(found->diagnostic), column = character_column(found);
    const char *node = fxp_diagnostic_node(found->diagnostic);
    char *message = full_message(found);
    fprintf(stream, "\n      {\"ruleId\": \"%s\", \"level\": \"%s\", \"message\": {\"text\": ",
            fxp_diagnostic_code(found->diagnostic), severity_name(found->severity));
    put_message(stream, message);
    free(message);
    fputs("}, \"locations\": [{\"physicalLocation\": {\"artifactLocation\": {\"uri\": ", stream);
    put_uri(stream, found->path);
    fputc('}', stream);
    /* An archive has no lines, and code scanning shows no result without one. */
    fprintf(stream, ", \"region\": {\"startLine\": %u", line ? line : 1);
    if (line && column) fprintf(stream, ", \"startColumn\": %u", column);
    fputs("}}", stream);
    if (node) {
        fputs(", \"logicalLocations\": [{\"name\": ", stream);
        put_json(stream, node);
        fputs(", \"kind\": \"variable\"}]", stream);
    }
    fputs("}]}", stream);
}

static void report_sarif(const verdict *judged, const report_streams *to) {
    for (size_t i = 0; i < judged->finding_count; i++) {
        if (i) fputc(',', to->out);
        put_result(to->out, &judged->findings[i]);
    }
}

static void end_sarif(const tally *total, bool quiet) {
    (void)quiet;
    printf("\n    ],\n    \"invocations\": [{\"executionSuccessful\": %s}]\n  }]\n}\n",
           total->unchecked ? "false" : "true");
}

const check_format sarif_format = {
    .name = "sarif", .begin = begin_sarif, .report = report_sarif, .separator = ",", .end = end_sarif};
