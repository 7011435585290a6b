#include "text/spec/formula_syntax.h"

#include <string.h>

#include "base/limits.h"
#include "sym/size_syntax.h"

/* Suggestions cost time in the number of names, so only the first faults get one. */
enum { MOST_SUGGESTIONS = 20 };

typedef struct parser {
    fxp_formula_scope *scope;
    fxp_context *ctx;
    const fxp_yaml *node;
    fxp_cursor in;
    bool defines;
} parser;

void fxp_define_name(fxp_formula_scope *scope, const char *name, fxp_name_role role) {
    fxp_map_slot *slot = fxp_map_insert(scope->sym->ctx, &scope->roles, name);
    if (slot->index) return;
    slot->index = role;
    FXP_PUSH(scope->sym->ctx, scope->names, name);
}

void fxp_use_name(fxp_formula_scope *scope, const char *name, fxp_name_role role, fxp_place place) {
    FXP_PUSH(scope->sym->ctx, scope->uses, (fxp_name_use){name, role, place});
}

void fxp_check_name_uses(fxp_formula_scope *scope) {
    static const char *const roles[] = {
        [FXP_NAMES_SIZE] = "a number", [FXP_NAMES_RUN] = "a run of sizes", [FXP_NAMES_DTYPE] = "a dtype"};
    fxp_context *ctx = scope->sym->ctx;
    for (size_t i = 0; i < scope->uses.count; i++) {
        const fxp_name_use *use = &scope->uses.items[i];
        const fxp_map_slot *defined = fxp_map_find(&scope->roles, use->name);
        if (defined && defined->index != use->role)
            fxp_error(ctx, FXP_BAD_SPEC, use->place, "'%s' is %s, and is used as %s", use->name,
                      roles[defined->index], roles[use->role]);
        if (defined) continue;
        fxp_suggestion suggestion = {.wanted = use->name};
        for (size_t k = 0; k < scope->names.count && ctx->error_count < MOST_SUGGESTIONS; k++)
            fxp_consider(&suggestion, scope->names.items[k]);
        fxp_error(ctx, FXP_BAD_SPEC, use->place, "nothing gives '%s' a value", use->name)->help =
            suggestion.best ? fxp_format(ctx, "did you mean '%s'?", suggestion.best)
                            : "a name gets its value where it stands alone in a pattern under 'arguments', "
                              "as T and n do in T[n, 4]";
    }
    scope->uses.count = 0;
}

static fxp_place place_of(const parser *p, const char *at) {
    fxp_place place = p->node->place;
    if (place.column) place.column += (uint32_t)(at - p->node->text) + !p->node->plain;
    return place;
}

static bool fail(const parser *p, const char *problem) {
    fxp_error(p->ctx, FXP_BAD_SPEC, place_of(p, p->in.at), "%s", problem);
    return false;
}

static bool start(parser *p, fxp_formula_scope *scope, const fxp_yaml *node, bool defines, const char *what) {
    *p = (parser){.scope = scope, .ctx = scope->sym->ctx, .node = node, .defines = defines};
    if (!fxp_yaml_expect(p->ctx, node, FXP_YAML_SCALAR, what)) return false;
    p->in = fxp_cursor_over(node->text);
    return true;
}

static bool expect(parser *p, const char *token) {
    fxp_skip_space(&p->in);
    return fxp_accept(&p->in, token) || fail(p, fxp_format(p->ctx, "expected '%s'", token));
}

static bool expect_end(parser *p) { return !fxp_skip_space(&p->in) || fail(p, "expected nothing more"); }

static void mention(parser *p, const char *name, fxp_name_role role, const char *at) {
    if (p->defines) fxp_define_name(p->scope, name, role);
    fxp_use_name(p->scope, name, role, place_of(p, at));
}

/* Notes each name that is not a function or a constant, and leaves those of integers to the size reader. */
static const fxp_expr *read_named_operand(fxp_size_reader *reader) {
    const parser *p = reader->state;
    fxp_cursor ahead = reader->in;
    const char *name = fxp_accept_name(p->ctx, &ahead);
    const char *after = ahead.at;
    if (!name || !fxp_is_symbol_name(name) || fxp_accept(&ahead, "(")) return NULL;
    if (fxp_accept(&ahead, ".")) {
        if (strcmp(name, "math") != 0 && strcmp(name, "torch") != 0)
            reader->problem =
                "an argument has no attributes here; name its sizes in a pattern, such as x: T[n, 4]";
        return NULL;
    }
    fxp_use_name(p->scope, name, FXP_NAMES_SIZE, place_of(p, reader->in.at));
    const fxp_expr *operand = fxp_map_get(&p->scope->operands, name);
    if (operand) reader->in.at = after;
    return operand;
}

static const fxp_expr *read_expr(parser *p, fxp_sort sort) {
    static const char *const wanted[] = {[FXP_SORT_INT] =
                                             "expected an integer; //, floor(), ceil() and trunc() give one",
                                         [FXP_SORT_BOOL] = "expected a condition, such as n >= 1"};
    fxp_size_reader reader = {
        .sym = p->scope->sym, .in = p->in, .read_operand = read_named_operand, .state = p};
    const fxp_expr *e = fxp_read_size(&reader);
    if (!e) {
        fxp_error(p->ctx, reader.past_limit ? FXP_LIMIT : FXP_BAD_SPEC, place_of(p, reader.in.at), "%s",
                  reader.problem);
        return NULL;
    }
    if (sort == FXP_SORT_FLOAT)
        e = fxp_to_float(p->scope->sym, e);
    else if (e->sort != sort && !fail(p, wanted[sort]))
        return NULL;
    p->in = reader.in;
    return e;
}

const fxp_expr *fxp_read_formula_expr(fxp_formula_scope *scope, const fxp_yaml *node, fxp_sort sort) {
    parser p;
    const fxp_expr *e = start(&p, scope, node, false, "an expression") ? read_expr(&p, sort) : NULL;
    return e && expect_end(&p) ? e : NULL;
}

static bool has_run(const fxp_type_pattern *pattern) {
    for (size_t i = 0; i < pattern->axes.count; i++)
        if (pattern->axes.items[i].is_run) return true;
    return false;
}

/* axis = name? "..." | "_" | expression */
static bool read_axis(parser *p, fxp_type_pattern *pattern) {
    if (pattern->axes.count == FXP_MAX_RANK)
        fxp_fatal(p->ctx, FXP_LIMIT, place_of(p, p->in.at), "a pattern may have %d axes", FXP_MAX_RANK);
    fxp_skip_space(&p->in);
    fxp_cursor ahead = p->in;
    const char *name = fxp_accept_name(p->ctx, &ahead);
    fxp_axis_pattern axis = {.is_run = fxp_accept(&ahead, "...")};
    if (axis.is_run && p->defines && has_run(pattern))
        return fail(p, "an argument's pattern can have only one run of sizes");
    if (axis.is_run ? !name : name && strcmp(name, "_") == 0) {
        if (!p->defines) return fail(p, "a result must name its sizes");
        p->in = ahead;
    } else if (axis.is_run) {
        mention(p, name, FXP_NAMES_RUN, p->in.at);
        axis.run_name = name;
        p->in = ahead;
    } else {
        axis.size = read_expr(p, FXP_SORT_INT);
        if (!axis.size) return false;
        if (p->defines && axis.size->kind == FXP_EXPR_SYMBOL)
            fxp_define_name(p->scope, axis.size->name, FXP_NAMES_SIZE);
    }
    FXP_PUSH(p->ctx, pattern->axes, axis);
    return true;
}

/* Only a capital makes a new name, so that a misspelt f32 is not taken for one. */
static const char *read_dtype_name(parser *p) {
    const char *first = fxp_next_token(&p->in);
    const char *name = fxp_accept_name(p->ctx, &p->in);
    if (name && ((*name >= 'A' && *name <= 'Z') || fxp_map_find(&p->scope->roles, name))) {
        mention(p, name, FXP_NAMES_DTYPE, first);
        return name;
    }
    p->in.at = first;
    fail(p, "expected a dtype such as f32, a ScalarType parameter, or a name with a capital such as T");
    return NULL;
}

/* dtype = abbreviation | "_" | name ("|" name)? */
static bool read_dtype(parser *p, fxp_type_pattern *pattern) {
    fxp_cursor ahead = p->in;
    const char *word = fxp_accept_name(p->ctx, &ahead);
    pattern->dtype = word ? fxp_dtype_by_abbreviation(word, strlen(word)) : FXP_NO_DTYPE;
    if (pattern->dtype || (word && p->defines && strcmp(word, "_") == 0)) {
        p->in = ahead;
        return true;
    }
    pattern->dtype_name = read_dtype_name(p);
    if (!pattern->dtype_name || p->defines || !fxp_accept(&p->in, "|")) return pattern->dtype_name != NULL;
    pattern->fallback_dtype_name = read_dtype_name(p);
    return pattern->fallback_dtype_name != NULL;
}

/* tensor = dtype "[" (axis ("," axis)*)? "]" */
const fxp_type_pattern *fxp_read_tensor_pattern(fxp_formula_scope *scope, const fxp_yaml *node,
                                                bool of_argument) {
    parser p;
    if (!start(&p, scope, node, of_argument, "a tensor's type")) return NULL;
    fxp_type_pattern *pattern = FXP_NEW(p.ctx, fxp_type_pattern);
    pattern->text = node->text;
    if (!read_dtype(&p, pattern) || !expect(&p, "[")) return NULL;
    if (!fxp_accept(&p.in, "]")) {
        do {
            if (!read_axis(&p, pattern)) return NULL;
        } while (fxp_accept(&p.in, ","));
        if (!expect(&p, "]")) return NULL;
    }
    return expect_end(&p) ? pattern : NULL;
}

/* list = a YAML list of axis */
const fxp_type_pattern *fxp_read_list_pattern(fxp_formula_scope *scope, const fxp_yaml *node) {
    fxp_context *ctx = scope->sym->ctx;
    if (!fxp_yaml_expect(ctx, node, FXP_YAML_LIST, "the pattern of a list of integers")) return NULL;
    fxp_type_pattern *pattern = FXP_NEW(ctx, fxp_type_pattern);
    fxp_buffer text = {.ctx = ctx};
    fxp_put(&text, "[");
    for (size_t i = 0; i < node->count; i++) {
        parser p;
        if (!start(&p, scope, node->items[i].value, true, "a size") || !read_axis(&p, pattern) ||
            !expect_end(&p))
            return NULL;
        fxp_putf(&text, "%s%s", i ? ", " : "", p.node->text);
    }
    fxp_put(&text, "]");
    pattern->text = fxp_buffer_text(&text);
    return pattern;
}

/* number = "Sym(" expression ")" */
const fxp_type_pattern *fxp_read_number_pattern(fxp_formula_scope *scope, const fxp_yaml *node,
                                                fxp_sort sort) {
    parser p;
    if (!start(&p, scope, node, false, "a number's type") || !expect(&p, "Sym(")) return NULL;
    fxp_type_pattern *pattern = FXP_NEW(p.ctx, fxp_type_pattern);
    pattern->text = node->text;
    pattern->value = read_expr(&p, sort);
    return pattern->value && expect(&p, ")") && expect_end(&p) ? pattern : NULL;
}
