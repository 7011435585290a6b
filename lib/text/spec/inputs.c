/* The `inputs` of a spec. */
#include <math.h>

#include "base/number_syntax.h"
#include "graph/note_keys.h"
#include "text/arg_syntax.h"
#include "text/spec/spec.h"
#include "text/type_syntax.h"

/* The types that one spec gives, and what they make of the symbols in the types that they replace. */
typedef struct retyping {
    fxp_context *scratch;
    fxp_map given; /* placeholders */
    fxp_map used;  /* symbols of the new types */
    fxp_exprs replaced;
    fxp_map sizes; /* what stands where each replaced symbol stood */
} retyping;

static bool spells_one_of(const char *text, const char *first, const char *second, const char *third) {
    return strcmp(text, first) == 0 || strcmp(text, second) == 0 || strcmp(text, third) == 0;
}

/* As YAML, JSON and Python spell them. Any other plain scalar is a string. */
static bool read_plain_value(fxp_context *ctx, const fxp_yaml *scalar, fxp_arg *value) {
    const char *text = scalar->text, *magnitude = text + (*text == '-' || *text == '+');
    fxp_number number = fxp_read_number(ctx, text, text + strlen(text));
    bool truth = spells_one_of(text, "true", "True", "TRUE");
    if (fxp_yaml_is_null(scalar) || strcmp(text, "None") == 0) {
        *value = (fxp_arg){.kind = FXP_ARG_NONE};
    } else if (truth || spells_one_of(text, "false", "False", "FALSE")) {
        *value = (fxp_arg){.kind = FXP_ARG_BOOL, .integer = truth};
    } else if (spells_one_of(magnitude, ".inf", ".Inf", "Infinity")) {
        *value = (fxp_arg){.kind = FXP_ARG_FLOAT, .real = *text == '-' ? -INFINITY : INFINITY};
    } else if (spells_one_of(text, ".nan", ".NaN", "NaN")) {
        *value = (fxp_arg){.kind = FXP_ARG_FLOAT, .real = NAN};
    } else if (number.kind == FXP_NUMBER_FLOAT && !*number.end) {
        *value = (fxp_arg){.kind = FXP_ARG_FLOAT, .real = number.real};
    } else if (number.kind != FXP_NUMBER_ABSENT && !*number.end) {
        *value = (fxp_arg){.kind = FXP_ARG_INT};
        return fxp_yaml_int(ctx, scalar, "the value", &value->integer);
    }
    return true;
}

static bool read_value(fxp_context *ctx, const fxp_yaml *node, fxp_arg *value) {
    if (node->kind == FXP_YAML_SCALAR) {
        *value = (fxp_arg){.kind = FXP_ARG_STRING, .text = node->text};
        return !node->plain || read_plain_value(ctx, node, value);
    }
    if (node->kind == FXP_YAML_MAP) {
        fxp_error(ctx, FXP_BAD_SPEC, node->place, "a value cannot be a map")->help =
            "torch.export flattens a dict, so each of its values is an input of its own";
        return false;
    }
    *value = (fxp_arg){
        .kind = FXP_ARG_LIST, .items = FXP_NEW_ARRAY(ctx, fxp_arg, node->count), .count = node->count};
    for (size_t i = 0; i < node->count; i++)
        if (!read_value(ctx, node->items[i].value, &value->items[i])) return false;
    return true;
}

/* A constant that YAML has no form for, written as an argument is: torch.float32, (1, 2), 2j. */
static const fxp_arg *read_literal(fxp_program *program, const fxp_yaml *node) {
    static const fxp_graph no_values;
    if (!fxp_yaml_expect(program->ctx, node, FXP_YAML_SCALAR, "literal")) return NULL;
    fxp_scanner sc = fxp_scan_scalar(program, node);
    fxp_arg_reader args = {.sc = &sc, .graph = &no_values};
    return fxp_scan_arg(&args) && !args.undefined && fxp_scan_expect_end(&sc) ? fxp_take_args(&args, 1)
                                                                              : NULL;
}

static bool read_constant(fxp_program *program, const fxp_yaml *entry, fxp_node *node) {
    const fxp_yaml *value = fxp_yaml_get(entry, "value"), *literal = fxp_yaml_get(entry, "literal");
    if (!value && !literal) return true;
    const fxp_type *type = node->annotation;
    if (node->input->kind != FXP_INPUT_USER || (type && type->kind == FXP_TYPE_TENSOR) ||
        (value && literal)) {
        fxp_error(program->ctx, FXP_BAD_SPEC, entry->place,
                  value && literal ? "'%s' has both a value and a literal"
                                   : "'%s' is a tensor, and cannot have a value",
                  node->name)
            ->help =
            "`value` is for an input that is a number, a string or None; weights come from --weights";
        return false;
    }
    if (literal) {
        node->input->value = read_literal(program, literal);
        return node->input->value != NULL;
    }
    fxp_arg *arg = FXP_NEW(program->ctx, fxp_arg);
    if (!read_value(program->ctx, value, arg)) return false;
    node->input->value = arg;
    return true;
}

static bool read_role(fxp_context *ctx, const fxp_yaml *entry, fxp_node *node) {
    const char *kinds[FXP_INPUT_KIND_COUNT + 1] = {0};
    for (fxp_input_kind kind = FXP_INPUT_USER; kind < FXP_INPUT_KIND_COUNT; kind++)
        kinds[kind] = fxp_input_kind_name(kind);
    const fxp_yaml *kind = fxp_yaml_get(entry, "kind"), *target = fxp_yaml_get(entry, "target");
    const fxp_yaml *persistent = fxp_yaml_get(entry, "persistent");
    fxp_input_spec *input = node->input;
    size_t index = input->kind;
    if (kind && !fxp_yaml_choice(ctx, kind, kinds, "an input's kind", &index)) return false;
    if (target && !fxp_yaml_expect(ctx, target, FXP_YAML_SCALAR, "target")) return false;
    const fxp_yaml *tie = fxp_yaml_get(entry, "tied_to");
    if (tie && !fxp_yaml_expect(ctx, tie, FXP_YAML_SCALAR, "tied_to")) return false;
    if (tie) fxp_set_note(ctx, &node->notes, FXP_NOTE_TIED_TO, tie->text);
    if (persistent && !fxp_yaml_bool(ctx, persistent, "persistent", &input->persistent)) return false;
    if (target && index == FXP_INPUT_USER) {
        fxp_error(ctx, FXP_BAD_SPEC, target->place, "'%s' has a target, which a user's input cannot have",
                  node->name)
            ->help = "add kind: parameter, kind: buffer or kind: constant";
        return false;
    }
    input->kind = (fxp_input_kind)index;
    if (target) input->target = target->text;
    if (index == FXP_INPUT_USER) {
        input->target = NULL;
        input->weight = NULL;
    } else if (!input->target && index != FXP_INPUT_TOKEN) {
        input->target = node->name;
    }
    return true;
}

static bool same_shape(const fxp_type *a, const fxp_type *b) {
    if (a->kind != b->kind || a->dtype != b->dtype || a->rank != b->rank || a->value != b->value)
        return false;
    for (int i = 0; i < a->rank; i++)
        if (a->sizes[i] != b->sizes[i]) return false;
    return a->kind != FXP_TYPE_TUPLE;
}

static void note_replacement(fxp_context *ctx, retyping *change, const fxp_expr *old, const fxp_expr *size) {
    if (old->kind != FXP_EXPR_SYMBOL || old->sort != size->sort || fxp_map_get(&change->sizes, old)) return;
    fxp_map_set(ctx, &change->sizes, old, size);
    FXP_PUSH(ctx, change->replaced, old);
}

/* What the new type does not say of the device and the layout still holds. */
static const fxp_type *override_type(fxp_context *ctx, retyping *change, const fxp_type *old,
                                     const fxp_type *type) {
    if (old->kind == FXP_TYPE_SYM && type->kind == FXP_TYPE_SYM)
        note_replacement(ctx, change, old->value, type->value);
    if (old->kind != FXP_TYPE_TENSOR || type->kind != FXP_TYPE_TENSOR) return type;
    for (int i = 0; old->rank == type->rank && i < old->rank; i++)
        note_replacement(ctx, change, old->sizes[i], type->sizes[i]);
    bool same_layout = same_shape(old, type) && !type->strides && !type->storage_offset && !type->contiguous;
    fxp_type *merged = fxp_copy(ctx, same_layout ? old : type, 1, sizeof *merged);
    merged->device = type->device ? type->device : old->device;
    merged->requires_grad = type->requires_grad || (old->requires_grad && old->dtype == type->dtype);
    return merged;
}

static bool read_type(fxp_program *program, retyping *change, const fxp_yaml *text, fxp_node *node,
                      bool overrides) {
    fxp_context *ctx = program->ctx;
    if (!fxp_yaml_expect(ctx, text, FXP_YAML_SCALAR,
                         fxp_format(change->scratch, "the type of '%s'", node->name))) {
        ctx->diagnostics.items[ctx->diagnostics.count - 1]->help = "write it as f32[n, 4]";
        return false;
    }
    fxp_scanner sc = fxp_scan_scalar(program, text);
    fxp_place place = fxp_scan_place(&sc);
    const fxp_type *type = fxp_scan_type(&sc), *old = node->annotation;
    if (!type || !fxp_scan_expect_end(&sc)) return false;
    if (old && !overrides && !same_shape(old, type)) {
        fxp_report_node(ctx, node, FXP_ERROR, FXP_ANNOTATION_MISMATCH,
                        "'%s' is annotated %s, and the spec makes it %s", node->name, fxp_type_text(ctx, old),
                        fxp_type_text(ctx, type))
            ->help = "give an input's type in one place";
        return false;
    }
    fxp_exprs symbols = {0};
    fxp_collect_stated_symbols(change->scratch, type, &symbols);
    for (size_t i = 0; i < symbols.count; i++)
        fxp_map_insert(change->scratch, &change->used, symbols.items[i]);
    fxp_map_insert(change->scratch, &change->given, node);
    node->annotation = old ? override_type(ctx, change, old, type) : type;
    node->input->place = place;
    node->input->value = NULL;
    return true;
}

static bool read_gradient(fxp_spec_reader *r, const fxp_yaml *entry, fxp_node *node) {
    fxp_context *ctx = r->program->ctx;
    const fxp_yaml *value = fxp_yaml_get(entry, "requires_grad");
    if (!value || !node->annotation || node->annotation->kind != FXP_TYPE_TENSOR) return true;
    fxp_type *type = fxp_copy(ctx, node->annotation, 1, sizeof *type);
    node->annotation = type;
    fxp_map_insert(ctx, &r->gradient_stated, node);
    return fxp_yaml_bool(ctx, value, "requires_grad", &type->requires_grad);
}

/* An entry is a type, or a map. */
static bool read_input(fxp_spec_reader *r, retyping *change, const fxp_yaml *entry, fxp_node *node,
                       bool overrides) {
    static const char *const keys[] = {"type",  "kind",    "target",  "persistent", "requires_grad",
                                       "value", "literal", "tied_to", NULL};
    fxp_program *program = r->program;
    fxp_context *ctx = program->ctx;
    if (entry->kind != FXP_YAML_MAP) return read_type(program, change, entry, node, overrides);
    if (!fxp_yaml_expect_keys(ctx, entry, keys, fxp_format(r->scratch, "the input '%s'", node->name)))
        return false;
    const fxp_yaml *type = fxp_yaml_get(entry, "type");
    if (!node->annotation) node->input->place = entry->place;
    return (!type || read_type(program, change, type, node, overrides)) && read_role(ctx, entry, node) &&
           read_gradient(r, entry, node) && read_constant(program, entry, node);
}

/* When f32[s77, 3] becomes f32[batch, 3], s77 is batch in every annotation and guard, and is a dim no more.
 */
static void replace_symbols(fxp_program *program, const retyping *change) {
    fxp_map sizes = {0};
    for (size_t i = 0; i < change->replaced.count; i++) {
        const fxp_expr *old = change->replaced.items[i];
        if (!fxp_map_find(&change->used, old))
            fxp_map_set(program->ctx, &sizes, old, fxp_map_get(&change->sizes, old));
    }
    if (!sizes.count) return;
    FXP_EACH_NODE (node, program->graph)
        if (!fxp_map_find(&change->given, node))
            node->annotation = fxp_substitute_type(program->sym, node->annotation, &sizes);
    for (size_t i = 0; i < program->guards.count; i++) {
        fxp_guard *guard = &program->guards.items[i];
        if (guard->condition) guard->condition = fxp_substitute(program->sym, guard->condition, &sizes);
    }
    size_t kept = 0;
    for (size_t i = 0; i < program->dims.count; i++) {
        fxp_dim *dim = program->dims.items[i];
        if (fxp_map_find(&sizes, dim->symbol))
            fxp_map_set(program->ctx, &program->dims_by_symbol, dim->symbol, NULL);
        else
            program->dims.items[kept++] = dim;
    }
    program->dims.count = kept;
}

/* The input that was meant has a fault already, and is not reported again for having no entry. */
static void report_stray_entry(fxp_spec_reader *r, const fxp_yaml *inputs, const fxp_yaml *key) {
    fxp_context *ctx = r->program->ctx;
    const fxp_graph *graph = r->program->graph;
    fxp_suggestion suggestion = {.wanted = key->text};
    for (size_t i = 0; fxp_may_suggest(ctx) && i < graph->placeholders.count; i++)
        fxp_consider(&suggestion, graph->placeholders.items[i]->name);
    fxp_node *meant = suggestion.best && !fxp_yaml_get(inputs, suggestion.best)
                          ? fxp_map_get(&graph->nodes_by_name, suggestion.best)
                          : NULL;
    if (meant && !meant->annotation) meant->broken = true;
    fxp_error(ctx, FXP_BAD_SPEC, key->place, "the graph has no placeholder '%s'", key->text)->help =
        meant ? fxp_format(ctx, "did you mean '%s'?", meant->name)
              : "remove the entry, or add the placeholder";
}

void fxp_lay_inputs(fxp_spec_reader *r, const fxp_yaml *inputs, bool overrides) {
    fxp_program *program = r->program;
    if (!fxp_yaml_expect(program->ctx, inputs, FXP_YAML_MAP, "inputs")) {
        r->unreadable = true;
        return;
    }
    /* Not nodes_by_name, where a later node of the same name hides a placeholder. */
    fxp_map placeholders = {0};
    for (size_t i = 0; i < program->graph->placeholders.count; i++) {
        fxp_node *node = program->graph->placeholders.items[i];
        fxp_node *twin = fxp_map_get(&placeholders, node->name);
        if (twin) twin->broken = true;
        fxp_map_set(r->scratch, &placeholders, node->name, node);
    }
    retyping change = {.scratch = r->scratch};
    for (size_t i = 0; i < inputs->count; i++) {
        const fxp_yaml *key = inputs->items[i].key;
        fxp_node *node = fxp_map_get(&placeholders, key->text);
        const fxp_node *other = fxp_map_get(&program->graph->nodes_by_name, key->text);
        if (node) {
            fxp_map_insert(program->ctx, &r->listed, node);
            node->broken |= !read_input(r, &change, inputs->items[i].value, node, overrides);
        } else if (!other || !other->broken) {
            report_stray_entry(r, inputs, key);
        }
    }
    replace_symbols(program, &change);
}
