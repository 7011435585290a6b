/* Element types, and PyTorch's rules for promoting them. */
#ifndef FXP_GRAPH_DTYPE_H
#define FXP_GRAPH_DTYPE_H

#include "fxport.h"

/* X(enumerator, abbreviation, name in torch, bytes, category, number in PyTorch's record or 0) */
#define FXP_DTYPES(X)                                                                                        \
    X(BOOL, "b8", "bool", 1, BOOL, 12)                                                                       \
    X(U8, "u8", "uint8", 1, INT, 1)                                                                          \
    X(I8, "i8", "int8", 1, INT, 2)                                                                           \
    X(I16, "i16", "int16", 2, INT, 3)                                                                        \
    X(I32, "i32", "int32", 4, INT, 4)                                                                        \
    X(I64, "i64", "int64", 8, INT, 5)                                                                        \
    X(U16, "u16", "uint16", 2, INT, 28)                                                                      \
    X(U32, "u32", "uint32", 4, INT, 34)                                                                      \
    X(U64, "u64", "uint64", 8, INT, 35)                                                                      \
    X(F16, "f16", "float16", 2, FLOAT, 6)                                                                    \
    X(BF16, "bf16", "bfloat16", 2, FLOAT, 13)                                                                \
    X(F32, "f32", "float32", 4, FLOAT, 7)                                                                    \
    X(F64, "f64", "float64", 8, FLOAT, 8)                                                                    \
    X(C32, "c32", "complex32", 4, COMPLEX, 9)                                                                \
    X(C64, "c64", "complex64", 8, COMPLEX, 10)                                                               \
    X(C128, "c128", "complex128", 16, COMPLEX, 11)                                                           \
    X(F8E4M3FN, "f8e4m3fn", "float8_e4m3fn", 1, FLOAT, 29)                                                   \
    X(F8E5M2, "f8e5m2", "float8_e5m2", 1, FLOAT, 30)                                                         \
    X(F8E4M3FNUZ, "f8e4m3fnuz", "float8_e4m3fnuz", 1, FLOAT, 31)                                             \
    X(F8E5M2FNUZ, "f8e5m2fnuz", "float8_e5m2fnuz", 1, FLOAT, 32)                                             \
    X(F8E8M0FNU, "f8e8m0fnu", "float8_e8m0fnu", 1, FLOAT, 33)                                                \
    X(F4E2M1FNX2, "f4e2m1fnx2", "float4_e2m1fn_x2", 1, FLOAT, 0)                                             \
    X(BITS8, "b8x1", "bits8", 1, BITS, 0)                                                                    \
    X(BITS16, "b16x1", "bits16", 2, BITS, 0)

typedef enum fxp_dtype {
    FXP_NO_DTYPE,
#define FXP_DTYPE_ENUMERATOR(id, ...) FXP_##id,
    FXP_DTYPES(FXP_DTYPE_ENUMERATOR)
#undef FXP_DTYPE_ENUMERATOR
        FXP_DTYPE_COUNT
} fxp_dtype;

/* In the order of promotion. */
typedef enum fxp_category {
    FXP_CATEGORY_BOOL,
    FXP_CATEGORY_INT,
    FXP_CATEGORY_FLOAT,
    FXP_CATEGORY_COMPLEX,
    FXP_CATEGORY_BITS
} fxp_category;

typedef struct fxp_dtype_info {
    char abbreviation[12], name[20];
    uint8_t bytes, torch_number;
    fxp_category category;
} fxp_dtype_info;

const fxp_dtype_info *fxp_dtype_info_of(fxp_dtype dtype);
/* "f32" */
static inline const char *fxp_dtype_text(fxp_dtype dtype) { return fxp_dtype_info_of(dtype)->abbreviation; }
static inline fxp_category fxp_category_of(fxp_dtype dtype) { return fxp_dtype_info_of(dtype)->category; }

/* These give FXP_NO_DTYPE where there is none. Names come without "torch.", and include "long" and the like.
 */
fxp_dtype fxp_dtype_by_abbreviation(const char *text, size_t length);
fxp_dtype fxp_dtype_by_name(const char *text, size_t length);
fxp_dtype fxp_dtype_by_torch_number(int64_t number);
/* torch.promote_types */
fxp_dtype fxp_promote_types(fxp_dtype a, fxp_dtype b);
fxp_dtype fxp_complex_dtype(fxp_dtype real);

/* The dtype of a complex dtype's parts; any other dtype is its own. */
fxp_dtype fxp_real_dtype(fxp_dtype dtype);
/* torch.can_cast */
bool fxp_can_cast(fxp_dtype from, fxp_dtype to);

#endif
