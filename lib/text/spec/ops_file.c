#include "text/spec/ops_file.h"

#include <string.h>

#include "base/characters.h"
#include "sym/size_syntax.h"
#include "text/spec/formula_syntax.h"

typedef struct op_reader {
    fxp_context *ctx;
    const fxp_signature *signature;
    fxp_result_formula *formula;
    fxp_formula_scope scope;
} op_reader;

/* The value under `key` if it is there and of this kind, else NULL. */
static const fxp_yaml *section(op_reader *r, const fxp_yaml *entry, const char *key, fxp_yaml_kind kind) {
    const fxp_yaml *node = fxp_yaml_get(entry, key);
    return node && fxp_yaml_expect(r->ctx, node, kind, fxp_format(r->ctx, "'%s'", key)) ? node : NULL;
}

/* PyTorch prints a schema with the operator's name in front, which may be pasted as it is. */
static const fxp_signature *read_signature(fxp_context *ctx, const fxp_yaml *name, const fxp_yaml *entry) {
    const fxp_yaml *node = fxp_yaml_get(entry, "signature");
    if (!node) {
        fxp_error(ctx, FXP_BAD_SPEC, name->place, "'%s' has no signature", name->text)->help =
            "add a line such as: signature: (Tensor x, int k) -> Tensor";
        return NULL;
    }
    if (!fxp_yaml_expect(ctx, node, FXP_YAML_SCALAR, "'signature'")) return NULL;
    const char *parameters = strchr(node->text, '(');
    const char *problem = NULL;
    const fxp_signature *signature = fxp_parse_signature(ctx, parameters ? parameters : node->text, &problem);
    if (!signature) fxp_error(ctx, FXP_BAD_SPEC, node->place, "the signature cannot be read: %s", problem);
    return signature;
}

static bool holds_number(const fxp_param *param) {
    return param->kind == FXP_PARAM_INT || param->kind == FXP_PARAM_BOOL || param->kind == FXP_PARAM_FLOAT ||
           param->kind == FXP_PARAM_SCALAR;
}

static void define_parameters(op_reader *r) {
    fxp_sym *s = r->scope.sym;
    for (size_t i = 0; i < r->signature->param_count; i++) {
        const fxp_param *param = &r->signature->params[i];
        const char *name = fxp_name(r->ctx, param->name);
        if (!param->is_list && param->kind == FXP_PARAM_DTYPE)
            fxp_define_name(&r->scope, name, FXP_NAMES_DTYPE);
        if (param->is_list || !holds_number(param)) continue;
        bool is_float = param->kind == FXP_PARAM_FLOAT || param->kind == FXP_PARAM_SCALAR;
        const fxp_expr *symbol = fxp_symbol(s, is_float ? fxp_format(r->ctx, "zf%zu", i) : name);
        r->formula->params[i].symbol = symbol;
        fxp_define_name(&r->scope, name, FXP_NAMES_SIZE);
        fxp_map_set(r->ctx, &r->scope.operands, name,
                    param->kind == FXP_PARAM_BOOL ? fxp_to_bool(s, symbol) : symbol);
    }
}

static void read_argument(op_reader *r, const fxp_yaml_item *item) {
    int index = fxp_param_index(r->signature, item->key->text);
    if (index < 0) {
        fxp_suggestion suggestion = {.wanted = item->key->text};
        for (size_t i = 0; i < r->signature->param_count; i++)
            fxp_consider(&suggestion, r->signature->params[i].name);
        fxp_error(r->ctx, FXP_BAD_SPEC, item->key->place, "the signature has no parameter '%s'",
                  item->key->text)
            ->help = suggestion.best ? fxp_format(r->ctx, "did you mean '%s'?", suggestion.best) : NULL;
        return;
    }
    const fxp_param *param = &r->signature->params[index];
    if (param->kind == FXP_PARAM_TENSOR)
        r->formula->params[index].pattern = fxp_read_tensor_pattern(&r->scope, item->value, true);
    else if (param->kind == FXP_PARAM_INT && param->is_list)
        r->formula->params[index].pattern = fxp_read_list_pattern(&r->scope, item->value);
    else
        fxp_error(r->ctx, FXP_BAD_SPEC, item->key->place,
                  "'%s' is %s, and only tensors and lists of integers have patterns", param->name,
                  param->type_text)
            ->help = "a number is used by its name, in 'requires' and 'result'";
}

static void read_dtype_limit(op_reader *r, const fxp_yaml_item *item) {
    fxp_use_name(&r->scope, item->key->text, FXP_NAMES_DTYPE, item->key->place);
    if (!fxp_yaml_expect(r->ctx, item->value, FXP_YAML_LIST, "the allowed dtypes")) return;
    if (!item->value->count)
        fxp_error(r->ctx, FXP_BAD_SPEC, item->key->place, "'%s' allows no dtype", item->key->text);
    const char *abbreviations[FXP_DTYPE_COUNT] = {0};
    for (int dtype = FXP_BOOL; dtype < FXP_DTYPE_COUNT; dtype++)
        abbreviations[dtype - FXP_BOOL] = fxp_dtype_text((fxp_dtype)dtype);
    fxp_dtype_limit limit = {.name = item->key->text};
    for (size_t i = 0, index = 0; i < item->value->count; i++)
        if (fxp_yaml_choice(r->ctx, item->value->items[i].value, abbreviations, "a dtype", &index))
            limit.allowed |= 1U << (index + FXP_BOOL);
    FXP_PUSH(r->ctx, r->formula->dtype_limits, limit);
}

static void read_requirement(op_reader *r, const fxp_yaml_item *item) {
    const fxp_expr *condition = fxp_read_formula_expr(&r->scope, item->value, FXP_SORT_BOOL);
    if (condition)
        FXP_PUSH(r->ctx, r->formula->requirements, (fxp_formula_requirement){condition, item->value->text});
}

static void read_data_size(op_reader *r, const fxp_yaml_item *item) {
    const char *name = item->key->text;
    if (!fxp_yaml_expect_keys(r->ctx, item->value, (const char *const[]){"min", "max", NULL},
                              "a size that depends on data"))
        return;
    const fxp_yaml *least = fxp_yaml_get(item->value, "min");
    const fxp_yaml *greatest = fxp_yaml_get(item->value, "max");
    fxp_formula_data_size size = {.symbol = fxp_symbol(r->scope.sym, name), .least = r->scope.sym->zero};
    if (least) size.least = fxp_read_formula_expr(&r->scope, least, FXP_SORT_INT);
    if (greatest) size.greatest = fxp_read_formula_expr(&r->scope, greatest, FXP_SORT_INT);
    fxp_check_name_uses(&r->scope);
    if (!fxp_is_symbol_name(name) || fxp_map_find(&r->scope.roles, name))
        fxp_error(r->ctx, FXP_BAD_SPEC, item->key->place,
                  "a size that depends on data needs a new name, and '%s' is not one", name);
    fxp_define_name(&r->scope, name, FXP_NAMES_SIZE);
    FXP_PUSH(r->ctx, r->formula->data_sizes, size);
}

static void read_result(op_reader *r, const fxp_yaml *node, const fxp_param *declared) {
    const fxp_type_pattern *pattern = NULL;
    if (declared->kind == FXP_PARAM_TENSOR)
        pattern = fxp_read_tensor_pattern(&r->scope, node, false);
    else if (holds_number(declared))
        pattern = fxp_read_number_pattern(&r->scope, node,
                                          declared->kind == FXP_PARAM_INT    ? FXP_SORT_INT
                                          : declared->kind == FXP_PARAM_BOOL ? FXP_SORT_BOOL
                                                                             : FXP_SORT_FLOAT);
    else
        fxp_error(r->ctx, FXP_BAD_SPEC, node->place, "a result of type %s cannot be described",
                  declared->type_text);
    FXP_PUSH(r->ctx, r->formula->results, pattern);
}

static void read_results(op_reader *r, const fxp_yaml *node) {
    const fxp_signature *signature = r->signature;
    bool listed = node->kind == FXP_YAML_LIST;
    bool one_list = signature->result_count == 1 && signature->results[0].is_list;
    size_t count = listed ? node->count : 1;
    if (count != signature->result_count && !(one_list && count)) {
        fxp_error(r->ctx, FXP_BAD_SPEC, node->place,
                  "'result' gives %zu types, and the signature returns %zu", count, signature->result_count);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const fxp_param *declared = &signature->results[one_list ? 0 : i];
        const fxp_yaml *type = listed ? node->items[i].value : node;
        if (declared->is_list && !one_list)
            fxp_error(r->ctx, FXP_BAD_SPEC, type->place, "a list among several results cannot be described");
        else
            read_result(r, type, declared);
    }
}

static void read_section(op_reader *r, const fxp_yaml *entry, const char *key, fxp_yaml_kind kind,
                         void (*read_item)(op_reader *r, const fxp_yaml_item *item)) {
    const fxp_yaml *node = section(r, entry, key, kind);
    for (size_t i = 0; node && i < node->count; i++) read_item(r, &node->items[i]);
}

static void read_formula(op_reader *r, const fxp_yaml *entry) {
    r->formula->params = FXP_NEW_ARRAY(r->ctx, fxp_formula_param, r->signature->param_count);
    define_parameters(r);
    read_section(r, entry, "arguments", FXP_YAML_MAP, read_argument);
    if (r->ctx->error_count) return; /* the names of a broken pattern would be missed everywhere */
    read_section(r, entry, "dtypes", FXP_YAML_MAP, read_dtype_limit);
    read_section(r, entry, "requires", FXP_YAML_LIST, read_requirement);
    fxp_check_name_uses(&r->scope);
    read_section(r, entry, "data_sizes", FXP_YAML_MAP, read_data_size);
    const fxp_yaml *result = fxp_yaml_get(entry, "result");
    if (result) read_results(r, result);
    fxp_check_name_uses(&r->scope);
}

/* name = word ("." | "::") word ("." word)?, after an optional "torch.ops." */
static const char *read_op_name(fxp_program *program, const fxp_yaml *key) {
    fxp_buffer dotted = {.ctx = program->ctx};
    const char *at = key->text + (fxp_starts_with(key->text, "torch.ops.") ? strlen("torch.ops.") : 0);
    const char *end = at + strlen(at);
    for (int words = 1; words <= 3 && fxp_name_end(at, end) != at; words++) {
        const char *after = fxp_name_end(at, end);
        fxp_put_bytes(&dotted, at, (size_t)(after - at));
        if (after == end && words > 1) return fxp_canonical_target(program, dotted.bytes, dotted.length);
        if (*after != '.' && !(words == 1 && fxp_starts_with(after, "::"))) break;
        fxp_put_char(&dotted, '.');
        at = after + (*after == '.' ? 1 : 2);
    }
    fxp_error(program->ctx, FXP_BAD_SPEC, key->place, "'%s' is not the name of an operator", key->text)
        ->help = "write namespace.name or namespace.name.overload, as in torchvision.nms";
    return NULL;
}

/* The only errors so far are those of this operator. */
static void read_op(fxp_program *program, const fxp_yaml_item *item) {
    static const char *const keys[] = {"signature",  "arguments", "dtypes", "requires",
                                       "data_sizes", "result",    NULL};
    fxp_context *ctx = program->ctx;
    const char *name = read_op_name(program, item->key);
    const fxp_op *earlier = name ? fxp_find_op(program, name) : NULL;
    if (earlier && earlier->custom)
        fxp_error(ctx, FXP_BAD_SPEC, item->key->place, "%s is described twice", name);
    if (!fxp_yaml_expect_keys(ctx, item->value, keys, "an operator")) return;
    op_reader r = {
        .ctx = ctx, .signature = read_signature(ctx, item->key, item->value), .scope = {.sym = program->sym}};
    if (!r.signature) return;
    r.formula = FXP_NEW(ctx, fxp_result_formula);
    read_formula(&r, item->value);
    if (ctx->error_count) return;
    fxp_op *op = FXP_NEW(ctx, fxp_op);
    *op = (fxp_op){.name = name,
                   .signature = r.signature,
                   .releases = FXP_ALL_RELEASES,
                   .rule = "formula",
                   .words = "",
                   .custom = true,
                   .formula = r.formula};
    fxp_register_op(program, op);
}

static void read_op_apart(fxp_program *program, const fxp_yaml_item *item) {
    fxp_aside found;
    FXP_ASIDE(program->ctx, &found, read_op(program, item));
    fxp_adopt(program->ctx, &found, FXP_NOTE);
}

void fxp_read_ops(fxp_program *program, fxp_source *file) {
    fxp_context *ctx = program->ctx;
    const fxp_yaml *root = fxp_read_yaml(ctx, file);
    if (!root || !fxp_yaml_expect_keys(ctx, root, (const char *const[]){"ops", NULL}, "a file of operators"))
        return;
    const fxp_yaml *ops = fxp_yaml_get(root, "ops");
    if (!ops || !fxp_yaml_expect(ctx, ops, FXP_YAML_MAP, "'ops'")) return;
    for (size_t i = 0; i < ops->count; i++) read_op_apart(program, &ops->items[i]);
}
