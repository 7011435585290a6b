#include "graph/dtype.h"

#include <float.h>
#include <string.h>

#include "base/context.h"

_Static_assert(FXP_DTYPE_COUNT < 32, "a set of dtypes is an int");

static const fxp_dtype_info table[FXP_DTYPE_COUNT] = {
#define ROW(id, abbreviation, name, bytes, category, torch_number, wire, ...)                                \
    [FXP_##id] = {abbreviation, name, bytes, FXP_CATEGORY_##category, torch_number, __VA_ARGS__},
    ROW(NO_DTYPE, "?", "?", 0, BITS, 0, 0, "", "", 0) FXP_DTYPES(ROW)
#undef ROW
};

const fxp_dtype_info *fxp_dtype_info_of(fxp_dtype dtype) { return &table[dtype]; }

static bool spells(const char *word, const char *text, size_t length) {
    return length && strlen(word) == length && memcmp(word, text, length) == 0;
}

/* `column` is the offset of a spelling in a row. */
static fxp_dtype spelled(size_t column, const char *text, size_t length) {
    for (fxp_dtype dtype = FXP_BOOL; dtype < FXP_DTYPE_COUNT; dtype++)
        if (spells((const char *)&table[dtype] + column, text, length)) return dtype;
    return FXP_NO_DTYPE;
}

fxp_dtype fxp_dtype_by_abbreviation(const char *text, size_t length) {
    return spelled(offsetof(fxp_dtype_info, abbreviation), text, length);
}

fxp_dtype fxp_dtype_by_safetensors(const char *name) {
    return spelled(offsetof(fxp_dtype_info, safetensors), name, strlen(name));
}

fxp_dtype fxp_dtype_by_storage(const char *name) {
    return spelled(offsetof(fxp_dtype_info, storage), name, strlen(name));
}

fxp_dtype fxp_dtype_by_name(const char *text, size_t length) {
    static const struct {
        char name[8];
        fxp_dtype dtype;
    } aliases[] = {{"short", FXP_I16}, {"int", FXP_I32},    {"long", FXP_I64},
                   {"half", FXP_F16},  {"float", FXP_F32},  {"double", FXP_F64},
                   {"chalf", FXP_C32}, {"cfloat", FXP_C64}, {"cdouble", FXP_C128}};
    const fxp_dtype named = spelled(offsetof(fxp_dtype_info, name), text, length);
    for (size_t i = 0; !named && i < FXP_COUNT(aliases); i++)
        if (spells(aliases[i].name, text, length)) return aliases[i].dtype;
    return named;
}

fxp_dtype fxp_dtype_by_torch_number(int64_t number) {
    for (fxp_dtype dtype = FXP_BOOL; number && dtype < FXP_DTYPE_COUNT; dtype++)
        if (table[dtype].torch_number == number) return dtype;
    return FXP_NO_DTYPE;
}

fxp_dtype fxp_real_dtype(fxp_dtype dtype) {
    return dtype == FXP_C32 ? FXP_F16 : dtype == FXP_C64 ? FXP_F32 : dtype == FXP_C128 ? FXP_F64 : dtype;
}

fxp_dtype fxp_complex_dtype(fxp_dtype real) {
    switch (fxp_real_dtype(real)) {
    case FXP_F16: return FXP_C32;
    case FXP_BF16:
    case FXP_F32: return FXP_C64;
    case FXP_F64: return FXP_C128;
    default: return FXP_NO_DTYPE;
    }
}

static bool never_promotes(fxp_dtype dtype) {
    return table[dtype].category == FXP_CATEGORY_BITS || fxp_dtype_is_in(dtype, FXP_KERNEL_BYTE_FLOAT);
}

fxp_dtype fxp_promote_types(fxp_dtype a, fxp_dtype b) {
    if (a == b) return a;
    if (never_promotes(a) || never_promotes(b)) return FXP_NO_DTYPE;
    if (table[a].category < table[b].category) return fxp_promote_types(b, a);
    if (fxp_dtype_is_in(a, FXP_KERNEL_WIDE) || fxp_dtype_is_in(b, FXP_KERNEL_WIDE))
        return table[a].category == FXP_CATEGORY_FLOAT ? a : FXP_NO_DTYPE;
    if (table[a].category == FXP_CATEGORY_COMPLEX)
        return fxp_complex_dtype(fxp_promote_types(fxp_real_dtype(a), fxp_real_dtype(b)));
    if (table[a].category != table[b].category) return a;
    if (table[a].bytes != table[b].bytes) return table[a].bytes > table[b].bytes ? a : b;
    return table[a].category == FXP_CATEGORY_FLOAT ? FXP_F32 : FXP_I16; /* f16 with bf16, u8 with i8 */
}

bool fxp_can_cast(fxp_dtype from, fxp_dtype to) { return table[from].category <= table[to].category; }
