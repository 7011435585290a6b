/* The protobuf records, behind right checksums. An input is proto/model.pb and, after "<weights>" if it has
 * that, proto/weights.pb. */
#include "../protect.h"
#include "archive_round_trip.h"
#include "base/characters.h"
#include "proto/record.h"

#define SEPARATOR "<weights>"

enum { STORAGES = 4, STORAGE_BYTES = 64 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

/* An insertion breaks the length of every message around it, so most changes only nudge an index or a kind.
 */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    if (!size || rand_r(&seed) % 4 == 0) return LLVMFuzzerMutate(data, size, max_size);
    uint8_t *cell = &data[(size_t)rand_r(&seed) % size];
    int change = rand_r(&seed) % 32;
    *cell = (uint8_t)(change < 16 ? change : *cell + change % 5 - 2);
    return size;
}

typedef struct packing {
    fxp_context *ctx;
    const char *start, *end;
    printed_text archive;
} packing;

static void pack(void *state) {
    static const char zeros[STORAGE_BYTES];
    packing *p = state;
    fxp_zip_writer *writer = fxp_new_zip_writer(p->ctx, &(fxp_sink){append_text, &p->archive}, "model/");
    const char *split = fxp_span_find(p->start, p->end, SEPARATOR),
               *list = split ? split + strlen(SEPARATOR) : p->end;
    fxp_add_entry(writer, FXP_RECORD_ENTRY, p->start, (size_t)((split ? split : p->end) - p->start));
    fxp_add_entry(writer, FXP_WEIGHT_LIST_ENTRY, list, (size_t)(p->end - list));
    for (int i = 0; i < STORAGES; i++)
        fxp_add_entry(writer, fxp_format(p->ctx, "data/weights/weight_%d", i), zeros, sizeof zeros);
    fxp_finish_zip(writer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    packing p = {.ctx = fxp_context_new(NULL), .start = (const char *)data, .end = (const char *)data + size};
    if (!p.ctx || protect(p.ctx, pack, &p) != FXP_OK) abort();
    fxp_context_free(p.ctx);
    export_and_round_trip(&(fxp_file){"fuzzed", p.archive.bytes, p.archive.size}, NULL);
    free(p.archive.bytes);
    return 0;
}
