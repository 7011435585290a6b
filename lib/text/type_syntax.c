#include "text/type_syntax.h"

#include "base/limits.h"
#include "sym/size_syntax.h"

#define DYNAMIC_SIZE_HELP "give a size that varies a name, such as n, and list it under dims"

const fxp_expr *fxp_scan_size(fxp_scanner *sc) {
    fxp_scan_peek(sc);
    fxp_size_reader reader = {.sym = sc->program->sym, .in = {sc->at, sc->end}};
    const fxp_expr *size = fxp_read_size(&reader);
    bool tolerated = reader.unmodelled && sc->unmodelled;
    if (tolerated || !reader.unmodelled) sc->at = reader.in.at;
    if (size) return size;
    if (tolerated) {
        *sc->unmodelled = true;
        return reader.sym->one;
    }
    bool blank = fxp_span_starts(sc->at, sc->end, "?") || fxp_span_starts_word(sc->at, sc->end, "None");
    if (reader.past_limit)
        fxp_error(sc->ctx, FXP_LIMIT, fxp_scan_place(sc), "%s", reader.problem);
    else
        fxp_scan_fail(sc, blank ? "write a number, or " DYNAMIC_SIZE_HELP : NULL, "%s", reader.problem);
    return NULL;
}

static const fxp_expr *scan_integer(fxp_scanner *sc, bool may_be_negative) {
    fxp_scan_peek(sc);
    const char *start = sc->at;
    const fxp_expr *size = fxp_scan_size(sc);
    if (!size || (size->sort == FXP_SORT_INT && (may_be_negative || !fxp_is_int(size) || size->value >= 0)))
        return size;
    int length = (int)(sc->at - start);
    sc->at = start;
    if (size->sort == FXP_SORT_INT)
        fxp_scan_fail(sc, DYNAMIC_SIZE_HELP, "the size %.*s is negative", length, start);
    else
        fxp_scan_fail(sc, fxp_span_find(start, start + length, "/") ? "divide with //" : NULL,
                      "the size %.*s is not an integer", length, start);
    return NULL;
}

/* shape = "[" (size ("," size)*)? "]" */
static const fxp_expr **scan_shape(fxp_scanner *sc, bool of_strides, int *rank) {
    const fxp_expr *sizes[FXP_MAX_RANK];
    size_t count = 0;
    if (!fxp_scan_expect(sc, '[')) return NULL;
    while (fxp_scan_more(sc, ']', &count)) {
        if (count > FXP_MAX_RANK) {
            fxp_error(sc->ctx, FXP_LIMIT, fxp_scan_place(sc), "a tensor has more than %d axes", FXP_MAX_RANK);
            return NULL;
        }
        sizes[count - 1] = scan_integer(sc, of_strides);
        if (!sizes[count - 1]) return NULL;
    }
    if (count == FXP_SCAN_FAULT) return NULL;
    *rank = (int)count;
    return fxp_copy(sc->ctx, sizes, count, sizeof(const fxp_expr *));
}

const char *fxp_device_end(const char *at, const char *end) {
    static const char kinds[][16] = {"cpu", "cuda", "meta", "mps",  "xpu",  "xla",          "hpu",
                                     "hip", "ipu",  "mtia", "maia", "lazy", "vulkan",       "ve",
                                     "npu", "mlu",  "musa", "tpu",  "fpga", "privateuseone"};
    const char *stop = fxp_name_end(at, end);
    size_t kind = 0;
    while (stop > at && kind < FXP_COUNT(kinds) && !fxp_span_is(at, stop, kinds[kind])) kind++;
    if (stop == at || kind == FXP_COUNT(kinds)) return at;
    return end - stop > 1 && *stop == ':' && fxp_is_digit(stop[1]) ? fxp_digits_end(stop + 1, end) : stop;
}

/* trait = device | "device(" string ")" | "offset(" size ")" | "contiguous" | "requires_grad" */
static bool scan_trait(fxp_scanner *sc, fxp_type *tensor) {
    const char *device_end = fxp_device_end(sc->at, sc->end);
    if (device_end > sc->at) {
        tensor->device = fxp_scan_until(sc, device_end);
    } else if (fxp_scan_word(sc, "device")) {
        tensor->device = fxp_scan_expect(sc, '(') ? fxp_scan_string(sc) : NULL;
        return tensor->device && fxp_scan_expect(sc, ')');
    } else if (fxp_scan_word(sc, "offset")) {
        tensor->storage_offset = fxp_scan_expect(sc, '(') ? scan_integer(sc, true) : NULL;
        return tensor->storage_offset && fxp_scan_expect(sc, ')');
    } else if (fxp_scan_word(sc, "contiguous")) {
        tensor->contiguous = true;
    } else if (fxp_scan_word(sc, "requires_grad")) {
        tensor->requires_grad = true;
    } else {
        return fxp_scan_expected(sc, "a device, offset(N), contiguous or requires_grad");
    }
    return true;
}

/* Node form follows a type with [num_users=1]. */
static bool sees_strides(const fxp_scanner *sc) {
    return fxp_span_starts(sc->at, sc->end, "[") && !fxp_span_starts(sc->at, sc->end, "[num_users=");
}

/* tensor = dtype shape strides? trait* */
static const fxp_type *scan_tensor(fxp_scanner *sc, fxp_dtype dtype) {
    fxp_type *tensor = fxp_new_type(sc->ctx, FXP_TYPE_TENSOR);
    tensor->dtype = dtype;
    tensor->sizes = scan_shape(sc, false, &tensor->rank);
    if (!tensor->sizes) return NULL;
    if (sees_strides(sc)) {
        int count = 0;
        tensor->strides = scan_shape(sc, true, &count);
        if (!tensor->strides) return NULL;
        if (count != tensor->rank) {
            fxp_scan_fail(sc, NULL, "the type has %d sizes and %d strides", tensor->rank, count);
            return NULL;
        }
    }
    while (fxp_starts_name(fxp_scan_peek(sc)))
        if (!scan_trait(sc, tensor)) return NULL;
    return tensor;
}

/* tuple = "(" (type ("," type)* ","?)? ")" */
static const fxp_type *scan_tuple(fxp_scanner *sc) {
    FXP_VEC(const fxp_type *) items = {0};
    size_t count = 0;
    while (fxp_scan_more(sc, ')', &count)) {
        if (count > FXP_MAX_RESULTS) {
            fxp_error(sc->ctx, FXP_LIMIT, fxp_scan_place(sc), "a tuple has more than %d types",
                      FXP_MAX_RESULTS);
            return NULL;
        }
        const fxp_type *item = fxp_scan_check_depth(sc, sc->depth) ? fxp_scan_type(sc) : NULL;
        if (!item) return NULL;
        FXP_PUSH(sc->ctx, items, item);
    }
    if (count == FXP_SCAN_FAULT) return NULL;
    fxp_type *tuple = fxp_new_type(sc->ctx, FXP_TYPE_TUPLE);
    tuple->items = items.items;
    tuple->count = items.count;
    return tuple;
}

static void report_unknown_dtype(fxp_scanner *sc, const char *end) {
    const char *name = fxp_span_starts(sc->at, end, "torch.") ? sc->at + strlen("torch.") : sc->at;
    fxp_dtype named = fxp_dtype_by_name(name, (size_t)(end - name));
    fxp_suggestion suggestion = {.wanted = fxp_intern(sc->ctx, sc->at, (size_t)(end - sc->at))};
    for (fxp_dtype dtype = FXP_BOOL; dtype < FXP_DTYPE_COUNT; dtype++)
        fxp_consider(&suggestion, fxp_dtype_text(dtype));
    const char *meant = named ? fxp_dtype_text(named) : suggestion.best;
    fxp_scan_fail(
        sc,
        meant && end < sc->end && *end == '['
            ? fxp_format(sc->ctx, "did you mean '%s'?", meant)
            : "write a tensor as f32[n, 4], with a dtype such as f16, bf16, i64 or b8, and a number as "
              "Sym(n)",
        "'%s' is not a type", suggestion.wanted);
}

/* PyTorch wraps the type of a tensor subclass in the name of the class. */
static bool is_subclass(const fxp_scanner *sc, const char *end) {
    return fxp_span_starts(end, sc->end, "(") &&
           (fxp_span_ends(sc->at, end, "Tensor") || fxp_span_ends(sc->at, end, "Parameter"));
}

/* type = tensor | "Sym(" size ")" | tuple | "None" | "Opaque" | "Graph" | subclass "(" type ")" */
const fxp_type *fxp_scan_type(fxp_scanner *sc) {
    if (fxp_scan_char(sc, '(')) return scan_tuple(sc);
    const char *end = fxp_dotted_name_end(sc->at, sc->end);
    fxp_dtype dtype = fxp_dtype_by_abbreviation(sc->at, (size_t)(end - sc->at));
    if (dtype) {
        sc->at = end;
        return scan_tensor(sc, dtype);
    }
    if (fxp_scan_word(sc, "Sym")) {
        const fxp_expr *value = fxp_scan_expect(sc, '(') ? fxp_scan_size(sc) : NULL;
        return value && fxp_scan_expect(sc, ')') ? fxp_new_sym(sc->ctx, value) : NULL;
    }
    if (fxp_scan_word(sc, "None")) return fxp_new_type(sc->ctx, FXP_TYPE_NONE);
    if (fxp_scan_word(sc, "Opaque")) return fxp_new_type(sc->ctx, FXP_TYPE_OPAQUE);
    if (fxp_scan_word(sc, "Graph")) return fxp_new_type(sc->ctx, FXP_TYPE_GRAPH);
    if (is_subclass(sc, end)) {
        sc->at = end;
        const fxp_type *inner =
            fxp_scan_char(sc, '(') && fxp_scan_check_depth(sc, sc->depth) ? fxp_scan_type(sc) : NULL;
        return inner && fxp_scan_expect(sc, ')') ? inner : NULL;
    }
    if (end > sc->at)
        report_unknown_dtype(sc, end);
    else
        fxp_scan_expected(sc, "a type such as f32[n, 4]");
    return NULL;
}

bool fxp_scan_sees_type(fxp_scanner *sc) {
    static const char plain[][8] = {"Tensor", "int", "float", "bool", "str", "SymInt"};
    static const char generic[][16] = {"typing", "List[", "list[", "Tuple[", "tuple[", "Optional["};
    fxp_scan_peek(sc);
    const char *end = fxp_dotted_name_end(sc->at, sc->end);
    for (size_t i = 0; i < FXP_COUNT(generic); i++)
        if (fxp_span_starts(sc->at, sc->end, generic[i])) return false;
    if (fxp_span_starts(end, sc->end, "[") && !fxp_span_starts(end, sc->end, "[num_users=")) return true;
    for (size_t i = 0; i < FXP_COUNT(plain); i++)
        if (fxp_span_is(sc->at, end, plain[i])) return false;
    return !fxp_span_starts(sc->at, end, "torch.");
}

void fxp_collect_stated_symbols(fxp_context *ctx, const fxp_type *type, fxp_exprs *symbols) {
    if (!type) return;
    if (type->kind != FXP_TYPE_TUPLE) fxp_collect_type_symbols(ctx, type, symbols);
    for (int i = 0; type->strides && i < type->rank; i++) fxp_collect_symbols(ctx, type->strides[i], symbols);
    if (type->storage_offset) fxp_collect_symbols(ctx, type->storage_offset, symbols);
    for (size_t i = 0; i < type->count; i++) fxp_collect_stated_symbols(ctx, type->items[i], symbols);
}

static void put_device(fxp_buffer *out, const char *device) {
    const char *end = device + strlen(device);
    if (*device && fxp_device_end(device, end) == end) {
        fxp_put(out, device);
        return;
    }
    fxp_put(out, " device(");
    fxp_put_quoted(out, device);
    fxp_put_char(out, ')');
}

static void put_traits(fxp_buffer *out, const fxp_type *tensor) {
    for (int i = 0; tensor->strides && i < tensor->rank; i++) {
        fxp_put(out, i ? ", " : "[");
        fxp_put_expr(out, tensor->strides[i]);
    }
    if (tensor->strides && tensor->rank) fxp_put_char(out, ']');
    if (tensor->device) put_device(out, tensor->device);
    if (tensor->storage_offset) {
        fxp_put(out, " offset(");
        fxp_put_expr(out, tensor->storage_offset);
        fxp_put_char(out, ')');
    }
    if (tensor->contiguous) fxp_put(out, " contiguous");
    if (tensor->requires_grad) fxp_put(out, " requires_grad");
}

void fxp_put_full_type(fxp_buffer *out, const fxp_type *type) {
    if (type->kind != FXP_TYPE_TUPLE) {
        fxp_put_type(out, type);
        if (type->kind == FXP_TYPE_TENSOR) put_traits(out, type);
        return;
    }
    fxp_put_char(out, '(');
    for (size_t i = 0; i < type->count; i++) {
        if (i) fxp_put(out, ", ");
        fxp_put_full_type(out, type->items[i]);
    }
    fxp_put(out, type->count == 1 ? ",)" : ")");
}
