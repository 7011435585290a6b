/* Goes back from a part's outputs to all that they need. A tensor from outside becomes an input, unless the
 * part can make it from weights and sizes. A write in place is needed if something later reads what it
 * changes. */
#include "transform/extract/parts.h"

typedef struct selector {
    fxp_cut *cut;
    fxp_context *ctx;
    const fxp_graph *graph;
    const fxp_flow *flow;
    bool *varies; /* it follows from the elements of the whole's inputs, by a way outside the part */
    /* By memory. */
    uint32_t *varies_after; /* the position of the first write that makes it do so, or 0 */
    uint32_t *last_read;    /* by the part, or 0 */
} selector;

static bool is_user_input(const fxp_node *node) {
    return node->kind == FXP_PLACEHOLDER && node->input->kind == FXP_INPUT_USER;
}

static bool varies_at(const selector *s, const fxp_node *value, uint32_t position) {
    const uint32_t written = s->varies_after[s->flow->memory[value->id]];
    return !fxp_gives_number(value) && (s->varies[value->id] || (written && written < position));
}

/* A module keeps to its own weights, so all else from outside counts as varying there. */
static void find_varying(selector *s) {
    for (uint32_t i = 0; i + 1 < s->graph->nodes.count; i++) {
        const fxp_node *node = s->graph->nodes.items[i];
        const fxp_node_list *operands = &s->flow->operands[node->id], *writes = &s->flow->writes[node->id];
        const bool is_given = s->cut->role[node->id] == FXP_GIVEN;
        if (s->cut->inside[node->id] && !is_given) continue;
        bool varies = is_given || is_user_input(node) || (s->cut->is_module && node->kind == FXP_CALL);
        for (size_t k = 0; k < operands->count; k++) varies |= varies_at(s, operands->items[k], i);
        s->varies[node->id] = varies;
        for (size_t k = 0; k < writes->count && varies; k++) {
            uint32_t *first = &s->varies_after[s->flow->memory[writes->items[k]->id]];
            if (!*first) *first = i;
        }
    }
}

static fxp_role role_of_operand(const selector *s, const fxp_node *value, uint32_t position) {
    if (fxp_is_size(value)) return FXP_WANTED;
    if (is_user_input(value)) return FXP_GIVEN;
    if (s->cut->inside[value->id] || !value->type) return FXP_KEPT;
    if (fxp_gives_number(value)) return value->type->value->sort == FXP_SORT_INT ? FXP_WANTED : FXP_KEPT;
    return value->type->kind == FXP_TYPE_TENSOR && varies_at(s, value, position) ? FXP_GIVEN : FXP_KEPT;
}

static void need(selector *s, const fxp_node *value, uint32_t position) {
    uint32_t *last = &s->last_read[s->flow->memory[value->id]];
    if (position > *last) *last = position;
    if (!s->cut->role[value->id]) s->cut->role[value->id] = role_of_operand(s, value, position);
}

static void need_operands(selector *s, const fxp_node *node) {
    const fxp_node_list *operands = &s->flow->operands[node->id];
    const bool is_size = s->cut->role[node->id] == FXP_WANTED;
    for (size_t k = 0; k < operands->count; k++) {
        const fxp_node *operand = operands->items[k];
        /* A size needs no tensor, unless that is where it comes into being. */
        if (!is_size || fxp_gives_number(operand) ||
            (s->cut->inside[operand->id] && fxp_mentions_data(s->cut->whole, node->type->value)))
            need(s, operand, s->flow->position[node->id]);
    }
}

static bool is_read_later(const selector *s, const fxp_node *call) {
    const fxp_node_list *writes = &s->flow->writes[call->id];
    for (size_t k = 0; k < writes->count; k++)
        if (s->last_read[s->flow->memory[writes->items[k]->id]] > s->flow->position[call->id]) return true;
    return false;
}

static bool takes_only_numbers(const selector *s, const fxp_node *node) {
    const fxp_node_list *operands = &s->flow->operands[node->id];
    for (size_t k = 0; k < operands->count; k++)
        if (!fxp_gives_number(operands->items[k])) return false;
    return true;
}

static void go_back(selector *s) {
    fxp_cut *cut = s->cut;
    for (size_t i = s->graph->nodes.count - 1; i-- > 0;) {
        const fxp_node *node = s->graph->nodes.items[i];
        fxp_role *role = &cut->role[node->id];
        const bool belongs = cut->is_module && cut->inside[node->id] && !fxp_is_size(node) &&
                             !(fxp_only_asserts(s->flow, node) && takes_only_numbers(s, node));
        if (!*role && (belongs || (!s->varies[node->id] && is_read_later(s, node)))) *role = FXP_KEPT;
        if (*role == FXP_KEPT || *role == FXP_WANTED) need_operands(s, node);
    }
}

/* An assertion stays if it is about tensors of the part, or about numbers that the part finds in data. One
 * about dims alone is among the guards. */
static void add_assertions(selector *s) {
    fxp_cut *cut = s->cut;
    bool *own = FXP_NEW_ARRAY(s->ctx, bool, cut->whole->node_count),
         *foreign = FXP_NEW_ARRAY(s->ctx, bool, cut->whole->node_count);
    for (size_t i = 0; i + 1 < s->graph->nodes.count; i++) {
        const fxp_node *node = s->graph->nodes.items[i];
        const fxp_node_list *operands = &s->flow->operands[node->id];
        if (!fxp_is_size(node) && !fxp_only_asserts(s->flow, node)) {
            (cut->role[node->id] == FXP_KEPT ? own : foreign)[node->id] = true;
            continue;
        }
        if (fxp_is_size_query(node) && !fxp_mentions_data(cut->whole, node->type->value)) continue;
        for (size_t k = 0; k < operands->count; k++) {
            own[node->id] |= own[operands->items[k]->id];
            foreign[node->id] |= foreign[operands->items[k]->id];
        }
        if (fxp_only_asserts(s->flow, node) && own[node->id] && !foreign[node->id])
            cut->role[node->id] = FXP_KEPT;
    }
}

/* +1 and -1 for the calls that open and close a vmap or the like. */
static int nesting_step(const fxp_node *node) {
    if (node->kind != FXP_CALL || !fxp_starts_with(node->target, "torch._functorch.")) return 0;
    if (strstr(node->target, "_increment_") || strstr(node->target, "._enter_")) return 1;
    return strstr(node->target, "_decrement_") || strstr(node->target, "._exit_") ? -1 : 0;
}

static bool is_output(const fxp_cut *cut, const fxp_node *node) {
    for (size_t i = 0; i < cut->outputs.count; i++)
        if (cut->outputs.items[i].value == node) return true;
    return false;
}

/* Between those calls a tensor is one example of a batch, so the part takes them all or none. */
static void keep_transforms_whole(selector *s) {
    fxp_role *role = s->cut->role;
    size_t start = 0;
    bool used = false;
    int depth = 0;
    for (size_t i = 0; i < s->graph->nodes.count; i++) {
        const fxp_node *node = s->graph->nodes.items[i];
        const int step = nesting_step(node);
        if (!depth && step > 0) start = i;
        const bool comes_out =
            depth == 1 && node->kind == FXP_CALL && fxp_ends_with(node->target, "._remove_batch_dim");
        if (depth && !comes_out && !fxp_gives_number(node) &&
            (role[node->id] == FXP_GIVEN || is_output(s->cut, node)))
            fxp_refuse_cut(s->ctx, node, FXP_CUT_ELSEWHERE,
                           "'%s' is inside a vmap or the like, where a part cannot start or end", node->name);
        used |= depth && !step && role[node->id] == FXP_KEPT;
        depth += step;
        for (size_t k = start; !depth && step && k <= i; k++)
            if (nesting_step(s->graph->nodes.items[k]))
                role[s->graph->nodes.items[k]->id] = used ? FXP_KEPT : FXP_LEFT_OUT;
        used &= depth > 0;
    }
}

void fxp_select_nodes(fxp_cut *cut) {
    fxp_context *ctx = cut->whole->ctx;
    const size_t count = cut->whole->node_count;
    selector s = {cut,
                  ctx,
                  cut->whole->graph,
                  &cut->flow,
                  FXP_NEW_ARRAY(ctx, bool, count),
                  FXP_NEW_ARRAY(ctx, uint32_t, count),
                  FXP_NEW_ARRAY(ctx, uint32_t, count)};
    for (size_t i = 0; i < cut->inputs.count; i++) cut->role[cut->inputs.items[i]->id] = FXP_GIVEN;
    find_varying(&s);
    /* A module's results are as it leaves them, and the program's as the program does. */
    uint32_t end = 0;
    for (uint32_t i = 0; i < s.graph->nodes.count; i++)
        if (!cut->is_module || cut->inside[s.graph->nodes.items[i]->id]) end = i + 1;
    for (size_t i = 0; i < cut->outputs.count; i++) {
        const fxp_part_output *output = &cut->outputs.items[i];
        need(&s, output->value, output->as_made ? cut->flow.position[output->value->id] : end);
    }
    go_back(&s);
    add_assertions(&s);
    keep_transforms_whole(&s);
    go_back(&s);
    fxp_settle_inputs(cut, s.last_read);
}
