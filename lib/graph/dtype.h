/* Element types, and PyTorch's rules for promoting them. */
#ifndef FXP_GRAPH_DTYPE_H
#define FXP_GRAPH_DTYPE_H

#include "fxport.h"

/* X(enumerator, abbreviation, name in torch, bytes, category, number in PyTorch's record, number in
 * schema/fxport.proto, name in safetensors, typed storage in a pickle, greatest value of a narrow float)
 * What a dtype lacks is 0 or "". */
#define FXP_DTYPES(X)                                                                                        \
    X(BOOL, "b8", "bool", 1, BOOL, 12, 1, "BOOL", "BoolStorage", 0)                                          \
    X(U8, "u8", "uint8", 1, INT, 1, 2, "U8", "ByteStorage", 0)                                               \
    X(I8, "i8", "int8", 1, INT, 2, 6, "I8", "CharStorage", 0)                                                \
    X(I16, "i16", "int16", 2, INT, 3, 7, "I16", "ShortStorage", 0)                                           \
    X(I32, "i32", "int32", 4, INT, 4, 8, "I32", "IntStorage", 0)                                             \
    X(I64, "i64", "int64", 8, INT, 5, 9, "I64", "LongStorage", 0)                                            \
    X(U16, "u16", "uint16", 2, INT, 28, 3, "U16", "", 0)                                                     \
    X(U32, "u32", "uint32", 4, INT, 34, 4, "U32", "", 0)                                                     \
    X(U64, "u64", "uint64", 8, INT, 35, 5, "U64", "", 0)                                                     \
    X(F16, "f16", "float16", 2, FLOAT, 6, 10, "F16", "HalfStorage", 65504)                                   \
    X(BF16, "bf16", "bfloat16", 2, FLOAT, 13, 11, "BF16", "BFloat16Storage", 0x1.fep127)                     \
    X(F32, "f32", "float32", 4, FLOAT, 7, 12, "F32", "FloatStorage", FLT_MAX)                                \
    X(F64, "f64", "float64", 8, FLOAT, 8, 13, "F64", "DoubleStorage", 0)                                     \
    X(C32, "c32", "complex32", 4, COMPLEX, 9, 14, "", "", 0)                                                 \
    X(C64, "c64", "complex64", 8, COMPLEX, 10, 15, "C64", "ComplexFloatStorage", 0)                          \
    X(C128, "c128", "complex128", 16, COMPLEX, 11, 16, "", "ComplexDoubleStorage", 0)                        \
    X(F8E4M3FN, "f8e4m3fn", "float8_e4m3fn", 1, FLOAT, 29, 17, "F8_E4M3", "", 448)                           \
    X(F8E5M2, "f8e5m2", "float8_e5m2", 1, FLOAT, 30, 18, "F8_E5M2", "", 57344)                               \
    X(F8E4M3FNUZ, "f8e4m3fnuz", "float8_e4m3fnuz", 1, FLOAT, 31, 19, "F8_E4M3FNUZ", "", 240)                 \
    X(F8E5M2FNUZ, "f8e5m2fnuz", "float8_e5m2fnuz", 1, FLOAT, 32, 20, "F8_E5M2FNUZ", "", 57344)               \
    X(F8E8M0FNU, "f8e8m0fnu", "float8_e8m0fnu", 1, FLOAT, 33, 21, "F8_E8M0", "", 0)                          \
    X(F4E2M1FNX2, "f4e2m1fnx2", "float4_e2m1fn_x2", 1, FLOAT, 0, 22, "F4", "", 0)                            \
    X(BITS8, "b8x1", "bits8", 1, BITS, 0, 23, "", "", 0)                                                     \
    X(BITS16, "b16x1", "bits16", 2, BITS, 0, 24, "", "", 0)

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

/* Sets of dtypes, such as those that a kernel is built for, as masks of 1 << dtype. */
typedef enum fxp_kernel_dtypes {
    FXP_KERNEL_BOOL = 1 << FXP_BOOL,
    FXP_KERNEL_BYTE = 1 << FXP_U8,
    FXP_KERNEL_LONG = 1 << FXP_I64,
    FXP_KERNEL_INTEGER = FXP_KERNEL_BYTE | 1 << FXP_I8 | 1 << FXP_I16 | 1 << FXP_I32 | FXP_KERNEL_LONG,
    FXP_KERNEL_WIDE = 1 << FXP_U16 | 1 << FXP_U32 | 1 << FXP_U64,
    FXP_KERNEL_UNSIGNED = FXP_KERNEL_BOOL | FXP_KERNEL_BYTE | FXP_KERNEL_WIDE,
    FXP_KERNEL_HALF = 1 << FXP_F16 | 1 << FXP_BF16,
    FXP_KERNEL_FULL = 1 << FXP_F32 | 1 << FXP_F64,
    FXP_KERNEL_FLOAT = FXP_KERNEL_HALF | FXP_KERNEL_FULL,
    FXP_KERNEL_FLOAT8 = 1 << FXP_F8E4M3FN | 1 << FXP_F8E5M2 | 1 << FXP_F8E4M3FNUZ | 1 << FXP_F8E5M2FNUZ,
    FXP_KERNEL_BYTE_FLOAT = FXP_KERNEL_FLOAT8 | 1 << FXP_F8E8M0FNU | 1 << FXP_F4E2M1FNX2,
    FXP_KERNEL_COMPLEX = 1 << FXP_C64 | 1 << FXP_C128,
    FXP_KERNEL_ANY_COMPLEX = FXP_KERNEL_COMPLEX | 1 << FXP_C32,
    FXP_KERNEL_INEXACT = FXP_KERNEL_FLOAT | FXP_KERNEL_COMPLEX,
    FXP_KERNEL_NUMERIC = FXP_KERNEL_INTEGER | FXP_KERNEL_INEXACT,
    FXP_KERNEL_LAPACK = FXP_KERNEL_FULL | FXP_KERNEL_COMPLEX
} fxp_kernel_dtypes;

static inline bool fxp_dtype_is_in(fxp_dtype dtype, unsigned dtypes) { return (dtypes >> dtype) & 1U; }
static inline bool fxp_is_half(fxp_dtype dtype) { return fxp_dtype_is_in(dtype, FXP_KERNEL_HALF); }

typedef struct fxp_dtype_info {
    char abbreviation[12], name[20];
    uint8_t bytes;
    fxp_category category;
    uint8_t torch_number;
    char safetensors[12], storage[24];
    double greatest;
} fxp_dtype_info;

const fxp_dtype_info *fxp_dtype_info_of(fxp_dtype dtype);
/* "f32" */
static inline const char *fxp_dtype_text(fxp_dtype dtype) { return fxp_dtype_info_of(dtype)->abbreviation; }
static inline fxp_category fxp_category_of(fxp_dtype dtype) { return fxp_dtype_info_of(dtype)->category; }

/* These give FXP_NO_DTYPE where there is none. Names come without "torch.", and include "long" and the like.
 */
fxp_dtype fxp_dtype_by_abbreviation(const char *text, size_t length);
fxp_dtype fxp_dtype_by_name(const char *text, size_t length);
fxp_dtype fxp_dtype_by_safetensors(const char *name);
fxp_dtype fxp_dtype_by_storage(const char *name);
fxp_dtype fxp_dtype_by_torch_number(int64_t number);
/* torch.promote_types */
fxp_dtype fxp_promote_types(fxp_dtype a, fxp_dtype b);
fxp_dtype fxp_complex_dtype(fxp_dtype real);

/* The dtype of a complex dtype's parts; any other dtype is its own. */
fxp_dtype fxp_real_dtype(fxp_dtype dtype);
/* torch.can_cast */
bool fxp_can_cast(fxp_dtype from, fxp_dtype to);

#endif
