/* The cost for people: the totals, where the peak is, and the dearest modules and operators. */
#include <stdlib.h>

#include "graph/dim_names.h"
#include "report/cost/cost.h"
#include "report/summary.h"
#include "text/print/writing.h"

enum { MOST_VALUES = 5, MOST_ROWS = 12, MOST_DATA_SIZES = 5 };

static const char *flops_words(fxp_context *ctx, int64_t flops) {
    static const char units[] = "kMGTPE";
    if (flops < 1000) return fxp_format(ctx, "%d", (int)flops);
    const char *unit = units;
    for (; flops >= 999950; flops /= 1000) unit++;
    const int tenths = (int)((flops + 50) / 100);
    return fxp_format(ctx, "%d.%d %c", tenths / 10, tenths % 10, *unit);
}

static const char *bytes_words(fxp_context *ctx, int64_t bytes) {
    return fxp_size_words(ctx, (uint64_t)bytes);
}

static void put_total(fxp_buffer *out, fxp_glossary *named, const char *label, const fxp_expr *const *amounts,
                      size_t count, const char *(*words)(fxp_context *, int64_t)) {
    const bool is_number = count == 1 && fxp_is_int(amounts[0]);
    fxp_putf(out, "%-9s%s\n", label,
             is_number ? words(out->ctx, amounts[0]->value) : fxp_amount_text(named, amounts, count));
}

static void put_fit(fxp_buffer *out, const fxp_fit *fit) {
    fxp_program *program = fit->cost->program;
    const char *room = bytes_words(out->ctx, fit->bytes),
               *name = fit->solved ? fxp_python_text(program, fit->solved) : NULL;
    if (fit->has_largest)
        fxp_putf(out, "largest  %lld, for %s in %s\n", (long long)fit->largest, name, room);
    else if (name)
        fxp_putf(out, "fits     in %s, at %s size of %s\n", room, fit->fits ? "every" : "no", name);
    else
        fxp_putf(out, "fits     %s, in %s\n", fit->fits ? "yes" : "no", room);
}

/* Those that have a size, or else the open ones at their samples. */
static void put_sizes(fxp_buffer *out, const fxp_cost *cost, const char *lead, bool given) {
    fxp_program *program = cost->program;
    const char *gap = lead;
    for (size_t i = 0; i < program->dims.count; i++) {
        const fxp_expr *symbol = program->dims.items[i]->symbol, *size = fxp_map_get(&cost->numbers, symbol);
        if (program->dims.items[i]->kind == FXP_DIM_DATA || given != (size != NULL)) continue;
        const char *name = fxp_dim_name(program, symbol);
        fxp_putf(out, "%s%s", gap, name);
        if (!given && name != symbol->name) fxp_putf(out, " (%s)", symbol->name);
        fxp_putf(out, " = %lld", (long long)(size ? size->value : fxp_cost_at_sample(cost, symbol)));
        gap = ", ";
    }
    if (gap != lead) fxp_put_char(out, '\n');
}

static void put_caveats(fxp_buffer *out, const fxp_cost *cost, fxp_glossary *named) {
    for (size_t i = 0; i < cost->uncounted.rows.count; i++) {
        const fxp_share *share = cost->uncounted.rows.items[i];
        fxp_putf(out, "%s  %s, %zu call%s\n", i ? "" : "\nnot in flops, for want of a count:\n", share->name,
                 share->calls, fxp_plural(share->calls));
    }
    size_t bounded = 0;
    if (cost->data_sizes.count) fxp_put(out, "\nsizes that depend on data:\n");
    for (size_t i = 0; i < cost->data_sizes.count; i++) {
        const fxp_data_size_used *used = &cost->data_sizes.items[i];
        const char *name = used->symbol->name;
        if (!used->size)
            fxp_putf(out, "  %s has no upper bound; give it a size with --dim %s=N\n", name, name);
        else if (bounded++ < MOST_DATA_SIZES)
            fxp_putf(out, "  %s counts as %s\n", name, fxp_amount_text(named, &used->size, 1));
    }
    if (bounded > MOST_DATA_SIZES) fxp_putf(out, "  and %zu more\n", bounded - MOST_DATA_SIZES);
}

static void put_peak(fxp_buffer *out, const fxp_cost *cost) {
    fxp_context *ctx = out->ctx;
    fxp_putf(out, "\nthe peak of %s is at ", bytes_words(ctx, fxp_peak_at_sample(cost, &cost->total.peak)));
    fxp_put_harmless(out, cost->peak_node->name);
    fxp_putf(out, " (%s)%s", cost->peak_node->target, cost->peak_module ? " in " : "");
    if (cost->peak_module) fxp_put_harmless(out, cost->peak_module);
    fxp_put_char(out, '\n');
    for (size_t i = 0; i < cost->at_peak.count && i < MOST_VALUES; i++) {
        const fxp_allocation *memory = cost->at_peak.items[i];
        fxp_putf(out, "  %10s  ", bytes_words(ctx, fxp_cost_at_sample(cost, memory->bytes)));
        fxp_put_harmless(out, memory->maker->name);
        fxp_putf(out, ": %s\n",
                 fxp_type_text(ctx, fxp_substitute_type(cost->program->sym, memory->type, &cost->sample)));
    }
    if (cost->at_peak.count > MOST_VALUES)
        fxp_putf(out, "  %10s  and %zu more\n", "", cost->at_peak.count - MOST_VALUES);
}

typedef struct row {
    const fxp_share *share;
    int64_t flops, weight_bytes;
    size_t order;
} row;

static int by_falling_cost(const void *left, const void *right) {
    const row *a = left, *b = right;
    if (a->flops != b->flops) return a->flops < b->flops ? 1 : -1;
    if (a->weight_bytes != b->weight_bytes) return a->weight_bytes < b->weight_bytes ? 1 : -1;
    return (a->order > b->order) - (a->order < b->order);
}

static void put_table(fxp_buffer *out, const fxp_cost *cost, const char *heading, const fxp_shares *shares) {
    fxp_context *ctx = out->ctx;
    FXP_VEC(row) rows = {0};
    for (size_t i = 0; i < shares->rows.count; i++) {
        const fxp_share *share = shares->rows.items[i];
        const row found = {share, fxp_cost_at_sample(cost, share->flops),
                           fxp_cost_at_sample(cost, share->weight_bytes), i};
        if (found.flops || found.weight_bytes) FXP_PUSH(ctx, rows, found);
    }
    if (!rows.items) return;
    qsort(rows.items, rows.count, sizeof(row), by_falling_cost);
    const int64_t all = fxp_cost_at_sample(cost, cost->total.flops);
    fxp_putf(out, "\n  %10s  %5s  %10s  %10s  %s\n", "flops", "share", "weights", "peak", heading);
    for (size_t i = 0; i < rows.count && i < MOST_ROWS; i++) {
        const row *shown = &rows.items[i];
        fxp_putf(out, "  %10s  %4d%%  %10s  %10s  ", flops_words(ctx, shown->flops),
                 all ? (int)(100.0 * (double)shown->flops / (double)all + 0.5) : 0,
                 bytes_words(ctx, shown->weight_bytes),
                 bytes_words(ctx, fxp_peak_at_sample(cost, &shown->share->peak)));
        fxp_put_harmless(out, shown->share->name);
        fxp_put_char(out, '\n');
    }
    if (rows.count > MOST_ROWS) fxp_putf(out, "  and %zu more, which --json lists\n", rows.count - MOST_ROWS);
}

void fxp_write_cost_text(const fxp_cost *cost, const fxp_fit *fit, const fxp_sink *sink) {
    const fxp_share *total = &cost->total;
    fxp_buffer out = {.ctx = cost->program->ctx};
    fxp_glossary named = {.sym = cost->program->sym};
    if (fit) put_fit(&out, fit);
    put_sizes(&out, cost, "sizes    ", true);
    put_total(&out, &named, "flops", &total->flops, 1, flops_words);
    put_total(&out, &named, "weights", &total->weight_bytes, 1, bytes_words);
    put_total(&out, &named, "inputs", &total->input_bytes, 1, bytes_words);
    put_total(&out, &named, "peak", total->peak.items, total->peak.count, bytes_words);
    put_caveats(&out, cost, &named);
    for (size_t i = 0; i < named.names.count; i++)
        fxp_putf(&out, "%s  %s = %s\n", i ? "" : "where\n", named.names.items[i]->name,
                 fxp_definition_text(named.sym, named.names.items[i]));
    const fxp_exprs open = fxp_open_dims(cost);
    bool has_sample = true;
    for (size_t i = 0; i < open.count; i++)
        has_sample &= fxp_find_dim(cost->program, open.items[i]) &&
                      fxp_find_dim(cost->program, open.items[i])->kind != FXP_DIM_DATA;
    if (has_sample) {
        if (open.count) put_sizes(&out, cost, "\nwhat follows is at ", false);
        if (cost->at_peak.count) put_peak(&out, cost);
        put_table(&out, cost, "operator", &cost->operators);
        put_table(&out, cost, "module", &cost->modules);
    }
    fxp_flush(&out, sink);
}
