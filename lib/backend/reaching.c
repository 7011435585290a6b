/* Which nodes are left once a backend's converter has dropped assertions and unused results. */
#include "backend/parts.h"
#include "container/container.h"
#include "registry/effects.h"
#include "sym/size_operators.h"
#include "torch/lower/lower.h"

bool fxp_is_assertion(const fxp_node *node) {
    return node->kind == FXP_CALL && node->target &&
           (fxp_starts_with(node->target, "aten._assert_") ||
            fxp_starts_with(node->target, "aten.sym_constrain_range"));
}

bool fxp_goes_by_export(const fxp_program *program) {
    return !program->archive || program->archive->proto_record;
}

static bool has_effect(fxp_context *ctx, const fxp_node *node, fxp_effects *effects) {
    if (node->kind != FXP_CALL || !node->op || !node->type || node->type->kind == FXP_TYPE_NONE) return true;
    fxp_find_effects(ctx, node, effects);
    return effects->written.count || fxp_starts_with(node->target, "higher_order.");
}

/* What is known of a node from those that follow it. */
typedef struct uses {
    bool any, kept;
} uses;

static void note_uses(uses *all, const fxp_arg *args, size_t count, bool kept) {
    for (size_t i = 0; i < count; i++) {
        if (fxp_is_sequence(&args[i])) note_uses(all, args[i].items, args[i].count, kept);
        if (args[i].kind != FXP_ARG_NODE || !args[i].node) continue;
        all[args[i].node->id].any = true;
        all[args[i].node->id].kept |= kept;
    }
}

static bool all_fold(const bool *folds, const fxp_arg *args, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (fxp_is_sequence(&args[i]) && !all_fold(folds, args[i].items, args[i].count)) return false;
        if (args[i].kind == FXP_ARG_NODE && !(args[i].node && folds[args[i].node->id])) return false;
    }
    return true;
}

/* Tracing the graph again puts a number in the place of a static size, and of arithmetic on such. */
static const bool *find_folding_nodes(const fxp_program *program) {
    bool *folds = FXP_NEW_ARRAY(program->ctx, bool, program->node_count);
    FXP_EACH_NODE (node, program->graph) {
        const fxp_type *type = node->type;
        if (node->kind != FXP_CALL || !type || type->kind != FXP_TYPE_SYM || !fxp_is_constant(type->value))
            continue;
        folds[node->id] =
            fxp_starts_with(node->target, "aten.sym_") || all_fold(folds, node->args, node->arg_count);
    }
    return folds;
}

/* Whether it is sym_ite(flag, 1, 0) == 1 or the like, which `export` writes as the flag itself. */
static bool compares_choice(const fxp_node *node) {
    const fxp_node *choice =
        node->arg_count == 2 && node->args[0].kind == FXP_ARG_NODE ? node->args[0].node : NULL;
    return choice && node->target && node->args[1].kind == FXP_ARG_INT && fxp_is_choice_of_literals(choice) &&
           fxp_size_operator_of(fxp_size_op_by_name(node->target))->level == FXP_BINDS_COMPARISON;
}

const bool *fxp_find_reaching_nodes(const fxp_program *program, const fxp_backend *backend) {
    fxp_context *ctx = program->ctx;
    const bool *folds = find_folding_nodes(program);
    bool *reaches = FXP_NEW_ARRAY(ctx, bool, program->node_count);
    uses *all = FXP_NEW_ARRAY(ctx, uses, program->node_count);
    fxp_effects effects = {0};
    FXP_EACH_GRAPH (graph, program->graph) {
        for (size_t i = graph->nodes.count; i-- > 0;) {
            const fxp_node *node = graph->nodes.items[i];
            const uses used = all[node->id];
            if (fxp_is_assertion(node))
                reaches[node->id] = backend->assertions != FXP_ASSERTIONS_REMOVED;
            else if (!backend->prunes || !folds[node->id])
                reaches[node->id] =
                    used.kept || (!used.any && !backend->prunes) || has_effect(ctx, node, &effects);
            const bool skips_choice = backend->prunes && fxp_goes_by_export(program) && compares_choice(node);
            const fxp_node *user = skips_choice ? node->args[0].node : node;
            note_uses(all, user->args, user->arg_count, reaches[node->id]);
        }
    }
    return reaches;
}
