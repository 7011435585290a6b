/* The ZIP reader, and what sorts an archive's entries. An input is a whole file. */
#include "../protect.h"
#include "archive_round_trip.h"
#include "encoding/zip.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

typedef struct attempt {
    fxp_context *ctx;
    const fxp_file *file;
    fxp_zip_entry *entry;
} attempt;

static void read_entry(void *state) {
    const attempt *a = state;
    const char *content = fxp_read_entry(a->entry);
    size_t size = (size_t)a->entry->size;
    char *again = fxp_alloc(a->ctx, size, 1);
    fxp_span span = fxp_entry_span(a->entry);
    fxp_read_input(a->ctx, span.input, span.offset, again, size);
    if (span.size != size || memcmp(content, again, size) != 0) abort();
}

static void open_nested(void *state) { (void)fxp_open_nested_zip(((const attempt *)state)->entry); }

/* One damaged entry does not keep the others from being tried. */
static void read_entries(void *state) {
    attempt *a = state;
    const fxp_zip *zip =
        fxp_open_zip(a->ctx, fxp_memory_input(a->ctx, a->file->path, a->file->bytes, a->file->size));
    for (size_t i = 0; i < zip->count; i++) {
        a->entry = &zip->entries[i];
        if (fxp_find_entry(zip, "", a->entry->name) != a->entry) abort();
        if (protect(a->ctx, read_entry, a) > FXP_INVALID || protect(a->ctx, open_nested, a) > FXP_INVALID)
            abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fxp_file file = {"fuzzed", data, size};
    attempt a = {.ctx = fxp_context_new(NULL), .file = &file};
    if (!a.ctx || protect(a.ctx, read_entries, &a) > FXP_INVALID) abort();
    fxp_context_free(a.ctx);
    if (fxp_has_zip_magic(data, size)) export_and_round_trip(&file, NULL);
    return 0;
}
