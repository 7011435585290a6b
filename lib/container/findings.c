/* Content that would run code in PyTorch's loader. */
#include "container/container.h"

void fxp_note_unsafe(fxp_archive *archive, const char *entry, const char *format, ...) {
    fxp_context *ctx = archive->zip->ctx;
    va_list arguments;
    va_start(arguments, format);
    const char *what = fxp_vformat(ctx, format, arguments);
    va_end(arguments);
    if (fxp_map_insert(ctx, &archive->noted, fxp_name(ctx, fxp_format(ctx, "%s %s", entry, what)))->index++)
        return;
    FXP_PUSH(ctx, archive->unsafe, (fxp_unsafe_finding){.entry = entry, .what = what});
}

void fxp_report_unsafe_content(fxp_context *ctx, fxp_severity severity, const char *subject,
                               const char *what) {
    fxp_report(ctx, severity, FXP_UNSAFE_CONTENT, FXP_NOWHERE, "%s %s", subject, what)->help =
        severity == FXP_ERROR ? "do not load this in PyTorch unless you trust its author; if you "
                                "do, `fxport export --keep-unsafe` passes the content on"
                              : NULL;
}

size_t fxp_report_unsafe(fxp_archive *archive, fxp_severity severity, const fxp_zip_entry *left_out) {
    fxp_context *ctx = archive->zip->ctx;
    const size_t first = ctx->diagnostics.count;
    size_t count = 0;
    bool only_examples = archive->example_inputs != NULL;
    for (size_t i = 0; i < archive->unsafe.count; i++) {
        fxp_unsafe_finding *found = &archive->unsafe.items[i];
        if (left_out && found->entry == left_out->name) continue;
        count++;
        only_examples = only_examples && found->entry == archive->example_inputs->name;
        if (!found->reported)
            fxp_report_unsafe_content(ctx, severity, fxp_format(ctx, "the entry '%s'", found->entry),
                                      found->what);
        found->reported = true;
    }
    for (size_t i = first; only_examples && severity == FXP_ERROR && i < ctx->diagnostics.count; i++)
        ctx->diagnostics.items[i]->help =
            "only the example inputs are at fault, and the program runs without them: "
            "`fxport export --strip` leaves them out";
    return count;
}
