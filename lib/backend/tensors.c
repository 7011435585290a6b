/* Reports the dtypes, ranks and sizes that a backend does not take, each once. */
#include "backend/parts.h"
#include "graph/dim_names.h"

/* The values that share a fault. */
typedef struct finding {
    const fxp_node *first, *last;
    const fxp_type *type; /* of the first */
    const fxp_expr *symbol;
    size_t count;
} finding;

typedef struct survey {
    const fxp_backend_check *check;
    fxp_facts *ranges;
    finding dtypes[FXP_DTYPE_COUNT], rank;
    FXP_VEC(finding *) sizes;
    fxp_map by_symbol;
    fxp_map faulty_symbols; /* size -> fxp_exprs */
} survey;

static void count(finding *found, const fxp_node *node, const fxp_type *type) {
    if (!found->first) found->first = node, found->type = type;
    found->count += found->last != node;
    found->last = node;
}

fxp_facts *fxp_recorded_ranges(const fxp_program *program) {
    fxp_facts *facts = fxp_facts_new(program->sym);
    for (size_t i = 0; i < program->dims.count; i++)
        fxp_assume_range(facts, program->dims.items[i]->symbol, program->dims.items[i]->range);
    for (size_t i = 0; i < program->data_dims.count; i++) {
        const fxp_dim *dim = program->data_dims.items[i];
        if (!fxp_find_dim(program, dim->symbol)) fxp_assume_range(facts, dim->symbol, dim->range);
    }
    return facts;
}

static const fxp_exprs *faulty_symbols(survey *s, const fxp_expr *size) {
    fxp_context *ctx = s->check->ctx;
    fxp_exprs *faulty = fxp_map_get(&s->faulty_symbols, size), all = {0};
    if (faulty) return faulty;
    faulty = FXP_NEW(ctx, fxp_exprs);
    fxp_map_set(ctx, &s->faulty_symbols, size, faulty);
    const bool any = s->check->backend->static_shapes;
    if (any || fxp_bounds(s->ranges, size).max == FXP_NO_MAX) fxp_collect_symbols(ctx, size, &all);
    for (size_t i = 0; i < all.count; i++)
        if (any || fxp_bounds(s->ranges, all.items[i]).max == FXP_NO_MAX)
            FXP_PUSH(ctx, *faulty, all.items[i]);
    /* Such as 10 - u0, which has no greatest value because u0 has no least. */
    if (!faulty->count) *faulty = all;
    return faulty;
}

static void survey_size(survey *s, const fxp_node *node, const fxp_type *type, const fxp_expr *size) {
    fxp_context *ctx = s->check->ctx;
    const fxp_exprs *symbols = faulty_symbols(s, size);
    for (size_t i = 0; i < symbols->count; i++) {
        finding *found = fxp_map_get(&s->by_symbol, symbols->items[i]);
        if (!found) {
            found = fxp_copy(ctx, &(finding){.symbol = symbols->items[i]}, 1, sizeof *found);
            fxp_map_set(ctx, &s->by_symbol, found->symbol, found);
            FXP_PUSH(ctx, s->sizes, found);
        }
        count(found, node, type);
    }
}

static void survey_type(survey *s, const fxp_node *node, const fxp_type *type) {
    const fxp_backend *backend = s->check->backend;
    if (!type) return;
    for (size_t i = 0; type->kind == FXP_TYPE_TUPLE && i < type->count; i++)
        survey_type(s, node, type->items[i]);
    if (type->kind != FXP_TYPE_TENSOR) return;
    if (!fxp_dtype_is_in(type->dtype, backend->dtypes)) count(&s->dtypes[type->dtype], node, type);
    if (type->rank > backend->max_rank) count(&s->rank, node, type);
    for (int axis = 0; (backend->static_shapes || backend->bounded_shapes) && axis < type->rank; axis++)
        if (!fxp_is_int(type->sizes[axis])) survey_size(s, node, type, type->sizes[axis]);
}

static fxp_diagnostic *report(const survey *s, const finding *found, fxp_code code, const char *what) {
    fxp_context *ctx = s->check->ctx;
    return fxp_report_node(ctx, found->first, FXP_ERROR, code, "%s %s (%zu value%s): '%s' is %s",
                           s->check->backend->name, what, found->count, fxp_plural(found->count),
                           found->first->name, fxp_type_text(ctx, found->type));
}

static const char *dtype_help(fxp_context *ctx, unsigned dtypes) {
    fxp_buffer text = {.ctx = ctx};
    for (fxp_dtype dtype = FXP_BOOL; dtype < FXP_DTYPE_COUNT; dtype++)
        if (fxp_dtype_is_in(dtype, dtypes))
            fxp_putf(&text, "%s %s", text.length ? "," : "it takes", fxp_dtype_text(dtype));
    return text.bytes;
}

static const char *size_help(const survey *s, const fxp_expr *symbol) {
    fxp_program *program = s->check->program;
    const fxp_dim *dim = fxp_find_dim(program, symbol);
    const bool on_data = !dim || dim->kind == FXP_DIM_DATA;
    if (s->check->backend->static_shapes)
        return on_data ? "the size depends on data; keep the shape, and mask the elements with torch.where"
                       : "export it with a fixed size there";
    if (on_data) return "the size depends on data; bound it where it is made, with torch._check(size <= N)";
    if (dim->kind == FXP_DIM_AUTO) return "give its Dim a `max` when you export";
    return fxp_format(program->ctx, "give %s a `max` in the spec", symbol->name);
}

static void report_size(const survey *s, const finding *found) {
    fxp_program *program = s->check->program;
    const char *name = fxp_dim_name(program, found->symbol);
    const char *what =
        s->check->backend->static_shapes
            ? fxp_format(program->ctx, "takes only static shapes, and %s is dynamic", name)
            : fxp_format(program->ctx, "needs an upper bound for every size, and %s has none", name);
    report(s, found, FXP_UNSUPPORTED_SHAPE, what)->help = size_help(s, found->symbol);
}

void fxp_check_backend_tensors(const fxp_backend_check *check) {
    fxp_context *ctx = check->ctx;
    survey s = {.check = check, .ranges = fxp_recorded_ranges(check->program)};
    FXP_EACH_NODE (node, check->program->graph) {
        if (!check->reaches[node->id] || node->kind == FXP_OUTPUT) continue;
        /* A call's results count once, at the call, if its type has them. */
        const fxp_node *call = fxp_is_getitem(node) && node->arg_count && node->args[0].kind == FXP_ARG_NODE
                                   ? node->args[0].node
                                   : NULL;
        if (!call || !call->type || call->type->kind != FXP_TYPE_TUPLE) survey_type(&s, node, node->type);
    }
    for (fxp_dtype dtype = FXP_BOOL; dtype < FXP_DTYPE_COUNT; dtype++)
        if (s.dtypes[dtype].count)
            report(&s, &s.dtypes[dtype], FXP_UNSUPPORTED_DTYPE,
                   fxp_format(ctx, "does not take %s", fxp_dtype_text(dtype)))
                ->help = dtype_help(ctx, check->backend->dtypes);
    if (s.rank.count)
        report(&s, &s.rank, FXP_UNSUPPORTED_SHAPE,
               fxp_format(ctx, "takes no rank above %lld", (long long)check->backend->max_rank));
    for (size_t i = 0; i < s.sizes.count; i++) report_size(&s, s.sizes.items[i]);
}
