#include "diff/changes.h"

#include <string.h>

#include "diff/pairing.h"
#include "text/print/writing.h"
#include "text/text_forms.h"

typedef struct comparison {
    fxp_context *ctx;
    fxp_changes changes;
    fxp_changes consequences; /* derived guards and ranges: news only if nothing else changed */
    fxp_map compared;         /* subgraphs of the new program */
    /* The first pair that differs at all, to report if nothing more telling does. */
    fxp_change moved;
} comparison;

/* Two graphs under comparison. */
typedef struct graph_pair {
    const fxp_graph_outline *before, *after;
    fxp_pairing pairing;

} graph_pair;

static void compare_graphs(comparison *c, const fxp_graph_outline *before, const fxp_graph_outline *after);

/* The name of a data-dependent size changes with anything before its node, which is not news. */
static const char *without_data_names(fxp_context *ctx, const char *text) {
    fxp_buffer out = {.ctx = ctx};
    for (const char *mark; (mark = strstr(text, FXP_DATA_MARK)) != NULL;) {
        mark += strlen(FXP_DATA_MARK);
        fxp_put_bytes(&out, text, (size_t)(mark - text));
        text = mark + strspn(mark, "0123456789abcdef");
    }
    fxp_put(&out, text);
    return fxp_name(ctx, out.bytes);
}

static const char *subject_of(const fxp_node *node) {
    if (node->kind == FXP_PLACEHOLDER) return node->input && node->input->target ? "weight" : "input";
    return node->kind == FXP_OUTPUT ? "output" : "node";
}

static const char *name_of(const fxp_node *node) {
    if (node->kind == FXP_PLACEHOLDER && node->input && node->input->target) return node->input->target;
    return node->kind == FXP_OUTPUT ? "return" : node->name;
}

static const char *shown_type(fxp_context *ctx, const fxp_item *item) {
    if (!item->node->type) return NULL;
    return fxp_format(ctx, "%s%s", fxp_type_text(ctx, item->node->type), item->ranges ? item->ranges : "");
}

static const char *shown_item(fxp_context *ctx, const fxp_item *item) {
    if (item->node->kind == FXP_PLACEHOLDER) return shown_type(ctx, item);
    fxp_buffer out = {.ctx = ctx};
    fxp_put(&out, item->op);
    fxp_put_call_arguments(&out, item->node);
    return out.bytes;
}

static const char *shown_field(fxp_context *ctx, const fxp_field *field) {
    if (!field || !field->arg) return field ? field->shown : NULL;
    fxp_buffer out = {.ctx = ctx};
    fxp_put_arg(&out, field->arg);
    return out.bytes;
}

static fxp_change change_between(const graph_pair *g, const fxp_item *a, const fxp_item *b,
                                 const char *aspect) {
    bool keeps_op = b->node->kind == FXP_CALL && strcmp(a->op, b->op) == 0;
    return (fxp_change){.subject = subject_of(b->node),
                        .graph = g->after->graph,
                        .old_name = name_of(a->node),
                        .new_name = name_of(b->node),
                        .op = keeps_op ? b->op : NULL,
                        .aspect = aspect};
}

static void add_change(comparison *c, fxp_change change, const char *old_text, const char *new_text) {
    change.old_text = old_text;
    change.new_text = new_text;
    FXP_PUSH(c->ctx, c->changes, change);
}

static bool same_field(const graph_pair *g, const fxp_item *a, const fxp_field *x, const fxp_item *b,
                       const fxp_field *y) {
    if (!x || !y || strcmp(x->text, y->text) != 0 || x->operand_count != y->operand_count) return false;
    for (uint32_t k = 0; k < x->operand_count; k++) {
        uint32_t from = a->operands[x->first_operand + k], to = b->operands[y->first_operand + k];
        if ((from == FXP_NO_ITEM ? from : g->pairing.of_old[from]) != to) return false;
    }
    return true;
}

static void compare_field(comparison *c, const graph_pair *g, const fxp_item *a, const fxp_field *x,
                          const fxp_item *b, const fxp_field *y, const char *name) {
    if (same_field(g, a, x, b, y)) return;
    add_change(c, change_between(g, a, b, name), shown_field(c->ctx, x), shown_field(c->ctx, y));
}

static void compare_fields(comparison *c, const graph_pair *g, const fxp_item *a, const fxp_item *b) {
    uint32_t aligned = 0;
    for (; aligned < a->field_count && aligned < b->field_count; aligned++) {
        const fxp_field *x = &a->fields[aligned], *y = &b->fields[aligned];
        if (strcmp(x->name, y->name) != 0) break;
        compare_field(c, g, a, x, b, y, y->name);
    }
    fxp_map unmatched = {0};
    for (uint32_t i = aligned; i < a->field_count; i++)
        fxp_map_set(c->ctx, &unmatched, fxp_name(c->ctx, a->fields[i].name), &a->fields[i]);
    for (uint32_t i = aligned; i < b->field_count; i++) {
        const char *name = fxp_name(c->ctx, b->fields[i].name);
        compare_field(c, g, a, fxp_map_get(&unmatched, name), b, &b->fields[i], name);
        fxp_map_set(c->ctx, &unmatched, name, NULL);
    }
    for (uint32_t i = aligned; i < a->field_count; i++)
        if (fxp_map_get(&unmatched, fxp_name(c->ctx, a->fields[i].name)))
            compare_field(c, g, a, &a->fields[i], b, NULL, a->fields[i].name);
}

static void compare_items(comparison *c, const graph_pair *g, const fxp_item *a, const fxp_item *b) {
    fxp_context *ctx = c->ctx;
    size_t earlier = c->changes.count;
    bool same_op = strcmp(a->op, b->op) == 0, is_input = b->node->kind == FXP_PLACEHOLDER;
    if (!same_op && is_input)
        add_change(c, change_between(g, a, b, "name"), name_of(a->node), name_of(b->node));
    if (same_op || is_input)
        compare_fields(c, g, a, b);
    else
        add_change(c, change_between(g, a, b, "operator"), shown_item(ctx, a), shown_item(ctx, b));
    for (uint32_t i = 0; i < a->subgraph_count && i < b->subgraph_count; i++)
        compare_graphs(c, a->subgraphs[i], b->subgraphs[i]);

    if (!c->moved.subject && !fxp_same_digest(&a->identity, &b->identity))
        c->moved = change_between(g, a, b, "order");
    bool explained = c->changes.count > earlier || !a->claim || !b->claim;
    if (explained || without_data_names(ctx, a->claim) == without_data_names(ctx, b->claim)) return;
    fxp_change change = change_between(g, a, b, "type");
    change.old_text = shown_type(ctx, a);
    change.new_text = shown_type(ctx, b);
    fxp_changes *list = b->trusted ? &c->changes : &c->consequences;
    FXP_PUSH(ctx, *list, change);
}

static void add_removed(comparison *c, const graph_pair *g, size_t *next, size_t end) {
    for (; *next < end; ++*next) {
        const fxp_item *item = &g->before->items.items[*next];
        if (g->pairing.of_old[*next] != FXP_NO_ITEM) continue;
        fxp_change change = {
            .subject = subject_of(item->node), .graph = g->before->graph, .old_name = name_of(item->node)};
        add_change(c, change, shown_item(c->ctx, item), NULL);
    }
}

static void compare_graphs(comparison *c, const fxp_graph_outline *before, const fxp_graph_outline *after) {
    if (fxp_same_digest(&before->digest, &after->digest) || fxp_map_find(&c->compared, after)) return;
    fxp_map_set(c->ctx, &c->compared, after, after);
    graph_pair g = {before, after, fxp_pair_items(c->ctx, before, after)};
    size_t next_old = 0;
    for (size_t i = 0; i < after->items.count; i++) {
        const fxp_item *item = &after->items.items[i];
        uint32_t partner = g.pairing.of_new[i];
        if (partner != FXP_NO_ITEM) {
            add_removed(c, &g, &next_old, partner);
            compare_items(c, &g, &before->items.items[partner], item);
            continue;
        }
        fxp_change change = {
            .subject = subject_of(item->node), .graph = after->graph, .new_name = name_of(item->node)};
        add_change(c, change, NULL, shown_item(c->ctx, item));
    }
    add_removed(c, &g, &next_old, before->items.count);
}

static fxp_map index_clauses(fxp_context *ctx, const fxp_clauses *clauses) {
    fxp_map index = {0};
    for (size_t i = 0; i < clauses->count; i++)
        fxp_map_set(ctx, &index, without_data_names(ctx, clauses->items[i].key), &clauses->items[i]);
    return index;
}

/* A dim that comes or goes is seen in the type of its input. */
static void compare_dims(comparison *c, const fxp_clauses *before, const fxp_clauses *after) {
    fxp_map old_dims = index_clauses(c->ctx, before);
    for (size_t i = 0; i < after->count; i++) {
        const fxp_clause *b = &after->items[i],
                         *a = fxp_map_get(&old_dims, without_data_names(c->ctx, b->key));
        if (!a || strcmp(a->text, b->text) == 0) continue;
        fxp_change change = {.subject = "dim", .old_name = a->name, .new_name = b->name, .aspect = "range"};
        add_change(c, change, a->text, b->text);
    }
}

static void add_lone_guards(comparison *c, const fxp_clauses *own, const fxp_clauses *other, bool added) {
    fxp_map others = index_clauses(c->ctx, other);
    for (size_t i = 0; i < own->count; i++) {
        const fxp_clause *guard = &own->items[i];
        if (fxp_map_find(&others, without_data_names(c->ctx, guard->key))) continue;
        fxp_change change = {.subject = "guard"};
        *(added ? &change.new_name : &change.old_name) = guard->name;
        fxp_changes *list = guard->derived ? &c->consequences : &c->changes;
        FXP_PUSH(c->ctx, *list, change);
    }
}

static fxp_changes find_graph_changes(fxp_context *ctx, const fxp_outline *before, const fxp_outline *after) {
    comparison c = {.ctx = ctx};
    if (fxp_same_digest(&before->digest_of_graph, &after->digest_of_graph)) return c.changes;
    compare_dims(&c, &before->dims, &after->dims);
    compare_graphs(&c, before->top, after->top);

    add_lone_guards(&c, &before->guards, &after->guards, false);
    add_lone_guards(&c, &after->guards, &before->guards, true);
    if (c.changes.count) return c.changes;
    if (c.consequences.count) return c.consequences;

    /* All that is left: a node moved past an effect, or a size comes from another node or from none. */
    fxp_change sizes = {.subject = "output", .old_name = "return", .new_name = "return", .aspect = "sizes"};
    add_change(&c, c.moved.subject ? c.moved : sizes, NULL, NULL);
    return c.changes;
}

fxp_changes fxp_find_changes(fxp_context *ctx, const fxp_outline *before, const fxp_outline *after) {
    fxp_changes changes = find_graph_changes(ctx, before, after);
    for (size_t i = 0; i < FXP_COUNT(after->call); i++) {
        const fxp_nesting *a = &before->call[i], *b = &after->call[i];
        /* Two plain ones differ only by the inputs or outputs that came or went. */
        if (!a->text || !b->text || (a->plain && b->plain) || strcmp(a->text, b->text) == 0) continue;
        FXP_PUSH(ctx, changes,
                 (fxp_change){"call", NULL, a->name, b->name, NULL, "structure", a->text, b->text});
    }
    return changes;
}
