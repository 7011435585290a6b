/* Arguments, in the forms that the record has for them. */
#include <string.h>

#include "graph/enumerators.h"
#include "torch/lower/scope.h"

/* What a list holds, as a set. */
enum {
    HAS_NONE = 1 << 0,
    HAS_BOOL = 1 << 1,
    HAS_INT = 1 << 2,
    HAS_FLOAT = 1 << 3,
    HAS_NUMBER = HAS_BOOL | HAS_INT | HAS_FLOAT,
    HAS_NAME = 1 << 4,
    HAS_TENSOR = 1 << 5,
    HAS_LITERAL = 1 << 6,
    HAS_STRING = 1 << 7,
    HAS_LIST = 1 << 8,
    HAS_OTHER = 1 << 9
};

static unsigned contents_of_step(const fxp_type *type) {
    if (type->kind == FXP_TYPE_GRAPH) return HAS_OTHER;
    if (type->kind != FXP_TYPE_SYM) return HAS_NAME | HAS_TENSOR;
    fxp_sort sort = type->value->sort;
    return HAS_NAME | (sort == FXP_SORT_INT ? HAS_INT : sort == FXP_SORT_FLOAT ? HAS_FLOAT : HAS_BOOL);
}

static unsigned contents_of(const fxp_arg *list) {
    unsigned contents = 0;
    for (size_t i = 0; i < list->count; i++) {
        const fxp_arg *item = &list->items[i];
        switch (item->kind) {
        case FXP_ARG_NONE: contents |= HAS_NONE; break;
        case FXP_ARG_NODE: contents |= contents_of_step(item->node->type); break;
        case FXP_ARG_BOOL: contents |= HAS_LITERAL | HAS_BOOL; break;
        case FXP_ARG_INT: contents |= HAS_LITERAL | HAS_INT; break;
        case FXP_ARG_FLOAT: contents |= HAS_LITERAL | HAS_FLOAT; break;
        case FXP_ARG_STRING: contents |= HAS_STRING; break;
        case FXP_ARG_LIST: contents |= HAS_LIST; break;
        default: contents |= HAS_OTHER;
        }
    }
    return contents;
}

static fxp_list_form nested_form(const fxp_arg *list) {
    unsigned inner = 0;
    for (size_t i = 0; i < list->count; i++) inner |= contents_of(&list->items[i]);
    if (!(inner & ~(unsigned)(HAS_LITERAL | HAS_INT))) return FXP_LIST_INT_LISTS;
    if (inner == (HAS_LITERAL | HAS_FLOAT)) return FXP_LIST_FLOAT_LISTS;
    return inner == (HAS_NAME | HAS_TENSOR) ? FXP_LIST_TENSOR_LISTS : FXP_LIST_UNFIT;
}

fxp_list_form fxp_list_form_of(const fxp_arg *list) {
    unsigned contents = contents_of(list);
    if (contents == HAS_STRING) return FXP_LIST_STRINGS;
    if (contents == HAS_LIST) return nested_form(list);
    if (contents & (HAS_STRING | HAS_LIST | HAS_OTHER)) return FXP_LIST_UNFIT;
    /* The loader only looks names up, so a list of tensors may hold any named value. */
    if (!contents || contents & (HAS_TENSOR | HAS_NONE)) {
        if (contents & HAS_LITERAL) return FXP_LIST_UNFIT;
        return contents & HAS_NONE ? FXP_LIST_OPTIONAL_TENSORS : FXP_LIST_TENSORS;
    }
    bool named = contents & HAS_NAME;
    if (contents & HAS_FLOAT) return named ? FXP_LIST_SYM_FLOATS : FXP_LIST_FLOATS;
    if (contents & HAS_INT) return named ? FXP_LIST_SYM_INTS : FXP_LIST_INTS;
    return named ? FXP_LIST_SYM_BOOLS : FXP_LIST_BOOLS;
}

/* A list of the record holds one kind of literal. Where the kinds matter, each literal becomes a value. */
static void name_mixed_literals(fxp_scope *scope, fxp_arg *list, const fxp_param *param) {
    unsigned contents = contents_of(list), numbers = contents & HAS_NUMBER;
    bool converted = param && (param->kind == FXP_PARAM_FLOAT || param->kind == FXP_PARAM_INT);
    bool mixed = contents & (HAS_TENSOR | HAS_NONE) || (numbers & (numbers - 1) && !converted);
    for (size_t i = 0; mixed && i < list->count; i++) {
        fxp_arg_kind kind = list->items[i].kind;
        if (kind == FXP_ARG_BOOL || kind == FXP_ARG_INT || kind == FXP_ARG_FLOAT)
            list->items[i] = fxp_name_literal(scope, list->items[i]);
    }
}

static void need_list_form(fxp_scope *scope, const fxp_arg *list) {
    switch (fxp_list_form_of(list)) {
    case FXP_LIST_UNFIT: fxp_need(scope, 0, "a list that holds such items"); break;
    case FXP_LIST_SYM_FLOATS: fxp_need(scope, FXP_HAS_FLOATS, "a list of computed floats"); break;
    case FXP_LIST_INT_LISTS: fxp_need(scope, FXP_HAS_INT_LISTS, "a list of lists"); break;
    case FXP_LIST_FLOAT_LISTS:
    case FXP_LIST_TENSOR_LISTS: fxp_need(scope, FXP_HAS_NESTED_LISTS, "a list of such lists"); break;
    default: break;
    }
}

static fxp_arg new_list(fxp_scope *scope, size_t count) {
    return (fxp_arg){
        .kind = FXP_ARG_LIST, .items = FXP_NEW_ARRAY(scope->all->ctx, fxp_arg, count), .count = count};
}

/* A step's value as an operand: the list of its results if it has several. */
static void spread(fxp_scope *scope, fxp_step *step, fxp_arg *value) {
    const fxp_type *type = step->node.type;
    if (type->kind == FXP_TYPE_TUPLE) {
        *value = new_list(scope, type->count);
        for (size_t i = 0; i < type->count; i++) spread(scope, step->results[i], &value->items[i]);
    } else if (type->kind == FXP_TYPE_NONE) {
        *value = (fxp_arg){.kind = FXP_ARG_NONE};
    } else {
        *value = fxp_step_arg(fxp_present_value(scope, step));
    }
}

static void need_literal(fxp_scope *scope, const fxp_arg *arg) {
    if (arg->kind == FXP_ARG_DTYPE) fxp_need_dtype(scope, arg->dtype);
    if (arg->kind == FXP_ARG_COMPLEX) fxp_need(scope, FXP_HAS_COMPLEX_LITERALS, "a complex literal");
    if (arg->kind == FXP_ARG_UINT64) fxp_need(scope, FXP_HAS_UINT64_LITERALS, "the integer %s", arg->text);
    if (arg->kind == FXP_ARG_LAYOUT && !fxp_enumerator_number(arg->kind, arg->text))
        fxp_need(scope, 0, "the layout %s", arg->text);
    if (arg->kind == FXP_ARG_MEMORY_FORMAT && !fxp_enumerator_number(arg->kind, arg->text))
        fxp_need(scope, 0, "the memory format %s", arg->text);
    if (arg->kind == FXP_ARG_OPERATOR) {
        const fxp_op *op = fxp_find_op(scope->all->program, arg->text);
        if (!fxp_is_quotable(arg->text)) fxp_need(scope, 0, "an operator of that name");
        if (op && !op->custom) fxp_need(scope, op->releases, "%s", arg->text);
    }
}

static void lower_reference(fxp_scope *scope, const fxp_node *node, fxp_arg *lowered) {
    *lowered = node->kind == FXP_GET_ATTR ? fxp_lower_get_attr(scope, node) : scope->all->stand_ins[node->id];
    if (lowered->kind != FXP_ARG_NODE) return;
    fxp_step *step = fxp_step_of(lowered);
    if (step->facts && step->facts->unwritten)
        fxp_need(scope, FXP_HAS_FLOATS, "'%s', a float that is computed from sizes", node->name);
    if (step->graph) scope->out->weight += step->graph->weight;
    spread(scope, step, lowered);
}

/* In place, since a copy of what was just written field by field stalls the processor. */
static void lower_value(fxp_scope *scope, const fxp_arg *arg, fxp_arg *lowered) {
    if (arg->kind == FXP_ARG_NODE) {
        lower_reference(scope, arg->node, lowered);
    } else if (fxp_is_sequence(arg)) {
        *lowered = new_list(scope, arg->count);
        for (size_t i = 0; i < arg->count; i++) lower_value(scope, &arg->items[i], &lowered->items[i]);
    } else {
        *lowered = *arg;
    }
    need_literal(scope, lowered);
    lowered->keyword = NULL;
}

fxp_arg fxp_lower_value(fxp_scope *scope, const fxp_arg *arg) {
    fxp_arg lowered;
    lower_value(scope, arg, &lowered);
    return lowered;
}

void fxp_lower_argument(fxp_scope *scope, const fxp_arg *arg, const fxp_param *param, fxp_arg *lowered) {
    lower_value(scope, arg, lowered);
    if (lowered->kind != FXP_ARG_LIST) return;
    name_mixed_literals(scope, lowered, param);
    need_list_form(scope, lowered);
}

void fxp_lower_dictionary(fxp_scope *scope, const fxp_arg *pairs, fxp_arg *lowered) {
    if (!fxp_is_sequence(pairs)) {
        fxp_lower_argument(scope, pairs, NULL, lowered);
        return;
    }
    fxp_need(scope, FXP_HAS_DICTIONARIES, "a dictionary as an argument");
    *lowered = new_list(scope, pairs->count);
    lowered->kind = FXP_ARG_TUPLE;
    for (size_t i = 0; i < pairs->count; i++) {
        const fxp_arg *pair = &pairs->items[i];
        if (!fxp_is_sequence(pair) || pair->count != 2 || pair->items[0].kind != FXP_ARG_STRING) {
            fxp_need(scope, 0, "a dictionary whose items are not pairs of a string and a value");
            break;
        }
        fxp_lower_argument(scope, &pair->items[1], NULL, &lowered->items[i]);
        lowered->items[i].keyword = pair->items[0].text;
    }
}
