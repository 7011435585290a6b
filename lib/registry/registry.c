#include "registry/registry.h"

#include <string.h>

#include "registry/dialects.h"
#include "registry/rows.h"

struct fxp_registry {
    fxp_map ops;        /* by name; NULL where a look-up found none */
    fxp_map canonical;  /* by spelling */
    fxp_map signatures; /* by row */
    fxp_map suggestions;
    FXP_VEC(const char *) built_in_names, custom_names;
};

static fxp_registry *registry_of(fxp_program *program) {
    if (!program->registry) program->registry = FXP_NEW(program->ctx, fxp_registry);
    return program->registry;
}

static const char *name_at(size_t row) {
    return row < fxp_row_count ? fxp_row_text + fxp_rows[row].name : "";
}

static size_t first_row_from(const char *name) {
    size_t low = 0, high = fxp_row_count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (strcmp(name_at(middle), name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_built_in(const char *name) {
    return *name && strcmp(name_at(first_row_from(name)), name) == 0;
}

static bool continues_operator(size_t row, size_t first) {
    return row < fxp_row_count && fxp_rows[row].name == fxp_rows[first].name;
}

static const fxp_signature *signature_at(fxp_program *program, size_t row) {
    fxp_map_slot *slot = fxp_map_insert(program->ctx, &registry_of(program)->signatures, &fxp_rows[row]);
    const char *problem; /* the build has parsed every row */
    if (!slot->constant)
        slot->constant = fxp_parse_signature(program->ctx, fxp_row_text + fxp_rows[row].signature, &problem);
    return slot->constant;
}

static const fxp_op *op_at(fxp_program *program, const char *name, size_t first) {
    const fxp_row *row = &fxp_rows[first];
    fxp_op *op = FXP_NEW(program->ctx, fxp_op);
    *op = (fxp_op){.name = name,
                   .signature = signature_at(program, first),
                   .rule = row->rule ? fxp_row_text + row->rule : NULL,
                   .words = fxp_row_text + row->words,
                   .flops = row->flops ? fxp_row_text + row->flops : NULL,
                   .core = row->traits & FXP_CORE,
                   .changes_shape = row->traits & FXP_CHANGES_SHAPE,
                   .row = (uint32_t)first};
    for (size_t i = first; continues_operator(i, first); i++) op->releases |= fxp_rows[i].releases;
    return op;
}

const fxp_op *fxp_find_op(fxp_program *program, const char *name) {
    fxp_registry *registry = registry_of(program);
    const fxp_map_slot *known = fxp_map_find(&registry->ops, name);
    if (known) return known->constant;
    const fxp_op *op = is_built_in(name) ? op_at(program, name, first_row_from(name)) : NULL;
    fxp_map_set(program->ctx, &registry->ops, name, op);
    return op;
}

bool fxp_names_op(fxp_program *program, const char *name) {
    const fxp_registry *registry = registry_of(program);
    for (size_t i = 0; i < registry->custom_names.count; i++)
        if (strcmp(registry->custom_names.items[i], name) == 0) return true;
    return is_built_in(name);
}

const fxp_signature *fxp_signature_in(fxp_program *program, const fxp_op *op, fxp_release release) {
    if (op->custom) return op->releases >> release & 1 ? op->signature : NULL;
    for (size_t row = op->row; continues_operator(row, op->row); row++)
        if (fxp_rows[row].releases >> release & 1) return signature_at(program, row);
    return NULL;
}

void fxp_register_op(fxp_program *program, const fxp_op *op) {
    fxp_registry *registry = registry_of(program);
    if (!fxp_find_op(program, op->name)) FXP_PUSH(program->ctx, registry->custom_names, op->name);
    fxp_map_set(program->ctx, &registry->ops, op->name, op);
}

/* PyTorch prints one function in several ways: math.trunc, math_trunc, _operator.abs, _operator_abs, round.
 */
static const char *respell(fxp_context *ctx, const char *name) {
    static const struct {
        char written[40], meant[16];
    } prefixes[] = {{"torch.ops.", ""},
                    {"torch._ops.", ""},
                    {"_operator.", "operator."},
                    {"_operator_", "operator."},
                    {"math_", "math."},
                    {"torch._higher_order_ops.wrap.", "higher_order."},
                    {"torch.fx.experimental.symbolic_shapes.", "torch."},
                    {"torch.fx.experimental.sym_node.", "torch."}};
    for (size_t i = 0; i < FXP_COUNT(prefixes); i++) {
        if (!fxp_starts_with(name, prefixes[i].written)) continue;
        const char *rest = name + strlen(prefixes[i].written);
        if (*prefixes[i].meant && strchr(rest, '.')) continue;
        name = fxp_format(ctx, "%s%s", prefixes[i].meant, rest);
        break;
    }
    name = fxp_usual_operator(ctx, name);
    const char *colons = strstr(name, "::");
    return colons && !strstr(colons + 1, "::")
               ? fxp_format(ctx, "%.*s.%s", (int)(colons - name), name, colons + 2)
               : name;
}

static bool has_overloads(const char *name) {
    static const char python_modules[][16] = {"operator.", "math.", "builtins.", "torch.", "higher_order."};
    for (size_t i = 0; i < FXP_COUNT(python_modules); i++)
        if (fxp_starts_with(name, python_modules[i])) return false;
    return true;
}

const char *fxp_canonical_target(fxp_program *program, const char *text, size_t length) {
    fxp_context *ctx = program->ctx;
    const char *written = fxp_intern(ctx, text, length),
               *name = fxp_map_get(&registry_of(program)->canonical, written);
    if (name) return name;
    name = respell(ctx, fxp_without_dialect(program, written));
    const char *dot = strchr(name, '.');
    if (dot && !strchr(dot + 1, '.') && has_overloads(name)) name = fxp_format(ctx, "%s.default", name);
    name = fxp_name(ctx, name);
    fxp_map_set(ctx, &registry_of(program)->canonical, written, name);
    return name;
}

static const char *list_overloads(fxp_context *ctx, const char *name) {
    const char *dot = strrchr(name, '.');
    if (!dot || dot == strchr(name, '.')) return NULL;
    const char *stem = fxp_format(ctx, "%.*s", (int)(dot + 1 - name), name);
    fxp_buffer list = {.ctx = ctx};
    for (size_t row = first_row_from(stem); fxp_starts_with(name_at(row), stem); row++)
        if (!row || !continues_operator(row, row - 1))
            fxp_putf(&list, "%s%s", list.length ? ", " : "name one of its overloads: ", name_at(row));
    return list.length ? list.bytes : NULL;
}

static const char *nearest_name(fxp_program *program, const char *name) {
    fxp_suggestion suggestion = {.wanted = name};
    for (size_t i = 0, count = fxp_op_count(program); i < count; i++)
        fxp_consider(&suggestion, fxp_op_name_at(program, i));
    /* A shared namespace and ".default" say nothing of how alike two operators are. */
    const size_t shared = fxp_ends_with(name, ".default") ? strlen("aten..default") : strlen("math.");
    if (!suggestion.best || suggestion.distance * 3 + shared > strlen(name) + 1) return NULL;
    return fxp_format(program->ctx, "did you mean %s?", suggestion.best);
}

const char *fxp_suggest_op(fxp_program *program, const char *name) {
    enum { MOST_SEARCHES = 64 }; /* each reads the whole registry */
    fxp_map *suggestions = &registry_of(program)->suggestions;
    const fxp_map_slot *known = fxp_map_find(suggestions, name);
    if (known) return known->constant;
    const char *help = list_overloads(program->ctx, name);
    if (!help && suggestions->count < MOST_SEARCHES) help = nearest_name(program, name);
    fxp_map_set(program->ctx, suggestions, name, help);
    return help;
}

size_t fxp_op_count(fxp_program *program) {
    fxp_registry *registry = registry_of(program);
    for (size_t row = registry->built_in_names.count ? fxp_row_count : 0; row < fxp_row_count; row++)
        if (!row || !continues_operator(row, row - 1))
            FXP_PUSH(program->ctx, registry->built_in_names, name_at(row));
    return registry->built_in_names.count + registry->custom_names.count;
}

const char *fxp_op_name_at(fxp_program *program, size_t index) {
    const fxp_registry *registry = registry_of(program);
    const size_t built_in = fxp_op_count(program) - registry->custom_names.count;
    return index < built_in ? fxp_name(program->ctx, registry->built_in_names.items[index])
                            : registry->custom_names.items[index - built_in];
}
