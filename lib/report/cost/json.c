/* The cost as JSON. An amount is a number, or else a Python expression. */
#include "graph/dim_names.h"
#include "report/cost/cost.h"
#include "text/print/writing.h"

enum { MOST_VALUES_LISTED = 10 };

typedef struct writer {
    const fxp_cost *cost;
    fxp_json_writer json;
    fxp_map texts; /* of single amounts, which layers repeat */
    const fxp_sink *sink;
    fxp_glossary named;
} writer;

static void put_amount(writer *w, const char *key, const fxp_expr *amount) {
    fxp_program *program = w->cost->program;
    if (fxp_is_int(amount)) {
        fxp_json_put_int(&w->json, key, amount->value);
        return;
    }
    if (!fxp_map_get(&w->texts, amount))
        fxp_map_set(program->ctx, &w->texts, amount, fxp_amount_text(&w->named, &amount, 1));
    fxp_json_put_text(&w->json, key, fxp_map_get(&w->texts, amount));
}

static void put_amounts(writer *w, const fxp_share *share) {
    put_amount(w, "flops", share->flops);
    put_amount(w, "weight_bytes", share->weight_bytes);
    put_amount(w, "input_bytes", share->input_bytes);
    if (share->peak.count == 1)
        put_amount(w, "peak_bytes", share->peak.items[0]);
    else
        fxp_json_put_text(&w->json, "peak_bytes",
                          fxp_amount_text(&w->named, share->peak.items, share->peak.count));
}

static void put_shares(writer *w, const char *key, const fxp_shares *shares) {
    fxp_json_open(&w->json, key, '{');
    for (size_t i = 0; i < shares->rows.count; i++) {
        const fxp_share *share = shares->rows.items[i];
        fxp_json_open(&w->json, share->name, '{');
        fxp_json_put_count(&w->json, "calls", share->calls);
        put_amounts(w, share);
        fxp_json_close(&w->json, '}');
        fxp_flush_if_large(w->json.out, w->sink);
    }
    fxp_json_close(&w->json, '}');
}

static void put_dims(writer *w) {
    fxp_program *program = w->cost->program;
    fxp_json_open(&w->json, "dims", '{');
    for (size_t i = 0; i < program->dims.count; i++) {
        const fxp_expr *symbol = program->dims.items[i]->symbol,
                       *size = fxp_map_get(&w->cost->numbers, symbol);
        const fxp_dim_site *site = fxp_site_of(program, symbol);
        if (program->dims.items[i]->kind == FXP_DIM_DATA) continue;
        fxp_json_open(&w->json, symbol->name, '{');
        if (site) fxp_json_put_text(&w->json, "at", fxp_axis_name(program, site->input, site->axis));
        if (size) put_amount(w, "size", size);
        if (!size && fxp_map_get(&w->cost->sample, symbol))
            put_amount(w, "example", fxp_map_get(&w->cost->sample, symbol));
        fxp_json_close(&w->json, '}');
    }
    fxp_json_close(&w->json, '}');
    fxp_json_open(&w->json, "data_sizes", '{');
    for (size_t i = 0; i < w->cost->data_sizes.count; i++) {
        const fxp_data_size_used *used = &w->cost->data_sizes.items[i];
        if (used->size)
            put_amount(w, used->symbol->name, used->size);
        else
            fxp_json_put_text_or_null(&w->json, used->symbol->name, NULL);
    }
    fxp_json_close(&w->json, '}');
}

static void put_peak(writer *w) {
    const fxp_cost *cost = w->cost;
    fxp_json_open(&w->json, "peak", '{');
    fxp_json_put_text(&w->json, "node", cost->peak_node->name);
    fxp_json_put_text(&w->json, "operator", cost->peak_node->target);
    fxp_json_put_text(&w->json, "module", cost->peak_module);
    fxp_json_open(&w->json, "values", '[');
    for (size_t i = 0; i < cost->at_peak.count && i < MOST_VALUES_LISTED; i++) {
        const fxp_allocation *memory = cost->at_peak.items[i];
        fxp_json_open(&w->json, NULL, '{');
        fxp_json_put_text(&w->json, "name", memory->maker->name);
        fxp_json_put_text(&w->json, "type", fxp_type_text(cost->program->ctx, memory->type));
        fxp_list_names_of_type(&w->named, memory->type);
        put_amount(w, "bytes", memory->bytes);
        fxp_json_close(&w->json, '}');
    }
    fxp_json_close(&w->json, ']');
    fxp_json_close(&w->json, '}');
}

static void put_named_sizes(writer *w) {
    fxp_json_open(&w->json, "sizes", '{');
    for (size_t i = 0; i < w->named.names.count; i++) {
        const fxp_expr *name = w->named.names.items[i];
        fxp_json_put_text(&w->json, name->name, fxp_definition_text(w->named.sym, name));
    }
    fxp_json_close(&w->json, '}');
}

void fxp_write_cost_json(const fxp_cost *cost, const fxp_fit *fit, const fxp_sink *sink) {
    fxp_buffer out = {.ctx = cost->program->ctx};
    writer w = {cost, {.out = &out}, .sink = sink, .named = {.sym = cost->program->sym}};
    fxp_json_open(&w.json, NULL, '{');
    if (fit) fxp_json_put_bool(&w.json, "fits", fit->fits);
    if (fit && fit->has_largest) fxp_json_put_int(&w.json, "largest", fit->largest);
    if (fit && !fit->has_largest && fit->solved) fxp_json_put_text_or_null(&w.json, "largest", NULL);
    put_amounts(&w, &cost->total);
    fxp_json_open(&w.json, "uncounted", '{');
    for (size_t i = 0; i < cost->uncounted.rows.count; i++)
        fxp_json_put_count(&w.json, cost->uncounted.rows.items[i]->name,
                           cost->uncounted.rows.items[i]->calls);
    fxp_json_close(&w.json, '}');
    if (cost->peak_node) put_peak(&w);
    put_dims(&w);
    put_shares(&w, "by_operator", &cost->operators);
    put_shares(&w, "by_module", &cost->modules);
    if (w.named.names.count) put_named_sizes(&w);
    fxp_json_end_line(&w.json);
    fxp_flush(&out, sink);
}
