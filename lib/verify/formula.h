/* The rule of a custom operator, as data: patterns that take the arguments apart and give names to their
 * sizes and dtypes, and result types written with those names. The rule "formula" applies it. */
#ifndef FXP_VERIFY_FORMULA_H
#define FXP_VERIFY_FORMULA_H

#include "registry/registry.h"

/* One size, or a run of axes. With neither a size nor a name, it matches anything. */
typedef struct fxp_axis_pattern {
    bool is_run;
    const char *run_name; /* interned */
    const fxp_expr *size;
} fxp_axis_pattern;

/* T[batch..., n, 4], or the same without a dtype for a list of numbers, or Sym(n). */
typedef struct fxp_type_pattern {
    const char *text;
    fxp_dtype dtype;
    /* If `dtype` is not set: interned names, of which the first that is bound counts. No name is any dtype.
     */
    const char *dtype_name, *fallback_dtype_name;
    FXP_VEC(fxp_axis_pattern) axes;
    const fxp_expr *value; /* of Sym(...) */
} fxp_type_pattern;

typedef struct fxp_formula_param {
    const fxp_type_pattern *pattern; /* may be NULL */
    /* What stands for a number in expressions: a float symbol for a float or a Scalar, else an integer one.
     */
    const fxp_expr *symbol;
} fxp_formula_param;

typedef struct fxp_dtype_limit {
    const char *name;
    unsigned allowed; /* a mask of 1 << dtype */
} fxp_dtype_limit;

typedef struct fxp_formula_requirement {
    const fxp_expr *condition;
    const char *text;
} fxp_formula_requirement;

typedef struct fxp_formula_data_size {
    const fxp_expr *symbol, *least, *greatest; /* `greatest` may be NULL */
} fxp_formula_data_size;

struct fxp_result_formula {
    fxp_formula_param *params; /* one for each of the signature's */
    FXP_VEC(fxp_dtype_limit) dtype_limits;
    FXP_VEC(fxp_formula_requirement) requirements;
    FXP_VEC(fxp_formula_data_size) data_sizes;
    FXP_VEC(const fxp_type_pattern *) results;
};

#endif
