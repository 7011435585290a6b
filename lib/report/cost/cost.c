/* A program's cost, and what its readers ask of the amounts. */
#include "report/cost/parts.h"
#include "sym/names.h"

void fxp_refuse_amount(fxp_context *ctx, const fxp_node *node) {
    fxp_report_node(ctx, node, FXP_ERROR, FXP_LIMIT,
                    "at '%s' the cost passes 64 bits, or its formula the limit of a size", node->name)
        ->help = "give the dims sizes with --dim, or smaller ones";
    fxp_unwind(ctx, FXP_INVALID);
}

const fxp_expr *fxp_bytes_of(fxp_sym *s, const fxp_type *tensor) {
    return fxp_mul_int(s, fxp_numel(s, tensor), fxp_dtype_info_of(tensor->dtype)->bytes);
}

fxp_cost *fxp_find_cost(fxp_program *program, const fxp_dim_size *sizes, size_t count) {
    const fxp_expr *zero = program->sym->zero;
    fxp_cost *cost = FXP_NEW(program->ctx, fxp_cost);
    *cost = (fxp_cost){program, .total = {.flops = zero, .weight_bytes = zero, .input_bytes = zero},
                       .node_flops = FXP_NEW_ARRAY(program->ctx, const fxp_expr *, program->node_count)};
    fxp_cost_types types = fxp_settle_sizes(cost, sizes, count);
    fxp_walk_for_cost(cost, &types);
    fxp_thin_peak(&types, cost, &cost->total.peak);
    return cost;
}

int64_t fxp_cost_at_sample(const fxp_cost *cost, const fxp_expr *amount) {
    const fxp_expr *number = fxp_substitute(cost->program->sym, amount, &cost->sample);
    return fxp_is_int(number) ? number->value : INT64_MAX;
}

int64_t fxp_peak_at_sample(const fxp_cost *cost, const fxp_exprs *peak) {
    int64_t most = 0;
    for (size_t i = 0; i < peak->count; i++) {
        const int64_t level = fxp_cost_at_sample(cost, peak->items[i]);
        if (level > most) most = level;
    }
    return most;
}

fxp_exprs fxp_open_dims(const fxp_cost *cost) {
    const fxp_share *total = &cost->total;
    const fxp_expr *const amounts[] = {total->input_bytes, total->weight_bytes, total->flops};
    fxp_exprs symbols = {0};
    for (size_t i = 0; i < FXP_COUNT(amounts); i++)
        fxp_collect_symbols(cost->program->ctx, amounts[i], &symbols);
    for (size_t i = 0; i < total->peak.count; i++)
        fxp_collect_symbols(cost->program->ctx, total->peak.items[i], &symbols);
    return symbols;
}

/* Python has floor and ceil only in a module, but int() cuts toward zero. */
static const fxp_expr *without_imports(void *sym, const fxp_expr *e) {
    fxp_sym *s = sym;
    e = fxp_map_operands(s, e, without_imports, s);
    if (e->kind != FXP_EXPR_FLOOR && e->kind != FXP_EXPR_CEIL) return e;
    const fxp_expr *real = e->args[0], *cut = fxp_to_int(s, FXP_EXPR_TRUNC, real);
    const bool up = e->kind == FXP_EXPR_CEIL;
    return fxp_choice(s, (up ? fxp_gt : fxp_lt)(s, real, cut), fxp_add_int(s, cut, up ? 1 : -1), cut);
}

/* Nor has it sqrt, and a size has no power to stand for it. */
static void put_formula(fxp_buffer *out, fxp_sym *s, const fxp_expr *e) {
    static const char root[] = "math.sqrt(";
    fxp_buffer python = {.ctx = s->ctx};
    FXP_VEC(bool) in_root = {0}; /* for each open bracket */
    fxp_put_python_expr(&python, without_imports(s, e), NULL);
    for (const char *at = fxp_buffer_text(&python); *at; at++) {
        const bool is_root = fxp_starts_with(at, root);
        if (is_root) {
            fxp_put(out, "pow");
            at = strchr(at, '(');
        }
        if (*at == '(') FXP_PUSH(s->ctx, in_root, is_root);
        if (*at == ')' && in_root.count && in_root.items[--in_root.count]) fxp_put(out, ", 0.5");
        fxp_put_char(out, *at);
    }
}

const char *fxp_amount_text(fxp_glossary *named, const fxp_expr *const *amounts, size_t count) {
    fxp_buffer out = {.ctx = named->sym->ctx};
    for (size_t i = 0; i < count; i++) {
        const fxp_expr *written = fxp_written_out(named->sym, amounts[i]);
        fxp_list_names_of_size(named, written);
        fxp_put(&out, i ? ", " : count > 1 ? "max(" : "");
        put_formula(&out, named->sym, written);
    }
    if (count > 1) fxp_put_char(&out, ')');
    return fxp_buffer_text(&out);
}

const char *fxp_definition_text(fxp_sym *s, const fxp_expr *name) {
    fxp_buffer out = {.ctx = s->ctx};
    put_formula(&out, s, name->definition->value);
    return fxp_buffer_text(&out);
}
