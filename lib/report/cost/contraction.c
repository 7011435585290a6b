/* The multiply-adds of an einsum. PyTorch joins two operands at a time, from the left or along `path`. It
 * first sums away what one of them alone has, and uses a matrix product only where they share a label that
 * then goes.
 */
#include "base/limits.h"
#include "report/cost/parts.h"

/* A letter is its own label, and the axes under "..." follow, from its end. */
enum { ELLIPSIS = 128, LABELS = ELLIPSIS + FXP_MAX_RANK };

/* NULL for a label that it lacks, or has at size 1. */
typedef struct factor {
    const fxp_expr *sizes[LABELS];
} factor;

typedef struct contraction {
    fxp_sym *sym;
    FXP_VEC(factor *) factors;
    size_t holders[LABELS]; /* the factors that have the label, and 1 more if the result has it */
} contraction;

static bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

static void read_term(contraction *k, const char *at, const char *end, const fxp_type *tensor) {
    factor *made = FXP_NEW(k->sym->ctx, factor);
    int hidden = tensor->rank, axis = 0;
    for (const char *scan = at; scan < end; scan++) hidden -= is_letter(*scan);
    while (at < end && axis < tensor->rank) {
        const int label = is_letter(*at) ? *at : *at == '.' && hidden > 0 ? ELLIPSIS + --hidden : 0;
        at += label < ELLIPSIS;
        const fxp_expr *size = label ? tensor->sizes[axis++] : k->sym->one;
        if (size == k->sym->one || made->sizes[label]) continue;
        made->sizes[label] = size;
        k->holders[label]++;
    }
    FXP_PUSH(k->sym->ctx, k->factors, made);
}

static void read_result(contraction *k, const char *equation) {
    const char *arrow = strstr(equation, "->");
    for (int label = 1; label < LABELS; label++) {
        const char *first = strchr(arrow ? arrow : equation, label < ELLIPSIS ? label : '.');
        k->holders[label] += first && (arrow || label >= ELLIPSIS || !strchr(first + 1, label));
    }
}

static factor *take(contraction *k, size_t index) {
    factor *taken = k->factors.items[index];
    for (k->factors.count--; index < k->factors.count; index++)
        k->factors.items[index] = k->factors.items[index + 1];
    return taken;
}

/* Leaves the product in `a`. */
static const fxp_expr *join(contraction *k, factor *a, const factor *b) {
    const fxp_expr *work = k->sym->one;
    bool contracts = false;
    for (int label = 0; label < LABELS; label++) {
        const size_t here = (size_t)(a->sizes[label] != NULL) + (b->sizes[label] != NULL);
        if (!here) continue;
        const fxp_expr *size = a->sizes[label] ? a->sizes[label] : b->sizes[label];
        const bool stays = k->holders[label] > here;
        if (stays || here == 2) work = fxp_mul(k->sym, work, size);
        contracts |= !stays && here == 2;
        a->sizes[label] = stays ? size : NULL;
        k->holders[label] -= here - stays;
    }
    return contracts ? work : k->sym->zero;
}

const fxp_expr *fxp_count_contraction(const fxp_cost_types *types, const char *equation,
                                      const fxp_arg *tensors, const fxp_arg *path) {
    fxp_sym *s = types->program->sym;
    contraction k = {.sym = s};
    if (!fxp_is_sequence(tensors)) return s->invalid;
    const char *at = equation;
    for (size_t i = 0; i < tensors->count; i++) {
        const char *end = at + strcspn(at, ",-");
        const fxp_type *tensor =
            tensors->items[i].kind == FXP_ARG_NODE ? types->bounded[tensors->items[i].node->id] : NULL;
        if (!tensor) return s->invalid;
        read_term(&k, at, end, tensor);
        at = end + (*end == ',');
    }
    read_result(&k, equation);
    const fxp_expr *total = s->zero;
    for (size_t step = 0; k.factors.count > 1; step += 2) {
        if (!fxp_is_sequence(path) || step + 1 >= path->count) {
            const factor *next = take(&k, 1);
            total = fxp_add(s, total, join(&k, k.factors.items[0], next));
            continue;
        }
        const size_t one = (size_t)path->items[step].integer, other = (size_t)path->items[step + 1].integer;
        if (one == other || one >= k.factors.count || other >= k.factors.count) return s->invalid;
        const factor *later = take(&k, one > other ? one : other);
        factor *earlier = take(&k, one > other ? other : one);
        total = fxp_add(s, total, join(&k, earlier, later));
        FXP_PUSH(s->ctx, k.factors, earlier);
    }
    return total;
}
