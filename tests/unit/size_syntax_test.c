/* The spellings of sizes: fxport's, sympy's str and srepr, and Python's. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "sym/size_syntax.h"

static int make_table(void **state) {
    fxp_context *ctx = fxp_context_new(NULL);
    *state = ctx ? fxp_sym_new(ctx) : NULL;
    return !ctx;
}

static int free_table(void **state) {
    fxp_context_free(((fxp_sym *)*state)->ctx);
    return 0;
}

static fxp_size_reader reader_of(fxp_sym *s, const char *text) {
    return (fxp_size_reader){.sym = s, .in = fxp_cursor_over(text)};
}

static const fxp_expr *read_whole(fxp_sym *s, const char *text) {
    fxp_size_reader reader = reader_of(s, text);
    const fxp_expr *size = fxp_read_size(&reader);
    if (!size || reader.in.at != reader.in.end)
        fail_msg("%s: %s", text, size ? "not read to its end" : reader.problem);
    return size;
}

static void assert_same_pairs(fxp_sym *s, const char *const pairs[][2], size_t count) {
    for (size_t i = 0; i < count; i++) {
        const fxp_expr *size = read_whole(s, pairs[i][0]);
        if (size != read_whole(s, pairs[i][1]))
            fail_msg("%s is %s, and not %s", pairs[i][0], fxp_expr_text(s->ctx, size), pairs[i][1]);
        assert_ptr_equal(read_whole(s, fxp_expr_text(s->ctx, size)), size);
    }
}

static void operators_bind_as_in_python(void **state) {
    static const char *const pairs[][2] = {{"1 + 2*3", "7"},
                                           {"-7 // 2", "-4"},
                                           {"-2**2", "-4"},
                                           {"2**3**2", "512"},
                                           {"20 - 5 - 3", "12"},
                                           {"100 // 7 % 4 * 2", "4"},
                                           {"1 << 2 + 1", "8"},
                                           {"1 | 6 & 3 ^ 7", "5"},
                                           {"~5", "-6"},
                                           {"7 / 2", "3.5"},
                                           {"1e2 + .5", "100.5"},
                                           {"3 > 2 > 2", "False"},
                                           {"1 < 2 <= 2 != 3", "True"},
                                           {"not 1 == 2", "True"},
                                           {"True or True and False", "True"},
                                           {"1 if False else 2 if True else 3", "2"},
                                           {"notch + order + iffy", "iffy + order + notch"}};
    assert_same_pairs(*state, pairs, FXP_COUNT(pairs));
}

static void pytorch_spellings_mean_ours(void **state) {
    static const char *const pairs[][2] = {
        {"Add(Mul(Integer(2), Symbol('s0', positive=True, integer=True)), Integer(-1))", "2*s0 - 1"},
        {"FloorDiv(Pow(n, Integer(2)), Integer(3))", "n*n // 3"},
        {"FloatTrueDiv(Float('1.0', precision=53), ToFloat(n))", "1/n"},
        {"Piecewise(ExprCondPair(n, StrictGreaterThan(n, 7)), ExprCondPair(2*n, true))",
         "n if n > 7 else 2*n"},
        {"Piecewise((1, n < 2), (2, n < 4), (3, True))", "torch.sym_ite(n < 2, 1, Where(n < 4, 2, 3))"},
        {"TruncToInt(OpaqueUnaryFn_sqrt(ToFloat(n)))", "math.trunc(math.sqrt(n))"},
        {"CeilToInt(IntTrueDiv(n, 3))", "CeilDiv(n, 3)"},
        {"RoundToInt(0.5*ToFloat(n))", "round(n * 0.5)"},
        {"Eq(Mod(n, 8), 0) | ~(n >= 3)", "n % 8 == 0 or n < 3"},
        {"And(Ne(n, 1), LessThan(n, m))", "n != 1 and n <= m"},
        {"Max(1, n, m)", "max(torch.sym_max(1, n), m)"},
        {"torch.sym_sum([n, m, 1])", "n + m + 1"},
        {"ModularIndexing(n, 2, 3)", "n // 2 % 3"},
        {"BitwiseFn_bitwise_and(n, m)", "n & m"},
        {"FloatPow(n, 2)", "float(n) ** 2.0"},
        {"TruncToFloat(2.5)", "Identity(2.0)"},
        {"float('-inf')", "-oo"}};
    assert_same_pairs(*state, pairs, FXP_COUNT(pairs));
}

static void reading_stops_after_the_expression(void **state) {
    static const char *const rests[] = {", 3]", ": VR[0, 1]", ")", " = 2", " for"};
    fxp_sym *s = *state;
    for (size_t i = 0; i < FXP_COUNT(rests); i++) {
        fxp_size_reader reader = reader_of(s, fxp_format(s->ctx, "n + 1%s", rests[i]));
        assert_ptr_equal(fxp_read_size(&reader), read_whole(s, "1 + n"));
        assert_string_equal(reader.in.at, rests[i]);
    }
}

static void faults_have_a_place_and_a_kind(void **state) {
    static const struct {
        const char *text, *rest;
        bool past_limit, unmodelled;
    } cases[] = {{"n +", "", false, false},
                 {"(n", "", false, false},
                 {"1 + __import__('os')", "__import__('os')", false, false},
                 {"n.real", "n.real", false, false},
                 {"Mod(n)", ")", false, false},
                 {"Symbol('a b')", ")", false, false},
                 {"Symbol('a', x=exit())", "exit())", false, false},
                 {"Float('1; 2')", ")", false, false},
                 {"Piecewise((1, n > 2))", ")", false, false},
                 {"cos(eval(n))", "eval(n))", false, false},
                 {"9223372036854775808", "9223372036854775808", true, false},
                 {"2**64", "2**64", true, false},
                 {"OpaqueUnaryFn_cos(n) + RoundDecimal(n, 2)]", "]", false, true}};
    for (size_t i = 0; i < FXP_COUNT(cases); i++) {
        fxp_size_reader reader = reader_of(*state, cases[i].text);
        assert_null(fxp_read_size(&reader));
        assert_non_null(reader.problem);
        assert_string_equal(reader.in.at, cases[i].rest);
        assert_int_equal(reader.past_limit, cases[i].past_limit);
        assert_int_equal(reader.unmodelled, cases[i].unmodelled);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(operators_bind_as_in_python),
                                       cmocka_unit_test(pytorch_spellings_mean_ours),
                                       cmocka_unit_test(reading_stops_after_the_expression),
                                       cmocka_unit_test(faults_have_a_place_and_a_kind)};
    return cmocka_run_group_tests_name("size syntax", tests, make_table, free_table);
}
