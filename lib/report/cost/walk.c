/* Goes through the calls as a run does. Each value holds memory until its last use, and a view holds its
 * base's. */
#include <stdlib.h>

#include "base/limits.h"
#include "graph/subgraph_calls.h"
#include "report/cost/parts.h"
#include "report/summary.h"

/* What a value keeps alive. */
typedef struct holding {
    fxp_allocation *memory;
    struct holding *items;
    size_t count;
    uint64_t batched; /* the levels of vmap whose axes its type hides */
} holding;

typedef struct walker {
    fxp_cost *cost;
    fxp_cost_types *types;
    fxp_context *ctx;
    fxp_sym *sym;
    fxp_share_finder finder;
    fxp_effects effects;
    holding *held;  /* by node id */
    uint32_t *uses; /* those still to come */
    fxp_allocations allocations;
    const fxp_expr *level; /* the bytes held now */
    const fxp_expr *batch_sizes[FXP_MAX_NESTING];
    size_t clock, peak_time;
    int64_t peak_at_sample;
    fxp_map graph_flops;
    fxp_exprs terms; /* of the sum in hand */
} walker;

/* Where a graph runs. */
typedef struct setting {
    const fxp_expr *runs; /* how often its operations count */
    const fxp_share_list *modules;
} setting;

static void hold(holding *h) {
    if (h->memory) h->memory->holders++;
    for (size_t i = 0; i < h->count; i++) hold(&h->items[i]);
}

static void release(walker *w, holding *h) {
    for (size_t i = 0; i < h->count; i++) release(w, &h->items[i]);
    if (!h->memory || --h->memory->holders) return;
    h->memory->freed = w->clock;
    w->level = fxp_sub(w->sym, w->level, h->memory->bytes);
}

static const fxp_expr *batch_size(const walker *w, uint64_t levels) {
    const fxp_expr *size = w->sym->one;
    for (; levels; levels &= levels - 1)
        size = fxp_mul(w->sym, size, w->batch_sizes[__builtin_ctzll(levels)]);
    return size;
}

static holding allocate(walker *w, const fxp_node *call, const fxp_type *type, uint64_t batched) {
    holding made = {.count = type->count, .batched = batched};
    if (type->count) made.items = FXP_NEW_ARRAY(w->ctx, holding, type->count);
    for (size_t i = 0; i < type->count; i++) made.items[i] = allocate(w, call, type->items[i], batched);
    if (type->kind != FXP_TYPE_TENSOR) return made;
    made.memory = FXP_NEW(w->ctx, fxp_allocation);
    *made.memory =
        (fxp_allocation){call, type, fxp_mul(w->sym, fxp_bytes_of(w->sym, type), batch_size(w, batched)),
                         .made = w->clock, .freed = SIZE_MAX};
    FXP_PUSH(w->ctx, w->allocations, made.memory);
    w->level = fxp_add(w->sym, w->level, made.memory->bytes);
    return made;
}

typedef void operand_visitor(walker *w, const fxp_node *operand, void *state);

static void visit_operands(walker *w, const fxp_arg *args, size_t count, operand_visitor *visit,
                           void *state) {
    for (size_t i = 0; i < count; i++) {
        if (args[i].kind == FXP_ARG_NODE) visit(w, args[i].node, state);
        if (fxp_is_sequence(&args[i])) visit_operands(w, args[i].items, args[i].count, visit, state);
    }
}

static void expect_use(walker *w, const fxp_node *operand, void *state) {
    (void)state;
    w->uses[operand->id]++;
}

static void finish_use(walker *w, const fxp_node *operand, void *state) {
    (void)state;
    if (!--w->uses[operand->id]) release(w, &w->held[operand->id]);
}

typedef struct operand_facts {
    uint64_t batched;
    fxp_allocations inputs; /* of the program, weights among them */
} operand_facts;

static void study_operand(walker *w, const fxp_node *operand, void *state) {
    operand_facts *facts = state;
    const holding *h = &w->held[operand->id];
    facts->batched |= h->batched;
    if (h->memory && h->memory->maker->kind == FXP_PLACEHOLDER) FXP_PUSH(w->ctx, facts->inputs, h->memory);
}

/* A call at either end of a vmap views its operand, and hides or shows an axis. */
static bool crosses_vmap(walker *w, const fxp_node *call, holding *result) {
    const char *rule = call->op && call->op->rule ? call->op->rule : "";
    const bool hides = strcmp(rule, "hide_batch_axis") == 0;
    if (!hides && strcmp(rule, "show_batch_axis") != 0) return false;
    const fxp_arg *self = fxp_argument_named(w->ctx, call, "self"),
                  *level = fxp_argument_named(w->ctx, call, "level"),
                  *axis = fxp_argument_named(w->ctx, call, "batch_dim");
    if (self->kind != FXP_ARG_NODE || level->kind != FXP_ARG_INT || level->integer >= FXP_MAX_NESTING ||
        (hides && axis->kind != FXP_ARG_INT))
        return false;
    const fxp_type *batch = w->types->bounded[self->node->id];
    const uint64_t bit = UINT64_C(1) << level->integer;
    *result = w->held[self->node->id];
    result->batched = hides ? result->batched | bit : result->batched & ~bit;
    if (hides)
        w->batch_sizes[level->integer] = batch->sizes[axis->integer + (axis->integer < 0 ? batch->rank : 0)];
    return true;
}

static holding result_of(walker *w, const fxp_node *call, uint64_t batched) {
    const fxp_type *type = w->types->bounded[call->id];
    holding made = {0};
    if (fxp_is_getitem(call) && call->args[0].kind == FXP_ARG_NODE && call->args[1].kind == FXP_ARG_INT) {
        const holding *tuple = &w->held[call->args[0].node->id];
        const size_t index = (size_t)call->args[1].integer + (call->args[1].integer < 0 ? tuple->count : 0);
        return index < tuple->count ? tuple->items[index] : allocate(w, call, type, batched);
    }
    if ((type->kind != FXP_TYPE_TENSOR && !type->count) || crosses_vmap(w, call, &made)) return made;
    fxp_find_effects(w->ctx, call, &w->effects);
    if (type->count)
        made = (holding){.items = FXP_NEW_ARRAY(w->ctx, holding, type->count), .count = type->count};
    for (size_t i = 0; i < type->count || !i; i++) {
        const fxp_node *viewed = fxp_viewed_operand(w->types, call, &w->effects, i);
        *(type->count ? &made.items[i] : &made) =
            viewed ? w->held[viewed->id] : allocate(w, call, type->count ? type->items[i] : type, batched);
    }
    return made;
}

/* In one sum, as adding thousands of inputs one by one would build each partial sum. */
static const fxp_expr *with_inputs(walker *w, fxp_share *share, const fxp_allocations *read, bool weights) {
    w->terms.count = 0;
    FXP_PUSH(w->ctx, w->terms, weights ? share->weight_bytes : share->input_bytes);
    for (size_t i = 0; i < read->count; i++) {
        const fxp_allocation *input = read->items[i];
        if ((input->maker->input->target != NULL) == weights &&
            !fxp_map_insert(w->ctx, &share->counted, input)->index++)
            FXP_PUSH(w->ctx, w->terms, input->bytes);
    }
    return w->terms.count == 1 ? w->terms.items[0]
                               : fxp_add_all(w->sym, w->terms.items, NULL, w->terms.count);
}

static void count_inputs(walker *w, fxp_share *share, const fxp_allocations *read) {
    share->weight_bytes = with_inputs(w, share, read, true);
    share->input_bytes = with_inputs(w, share, read, false);
}

static void book(walker *w, fxp_share *share, const fxp_expr *flops, const fxp_allocations *read) {
    share->calls++;
    if (flops != w->sym->zero) share->flops = fxp_add(w->sym, share->flops, flops);
    count_inputs(w, share, read);
    if (!fxp_map_insert(w->ctx, &share->counted, w->level)->index++)
        fxp_raise_peak(w->types, &share->peak, w->level);
}

static void note_level(walker *w, const fxp_node *call, const fxp_share_list *modules) {
    if (fxp_is_invalid(w->level)) fxp_refuse_amount(w->ctx, call);
    if (fxp_map_insert(w->ctx, &w->cost->total.counted, w->level)->index++) return;
    fxp_raise_peak(w->types, &w->cost->total.peak, w->level);
    const int64_t bytes = fxp_cost_at_sample(w->cost, w->level);
    if (w->cost->peak_node && bytes <= w->peak_at_sample) return;
    w->peak_at_sample = bytes;
    w->peak_time = w->clock;
    w->cost->peak_node = call;
    w->cost->peak_module = modules && modules->count ? modules->items[modules->count - 1]->name : NULL;
}

static holding walk_graph(walker *w, const fxp_graph *graph, setting where);

/* Hands the operands in, and gives what it returns, which the caller releases. */
static holding walk_subgraph(walker *w, const fxp_node *call, const fxp_graph *graph, setting where) {
    const fxp_node **operands = fxp_subgraph_operands(w->ctx, call, graph);
    for (size_t i = 0; i < graph->placeholders.count; i++) {
        holding *input = &w->held[graph->placeholders.items[i]->id];
        *input = operands[i] ? w->held[operands[i]->id] : (holding){0};
        hold(input);
    }
    return walk_graph(w, graph, where);
}

/* A block hands on its results; any other call has its own, which a loop fills as it goes. */
static holding run_subgraphs(walker *w, const fxp_node *call, setting where, uint64_t batched) {
    const fxp_subgraph_runs plan = fxp_plan_runs(w->types, &w->graph_flops, call);
    holding made = {0};
    if (plan.loops) made = allocate(w, call, w->types->bounded[call->id], batched);
    hold(&made);
    for (size_t i = 0; i < plan.graphs.count; i++) {
        const fxp_subgraph_run *run = &plan.graphs.items[i];
        holding results = walk_subgraph(w, call, run->graph,
                                        (setting){fxp_mul(w->sym, where.runs, run->times), where.modules});
        if (plan.hands_on) return results;
        release(w, &results);
    }
    if (plan.loops) return made;
    made = allocate(w, call, w->types->bounded[call->id], batched);
    hold(&made);
    return made;
}

static void walk_call(walker *w, const fxp_node *call, setting where) {
    fxp_cost *cost = w->cost;
    operand_facts operands = {0};
    visit_operands(w, call->args, call->arg_count, study_operand, &operands);
    const fxp_node *weight = NULL;
    for (size_t i = operands.inputs.count; i-- > 0;)
        if (operands.inputs.items[i]->maker->input->target) weight = operands.inputs.items[i]->maker;
    const fxp_share_list *modules = fxp_module_shares(&w->finder, call, weight);
    if (modules) where.modules = modules;

    const size_t allocated = w->allocations.count;
    const bool nests = fxp_calls_subgraph(call);
    holding *result = &w->held[call->id];
    *result = nests ? run_subgraphs(w, call, where, operands.batched) : result_of(w, call, operands.batched);
    if (!nests) hold(result);
    /* A view, or a question about a size, reads no element. */
    if (nests || (w->allocations.count == allocated && !(result->memory && w->effects.returned)))
        operands.inputs.count = 0;

    const fxp_expr *flops = fxp_count_flops(w->types, call);
    if (!flops || (nests && !fxp_plan_runs(w->types, &w->graph_flops, call).flops))
        fxp_share_named(cost, &cost->uncounted, call->target)->calls++;
    if (flops && flops != w->sym->zero) {
        flops = fxp_mul(w->sym, fxp_mul(w->sym, flops, where.runs), batch_size(w, operands.batched));
        const fxp_expr **own = &cost->node_flops[call->id];
        *own = *own ? fxp_add(w->sym, *own, flops) : flops;
        cost->total.flops = fxp_add(w->sym, cost->total.flops, flops);
        if (fxp_is_invalid(cost->total.flops)) fxp_refuse_amount(w->ctx, call);
    } else {
        flops = w->sym->zero;
    }
    cost->total.calls++;
    note_level(w, call, where.modules);
    book(w, fxp_share_named(cost, &cost->operators, call->target), flops, &operands.inputs);
    for (size_t i = 0; where.modules && i < where.modules->count; i++)
        book(w, where.modules->items[i], flops, &operands.inputs);
    w->clock++;
}

static holding holding_of(walker *w, const fxp_arg *args, size_t count) {
    holding all = {.items = FXP_NEW_ARRAY(w->ctx, holding, count), .count = count};
    for (size_t i = 0; i < count; i++) {
        if (args[i].kind == FXP_ARG_NODE) all.items[i] = w->held[args[i].node->id];
        if (fxp_is_sequence(&args[i])) all.items[i] = holding_of(w, args[i].items, args[i].count);
    }
    return all;
}

static holding walk_graph(walker *w, const fxp_graph *graph, setting where) {
    holding results = {0};
    for (size_t i = 0; i < graph->nodes.count; i++)
        visit_operands(w, graph->nodes.items[i]->args, graph->nodes.items[i]->arg_count, expect_use, NULL);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const fxp_node *node = graph->nodes.items[i];
        if (node->kind == FXP_CALL) w->held[node->id] = (holding){0};
        if (node->kind == FXP_CALL && w->types->bounded[node->id]) walk_call(w, node, where);
        if (node->kind == FXP_OUTPUT) {
            results = holding_of(w, node->args, node->arg_count);
            hold(&results);
        }
        visit_operands(w, node->args, node->arg_count, finish_use, NULL);
        if (!w->uses[node->id]) release(w, &w->held[node->id]);
    }
    return graph->return_style == FXP_RETURN_SINGLE && results.count == 1 ? results.items[0] : results;
}

/* The caller's tensors are never freed, so each starts with a holder of its own. */
static void take_inputs(walker *w) {
    const fxp_graph *graph = w->cost->program->graph;
    fxp_share *total = &w->cost->total;
    fxp_map by_tensor = {0};
    fxp_allocations inputs = {0};
    for (size_t i = 0; i < graph->placeholders.count; i++) {
        const fxp_node *node = graph->placeholders.items[i];
        const fxp_type *type = w->types->bounded[node->id];
        if (!type || type->kind != FXP_TYPE_TENSOR) continue;
        const void *key = node->input->target ? (const void *)fxp_tensor_key(w->ctx, node) : node;
        fxp_allocation *memory = fxp_map_get(&by_tensor, key);
        if (!memory) {
            memory = fxp_copy(w->ctx, &(fxp_allocation){node, type, fxp_bytes_of(w->sym, type), .holders = 1},
                              1, sizeof *memory);
            fxp_map_set(w->ctx, &by_tensor, key, memory);
            if (fxp_is_invalid(memory->bytes)) fxp_refuse_amount(w->ctx, node);
            FXP_PUSH(w->ctx, inputs, memory);
        }
        w->held[node->id].memory = memory;
        hold(&w->held[node->id]);
    }
    count_inputs(w, total, &inputs);
    if (inputs.count && (fxp_is_invalid(total->weight_bytes) || fxp_is_invalid(total->input_bytes)))
        fxp_refuse_amount(w->ctx, inputs.items[inputs.count - 1]->maker);
}

typedef struct ranked {
    fxp_allocation *memory;
    int64_t bytes;
    size_t order;
} ranked;

static int by_falling_size(const void *left, const void *right) {
    const ranked *a = left, *b = right;
    return a->bytes != b->bytes ? (a->bytes < b->bytes ? 1 : -1)
                                : (a->order > b->order) - (a->order < b->order);
}

static void list_values_at_peak(walker *w) {
    FXP_VEC(ranked) alive = {0};
    for (size_t i = 0; i < w->allocations.count; i++) {
        fxp_allocation *memory = w->allocations.items[i];
        if (memory->made <= w->peak_time && w->peak_time < memory->freed && memory->bytes != w->sym->zero)
            FXP_PUSH(w->ctx, alive, (ranked){memory, fxp_cost_at_sample(w->cost, memory->bytes), i});
    }
    if (alive.items) qsort(alive.items, alive.count, sizeof(ranked), by_falling_size);
    for (size_t i = 0; i < alive.count; i++) FXP_PUSH(w->ctx, w->cost->at_peak, alive.items[i].memory);
}

void fxp_walk_for_cost(fxp_cost *cost, fxp_cost_types *types) {
    fxp_program *program = cost->program;
    walker w = {cost,
                types,
                program->ctx,
                program->sym,
                fxp_new_share_finder(cost),
                .held = FXP_NEW_ARRAY(program->ctx, holding, program->node_count),
                .uses = FXP_NEW_ARRAY(program->ctx, uint32_t, program->node_count),
                .level = program->sym->zero};
    take_inputs(&w);
    fxp_raise_peak(types, &cost->total.peak, w.level);
    walk_graph(&w, program->graph, (setting){.runs = program->sym->one});
    list_values_at_peak(&w);
}
