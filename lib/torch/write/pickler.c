#include "torch/write/pickler.h"

#include <stdlib.h>
#include <string.h>

typedef struct storage_file storage_file;
struct storage_file {
    size_t number;
    const storage_file *next; /* for the same storage */
};

size_t fxp_storage_file(fxp_context *ctx, fxp_storage_files *files, const fxp_weight *weight) {
    const storage_file *first = weight->storage ? fxp_map_get(&files->by_storage, weight->storage) : NULL;
    for (const storage_file *file = first; file; file = file->next) {
        const fxp_weight *user = files->first_users.items[file->number];
        if (user->dtype == weight->dtype && user->device == weight->device) return file->number;
    }
    storage_file added = {files->first_users.count, first};
    if (weight->storage)
        fxp_map_set(ctx, &files->by_storage, weight->storage, fxp_copy(ctx, &added, 1, sizeof added));
    FXP_PUSH(ctx, files->first_users, weight);
    return added.number;
}

bool fxp_loads_as_meta(const fxp_weight *weight) {
    return !fxp_has_values(weight) || (weight->device && strcmp(weight->device, "meta") == 0);
}

bool fxp_loads_with_grad(const fxp_weight *weight) {
    fxp_category category = fxp_category_of(weight->dtype);
    return weight->requires_grad && (category == FXP_CATEGORY_FLOAT || category == FXP_CATEGORY_COMPLEX);
}

/* Opcodes of protocol 2. */
#define PROTOCOL "\x80\x02"
#define MARK "("
#define TUPLE "t"
#define CALL "R"
#define PERSISTENT_ID "Q"
#define NO_HOOKS "ccollections\nOrderedDict\n)" CALL
#define REMEMBER "r"
#define RECALL "j"
#define STOP "."

fxp_pickler fxp_new_pickler(fxp_context *ctx) {
    fxp_pickler p = {.out = {.ctx = ctx}};
    fxp_put(&p.out, PROTOCOL);
    return p;
}

void fxp_pickle_begin(fxp_pickler *p, fxp_pytree_kind kind) {
    fxp_put(&p->out, kind == FXP_PY_TUPLE ? MARK : kind == FXP_PY_LIST ? "]" MARK : "}" MARK);
}

void fxp_pickle_end(fxp_pickler *p, fxp_pytree_kind kind) {
    fxp_put(&p->out, kind == FXP_PY_TUPLE ? TUPLE : kind == FXP_PY_LIST ? "e" : "u");
}

static void put_little_endian(fxp_pickler *p, uint64_t value, int bytes) {
    for (int i = 0; i < bytes; i++) fxp_put_char(&p->out, (char)(value >> 8 * i & 0xFF));
}

void fxp_pickle_string(fxp_pickler *p, const char *text) {
    fxp_put_char(&p->out, 'X');
    put_little_endian(p, strlen(text), 4);
    fxp_put(&p->out, text);
}

static void put_int(fxp_pickler *p, int64_t value) {
    bool small = value >= INT32_MIN && value <= INT32_MAX;
    fxp_put(&p->out, small ? "J" : "\x8a\x08");
    put_little_endian(p, (uint64_t)value, small ? 4 : 8);
}

static void put_bool(fxp_pickler *p, bool value) { fxp_put(&p->out, value ? "\x88" : "\x89"); }

static void put_float(fxp_pickler *p, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    fxp_put_char(&p->out, 'G');
    put_little_endian(p, __builtin_bswap64(bits), 8);
}

void fxp_pickle_literal(fxp_pickler *p, const fxp_arg *literal) {
    switch (literal->kind) {
    case FXP_ARG_BOOL: put_bool(p, literal->integer != 0); break;
    case FXP_ARG_INT: put_int(p, literal->integer); break;
    case FXP_ARG_UINT64: /* a ninth byte keeps it positive */
        fxp_put(&p->out, "\x8a\x09");
        put_little_endian(p, strtoull(literal->text, NULL, 10), 8);
        fxp_put_char(&p->out, 0);
        break;
    case FXP_ARG_FLOAT: put_float(p, literal->real); break;
    case FXP_ARG_STRING: fxp_pickle_string(p, literal->text); break;
    default: fxp_put_char(&p->out, 'N');
    }
}

static void put_global(fxp_pickler *p, const char *module, const char *name) {
    fxp_putf(&p->out, "c%s\n%s\n", module, name);
}

static void put_ints(fxp_pickler *p, const int64_t *values, int count) {
    fxp_put(&p->out, MARK);
    for (int i = 0; i < count; i++) put_int(p, values[i]);
    fxp_put(&p->out, TUPLE);
}

/* NULL for a dtype that is newer than typed storages. */
static const char *storage_class(fxp_dtype dtype) {
    const char *name = fxp_dtype_info_of(dtype)->storage;
    return *name ? name : NULL;
}

/* ("storage", class, key, location, elements) */
static void put_storage(fxp_pickler *p, const fxp_weight *weight) {
    const char *typed = storage_class(weight->dtype);
    uint64_t bytes = weight->storage ? weight->storage->size : 0;
    fxp_put(&p->out, MARK);
    fxp_pickle_string(p, "storage");
    put_global(p, typed ? "torch" : "torch.storage", typed ? typed : "UntypedStorage");
    fxp_pickle_string(p, fxp_format(p->out.ctx, "%zu", fxp_storage_file(p->out.ctx, &p->files, weight)));
    fxp_pickle_string(p, weight->device ? weight->device : "cpu");
    put_int(p, (int64_t)(typed ? bytes / fxp_dtype_info_of(weight->dtype)->bytes : bytes));
    fxp_put(&p->out, TUPLE PERSISTENT_ID);
}

static void put_flags(fxp_pickler *p, const fxp_weight *weight) {
    const bool flags[] = {weight->conjugated, weight->negated};
    fxp_pickle_begin(p, FXP_PY_DICT);
    for (size_t i = 0; i < FXP_COUNT(flags); i++) {
        if (!flags[i]) continue;
        fxp_pickle_string(p, i ? "neg" : "conj");
        put_bool(p, true);
    }
    fxp_pickle_end(p, FXP_PY_DICT);
}

static void put_plain_tensor(fxp_pickler *p, const fxp_weight *weight, bool requires_grad) {
    bool meta = fxp_loads_as_meta(weight), typed = storage_class(weight->dtype);
    const char *dtype = fxp_dtype_info_of(weight->dtype)->name;
    put_global(p, "torch._utils",
               meta    ? "_rebuild_meta_tensor_no_storage"
               : typed ? "_rebuild_tensor_v2"
                       : "_rebuild_tensor_v3");
    fxp_put(&p->out, MARK);
    if (meta) {
        put_global(p, "torch", dtype);
    } else {
        put_storage(p, weight);
        put_int(p, weight->storage ? weight->offset : 0);
    }
    put_ints(p, weight->sizes, weight->rank);
    put_ints(p, weight->strides, weight->rank);
    put_bool(p, requires_grad);
    if (!meta) fxp_put(&p->out, NO_HOOKS);
    if (!meta && !typed) put_global(p, "torch", dtype);
    if (!meta && (weight->conjugated || weight->negated)) put_flags(p, weight);
    fxp_put(&p->out, TUPLE CALL);
}

void fxp_pickle_tensor(fxp_pickler *p, const fxp_weight *weight) {
    if (!weight->is_parameter) {
        put_plain_tensor(p, weight, fxp_loads_with_grad(weight));
        return;
    }
    put_global(p, "torch._utils", "_rebuild_parameter");
    fxp_put(&p->out, MARK);
    put_plain_tensor(p, weight, false);
    put_bool(p, fxp_loads_with_grad(weight));
    fxp_put(&p->out, NO_HOOKS TUPLE CALL);
}

void fxp_pickle_weight(fxp_pickler *p, const fxp_weight *weight) {
    fxp_context *ctx = p->out.ctx;
    const intptr_t identity[] = {(intptr_t)fxp_view_key(ctx, weight), (intptr_t)weight->object,
                                 (intptr_t)weight->device, weight->is_parameter, weight->requires_grad};
    fxp_map_slot *slot =
        fxp_map_insert(ctx, &p->memo, fxp_intern(ctx, (const char *)identity, sizeof identity));
    bool known = slot->index != 0;
    if (!known) {
        slot->index = p->memo.count;
        fxp_pickle_tensor(p, weight);
    }
    fxp_put(&p->out, known ? RECALL : REMEMBER);
    put_little_endian(p, slot->index - 1, 4);
}

void fxp_write_pickled(fxp_pickler *p, fxp_zip_writer *writer, const char *name) {
    fxp_put(&p->out, STOP);
    fxp_zip_writer *file = fxp_new_nested_zip_writer(writer, name, "archive/");
    fxp_add_entry(file, "data.pkl", p->out.bytes, p->out.length);
    fxp_add_entry(file, "byteorder", "little", strlen("little"));
    for (size_t i = 0; i < p->files.first_users.count; i++) {
        const fxp_storage *storage = p->files.first_users.items[i]->storage;
        const char *entry = fxp_format(p->out.ctx, "data/%zu", i);
        if (storage)
            fxp_copy_storage(file, entry, storage);
        else
            fxp_add_entry(file, entry, "", 0);
    }
    fxp_add_entry(file, "version", "3\n", 2);
    fxp_finish_zip(file);
}
