/* Shows that PyTorch's record in one of fxport's archives is the program of the protobuf record.
 *
 * The two are compared by meaning, so the answer does not depend on how a release of fxport spells its JSON,
 * and rests on no checksum that an editor could recompute. Both are verified, and ours is lowered as it was
 * for writing. Their operators must then match one for one, with equal arguments. Arithmetic on sizes is
 * where writers differ, so it is compared only by the values that reach an operator, an output or an
 * assertion. */
#include <math.h>
#include <string.h>

#include "graph/note_keys.h"
#include "registry/effects.h"
#include "torch/lower/lower.h"
#include "torch/python_code.h"
#include "torch/read/record.h"
#include "torch/read/torch_read.h"
#include "torch/safety/unsafe.h"
#include "verify/verify.h"

/* "Ours" is the protobuf record and "theirs" is PyTorch's. */
typedef struct comparison {
    fxp_context *ctx;
    fxp_sym *sym;
    fxp_program *ours, *theirs;
    fxp_map counterparts; /* their node or graph -> our step or lowered graph */
    fxp_effects effects;
    fxp_map originals;          /* in either record, a detach or a call in place -> its tensor */
    fxp_map to_ours, to_theirs; /* symbol -> expression */
    fxp_facts *facts;           /* ours, and the limits within which rewrites are exact */
    const char *difference;     /* the first */
} comparison;

static bool same_graph(comparison *c, const fxp_lowered_graph *ours, const fxp_graph *theirs);

static bool differ(comparison *c, const char *difference) {
    if (!c->difference) c->difference = difference;
    return false;
}

/* An exact rewrite is often beyond the prover, so a claim stands unless some sizes break it. */
static bool stands(const comparison *c, fxp_facts *facts, const fxp_expr *claim) {
    if (fxp_is_invalid(claim)) return false;
    fxp_truth truth = fxp_prove(facts, claim);
    fxp_point witness = {0};
    return truth == FXP_UNDECIDED ? !fxp_find_witness(facts, fxp_not(c->sym, claim), &witness)
                                  : truth == FXP_ALWAYS;
}

static bool same_size(const comparison *c, const fxp_expr *ours, const fxp_expr *theirs) {
    theirs = fxp_substitute(c->sym, theirs, &c->to_ours);
    return ours == theirs || stands(c, c->facts, fxp_eq(c->sym, ours, theirs));
}

static void bind_symbol(comparison *c, fxp_map *map, const fxp_expr *from, const fxp_expr *to) {
    if (from->kind == FXP_EXPR_SUM && from->count == 1 && to->kind == FXP_EXPR_SUM && to->count == 1) {
        from = from->args[0];
        to = to->args[0];
    }
    if (from->kind == FXP_EXPR_SYMBOL && !fxp_map_find(map, from)) fxp_map_set(c->ctx, map, from, to);
}

/* The records name their dims differently. Each is known by the first size that it is. */
static bool match_size(comparison *c, const fxp_expr *ours, const fxp_expr *theirs, bool compare) {
    bind_symbol(c, &c->to_ours, theirs, ours);
    bind_symbol(c, &c->to_theirs, ours, theirs);
    return !compare || same_size(c, ours, theirs);
}

static bool match_types(comparison *c, const fxp_type *ours, const fxp_type *theirs, bool compare) {
    if (!ours || !theirs || ours->kind == FXP_TYPE_OPAQUE || theirs->kind == FXP_TYPE_OPAQUE) return true;
    if (ours->kind != theirs->kind) return !compare;
    bool same = ours->dtype == theirs->dtype && ours->rank == theirs->rank && ours->count == theirs->count;
    if (ours->kind == FXP_TYPE_SYM) return match_size(c, ours->value, theirs->value, compare);
    for (int axis = 0; same && axis < ours->rank; axis++)
        same = match_size(c, ours->sizes[axis], theirs->sizes[axis], compare);
    for (size_t i = 0; same && i < ours->count; i++)
        same = match_types(c, ours->items[i], theirs->items[i], compare);
    return same;
}

/* It changes no value, and writers differ in where an inlined no_grad block needs it. */
static bool is_detach(const fxp_node *node) {
    return node->target && node->arg_count == 1 && node->args[0].kind == FXP_ARG_NODE &&
           strcmp(node->target, "aten.detach.default") == 0;
}

static const fxp_node *original(const comparison *c, const fxp_node *node) {
    const fxp_node *source = fxp_map_get(&c->originals, node);
    return source ? source : node;
}

static void note_original(comparison *c, const fxp_node *node) {
    if (node->kind != FXP_CALL) return;
    fxp_find_effects(c->ctx, node, &c->effects);
    const fxp_node *source = is_detach(node) ? node->args[0].node : c->effects.returned;
    if (source) fxp_map_set(c->ctx, &c->originals, node, original(c, source));
}

/* Whether the node counts only through its value, or through what it asserts. */
static bool is_incidental(const fxp_node *node) {
    static const char names[] = "aten.sym_size.int aten.sym_numel.default aten._assert_scalar.default "
                                "aten.sym_constrain_range.default aten.sym_constrain_range_for_size.default ";
    if (node->kind != FXP_CALL || is_detach(node)) return true;
    if (!node->op || (node->type->kind != FXP_TYPE_SYM && node->type->kind != FXP_TYPE_NONE)) return false;
    const fxp_signature *signature = node->op->signature;
    return (signature->param_count && signature->params[0].kind == FXP_PARAM_NUMBER) ||
           fxp_is_listed(node->target, strlen(node->target), names);
}

static const fxp_expr *number_of(const comparison *c, const fxp_arg *arg) {
    switch (arg->kind) {
    case FXP_ARG_BOOL: return fxp_bool(c->sym, arg->integer);
    case FXP_ARG_INT: return fxp_int(c->sym, arg->integer);
    case FXP_ARG_FLOAT: return isfinite(arg->real) ? fxp_float(c->sym, arg->real) : NULL;
    case FXP_ARG_NODE:
        return arg->node->type && arg->node->type->kind == FXP_TYPE_SYM ? arg->node->type->value : NULL;
    default: return NULL;
    }
}

static bool same_real(double a, double b) { return a == b || (isnan(a) && isnan(b)); }

static bool same_arg(comparison *c, const fxp_arg *ours, const fxp_arg *theirs);

static bool same_args(comparison *c, const fxp_arg *ours, const fxp_arg *theirs, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!same_arg(c, &ours[i], &theirs[i])) return false;
    return true;
}

static bool same_value(comparison *c, const fxp_step *ours, const fxp_node *theirs) {
    if (ours->graph && theirs->kind == FXP_GET_ATTR) return same_graph(c, ours->graph, theirs->subgraph);
    return fxp_map_get(&c->counterparts, original(c, theirs)) == original(c, &ours->node);
}

/* Our items have keywords, and theirs are pairs. */
static bool same_dictionary(comparison *c, const fxp_arg *ours, const fxp_arg *theirs) {
    bool same = ours->count == theirs->count;
    for (size_t i = 0; same && i < ours->count; i++) {
        const fxp_arg *pair = &theirs->items[i];
        same = pair->kind == FXP_ARG_TUPLE && pair->items[0].text == ours->items[i].keyword &&
               same_arg(c, &ours->items[i], &pair->items[1]);
    }
    return same;
}

static bool same_arg(comparison *c, const fxp_arg *ours, const fxp_arg *theirs) {
    if (ours->kind == FXP_ARG_NODE && theirs->kind == FXP_ARG_NODE &&
        same_value(c, fxp_step_of(ours), theirs->node))
        return true;
    const fxp_expr *our_number = number_of(c, ours), *their_number = number_of(c, theirs);
    if (our_number && their_number) return same_size(c, our_number, their_number);
    if (ours->kind == FXP_ARG_TUPLE && theirs->kind == FXP_ARG_LIST) return same_dictionary(c, ours, theirs);
    if (fxp_is_sequence(ours) && fxp_is_sequence(theirs))
        return ours->count == theirs->count && same_args(c, ours->items, theirs->items, ours->count);
    if (our_number && fxp_is_sequence(theirs)) { /* one number for an int[2] */
        for (size_t i = 0; i < theirs->count; i++)
            if (!same_arg(c, ours, &theirs->items[i])) return false;
        return theirs->count > 0;
    }
    if (ours->kind == FXP_ARG_STRING && theirs->kind == FXP_ARG_DEVICE) return ours->text == theirs->text;
    if (ours->kind != theirs->kind) return false;
    switch (ours->kind) {
    case FXP_ARG_NONE: return true;
    case FXP_ARG_NODE: return false;
    case FXP_ARG_FLOAT: return same_real(ours->real, theirs->real);
    case FXP_ARG_COMPLEX:
        return same_real(ours->real, theirs->real) && same_real(ours->imaginary, theirs->imaginary);
    case FXP_ARG_DTYPE: return ours->dtype == theirs->dtype;
    default: return strcmp(ours->text, theirs->text) == 0;
    }
}

static const fxp_arg *argument_for(const fxp_step *step, const fxp_param *param) {
    for (size_t i = 0; i < step->node.arg_count; i++)
        if (strcmp(step->node.args[i].keyword, param->name) == 0) return &step->node.args[i];
    return param->default_value;
}

/* By parameter where there is a signature, so that defaults may be left out; else as they stand. */
static bool same_call_args(comparison *c, const fxp_step *ours, const fxp_node *theirs) {
    if (ours->style != FXP_STYLE_SCHEMA || !theirs->op) {
        bool same = ours->node.arg_count == theirs->arg_count;
        for (size_t i = ours->positional_count; same && i < theirs->arg_count; i++)
            same = ours->node.args[i].keyword == theirs->args[i].keyword;
        return same && same_args(c, ours->node.args, theirs->args, theirs->arg_count);
    }
    const fxp_signature *signature = theirs->op->signature, *our_signature = ours->node.op->signature;
    const fxp_arg **bound = FXP_NEW_ARRAY(c->ctx, const fxp_arg *, signature->param_count);
    fxp_binding_fault fault;
    bool same = fxp_bind(c->ctx, signature, theirs, bound, &fault);
    for (size_t i = 0; same && i < signature->param_count; i++) {
        const fxp_arg *arg = argument_for(ours, &our_signature->params[i]);
        same = arg == bound[i] || (arg && same_arg(c, arg, bound[i]));
    }
    return same;
}

static bool wraps(const fxp_node *wrapper, const fxp_node *direct) {
    return strcmp(wrapper->target, "higher_order.wrap") == 0 && wrapper->arg_count &&
           wrapper->args[0].kind == FXP_ARG_OPERATOR && strcmp(wrapper->args[0].text, direct->target) == 0;
}

/* A custom operator is written inside higher_order.wrap unless --ops gave its signature, and the archive may
 * be checked with other descriptions than it was written with. */
static bool same_wrapped_args(comparison *c, const fxp_node *ours, const fxp_node *theirs) {
    const fxp_node *wrapper = wraps(ours, theirs) ? ours : theirs, *direct = wrapper == ours ? theirs : ours;
    bool same = wrapper->arg_count == direct->arg_count + 1;
    for (size_t i = 0; same && i < direct->arg_count; i++) {
        const fxp_arg *given = &wrapper->args[i + 1], *match = &direct->args[i];
        for (size_t k = 0; given->keyword && match->keyword != given->keyword && k < direct->arg_count; k++)
            if (direct->args[k].keyword == given->keyword) match = &direct->args[k];
        same = (!given->keyword || !match->keyword || given->keyword == match->keyword) &&
               (wrapper == ours ? same_arg(c, given, match) : same_arg(c, match, given));
    }
    return same;
}

static bool same_call(comparison *c, const fxp_step *step, const fxp_node *theirs) {
    fxp_context *ctx = c->ctx;
    if (!step)
        return differ(c, fxp_format(ctx, "it has a further node, '%s' (%s)", theirs->name, theirs->target));
    if (!theirs) return differ(c, fxp_format(ctx, "it lacks a call of %s", step->node.target));
    bool one_is_wrapped = wraps(&step->node, theirs) || wraps(theirs, &step->node);
    /* A view is the reshape that may stand for it, or else it fails. */
    const char *reshape = fxp_reshape_for(theirs->target);
    if (!one_is_wrapped && strcmp(step->node.target, theirs->target) != 0 &&
        !(reshape && strcmp(step->node.target, reshape) == 0))
        return differ(c, fxp_format(ctx, "its node '%s' calls %s, not %s", theirs->name, theirs->target,
                                    step->node.target));
    fxp_map_set(ctx, &c->counterparts, theirs, step);
    if (!(one_is_wrapped ? same_wrapped_args(c, &step->node, theirs) : same_call_args(c, step, theirs)))
        return differ(
            c, fxp_format(ctx, "its node '%s' (%s) has other arguments", theirs->name, theirs->target));
    return match_types(c, step->node.type, theirs->type, false) ||
           differ(c, fxp_format(ctx, "its node '%s' has another type", theirs->name));
}

/* The reader makes each getitem, with an index that the call's recorded results have. */
static void match_result(comparison *c, const fxp_node *getitem) {
    const fxp_arg *args = getitem->args;
    if (getitem->arg_count != 2 || args[0].kind != FXP_ARG_NODE || args[1].kind != FXP_ARG_INT) return;
    const fxp_step *call = fxp_map_get(&c->counterparts, args[0].node);
    if (!call || !call->results || (uint64_t)args[1].integer >= call->node.type->count) return;
    const fxp_step *result = call->results[args[1].integer];
    fxp_map_set(c->ctx, &c->counterparts, getitem, result);
    match_types(c, result->node.type, getitem->type, false);
}

static const fxp_step *our_next_call(comparison *c, const fxp_lowered_graph *graph, size_t *at) {
    while (*at < graph->calls.count) {
        const fxp_step *step = graph->calls.items[(*at)++];
        note_original(c, &step->node);
        if (step->style != FXP_STYLE_SIZE && !is_incidental(&step->node)) return step;
    }
    return NULL;
}

static const fxp_node *their_next_call(comparison *c, const fxp_graph *graph, size_t *at) {
    while (*at < graph->nodes.count) {
        const fxp_node *node = graph->nodes.items[(*at)++];
        note_original(c, node);
        if (fxp_is_getitem(node))
            match_result(c, node);
        else if (!is_incidental(node))
            return node;
    }
    return NULL;
}

static bool same_input(comparison *c, const fxp_step *ours, const fxp_node *theirs) {
    fxp_map_set(c->ctx, &c->counterparts, theirs, ours);
    const fxp_input_spec *a = ours->node.input, *b = theirs->input;
    bool same = match_types(c, ours->node.type, theirs->type, a != NULL);
    if (same && a) {
        const fxp_arg *value =
            a->value || ours->node.type ? a->value : &(const fxp_arg){.kind = FXP_ARG_NONE};
        same = a->kind == b->kind && a->target == b->target &&
               (a->kind != FXP_INPUT_BUFFER || a->persistent == b->persistent) &&
               (value && b->value ? same_arg(c, value, b->value) : value == b->value);
    }
    return same || differ(c, fxp_format(c->ctx, "its input '%s' is another", theirs->name));
}

static bool same_graph(comparison *c, const fxp_lowered_graph *ours, const fxp_graph *theirs) {
    if (fxp_map_get(&c->counterparts, theirs) == ours) return true;
    fxp_map_set(c->ctx, &c->counterparts, theirs, ours);
    if (ours->inputs.count != theirs->placeholders.count) return differ(c, "it has other inputs");
    for (size_t i = 0; i < ours->inputs.count; i++)
        if (!same_input(c, ours->inputs.items[i], theirs->placeholders.items[i])) return false;
    for (size_t our_at = 0, their_at = 0;;) {
        const fxp_step *our_call = our_next_call(c, ours, &our_at);
        const fxp_node *their_call = their_next_call(c, theirs, &their_at);
        if (!our_call && !their_call) break;
        if (!same_call(c, our_call, their_call)) return false;
    }
    bool same = ours->outputs.count == theirs->output->arg_count;
    for (size_t i = 0; same && i < ours->outputs.count; i++)
        same = same_arg(c, &ours->outputs.items[i].value, &theirs->output->args[i]);
    return same || differ(c, "it returns other values");
}

static bool same_output_kinds(comparison *c, const fxp_lowered_graph *ours) {
    const fxp_output_spec user = {.kind = FXP_OUTPUT_USER};
    for (size_t i = 0; i < ours->outputs.count; i++) {
        const fxp_output_spec *a = &ours->outputs.items[i].spec;
        const fxp_output_spec *b = i < c->theirs->outputs.count ? &c->theirs->outputs.items[i] : &user;
        const fxp_node *input = b->target ? fxp_map_get(&c->theirs->graph->nodes_by_name, b->target) : NULL;
        const fxp_step *step = input ? fxp_map_get(&c->counterparts, input) : NULL;
        if (a->kind != b->kind || (a->target != b->target && (!step || step->node.name != a->target)))
            return differ(
                c, fxp_format(c->ctx, "its output %zu is of another kind, or updates something else", i));
    }
    return true;
}

static bool same_treespec(comparison *c, const fxp_treespec *ours, const fxp_treespec *theirs,
                          const char *key) {
    const char *our_text = fxp_dump_treespec(c->ctx, ours), *their_text = fxp_dump_treespec(c->ctx, theirs);
    return !ours->root || (our_text && their_text && strcmp(our_text, their_text) == 0) ||
           differ(c, fxp_format(c->ctx, "it has another %s", key));
}

/* A writer may narrow a range to what the guards allow, and nothing else. */
static bool same_range(comparison *c, const fxp_dim *ours) {
    const fxp_expr *symbol = fxp_map_get(&c->to_theirs, ours->symbol);
    const fxp_dim *theirs = symbol ? fxp_find_dim(c->theirs, symbol) : NULL;
    if (!theirs || ours->kind == FXP_DIM_DATA) return true;
    fxp_range range = theirs->range;
    if (range.min == ours->range.min && range.max == ours->range.max) return true;
    fxp_range allowed = fxp_allowed_sizes(c->ours, ours).range;
    bool same = range.min >= ours->range.min && range.max <= ours->range.max &&
                (range.min == ours->range.min || range.min <= allowed.min) &&
                (range.max == ours->range.max || range.max >= allowed.max);
    return same || differ(c, fxp_format(c->ctx, "it gives %s another range", ours->symbol->name));
}

static bool is_kept(comparison *c, const fxp_guard *guard) {
    if (!guard->condition || guard->kind == FXP_GUARD_DERIVED) return true;
    return stands(c, c->theirs->facts, fxp_substitute(c->sym, guard->condition, &c->to_theirs)) ||
           differ(c,
                  fxp_format(c->ctx, "it does not require that %s", fxp_expr_text(c->ctx, guard->condition)));
}

static bool keeps_guard_code(comparison *c) {
    const fxp_guard *lost = fxp_guard_without_code(c->ours, c->theirs);
    return !lost ||
           differ(c, fxp_format(c->ctx, "it lacks the guard %s", fxp_code_excerpt(c->ctx, lost->code)));
}

/* Which guards are derived changes with the verifier, so theirs may ask for more, if not the impossible. */
static bool is_possible(comparison *c, const fxp_guard *guard) {
    const fxp_expr *condition =
        guard->condition ? fxp_substitute(c->sym, guard->condition, &c->to_ours) : NULL;
    return !condition || fxp_prove(c->ours->facts, condition) != FXP_NEVER ||
           differ(c, fxp_format(c->ctx, "it requires that %s", fxp_expr_text(c->ctx, condition)));
}

static bool all_guards(comparison *c, const fxp_program *program,
                       bool (*test)(comparison *, const fxp_guard *)) {
    for (size_t i = 0; i < program->guards.count; i++)
        if (!test(c, &program->guards.items[i])) return false;
    for (size_t i = 0; i < program->derived_guards.count; i++)
        if (!test(c, &program->derived_guards.items[i])) return false;
    return true;
}

static void lower_in_silence(fxp_program *ours, const fxp_target *target, const fxp_lowered **lowered) {
    fxp_aside found;
    FXP_ASIDE(ours->ctx, &found, *lowered = fxp_lower(ours, target));
    if (found.cut_short) fxp_adopt(ours->ctx, &found, FXP_ERROR);
}

/* The archive does not say which target it was written for, but its schema and layout leave little choice. */
static const fxp_lowered *lower_as_written(fxp_program *ours) {
    const fxp_archive *archive = ours->archive;
    fxp_release first = 0;
    while (first < FXP_NEWEST_RELEASE &&
           (fxp_schema_of(first).major < archive->schema_major ||
            fxp_target_layout(&(fxp_target){.releases = 1U << first}) != archive->layout))
        first++;
    const fxp_lowered *lowered = NULL;
    for (int release = first; !lowered && release < FXP_RELEASE_COUNT; release++) {
        fxp_target target = fxp_release_target(ours->ctx, release);
        target.ignores_changed_kernels = archive->format_minor == 0;
        lower_in_silence(ours, &target, &lowered);
    }
    return lowered;
}

static bool same_program(comparison *c) {
    const fxp_lowered *lowered = lower_as_written(c->ours);
    if (!lowered) return differ(c, "no record of PyTorch's can hold that program");
    c->facts = fxp_facts_extend(c->ours->facts);
    for (size_t i = 0; i < lowered->limits.count; i++) fxp_assume(c->facts, lowered->limits.items[i]);
    if (!same_graph(c, lowered->graph, c->theirs->graph) || !same_output_kinds(c, lowered->graph))
        return false;
    for (size_t i = 0; i < c->ours->dims.count; i++)
        if (!same_range(c, c->ours->dims.items[i])) return false;
    const fxp_module_call *ours = &c->ours->call.root, *theirs = &c->theirs->call.root;
    return all_guards(c, c->ours, is_kept) && all_guards(c, c->theirs, is_possible) && keeps_guard_code(c) &&
           same_treespec(c, &ours->in, &theirs->in, FXP_NOTE_IN_SPEC) &&
           same_treespec(c, &ours->out, &theirs->out, FXP_NOTE_OUT_SPEC);
}

/* PyTorch's record must give an input some strides. Where ours knows none, no view may be held to them. */
static void forget_made_up_strides(const comparison *c) {
    if (!c->ours->strides_unknown) return;
    const fxp_graph *ours = c->ours->graph, *theirs = c->theirs->graph;
    c->theirs->strides_unknown = true;
    for (size_t i = 0; i < ours->placeholders.count && i < theirs->placeholders.count; i++) {
        const fxp_type *known = ours->placeholders.items[i]->type;
        fxp_node *input = theirs->placeholders.items[i];
        if (!known || known->strides || known->contiguous || !input->annotation ||
            input->input->kind != FXP_INPUT_USER)
            continue;
        fxp_type *type = fxp_copy(c->ctx, input->annotation, 1, sizeof *type);
        type->strides = NULL;
        type->contiguous = false;
        input->annotation = type;
    }
}

static void read_and_verify(const comparison *c, fxp_archive *archive) {
    fxp_program *theirs = c->theirs;
    fxp_read_torch_record(theirs, archive);
    forget_made_up_strides(c);
    fxp_audit_torch_program(theirs, archive, archive->torch_record);
    if (!theirs->ctx->error_count) fxp_verify_program(theirs);
}

static const fxp_diagnostic *fault_in(const comparison *c, fxp_archive *archive) {
    fxp_aside found;
    FXP_ASIDE(c->ctx, &found, read_and_verify(c, archive));
    if (found.cut_short) fxp_adopt(c->ctx, &found, FXP_NOTE);
    return fxp_first_error(&found);
}

void fxp_compare_records(fxp_program *program) {
    fxp_context *ctx = program->ctx;
    fxp_archive *archive = program->archive;
    comparison c = {
        .ctx = ctx, .sym = program->sym, .ours = program, .theirs = fxp_new_program_beside(program)};
    const fxp_diagnostic *fault = fault_in(&c, archive);
    if (fault) differ(&c, fxp_format(ctx, "in it, %s", fault->message));
    if (!c.difference && same_program(&c)) return;
    fxp_error(ctx, FXP_BAD_ARCHIVE, FXP_NOWHERE,
              "the archive's two records disagree: %s is not the program in %s; %s",
              archive->torch_record->name, archive->proto_record->name, c.difference)
        ->help = "one was edited, or rewritten in a way that fxport now refuses; `fxport export` writes both "
                 "afresh from the protobuf record";
}
