/* Higher-order operators: each walks its subgraphs with the types of its operands. */
#include "verify/support/elements.h"
#include "verify/verifier.h"

typedef FXP_VEC(const fxp_type *) types;

static const fxp_graph *graph_argument(fxp_call *c, const char *name) {
    const fxp_arg *arg = fxp_argument(c, name);
    if (!arg || fxp_type_of(c, arg)->kind != FXP_TYPE_GRAPH || arg->node->kind != FXP_GET_ATTR)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "'%s' must be a subgraph", name);
    return arg->node->subgraph;
}

/* A copy, since within the subgraph it is a value of its own. */
static void push_operand(fxp_call *c, types *list, const fxp_type *type) {
    FXP_PUSH(c->ctx, *list, fxp_copy(c->ctx, type, 1, sizeof *type));
}

static size_t push_operands(fxp_call *c, types *list, const char *name) {
    const fxp_type *operands = fxp_type_of(c, fxp_argument(c, name));
    for (size_t i = 0; i < operands->count; i++) push_operand(c, list, operands->items[i]);
    return operands->count;
}

/* The returned values as a tuple, or NULL after an error within. */
static const fxp_type *returned_by(fxp_call *c, const fxp_graph *graph) {
    const fxp_node *output = graph->output;
    if (!output || output->broken) return NULL;
    fxp_type *results = fxp_new_tuple(c->ctx, output->arg_count);
    for (size_t i = 0; i < output->arg_count; i++) {
        const fxp_arg *arg = &output->args[i];
        if (arg->kind == FXP_ARG_NODE && (!arg->node || !fxp_current_type(c->verifier, arg->node)))
            return NULL;
        results->items[i] =
            fxp_is_sequence(arg) ? fxp_new_type(c->ctx, FXP_TYPE_OPAQUE) : fxp_type_of(c, arg);
    }
    return results;
}

static void require_arity(fxp_call *c, const fxp_graph *graph, const types *operands) {
    if (graph->placeholders.count != operands->count)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "'%s' takes %zu operands, but is given %zu", graph->name,
                 graph->placeholders.count, operands->count);
}

static const fxp_type *call_subgraph(fxp_call *c, const fxp_graph *graph, const types *operands) {
    require_arity(c, graph, operands);
    fxp_share_operands(c->verifier, c->node, graph);
    fxp_walk_graph(c->verifier, graph, operands->items);
    const fxp_type *results = returned_by(c, graph);
    if (!results) fxp_abandon(c);
    return results;
}

static const fxp_type *as_returned(const fxp_graph *graph, const fxp_type *results) {
    return graph->return_style == FXP_RETURN_SINGLE && results->count == 1 ? results->items[0] : results;
}

/* What a branch asserts of a value from outside it says nothing of the runs that skip the branch. */
static void keep_own_certainties(fxp_verifier *v, size_t first, size_t first_own_dim) {
    fxp_map own = {0};
    for (size_t i = first_own_dim; i < v->data_dims.count; i++)
        fxp_map_set(v->ctx, &own, v->data_dims.items[i], v->data_dims.items[i]);
    size_t kept = first;
    for (size_t i = first; i < v->certainties.count; i++) {
        const fxp_dim *data = fxp_data_dim_in(v, v->certainties.items[i]);
        if (data && fxp_map_get(&own, data)) v->certainties.items[kept++] = v->certainties.items[i];
    }
    v->certainties.count = kept;
}

/* At given sizes, a branch that is not taken need not be valid. */
static void walk_in_silence(fxp_verifier *v, const fxp_graph *graph, const types *operands) {
    fxp_aside found;
    FXP_ASIDE(v->ctx, &found, fxp_walk_graph(v, graph, operands->items));
    if (found.cut_short) fxp_adopt(v->ctx, &found, FXP_ERROR);
}

/* Walks a subgraph that may not run. What it learns of data stays inside; what it needs of dims is needed
 * only where `taken` holds. NULL after an error within. */
static const fxp_type *call_branch(fxp_call *c, const fxp_graph *graph, const types *operands,
                                   const fxp_expr *taken) {
    fxp_verifier *v = c->verifier;
    fxp_facts *const outer = v->facts;
    const fxp_expr *const path = v->path;
    const size_t findings = v->findings.count, data_dims = v->data_dims.count,
                 certainties = v->certainties.count;
    require_arity(c, graph, operands);
    const bool dead = fxp_holds(c, fxp_not(c->sym, taken));
    v->facts = fxp_facts_extend(outer);
    if (!dead) {
        fxp_assume(v->facts, taken);
        v->path = fxp_and(c->sym, path, taken);
    }
    fxp_share_operands(v, c->node, graph);
    if (dead && v->at_sizes)
        walk_in_silence(v, graph, operands);
    else
        fxp_walk_graph(v, graph, operands->items);
    fxp_settle_data_dims(v, data_dims);
    keep_own_certainties(v, certainties, data_dims);
    v->facts = outer;
    v->path = path;
    if (dead) v->findings.count = findings;
    for (size_t i = findings; i < v->findings.count; i++)
        if (!v->findings.items[i].guard.on_data) fxp_assume(outer, v->findings.items[i].guard.condition);
    return returned_by(c, graph);
}

/* `a` where the predicate `holds`, which may be NULL. A branch may have put in a number that it alone knows.
 */
static const fxp_expr *either_size(fxp_call *c, const fxp_expr *holds, const fxp_expr *a, const fxp_expr *b,
                                   bool is_size) {
    const fxp_expr *same = fxp_eq(c->sym, a, b);
    if (a == b || fxp_holds(c, same) || (holds && fxp_holds(c, fxp_or(c->sym, holds, same)))) return a;
    if (holds && fxp_holds(c, fxp_or(c->sym, fxp_not(c->sym, holds), same))) return b;
    if (a->sort == FXP_SORT_FLOAT) return fxp_data_float(c);
    if (a->sort == FXP_SORT_BOOL)
        return fxp_eq(c->sym, fxp_data_size(c, NULL, NULL, c->sym->zero, c->sym->one), c->sym->one);
    if (fxp_depends_on_data(c, a) || fxp_depends_on_data(c, b))
        return fxp_data_size(c, NULL, NULL, is_size ? c->sym->zero : NULL, NULL);
    return fxp_data_size(c, NULL, NULL, fxp_min(c->sym, a, b), fxp_max(c->sym, a, b));
}

static void require_alike(fxp_call *c, const fxp_type *a, const fxp_type *b, const char *what) {
    const bool same_kind =
        a->kind == b->kind && (a->kind != FXP_TYPE_SYM || a->value->sort == b->value->sort);
    if (!same_kind || a->dtype != b->dtype || a->rank != b->rank)
        fxp_fail(c, same_kind && a->rank != b->rank ? FXP_SHAPE_MISMATCH : FXP_DTYPE_MISMATCH,
                 "%s must be alike, and are %s and %s", what, FXP_SHOW_TYPE(c, a), FXP_SHOW_TYPE(c, b));
}

static const fxp_type *either_result(fxp_call *c, const fxp_expr *holds, const fxp_type *a,
                                     const fxp_type *b) {
    require_alike(c, a, b, "the results of the two branches");
    if (a->kind == FXP_TYPE_SYM) return fxp_new_sym(c->ctx, either_size(c, holds, a->value, b->value, false));
    if (a->kind != FXP_TYPE_TENSOR) return a;
    fxp_type *result = fxp_result(c, a->dtype, a->rank);
    for (int i = 0; i < a->rank; i++)
        result->sizes[i] = either_size(c, holds, a->sizes[i], b->sizes[i], true);
    result->device = a->device;
    return result;
}

/* NULL where a tensor decides. */
static const fxp_expr *predicate(fxp_call *c, const fxp_type *type) {
    if (type->kind == FXP_TYPE_SYM) return fxp_to_bool(c->sym, type->value);
    if (type->kind != FXP_TYPE_TENSOR)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "the predicate must be a bool or a tensor, and is %s",
                 FXP_SHOW_TYPE(c, type));
    FXP_REQUIRE(c, fxp_eq(c->sym, fxp_numel(c->sym, type), c->sym->one),
                "the predicate must have one element, and is %s", FXP_SHOW_TYPE(c, type));
    return NULL;
}

static const fxp_type *cond(fxp_call *c) {
    c->autocast = FXP_NO_DTYPE;
    const fxp_expr *holds = predicate(c, fxp_type_of(c, c->bound[0]));
    const fxp_graph *graphs[] = {graph_argument(c, "true_graph"), graph_argument(c, "false_graph")};
    const fxp_type *results[2];
    for (int side = 0; side < 2; side++) {
        types operands = {0};
        push_operands(c, &operands, "operands");
        results[side] = call_branch(c, graphs[side], &operands,
                                    !holds ? c->sym->yes
                                    : side ? fxp_not(c->sym, holds)
                                           : holds);
    }
    const fxp_type *a = results[0], *b = results[1];
    /* At given sizes, the branch that is not taken need not be valid. */
    if (c->verifier->at_sizes && holds && fxp_is_constant(holds) && !results[holds->value])
        a = b = results[!holds->value];
    if (!a || !b) fxp_abandon(c);
    if (a->count != b->count)
        fxp_fail(c, FXP_SHAPE_MISMATCH, "the branches must return as many values, not %zu and %zu", a->count,
                 b->count);
    fxp_type *merged = fxp_new_tuple(c->ctx, a->count);
    for (size_t i = 0; i < a->count; i++)
        merged->items[i] = either_result(c, holds, a->items[i], b->items[i]);
    return as_returned(graphs[0], merged);
}

/* Pushes one step of each tensor in `xs`, and returns the number of steps. */
static const fxp_expr *push_steps(fxp_call *c, types *list) {
    const fxp_type *xs = fxp_type_of(c, fxp_argument(c, "xs"));
    const fxp_expr *steps = NULL;
    for (size_t i = 0; i < xs->count; i++) {
        const fxp_type *x = xs->items[i];
        fxp_require_rank(c, x, 1, FXP_MAX_RANK, "each of 'xs'");
        steps = steps ? fxp_require_equal(c, steps, x->sizes[0], "the lengths of 'xs'") : x->sizes[0];
        fxp_type *step = fxp_result_of_sizes(c, x->dtype, x->sizes + 1, x->rank - 1);
        step->device = x->device;
        FXP_PUSH(c->ctx, *list, step);
    }
    if (!steps) fxp_fail(c, FXP_BAD_ARGUMENTS, "'xs' must hold a tensor");
    fxp_require_at_least(c, steps, 1, "the length of 'xs'");
    return steps;
}

static const fxp_type *stacked(fxp_call *c, const fxp_expr *steps, const fxp_type *step,
                               size_t data_dims_before) {
    if (step->kind != FXP_TYPE_TENSOR) return step;
    fxp_type *result = fxp_result(c, step->dtype, step->rank + 1);
    result->sizes[0] = steps;
    result->device = step->device;
    for (int i = 0; i < step->rank; i++) {
        result->sizes[i + 1] = step->sizes[i];
        for (size_t j = data_dims_before; j < c->verifier->data_dims.count; j++) {
            if (!fxp_mentions(step->sizes[i], c->verifier->data_dims.items[j]->symbol)) continue;
            c->help = "pad each step's result to one size";
            fxp_fail(c, FXP_DATA_DEPENDENT,
                     "the steps' results are stacked, but each is %s with a size of its own",
                     FXP_SHOW_TYPE(c, step));
        }
    }
    return result;
}

/* A carried value as any iteration may see it: a tensor's elements and a number are no longer known. */
static const fxp_type *in_any_iteration(fxp_call *c, const fxp_type *first) {
    if (first->kind == FXP_TYPE_SYM && first->value->sort == FXP_SORT_INT)
        return fxp_new_sym(c->ctx, fxp_data_size(c, NULL, NULL, NULL, NULL));
    if (first->kind != FXP_TYPE_TENSOR)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "a loop carries tensors and integers, not %s",
                 FXP_SHOW_TYPE(c, first));
    fxp_type *type = fxp_result_like(c, first->dtype, first);
    type->device = first->device;
    return type;
}

static size_t push_carried(fxp_call *c, types *list, const char *name) {
    const size_t count = fxp_argument(c, name) ? push_operands(c, list, name) : 0;
    for (size_t i = list->count - count; i < list->count; i++)
        list->items[i] = in_any_iteration(c, list->items[i]);
    return count;
}

static const fxp_type *carried_on(fxp_call *c, const fxp_type *before, const fxp_type *after) {
    require_alike(c, before, after, "a carried value before and after a step");
    fxp_require_same_shape(c, before, after);
    return in_any_iteration(c, before);
}

/* map is a scan that carries nothing. */
static const fxp_type *scan(fxp_call *c) {
    c->autocast = FXP_NO_DTYPE;
    types operands = {0};
    const size_t carried = push_carried(c, &operands, "init"), data_dims = c->verifier->data_dims.count;
    const fxp_expr *steps = push_steps(c, &operands);
    push_operands(c, &operands, "operands");
    const fxp_type *step = call_subgraph(c, graph_argument(c, "body"), &operands);
    if (step->count < carried)
        fxp_fail(c, FXP_SHAPE_MISMATCH, "the body must return the %zu carried values first", carried);
    fxp_type *results = fxp_new_tuple(c->ctx, step->count);
    for (size_t i = 0; i < step->count; i++)
        results->items[i] = i < carried ? carried_on(c, operands.items[i], step->items[i])
                                        : stacked(c, steps, step->items[i], data_dims);
    return results;
}

/* The body combines two steps of `xs` into one. */
static const fxp_type *associative_scan(fxp_call *c) {
    c->autocast = FXP_NO_DTYPE;
    types operands = {0};
    const fxp_expr *steps = push_steps(c, &operands);
    const size_t count = operands.count;
    push_steps(c, &operands);
    push_operands(c, &operands, "operands");
    const fxp_type *step = call_subgraph(c, graph_argument(c, "body"), &operands);
    if (step->count != count)
        fxp_fail(c, FXP_SHAPE_MISMATCH, "the body must return %zu values, not %zu", count, step->count);
    fxp_type *results = fxp_new_tuple(c->ctx, count);
    for (size_t i = 0; i < count; i++)
        results->items[i] =
            stacked(c, steps, carried_on(c, operands.items[i], step->items[i]), c->verifier->data_dims.count);
    return results;
}

static const fxp_type *while_loop(fxp_call *c) {
    c->autocast = FXP_NO_DTYPE;
    types operands = {0}; /* the body runs on the values that the condition has just seen */
    const size_t carried = push_carried(c, &operands, "carried");
    push_operands(c, &operands, "operands");
    const fxp_type *verdict = call_subgraph(c, graph_argument(c, "cond_graph"), &operands);
    if (verdict->count != 1 ||
        (verdict->items[0]->kind == FXP_TYPE_TENSOR && verdict->items[0]->dtype != FXP_BOOL))
        fxp_fail(c, FXP_DTYPE_MISMATCH, "the condition must return one bool, not %s",
                 FXP_SHOW_TYPE(c, verdict));
    predicate(c, verdict->items[0]);
    const fxp_type *step = call_branch(c, graph_argument(c, "body"), &operands, c->sym->yes);
    if (!step) fxp_abandon(c);
    if (step->count != carried)
        fxp_fail(c, FXP_SHAPE_MISMATCH, "the body must return the %zu carried values, not %zu", carried,
                 step->count);
    fxp_type *results = fxp_new_tuple(c->ctx, carried);
    for (size_t i = 0; i < carried; i++) results->items[i] = carried_on(c, operands.items[i], step->items[i]);
    return results;
}

/* A block that runs once, under no_grad or autocast. */
static const fxp_type *block(fxp_call *c) {
    fxp_verifier *v = c->verifier;
    const fxp_dtype outer_dtype = v->autocast;
    const char *const outer_device = v->autocast_device, *device = fxp_string(c, "device_type", NULL);
    c->autocast = FXP_NO_DTYPE;
    const fxp_graph *body = graph_argument(c, "body");
    types operands = {0};
    for (size_t i = c->op->signature->param_count; i < c->node->arg_count; i++)
        push_operand(c, &operands, fxp_type_of(c, &c->node->args[i]));
    require_arity(c, body, &operands);
    /* Turning autocast off for one kind of device leaves it on for another. */
    if (device && (device == outer_device || fxp_flag(c, "enabled", true))) {
        const fxp_dtype usual = device == fxp_name(c->ctx, "cpu") ? FXP_BF16 : FXP_F16;
        v->autocast = fxp_flag(c, "enabled", true) ? fxp_dtype_argument(c, "dtype", usual) : FXP_NO_DTYPE;
        v->autocast_device = device;
    }
    for (size_t i = 0; i < operands.count; i++) {
        const fxp_arg *arg = &c->node->args[c->op->signature->param_count + i];
        if (arg->kind == FXP_ARG_NODE) fxp_note_same_tensor(v, body->placeholders.items[i], arg->node);
    }
    const bool outer_without_grad = v->without_grad;
    if (!device) v->without_grad = !fxp_flag(c, "enabled", true);
    fxp_walk_graph(v, body, operands.items);
    v->without_grad = outer_without_grad;
    v->autocast = outer_dtype;
    v->autocast_device = outer_device;
    const fxp_type *results = returned_by(c, body);
    if (!results) fxp_abandon(c);
    v->values[c->node->id].block = body;
    return as_returned(body, results);
}

/* Passes a token through a call that has side effects, to keep it in its place. */
static const fxp_type *with_effects(fxp_call *c) {
    const fxp_arg *op = c->bound[1];
    if (op->kind != FXP_ARG_OPERATOR || op->keyword || fxp_starts_with(op->text, "higher_order."))
        fxp_decline(c);
    const fxp_type *inner = fxp_infer_inner_call(c, op->text, 2);
    const bool several = inner->kind == FXP_TYPE_TUPLE;
    fxp_type *results = fxp_new_tuple(c->ctx, 1 + (several ? inner->count : 1));
    results->items[0] = fxp_tensor(c, "token");
    for (size_t i = 1; i < results->count; i++) results->items[i] = several ? inner->items[i - 1] : inner;
    return results;
}

/* A score or an index. Its dtype differs from release to release, so an annotation of the same kind decides.
 */
static void push_element(fxp_call *c, types *list, const fxp_graph *graph, fxp_dtype dtype) {
    const fxp_type *claim =
        list->count < graph->placeholders.count ? graph->placeholders.items[list->count]->annotation : NULL;
    if (claim && claim->dtype && fxp_category_of(claim->dtype) == fxp_category_of(dtype))
        dtype = claim->dtype;
    FXP_PUSH(c->ctx, *list, fxp_result(c, dtype, 0));
}

/* A modifier takes a score (if `score` is a dtype), its four indices, and the tensors that it has captured.
 */
static const fxp_type *call_modifier(fxp_call *c, const fxp_graph *graph, fxp_dtype score,
                                     size_t captured_at) {
    types operands = {0};
    if (score) push_element(c, &operands, graph, score);
    for (int i = 0; i < 4; i++) push_element(c, &operands, graph, FXP_I32);
    const fxp_type *captured =
        captured_at < c->node->arg_count ? fxp_type_of(c, &c->node->args[captured_at]) : NULL;
    for (size_t i = 0; captured && i < captured->count; i++) push_operand(c, &operands, captured->items[i]);
    const fxp_type *results = call_subgraph(c, graph, &operands);
    if (results->count != 1 || results->items[0]->kind != FXP_TYPE_TENSOR)
        fxp_fail(c, FXP_SHAPE_MISMATCH, "'%s' must return one tensor, not %s", graph->name,
                 FXP_SHOW_TYPE(c, results));
    return results->items[0];
}

static void require_attention_operands(fxp_call *c, const fxp_type *query, const fxp_type *key,
                                       const fxp_type *value) {
    fxp_require_rank(c, query, 4, 4, "the query");
    fxp_require_rank(c, key, 4, 4, "the key");
    fxp_require_rank(c, value, 4, 4, "the value");
    fxp_require_same_dtype(c, query, key);
    fxp_require_same_dtype(c, query, value);
    fxp_require_equal(c, query->sizes[3], key->sizes[3], "the features of the query and the key");
    fxp_require_equal(c, key->sizes[2], value->sizes[2], "the lengths of the key and the value");
    const fxp_type *const shared[] = {key, value};
    for (size_t i = 0; i < FXP_COUNT(shared); i++) {
        if (!fxp_broadcasts(c, shared[i]->sizes[0]))
            fxp_require_equal(c, query->sizes[0], shared[i]->sizes[0], "the batch sizes");
        if (query->sizes[1] != shared[i]->sizes[1])
            fxp_require_multiple(c, query->sizes[1], shared[i]->sizes[1], "the number of query heads");
    }
}

/* After `score_mod` come the block mask, which ends in its subgraph, the scale, the kernel's options, and the
 * tensors that each subgraph has captured. 2.4 has none of these. */
static const fxp_type *flex_attention(fxp_call *c) {
    enum { BLOCK_MASK = 4, SCORE_CAPTURES = 7, MASK_CAPTURES = 8 };
    c->autocast = FXP_NO_DTYPE;
    const fxp_arg *mask = c->node->arg_count > BLOCK_MASK ? &c->node->args[BLOCK_MASK] : NULL;
    mask = mask && fxp_is_sequence(mask) && mask->count ? &mask->items[mask->count - 1] : NULL;
    if (!mask || fxp_type_of(c, mask)->kind != FXP_TYPE_GRAPH || mask->node->kind != FXP_GET_ATTR ||
        c->node->args[c->node->arg_count - 1].keyword)
        fxp_decline(c);
    const fxp_type *query = fxp_tensor(c, "query"), *value = fxp_tensor(c, "value");
    require_attention_operands(c, query, fxp_tensor(c, "key"), value);
    call_modifier(c, graph_argument(c, "score_mod"), query->dtype, SCORE_CAPTURES);
    fxp_require_elements(c, call_modifier(c, mask->node->subgraph, FXP_NO_DTYPE, MASK_CAPTURES), FXP_BOOL,
                         "what the mask returns");
    const fxp_type *rows = fxp_result_of_sizes(c, FXP_F32, query->sizes, 3);
    return FXP_RESULTS(c, FXP_ENDING_IN(c, query->dtype, query, 1, value->sizes[3]), rows,
                       fxp_fresh_like(c, rows));
}

const fxp_rule fxp_control_rules[] = {{"flex_attention", flex_attention},
                                      {"with_effects", with_effects},
                                      {"cond", cond},
                                      {"scan", scan},
                                      {"while_loop", while_loop},
                                      {"block", block},
                                      {"associative_scan", associative_scan},
                                      {0}};
