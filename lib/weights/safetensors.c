/* A safetensors file is the length of a JSON header in 8 bytes, the header, and then the tensors' bytes. */
#include "weights/safetensors.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "encoding/json_read.h"
#include "encoding/zip_format.h"

enum { LENGTH_BYTES = 8 };

typedef struct reader {
    fxp_context *ctx;
    const fxp_input *input;
    fxp_json_reader json;
    fxp_span data; /* all that follows the header */
    fxp_weights weights;
    fxp_map by_name;
    FXP_VEC(fxp_note) aliases;
} reader;

static _Noreturn void bad_tensor(const reader *r, const fxp_weight *weight, const char *what) {
    fxp_fatal(r->ctx, FXP_BAD_WEIGHTS, FXP_NOWHERE, "%s: the tensor '%s' %s", r->input->name, weight->name,
              what);
}

static void open_json(reader *r, uint64_t offset, uint64_t size) {
    if (size > FXP_MAX_WEIGHT_HEADER_BYTES)
        fxp_fatal(r->ctx, FXP_LIMIT, FXP_NOWHERE, "%s has more than %d MiB of JSON", r->input->name,
                  (int)(FXP_MAX_WEIGHT_HEADER_BYTES >> 20));
    char *text = fxp_alloc(r->ctx, (size_t)size + 1, 1);
    fxp_read_input(r->ctx, r->input, offset, text, (size_t)size);
    r->json = fxp_json_of_text(r->ctx, r->input->name, text, (size_t)size);
    r->json.code = FXP_BAD_WEIGHTS;
}

static void add_weight(reader *r, const fxp_weight *weight) {
    if (fxp_map_find(&r->by_name, weight->name)) bad_tensor(r, weight, "is listed twice");
    fxp_weight *copy = fxp_copy(r->ctx, weight, 1, sizeof *weight);
    fxp_map_set(r->ctx, &r->by_name, weight->name, copy);
    FXP_PUSH(r->ctx, r->weights, copy);
}

static int read_counts(reader *r, int64_t *counts, int most) {
    int count = 0;
    for (; fxp_json_item(&r->json, (size_t)count); count++) {
        if (count == most) fxp_json_fail(&r->json, "expected at most %d numbers", most);
        counts[count] = fxp_json_int(&r->json);
        if (counts[count] < 0) fxp_json_fail(&r->json, "a size or offset is negative");
    }
    return count;
}

static const fxp_storage *storage_at(reader *r, const fxp_weight *weight, int64_t begin, int64_t end) {
    if (begin > end) bad_tensor(r, weight, "does not have two offsets in order");
    if ((uint64_t)end > r->data.size)
        bad_tensor(r, weight, "reaches past the end of the file, which may be truncated");
    uint64_t size = (uint64_t)(end - begin);
    if (weight->dtype && fxp_weight_bytes(weight) != size)
        bad_tensor(r, weight,
                   fxp_format(r->ctx, "is %s, but has %" PRIu64 " bytes",
                              fxp_weight_type_text(r->ctx, weight), size));
    fxp_storage storage = {.size = size, .span = {r->input, r->data.offset + (uint64_t)begin, size}};
    return fxp_copy(r->ctx, &storage, 1, sizeof storage);
}

/* tensor = {"dtype": string, "shape": [int*], "data_offsets": [int, int]} */
static void read_tensor(reader *r, const char *name) {
    enum { DTYPE, SHAPE, OFFSETS, FIELDS };
    static const fxp_json_shape shape = {"a tensor", FIELDS, {"dtype", "shape", "data_offsets"}};
    fxp_weight weight = {.name = name};
    int64_t sizes[FXP_MAX_RANK], offsets[] = {0, -1};
    for (fxp_json_object object = {.shape = &shape}; fxp_json_field(&r->json, &object);) {
        if (object.field == DTYPE) weight.dtype = fxp_dtype_by_safetensors(fxp_json_string(&r->json));
        if (object.field == SHAPE) weight.rank = read_counts(r, sizes, FXP_MAX_RANK);
        if (object.field == OFFSETS) (void)read_counts(r, offsets, 2);
    }
    /* Safetensors count 4-bit numbers, and PyTorch counts pairs of them. */
    if (weight.dtype == FXP_F4E2M1FNX2 && weight.rank) sizes[weight.rank - 1] /= 2;
    weight.sizes = fxp_copy(r->ctx, sizes, (size_t)weight.rank, sizeof *sizes);
    weight.strides = fxp_dense_strides(r->ctx, sizes, weight.rank);
    weight.storage = storage_at(r, &weight, offsets[0], offsets[1]);
    add_weight(r, &weight);
}

/* safetensors.torch.save_model stores tied weights once, and notes the other names as "dropped": "kept". */
static void read_metadata(reader *r) {
    if (fxp_json_accept_null(&r->json)) return;
    const char *key;
    for (size_t i = 0; (key = fxp_json_key(&r->json, i)) != NULL; i++) {
        if (fxp_json_peek(&r->json) == '"')
            FXP_PUSH(r->ctx, r->aliases, (fxp_note){key, fxp_json_string(&r->json)});
        else
            fxp_json_skip(&r->json);
    }
}

static void add_aliases(reader *r) {
    for (size_t i = 0; i < r->aliases.count; i++) {
        const fxp_weight *kept = fxp_map_get(&r->by_name, r->aliases.items[i].value);
        if (!kept || fxp_map_find(&r->by_name, r->aliases.items[i].key)) continue;
        fxp_weight alias = *kept;
        alias.name = r->aliases.items[i].key;
        add_weight(r, &alias);
    }
}

static int by_offset(const void *left, const void *right) {
    const fxp_weight *a = *(fxp_weight *const *)left, *b = *(fxp_weight *const *)right;
    fxp_span x = a->storage->span, y = b->storage->span;
    if (x.offset != y.offset) return x.offset < y.offset ? -1 : 1;
    return x.size != y.size ? (x.size < y.size ? -1 : 1) : strcmp(a->name, b->name);
}

static void refuse_overlaps(reader *r) {
    fxp_weight **weights = r->weights.items;
    if (r->weights.count) qsort(weights, r->weights.count, sizeof(fxp_weight *), by_offset);
    uint64_t end = 0;
    for (size_t i = 0; i < r->weights.count; i++) {
        fxp_span span = weights[i]->storage->span;
        if (span.size && span.offset < end) bad_tensor(r, weights[i], "overlaps another");
        if (span.size) end = span.offset + span.size;
    }
}

/* header = {("__metadata__": {string: string} | name: tensor)*} */
static void read_header(reader *r) {
    unsigned char head[LENGTH_BYTES] = {0};
    uint64_t total = r->input->size;
    if (total >= LENGTH_BYTES) fxp_read_input(r->ctx, r->input, 0, head, sizeof head);
    uint64_t length = fxp_little_endian(head, LENGTH_BYTES);
    if (total < LENGTH_BYTES || length > total - LENGTH_BYTES)
        fxp_fatal(r->ctx, FXP_BAD_WEIGHTS, FXP_NOWHERE,
                  "%s is truncated or is not safetensors: it ends within its header", r->input->name);
    r->data = (fxp_span){r->input, LENGTH_BYTES + length, total - LENGTH_BYTES - length};
    open_json(r, LENGTH_BYTES, length);
    const char *key;
    for (size_t i = 0; (key = fxp_json_key(&r->json, i)) != NULL; i++) {
        if (strcmp(key, "__metadata__") == 0)
            read_metadata(r);
        else
            read_tensor(r, key);
    }
    fxp_json_finish(&r->json);
    refuse_overlaps(r);
    add_aliases(r);
}

static reader *open_shard(const reader *index, const char *name, fxp_turns *turns) {
    fxp_context *ctx = index->ctx;
    if (!*name || strpbrk(name, "/\\") || strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
        fxp_fatal(ctx, FXP_BAD_WEIGHTS, FXP_NOWHERE, "%s names the shard '%s', which is not a file beside it",
                  index->input->name, name);
    const char *path = index->input->name, *slash = strrchr(path, '/');
    reader *shard = FXP_NEW(ctx, reader);
    shard->ctx = ctx;
    path =
        slash ? fxp_format(ctx, "%.*s/%s", (int)(slash - path), path, name) : fxp_format(ctx, "./%s", name);
    shard->input = fxp_open_input_in_turn(ctx, path, turns);
    read_header(shard);
    return shard;
}

/* weight_map = {name: file name} */
static void read_weight_map(reader *r) {
    fxp_map shards = {0};
    fxp_turns *turns =
        fxp_new_turns(r->ctx); /* there may be more shards than a process may have files open */
    const char *name;
    for (size_t i = 0; (name = fxp_json_key(&r->json, i)) != NULL; i++) {
        const char *file = fxp_json_string(&r->json);
        if (!fxp_map_get(&shards, file)) fxp_map_set(r->ctx, &shards, file, open_shard(r, file, turns));
        const fxp_weight *weight = fxp_map_get(&((const reader *)fxp_map_get(&shards, file))->by_name, name);
        if (!weight)
            fxp_fatal(r->ctx, FXP_BAD_WEIGHTS, FXP_NOWHERE, "%s puts '%s' in %s, which does not hold it",
                      r->input->name, name, file);
        add_weight(r, weight);
    }
}

/* index = {"weight_map": weight_map, ("metadata": {...})?} */
static void read_index(reader *r) {
    enum { WEIGHT_MAP, METADATA };
    static const fxp_json_shape shape = {"a safetensors index", 1, {"weight_map", "metadata"}};
    if (r->input->memory)
        fxp_fatal(r->ctx, FXP_BAD_WEIGHTS, FXP_NOWHERE,
                  "%s is an index, and its shards can be found only if it is given by its path",
                  r->input->name);
    open_json(r, 0, r->input->size);
    for (fxp_json_object object = {.shape = &shape}; fxp_json_field(&r->json, &object);) {
        if (object.field == WEIGHT_MAP)
            read_weight_map(r);
        else
            read_metadata(r);
    }
    fxp_json_finish(&r->json);
    add_aliases(r);
}

fxp_weights fxp_read_safetensors(fxp_context *ctx, const fxp_input *input) {
    reader r = {.ctx = ctx, .input = input};
    read_header(&r);
    return r.weights;
}

fxp_weights fxp_read_safetensors_index(fxp_context *ctx, const fxp_input *input) {
    reader r = {.ctx = ctx, .input = input};
    read_index(&r);
    return r.weights;
}
