/* The expressions and type patterns of a custom operator. Faults are reported as `bad-spec`, and give NULL.
 */
#ifndef FXP_TEXT_SPEC_FORMULA_SYNTAX_H
#define FXP_TEXT_SPEC_FORMULA_SYNTAX_H

#include "encoding/yaml_tree.h"
#include "verify/formula.h"

typedef enum fxp_name_role { FXP_NAMES_SIZE = 1, FXP_NAMES_RUN, FXP_NAMES_DTYPE } fxp_name_role;

typedef struct fxp_name_use {
    const char *name;
    fxp_name_role role;
    fxp_place place;
} fxp_name_use;

/* The names of one operator. A pattern may use a name that a later one binds, so uses are checked afterwards.
 */
typedef struct fxp_formula_scope {
    fxp_sym *sym;
    fxp_map roles;    /* by name */
    fxp_map operands; /* what the name of a float or bool parameter reads as */
    FXP_VEC(const char *) names;
    FXP_VEC(fxp_name_use) uses;
} fxp_formula_scope;

/* Does nothing to a name that is defined already. Names are interned. */
void fxp_define_name(fxp_formula_scope *scope, const char *name, fxp_name_role role);
void fxp_use_name(fxp_formula_scope *scope, const char *name, fxp_name_role role, fxp_place place);
/* Reports the uses so far that no definition fits. */
void fxp_check_name_uses(fxp_formula_scope *scope);

/* A whole scalar as an expression of this sort. */
const fxp_expr *fxp_read_formula_expr(fxp_formula_scope *scope, const fxp_yaml *node, fxp_sort sort);
/* The pattern of an argument defines its bare names; that of a result only uses names. */
const fxp_type_pattern *fxp_read_tensor_pattern(fxp_formula_scope *scope, const fxp_yaml *node,
                                                bool of_argument);
const fxp_type_pattern *fxp_read_list_pattern(fxp_formula_scope *scope, const fxp_yaml *node);
const fxp_type_pattern *fxp_read_number_pattern(fxp_formula_scope *scope, const fxp_yaml *node,
                                                fxp_sort sort);

#endif
