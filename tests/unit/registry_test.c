/* The compiled registry against the rules that it names. */
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#include "../protect.h"
#include "verify/verifier.h"

static const fxp_op *op_named(fxp_program *program, const char *written) {
    return fxp_find_op(program, fxp_canonical_target(program, written, strlen(written)));
}

static void rules_and_rows_match(fxp_program *program) {
    fxp_map used = {0};
    for (size_t i = 0; i < fxp_op_count(program); i++) {
        const fxp_op *op = fxp_find_op(program, fxp_op_name_at(program, i));
        if (!op->rule) continue;
        if (!fxp_find_rule(op->rule)) fail_msg("%s names the missing rule %s", op->name, op->rule);
        fxp_map_set(program->ctx, &used, fxp_find_rule(op->rule), op);
    }
    for (const fxp_rule *const *table = fxp_rule_tables; *table; table++) {
        for (const fxp_rule *rule = *table; rule->name; rule++) {
            if (fxp_find_rule(rule->name) != rule) fail_msg("two rules are named %s", rule->name);
            if (!fxp_map_get(&used, rule) && strcmp(rule->name, "formula") != 0)
                fail_msg("no row uses %s", rule->name);
        }
    }
}

static void targets_have_one_spelling(fxp_program *program) {
    static const char *const spellings[][2] = {{"torch.ops.aten.relu.default", "aten.relu.default"},
                                               {"aten.relu", "aten.relu.default"},
                                               {"aten::add.Tensor", "aten.add.Tensor"},
                                               {"_operator.neg", "operator.neg"},
                                               {"_operator_abs", "operator.abs"},
                                               {"math_trunc", "math.trunc"},
                                               {"round", "builtins.round"},
                                               {"torch.ops.higher_order.cond", "higher_order.cond"}};
    for (size_t i = 0; i < FXP_COUNT(spellings); i++)
        assert_string_equal(op_named(program, spellings[i][0])->name, spellings[i][1]);
    assert_null(op_named(program, "aten.add"));
}

static void variants_inherit_their_rule(fxp_program *program) {
    static const char *const variants[][2] = {{"aten.sin_", "aten.sin"},
                                              {"aten.max.dim_max", "aten.max.dim"},
                                              {"aten.max.out", "aten.max.other"},
                                              {"aten.t_copy", "aten.t"}};
    for (size_t i = 0; i < FXP_COUNT(variants); i++)
        assert_string_equal(op_named(program, variants[i][0])->rule, op_named(program, variants[i][1])->rule);
}

static void releases_have_their_own_signatures(fxp_program *program) {
    const fxp_op *attention = op_named(program, "aten.scaled_dot_product_attention");
    assert_int_equal(fxp_param_index(fxp_signature_in(program, attention, 0), "enable_gqa"), -1);
    assert_int_equal(fxp_param_index(fxp_signature_in(program, attention, 1), "enable_gqa"), 7);
    assert_null(fxp_signature_in(program, op_named(program, "operator.neg"), 0));
}

typedef struct check {
    void (*body)(fxp_program *program);
    fxp_context *ctx;
} check;

static void run_body(void *state) {
    const check *c = state;
    c->body(fxp_new_program(c->ctx));
}

static void run_check(void **state) {
    check *c = *state;
    c->ctx = fxp_context_new(NULL);
    assert_int_equal(protect(c->ctx, run_body, c), FXP_OK);
    fxp_context_free(c->ctx);
}

#define CHECK(function)                                                                                      \
    {                                                                                                        \
#function, run_check, NULL, NULL, &(check) { .body = (function) }                                    \
    }

int main(void) {
    const struct CMUnitTest tests[] = {CHECK(rules_and_rows_match), CHECK(targets_have_one_spelling),
                                       CHECK(variants_inherit_their_rule),
                                       CHECK(releases_have_their_own_signatures)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
