/* einsum: a subscript stands for one size, and "..." for axes that broadcast. */
#include <string.h>

#include "verify/support/autocast.h"
#include "verify/support/elements.h"
#include "verify/support/kernel.h"

/* The letters come first, in the order that an implicit result has them; then the axes under "...", from its
 * end. */
enum { LETTERS = 52, LABELS = LETTERS + FXP_MAX_RANK, ELLIPSIS = -1 };

typedef struct term {
    int labels[FXP_MAX_RANK + 1];
    int count;
    bool has_ellipsis;
} term;

typedef struct equation {
    fxp_call *c;
    const char *text, *at;
    const fxp_expr *sizes[LABELS];
    int uses[LABELS];
    /* The first and last operands in which a label's size may be other than 1, counted from 1. */
    int first_wide[LABELS], last_wide[LABELS];
    bool kept[LABELS];
    int ellipsis_rank;
} equation;

static _Noreturn void fail(const equation *e, const char *problem) {
    fxp_fail(e->c, FXP_BAD_ARGUMENTS, "the equation '%s' %s", e->text, problem);
}

static int label_of(char letter) {
    if (letter >= 'A' && letter <= 'Z') return letter - 'A';
    return letter >= 'a' && letter <= 'z' ? letter - 'a' + LETTERS / 2 : -1;
}

/* term = (letter | " ")* ("..." (letter | " ")*)? */
static term parse_term(equation *e) {
    term t = {0};
    for (; *e->at && *e->at != ',' && !fxp_starts_with(e->at, "->"); e->at++) {
        if (*e->at == ' ') continue;
        if (t.count > FXP_MAX_RANK) fail(e, "has too many subscripts");
        if (fxp_starts_with(e->at, "...")) {
            if (t.has_ellipsis) fail(e, "has two ellipses in one term");
            t.has_ellipsis = true;
            t.labels[t.count++] = ELLIPSIS;
            e->at += 2;
        } else if (label_of(*e->at) < 0) {
            fail(e, "has a subscript that is not a letter");
        } else {
            t.labels[t.count++] = label_of(*e->at);
        }
    }
    return t;
}

/* Writes one label for each axis, with `width` of them for the ellipsis. Returns the rank. */
static int spell_out(const term *t, int width, int *labels) {
    int rank = 0;
    for (int i = 0; i < t->count; i++) {
        if (t->labels[i] != ELLIPSIS) labels[rank++] = t->labels[i];
        for (int left = width; t->labels[i] == ELLIPSIS && left > 0; left--)
            labels[rank++] = LETTERS + left - 1;
    }
    return rank;
}

static void read_operand(equation *e, const fxp_type *operand, int number) {
    fxp_call *c = e->c;
    term t = parse_term(e);
    int width = operand->rank - (t.count - t.has_ellipsis);
    if (width < 0 || (width > 0 && !t.has_ellipsis))
        fxp_fail(c, FXP_SHAPE_MISMATCH, "the equation '%s' has %d subscripts for operand %d, which is %s",
                 e->text, t.count - t.has_ellipsis, number - 1, FXP_SHOW_TYPE(c, operand));
    if (width > e->ellipsis_rank) e->ellipsis_rank = width;
    int labels[FXP_MAX_RANK], rank = spell_out(&t, width, labels);
    const fxp_expr *own[LABELS] = {0};
    for (int axis = 0; axis < rank; axis++) {
        int label = labels[axis];
        const fxp_expr *size = operand->sizes[axis];
        e->uses[label]++;
        if (own[label]) {
            fxp_require_equal(c, own[label], size, "the sizes under a repeated subscript");
            continue;
        }
        own[label] = size;
        e->sizes[label] = e->sizes[label] ? fxp_broadcast_size(c, e->sizes[label], size) : size;
        if (fxp_is_int_value(size, 1)) continue;
        if (!e->first_wide[label]) e->first_wide[label] = number;
        e->last_wide[label] = number;
    }
}

/* Without "->", the result has the ellipsis and then each letter that is used once. */
static term implicit_result(const equation *e) {
    term t = {.labels = {ELLIPSIS}, .count = 1, .has_ellipsis = true};
    for (int label = 0; label < LETTERS; label++)
        if (e->uses[label] == 1) t.labels[t.count++] = label;
    return t;
}

static fxp_type *read_result(equation *e) {
    if (*e->at == ',') fail(e, "has more terms than there are operands");
    bool stated = *e->at != '\0';
    if (stated) e->at += strlen("->");
    term t = stated ? parse_term(e) : implicit_result(e);
    if (*e->at) fail(e, "has more than one result");
    int labels[2 * FXP_MAX_RANK + 1] = {0};
    fxp_type *result = fxp_result(e->c, FXP_F32, spell_out(&t, e->ellipsis_rank, labels));
    for (int axis = 0; axis < result->rank; axis++) {
        int label = labels[axis];
        if (!e->sizes[label]) fail(e, "has a subscript in its result that no operand has");
        if (e->kept[label]) fail(e, "repeats a subscript in its result");
        e->kept[label] = true;
        result->sizes[axis] = e->sizes[label];
    }
    return result;
}

static fxp_dtype summed_dtype(fxp_dtype dtype) { return fxp_is_exact(dtype) ? FXP_I64 : dtype; }

/* Whether the step that takes in operand `number` sums over a label that it shares with earlier operands. */
static bool contracts(const equation *e, int number) {
    for (int label = 0; label < LABELS; label++)
        if (!e->kept[label] && e->last_wide[label] == number && e->first_wide[label] < number) return true;
    return false;
}

/* An operand, once the labels that it alone has are summed away. */
static const fxp_type *reduced(const equation *e, const fxp_type *operand, int number) {
    for (int label = 0; label < LABELS; label++)
        if (!e->kept[label] && e->first_wide[label] == number && e->last_wide[label] == number)
            return fxp_result_like(e->c, summed_dtype(operand->dtype), operand);
    return operand;
}

/* PyTorch takes the operands in from the left: by bmm, which needs one dtype, where a step contracts, else by
 * mul. */
static fxp_dtype result_dtype(const equation *e, fxp_tensors operands) {
    fxp_call *c = e->c;
    if (operands.count == 1) {
        for (int label = 0; label < LABELS; label++)
            if (e->sizes[label] && !e->kept[label]) return summed_dtype(operands.items[0]->dtype);
        return operands.items[0]->dtype;
    }
    bool reordered = operands.count > 2 && fxp_argument(c, "path");
    const fxp_type *so_far = reduced(e, operands.items[0], 1);
    for (int number = 2; number <= operands.count; number++) {
        const fxp_type *next = reduced(e, operands.items[number - 1], number);
        if (contracts(e, number)) {
            so_far = fxp_autocast_factor(c, so_far);
            next = fxp_autocast_factor(c, next);
            if (reordered && so_far->dtype != next->dtype) fxp_decline(c);
            fxp_require_same_dtype(c, so_far, next);
            fxp_require_kernel_dtype(c, next, ~(unsigned)FXP_KERNEL_BOOL, "a contracted operand");
        }
        /* All operands have one rank by now, so a 0-d one promotes as any other does. */
        so_far = fxp_result_like(c, fxp_common_dtype(c, so_far->dtype, next->dtype), next);
    }
    return so_far->dtype;
}

/* equation = term ("," term)* ("->" term)? */
static const fxp_type *infer_einsum(fxp_call *c) {
    fxp_tensors operands = fxp_tensor_list(c, "tensors");
    equation e = {.c = c, .text = fxp_string(c, "equation", "")};
    e.at = e.text;
    if (operands.count == 0) fxp_fail(c, FXP_BAD_ARGUMENTS, "there must be at least one operand");
    if (fxp_argument(c, "path")) fxp_exact_list(c, "path", 2 * (operands.count - 1), 0);
    for (int i = 0; i < operands.count; i++) {
        if (i > 0 && *e.at++ != ',') fail(&e, "has fewer terms than there are operands");
        read_operand(&e, operands.items[i], i + 1);
    }
    fxp_type *result = read_result(&e);
    result->dtype = result_dtype(&e, operands);
    return result;
}

const fxp_rule fxp_einsum_rules[] = {{"einsum", infer_einsum}, {0}};
