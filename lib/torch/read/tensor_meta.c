#include "torch/read/tensor_meta.h"

#include <inttypes.h>
#include <string.h>

#include "graph/enumerators.h"

enum { LAST_DEVICE_INDEX = 32767 };

static _Noreturn void fail_unknown(fxp_json_reader *json, const char *what, int64_t number) {
    json->met_unknown = true;
    fxp_json_fail(json, "%" PRId64 " is not the number of a %s", number, what);
}

fxp_arg fxp_read_torch_int(fxp_json_reader *json) {
    char first = fxp_json_peek(json);
    if (first == 't' || first == 'f') return (fxp_arg){.kind = FXP_ARG_BOOL, .integer = fxp_json_bool(json)};
    return (fxp_arg){.kind = FXP_ARG_INT, .integer = fxp_json_int(json)};
}

fxp_dtype fxp_read_torch_dtype(fxp_json_reader *json) {
    int64_t number = fxp_json_int(json);
    fxp_dtype dtype = fxp_dtype_by_torch_number(number);
    if (dtype == FXP_NO_DTYPE) fail_unknown(json, "dtype", number);
    return dtype;
}

const char *fxp_torch_enumerator(fxp_json_reader *json, fxp_arg_kind kind, int64_t number) {
    const char *name = fxp_enumerator_name(kind, number);
    if (!name) fail_unknown(json, kind == FXP_ARG_LAYOUT ? "layout" : "memory format", number);
    return fxp_name(json->ctx, name);
}

/* device = {"type": string, "index"?: int | null} */
const char *fxp_read_torch_device(fxp_json_reader *json) {
    static const fxp_json_shape shape = {"a device", 1, {"type", "index"}};
    const char *type = "";
    int64_t index = -1;
    for (fxp_json_object object = {.shape = &shape}; fxp_json_field(json, &object);) {
        if (object.field == 0)
            type = fxp_json_string(json);
        else if (!fxp_json_accept_null(json))
            index = fxp_json_int(json);
    }
    const char *at = type;
    while ((*at >= 'a' && *at <= 'z') || *at == '_' || (at > type && *at >= '0' && *at <= '9')) at++;
    if (*at || at == type) fxp_json_fail(json, "\"%.60s\" is not a kind of device", type);
    if (index < -1 || index > LAST_DEVICE_INDEX) fail_unknown(json, "device", index);
    return index < 0 ? type : fxp_name(json->ctx, fxp_format(json->ctx, "%s:%" PRId64, type, index));
}

enum { AS_INT, AS_EXPR, AS_BOOL, AS_FLOAT };
static const fxp_json_shape size_shape = {"a size", 0, {"as_int", "as_expr", "as_bool", "as_float"}};

/* Only an integer hint is of use, and only one within 64 bits. */
static fxp_arg read_hint(fxp_json_reader *json) {
    fxp_arg hint = {.kind = FXP_ARG_NONE};
    if (fxp_json_accept_null(json)) return hint;
    if (fxp_json_begin_union(json, &size_shape) == AS_INT && strchr("-0123456789", fxp_json_peek(json))) {
        fxp_json_number number = fxp_json_any_number(json);
        if (number.is_integer) hint = (fxp_arg){.kind = FXP_ARG_INT, .integer = number.integer};
    } else {
        fxp_json_skip(json);
    }
    fxp_json_end_union(json);
    return hint;
}

/* expression = string | {"expr_str": string, "hint"?: size | null} */
static void read_expression(fxp_json_reader *json, fxp_torch_size *size) {
    static const fxp_json_shape shape = {"a size expression", 1, {"expr_str", "hint"}};
    if (fxp_json_peek(json) == '"') {
        size->text = fxp_json_string(json);
        return;
    }
    for (fxp_json_object object = {.shape = &shape}; fxp_json_field(json, &object);) {
        if (object.field == 0)
            size->text = fxp_json_string(json);
        else
            size->value = read_hint(json);
    }
}

/* size = {"as_int": int} | {"as_expr": expression} | {"as_bool": bool} | {"as_float": float} */
void fxp_read_torch_size(fxp_json_reader *json, fxp_torch_size *size) {
    *size = (fxp_torch_size){0};
    switch (fxp_json_begin_union(json, &size_shape)) {
    case AS_EXPR: read_expression(json, size); break;
    case AS_FLOAT: size->value = (fxp_arg){.kind = FXP_ARG_FLOAT, .real = fxp_json_float(json)}; break;
    default: size->value = fxp_read_torch_int(json);
    }
    fxp_json_end_union(json);
}

static void read_integer_size(fxp_json_reader *json, fxp_torch_size *size) {
    fxp_read_torch_size(json, size);
    if (!size->text && size->value.kind != FXP_ARG_INT)
        fxp_json_fail(json, "a tensor's size, stride or offset is not an integer");
}

static int read_sizes(fxp_json_reader *json, fxp_torch_size *sizes) {
    size_t count = 0;
    for (; fxp_json_item(json, count); count++) {
        if (count == FXP_MAX_RANK)
            fxp_fatal(json->ctx, FXP_LIMIT, FXP_NOWHERE, "%s: a tensor has more than %d dimensions",
                      json->name, FXP_MAX_RANK);
        read_integer_size(json, &sizes[count]);
    }
    return (int)count;
}

void fxp_read_tensor_meta(fxp_json_reader *json, fxp_tensor_meta *meta) {
    enum { DTYPE, SIZES, REQUIRES_GRAD, DEVICE, STRIDES, STORAGE_OFFSET, LAYOUT };
    static const fxp_json_shape shape = {
        "a tensor's description",
        7,
        {"dtype", "sizes", "requires_grad", "device", "strides", "storage_offset", "layout"}};
    int64_t layout = FXP_STRIDED;
    meta->rank = meta->stride_count = 0;
    for (fxp_json_object object = {.shape = &shape}; fxp_json_field(json, &object);) {
        switch (object.field) {
        case DTYPE: meta->dtype = fxp_read_torch_dtype(json); break;
        case SIZES: meta->rank = read_sizes(json, meta->sizes); break;
        case REQUIRES_GRAD: meta->requires_grad = fxp_json_bool(json); break;
        case DEVICE: meta->device = fxp_read_torch_device(json); break;
        case STRIDES: meta->stride_count = read_sizes(json, meta->strides); break;
        case STORAGE_OFFSET: read_integer_size(json, &meta->offset); break;
        default: layout = fxp_json_int(json);
        }
    }
    meta->layout = layout == FXP_STRIDED ? NULL : fxp_torch_enumerator(json, FXP_ARG_LAYOUT, layout);
    if (!meta->layout && meta->stride_count != meta->rank)
        fxp_json_fail(json, "a tensor has %d sizes and %d strides", meta->rank, meta->stride_count);
}
