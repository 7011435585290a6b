/* Reads guards_code, such as L['x'].size()[2] // 2 == 14, as conditions over the program's dims.
 * L holds the arguments of forward, so a path is followed through the call structure to an input. */
#include <stdlib.h>
#include <string.h>

#include "graph/note_keys.h"
#include "sym/size_syntax.h"
#include "torch/python_code.h"
#include "torch/read/record.h"

/* An argument of forward, or a part of one. A step to a part is a key or field as it is, or "#" and an index.
 */
typedef struct argument {
    const fxp_node *input; /* of a leaf */
    fxp_map parts;         /* step -> argument */
} argument;

typedef struct call {
    fxp_program *program;
    size_t next_input;
    argument locals, flat;
    const argument *keywords;
} call;

static const char *index_step(fxp_context *ctx, long long index) {
    return fxp_name(ctx, fxp_format(ctx, "#%lld", index));
}

static const char *key_step(fxp_context *ctx, const fxp_tree *key) {
    if (key && key->kind == FXP_TREE_NUMBER) return fxp_name(ctx, fxp_format(ctx, "#%s", key->text));
    return fxp_tree_string(key);
}

static const argument *part(const argument *whole, const char *step) {
    return whole && step ? fxp_map_get(&whole->parts, step) : NULL;
}

static const fxp_node *next_user_input(call *c) {
    const fxp_graph *graph = c->program->graph;
    while (c->next_input < graph->placeholders.count) {
        const fxp_node *node = graph->placeholders.items[c->next_input++];
        if (node->input->kind == FXP_INPUT_USER) return node;
    }
    return NULL;
}

static argument *build_argument(call *c, const fxp_pytree *tree) {
    fxp_context *ctx = c->program->ctx;
    argument *whole = FXP_NEW(ctx, argument);
    if (!tree || tree->kind == FXP_PY_LEAF) {
        whole->input = next_user_input(c);
        fxp_map_set(ctx, &c->flat.parts, index_step(ctx, (long long)c->flat.parts.count), whole);
        return whole;
    }
    bool is_sequence = !tree->keys || tree->kind == FXP_PY_NAMED_TUPLE;
    for (size_t i = 0; i < tree->children.count; i++) {
        const argument *child = build_argument(c, tree->children.items[i]);
        const char *key = key_step(ctx, fxp_tree_item(tree->keys, i));
        if (key) fxp_map_set(ctx, &whole->parts, key, child);
        if (is_sequence) fxp_map_set(ctx, &whole->parts, index_step(ctx, (long long)i), child);
    }
    return whole;
}

static void describe_call(call *c) {
    fxp_context *ctx = c->program->ctx;
    const fxp_module_call *forward = &c->program->call.root;
    const argument *root = build_argument(c, forward->in.root), *positional = part(root, index_step(ctx, 0));
    c->keywords = part(root, index_step(ctx, 1));
    for (size_t i = 0; forward->names && i < forward->names->count; i++) {
        const char *name = forward->names->items[i];
        const argument *found = part(positional, index_step(ctx, (long long)i));
        if (name && found) fxp_map_set(ctx, &c->locals.parts, name, found);
    }
}

/* step = "[" string "]" | "[" integer "]" | "." name. NULL, and no move, for anything else. */
static const char *read_step(fxp_context *ctx, fxp_cursor *in) {
    const char *text = in->at;
    if (text[0] == '.') {
        size_t length = strspn(text + 1, FXP_NAME_CHARACTERS);
        in->at += 1 + length;
        return fxp_intern(ctx, text + 1, length);
    }
    if (text[0] != '[') return NULL;
    fxp_cursor ahead = {text + 1, in->end};
    const char *key = fxp_accept_quoted(ctx, &ahead);
    if (key && fxp_accept(&ahead, "]")) {
        *in = ahead;
        return key;
    }
    char *end;
    long long index = strtoll(text + 1, &end, 10);
    if (end == text + 1 || *end != ']') return NULL;
    in->at = end + 1;
    return index_step(ctx, index);
}

/* For forward(*inputs) the record has the names inputs_0, inputs_1, ..., and for **options just the keys. */
static const argument *read_local(const call *c, fxp_cursor *in) {
    fxp_context *ctx = c->program->ctx;
    const char *name = read_step(ctx, in);
    if (!name) return NULL;
    const argument *found = part(&c->locals, name);
    if (found || (found = part(c->keywords, name)) != NULL) return found;
    if (strcmp(name, "flat_args") == 0) return &c->flat;
    const char *step = read_step(ctx, in);
    if (!step || *step != '#') return part(c->keywords, step);
    return part(&c->locals, fxp_name(ctx, fxp_format(ctx, "%s_%s", name, step + 1)));
}

/* axis = integer ("]" | ")") */
static const fxp_expr *read_axis(fxp_cursor *in, const fxp_expr *const *sizes, int rank) {
    char *end;
    long long axis = strtoll(in->at, &end, 10);
    if (!sizes || end == in->at || (*end != ']' && *end != ')') || axis < -rank || axis >= rank) return NULL;
    in->at = end + 1;
    return sizes[axis < 0 ? axis + rank : axis];
}

/* property = (".size()[" | ".size(" | ".shape[" | ".stride()[" | ".stride(") axis | ".storage_offset()" */
static const fxp_expr *read_property(fxp_sym *sym, const fxp_type *tensor, fxp_cursor *in) {
    if (fxp_accept(in, ".size()[") || fxp_accept(in, ".size(") || fxp_accept(in, ".shape["))
        return read_axis(in, tensor->sizes, tensor->rank);
    if (!tensor->strides && !tensor->contiguous) return NULL;
    if (fxp_accept(in, ".stride()[") || fxp_accept(in, ".stride("))
        return read_axis(in, fxp_strides_or_contiguous(sym, tensor), tensor->rank);
    if (fxp_accept(in, ".storage_offset()"))
        return tensor->storage_offset ? tensor->storage_offset : sym->zero;
    return NULL;
}

static const fxp_expr *read_input_value(fxp_sym *sym, const fxp_node *input, fxp_cursor *in) {
    const fxp_type *type = input->annotation;
    const fxp_arg *value = input->input->value;
    if (type && type->kind == FXP_TYPE_TENSOR) return read_property(sym, type, in);
    if (type && type->kind == FXP_TYPE_SYM) return type->value;
    if (value && value->kind == FXP_ARG_INT) return fxp_int(sym, value->integer);
    if (value && value->kind == FXP_ARG_BOOL) return fxp_bool(sym, value->integer);
    return value && value->kind == FXP_ARG_FLOAT ? fxp_float(sym, value->real) : NULL;
}

/* operand = "L" step+ property? */
static const fxp_expr *read_operand(fxp_size_reader *reader) {
    if (!fxp_starts_with(reader->in.at, "L[")) return NULL;
    fxp_cursor in = {reader->in.at + 1, reader->in.end};
    const argument *found = read_local(reader->state, &in);
    while (found && !found->input) found = part(found, read_step(reader->sym->ctx, &in));
    const fxp_expr *e = found ? read_input_value(reader->sym, found->input, &in) : NULL;
    if (e)
        reader->in = in;
    else
        reader->problem = "this is not the size of an input";
    return e;
}

static const fxp_expr *parse_guard(call *c, const char *code) {
    if (!fxp_is_plain_guard(code)) return NULL;
    fxp_size_reader reader = {
        .sym = c->program->sym, .in = fxp_cursor_over(code), .read_operand = read_operand, .state = c};
    const fxp_expr *e = fxp_read_size(&reader);
    if (!e || fxp_skip_space(&reader.in)) return NULL;
    e = fxp_to_bool(reader.sym, e);
    return !fxp_is_invalid(e) && fxp_is_over_dims(c->program, e, false) ? e : NULL;
}

void fxp_read_guards_code(fxp_program *program, const fxp_tree *guards_code) {
    if (!fxp_tree_count(guards_code)) return;
    call c = {.program = program};
    describe_call(&c);
    fxp_map seen = {0};
    for (size_t i = 0; i < fxp_tree_count(guards_code); i++) {
        const char *code = fxp_tree_item(guards_code, i)->text;
        const fxp_expr *condition = parse_guard(&c, code);
        const void *key = condition ? (const void *)condition : code;
        if (condition == program->sym->yes || fxp_map_find(&seen, key)) continue;
        fxp_map_insert(program->ctx, &seen, key);
        FXP_PUSH(
            program->ctx, program->guards,
            (fxp_guard){.kind = FXP_GUARD_TRACED, .condition = condition, .code = condition ? NULL : code});
    }
}

/* The length of the "['name']" at `at`, or 0. */
static size_t key_length(const char *at) {
    const char *end = fxp_starts_with(at, "['") ? strstr(at + 2, "']") : NULL;
    return end ? (size_t)(end + 2 - at) : 0;
}

static bool is_parameter(fxp_context *ctx, const fxp_parameter_names *names, const char *key) {
    size_t length = key_length(key);
    const char *name = length ? fxp_intern(ctx, key + 2, length - 4) : NULL;
    for (size_t i = 0; name && names && i < names->count; i++)
        if (names->items[i] == name) return true;
    return false;
}

const char *fxp_guard_code_for_loader(fxp_context *ctx, const fxp_parameter_names *names, const char *code) {
    fxp_buffer out = {.ctx = ctx};
    for (const char *at; (at = strstr(code, "L['")) != NULL;) {
        const char *first = at + 1, *second = first + key_length(first);
        fxp_put_bytes(&out, code, (size_t)(first - code));
        code = !is_parameter(ctx, names, first) && is_parameter(ctx, names, second) ? second : first;
    }
    fxp_put(&out, code);
    return fxp_name(ctx, fxp_buffer_text(&out));
}

const fxp_guard *fxp_guard_without_code(const fxp_program *program, const fxp_program *holder) {
    fxp_context *ctx = program->ctx;
    size_t first = 0;
    while (first < program->guards.count && program->guards.items[first].condition) first++;
    if (first == program->guards.count) return NULL;
    if (!holder) return &program->guards.items[first];
    const fxp_tree *lines = fxp_noted_tree(ctx, &holder->notes, FXP_NOTE_GUARDS_CODE);
    const fxp_parameter_names *names = holder->call.root.names;
    fxp_map held = {0};
    for (size_t i = 0; i < fxp_tree_count(lines); i++) {
        const char *code = fxp_tree_string(fxp_tree_item(lines, i));
        if (code) fxp_map_insert(ctx, &held, fxp_guard_code_for_loader(ctx, names, code));
    }
    for (size_t i = first; i < program->guards.count; i++) {
        const fxp_guard *guard = &program->guards.items[i];
        if (!guard->condition && !fxp_map_find(&held, fxp_guard_code_for_loader(ctx, names, guard->code)))
            return guard;
    }
    return NULL;
}
