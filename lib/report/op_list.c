/* The registry's operators, with signature, rule and releases. */
#include <fnmatch.h>
#include <string.h>

#include "registry/registry.h"
#include "report/report.h"
#include "text/print/writing.h"

/* A glob may leave out the namespace; anything else may stand anywhere in the name. */
static bool matches(const char *pattern, const char *name) {
    if (!strpbrk(pattern, "*?[")) return strstr(name, pattern) != NULL;
    const char *dot = strchr(name, '.');
    return fnmatch(pattern, name, 0) == 0 || (dot && fnmatch(pattern, dot + 1, 0) == 0);
}

static void put_text(fxp_buffer *out, const fxp_op *op) {
    fxp_put_harmless(out, op->name);
    fxp_put_harmless(out, op->signature->text);
    fxp_putf(out, "  [rule: %s; releases: %s", op->rule ? op->rule : "none", op->releases ? "" : "none");
    for (int release = 0, written = 0; release < FXP_RELEASE_COUNT; release++)
        if (op->releases >> release & 1) fxp_putf(out, written++ ? ", %s" : "%s", fxp_release_name(release));
    fxp_put(out, op->core ? "; Core ATen]\n" : op->custom ? "; custom]\n" : "]\n");
}

static void put_json(fxp_buffer *out, const fxp_op *op) {
    fxp_json_writer *json = &(fxp_json_writer){.out = out};
    fxp_json_open(json, NULL, '{');
    fxp_json_put_text(json, "name", op->name);
    fxp_json_put_text(json, "signature", op->signature->text);
    fxp_json_put_text_or_null(json, "rule", op->rule);
    fxp_json_open(json, "releases", '[');
    for (int release = 0; release < FXP_RELEASE_COUNT; release++)
        if (op->releases >> release & 1) fxp_json_put_text(json, NULL, fxp_release_name(release));
    fxp_json_close(json, ']');
    fxp_json_put_bool(json, "core", op->core);
    fxp_json_put_bool(json, "custom", op->custom);
    fxp_json_end_line(json);
}

void fxp_write_op_list(fxp_program *program, const char *pattern, fxp_report_format format,
                       const fxp_sink *sink) {
    fxp_context *ctx = program->ctx;
    if (fxp_starts_with(pattern, "torch.ops.")) pattern += strlen("torch.ops.");
    fxp_buffer out = {.ctx = ctx};
    fxp_map listed = {0}; /* a user's operator may have the name of a built-in one */
    for (size_t i = 0, count = fxp_op_count(program); i < count; i++) {
        const char *name = fxp_op_name_at(program, i);
        const fxp_op *op = matches(pattern, name) ? fxp_find_op(program, fxp_name(ctx, name)) : NULL;
        if (!op || fxp_map_insert(ctx, &listed, op)->index++) continue;
        (format == FXP_REPORT_JSON ? put_json : put_text)(&out, op);
        fxp_flush_if_large(&out, sink);
    }
    fxp_flush(&out, sink);
    if (listed.count) return;
    const char *full = strchr(pattern, '.') ? pattern : fxp_format(ctx, "aten.%s", pattern);
    const char *help = fxp_suggest_op(program, fxp_canonical_target(program, full, strlen(full)));
    fxp_error(ctx, FXP_UNKNOWN_OP, FXP_NOWHERE, "no operator matches '%s'", pattern)->help = help;
}
