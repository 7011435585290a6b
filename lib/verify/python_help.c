/* The form of a guard tells what in the model made it. That is a guess unless a node shows it. */
#include "verify/python_help.h"

#include "base/characters.h"
#include "graph/dim_names.h"
#include "graph/note_keys.h"
#include "graph/source_line.h"
#include "verify/limits.h"

bool fxp_is_from_pytorch(const fxp_program *program) {
    return program->from_python || program->form == FXP_FORM_PYTHON ||
           program->form == FXP_FORM_TORCH_ARCHIVE ||
           (program->form == FXP_FORM_FXPORT_ARCHIVE &&
            fxp_find_note(&program->notes, FXP_NOTE_TORCH_VERSION));
}

bool fxp_wants_python_help(const fxp_program *program, const fxp_expr *about) {
    fxp_exprs symbols = {0};
    fxp_collect_symbols(program->ctx, about, &symbols);
    bool generated = true, declared = false;
    for (size_t i = 0; i < symbols.count; i++) {
        const fxp_dim *dim = fxp_find_dim(program, symbols.items[i]);
        declared |= dim && dim->kind == FXP_DIM_DECLARED;
        generated &= fxp_is_generated_name(symbols.items[i]->name);
    }
    FXP_DISCARD_VEC(program->ctx, symbols);
    if (declared) return false;
    return fxp_is_from_pytorch(program) || (program->form == FXP_FORM_FXPORT_ARCHIVE && generated);
}

const char *fxp_declaration_text(fxp_program *program, const fxp_expr *symbol, fxp_allowed allowed) {
    fxp_context *ctx = program->ctx;
    const fxp_dim_site *site = fxp_site_of(program, symbol);
    if (!site) return fxp_format(ctx, "%s as %s", symbol->name, fxp_allowed_text(ctx, allowed));
    const char *word = fxp_word_for_site(ctx, site);
    const char *dim = fxp_dim_code(ctx, allowed.step > 1 ? fxp_format(ctx, "%s_k", word) : word,
                                   fxp_quotient_range(allowed));
    return fxp_format(ctx, "%s as %s", fxp_axis_name(program, site->input, site->axis),
                      fxp_derived_dim_code(ctx, dim, site->scale * allowed.step,
                                           site->scale * allowed.remainder + site->offset));
}

static bool calls(const char *code, const char *function) {
    for (const char *at = code; at && (at = strstr(at, function)) != NULL; at++)
        if (at == code || !(fxp_continues_name(at[-1]) || at[-1] == '.')) return true;
    return false;
}

static bool holds_number(const fxp_arg *args, size_t count, int64_t number) {
    for (size_t i = 0; i < count; i++)
        if (fxp_is_sequence(&args[i]) ? holds_number(args[i].items, args[i].count, number)
                                      : args[i].kind == FXP_ARG_INT && args[i].integer == number)
            return true;
    return false;
}

/* The first call whose source line uses `function`, unless that is NULL, and that takes the `number`. */
static const fxp_node *call_showing(fxp_program *program, const char *function, const fxp_expr *number) {
    FXP_EACH_NODE (node, program->graph) {
        if (node->kind != FXP_CALL || (number && !holds_number(node->args, node->arg_count, number->value)))
            continue;
        if (!function || calls(fxp_source_line_of(program->ctx, node).code, function)) return node;
    }
    return NULL;
}

static const fxp_expr *rounding_in(const fxp_expr *e) {
    const fxp_expr *found = e->kind >= FXP_EXPR_TRUNC && e->kind <= FXP_EXPR_ROUND ? e : NULL;
    for (size_t i = 0; i < e->count && !found; i++) found = rounding_in(e->args[i]);
    return found;
}

/* The number that `part` is held to, if the condition is `part == number`. */
static const fxp_expr *number_for(fxp_sym *s, const fxp_expr *condition, const fxp_expr *part) {
    const fxp_expr *number =
        condition->kind == FXP_EXPR_ZERO ? fxp_solve_for(s, condition->args[0], part) : NULL;
    return number && fxp_is_int(number) ? number : NULL;
}

static fxp_advice advise_on_rounding(fxp_program *program, const fxp_expr *rounding, const fxp_expr *number) {
    fxp_context *ctx = program->ctx;
    const fxp_expr *whole = fxp_simplify(program->declared_facts, rounding);
    const char *real = fxp_python_text(program, rounding->args[0]),
               *text = fxp_python_text(program, rounding);
    const bool truncates = rounding->kind == FXP_EXPR_TRUNC;
    const char *symbolic =
        fxp_symbolic_code(program, !truncates || rounding_in(whole) || fxp_is_int(whole) ? rounding : whole);
    const fxp_node *seen = call_showing(program, "int(", number);
    return (fxp_advice){fxp_format(ctx, "%sint(%s) made this size the constant %lld; write %s%s",
                                   seen ? "" : "likely ", truncates ? real : text, (long long)number->value,
                                   symbolic,
                                   truncates ? ", which stays symbolic"
                                             : " without int(), so that it stays symbolic. Where "
                                               "torch.export.save refuses that, fxport.save writes it"),
                        seen || number->value <= 2 ? seen : call_showing(program, NULL, number)};
}

/* A node whose results would have other sizes, or be more or fewer, if the guard did not hold. */
static bool is_decided_by(fxp_program *program, const fxp_node *node, const fxp_expr *condition) {
    const fxp_type *free = fxp_untraced_type(program, node);
    if (!free || fxp_is_same_shape(free, node->type)) return false;
    fxp_facts *without = fxp_facts_new(program->sym);
    fxp_exprs symbols = {0};
    fxp_collect_symbols(program->ctx, condition, &symbols);
    for (size_t i = 0; i < symbols.count; i++)
        fxp_assume_range(without, symbols.items[i], (fxp_range){2, FXP_NO_MAX});
    fxp_facts *with = fxp_facts_extend(without);
    fxp_assume(with, condition);
    for (int axis = 0; free->rank == node->type->rank && axis < free->rank; axis++) {
        const fxp_expr *same = fxp_eq(program->sym, free->sizes[axis], node->type->sizes[axis]);
        if (!fxp_proves(without, same) && fxp_proves(with, same)) return true;
    }
    return false;
}

static bool splits_by(const fxp_node *node, const fxp_expr *symbol) {
    if (!fxp_has_aten_stem(node->target, "split chunk unbind unsafe_split unsafe_chunk", false)) return false;
    const fxp_type *whole = node->arg_count && node->args[0].kind == FXP_ARG_NODE && node->args[0].node
                                ? node->args[0].node->type
                                : NULL;
    const fxp_type *piece = node->type && node->type->count ? node->type->items[0] : NULL;
    for (int axis = 0; whole && piece && axis < whole->rank; axis++)
        if (fxp_mentions(whole->sizes[axis], symbol) &&
            (piece->rank != whole->rank || piece->sizes[axis] != whole->sizes[axis]))
            return true;
    return false;
}

/* To lay out later results, PyTorch asks whether a slice is all of its axis, and guards on the answer. */
static bool is_about_layout_of(fxp_program *program, const fxp_node *slice, const fxp_expr *condition) {
    fxp_sym *s = program->sym;
    const fxp_node *operand =
        slice->arg_count && slice->args[0].kind == FXP_ARG_NODE ? slice->args[0].node : NULL;
    const fxp_type *whole = operand ? fxp_untraced_type(program, operand) : NULL,
                   *part = fxp_untraced_type(program, slice);
    for (int axis = 0; whole && part && whole->rank == part->rank && axis < part->rank; axis++) {
        const fxp_expr *is_all = fxp_eq(s, whole->sizes[axis], part->sizes[axis]);
        if (fxp_is_constant(is_all)) continue;
        const fxp_truth traced = fxp_prove(program->facts, is_all);
        const fxp_expr *answer = traced == FXP_ALWAYS ? is_all : fxp_not(s, is_all);
        if (traced != FXP_UNDECIDED && fxp_explains(program, answer, condition)) return true;
    }
    return false;
}

static fxp_advice advise_on_slice(fxp_program *program, const fxp_node *slice, const fxp_expr *condition) {
    if (is_decided_by(program, slice, condition))
        return (fxp_advice){
            "tracing took this slice to reach past the end of its axis, or to stay within it, as "
            "it does for the example; clamp its bound to the size with torch.sym_min(bound, size)",
            slice};
    if (is_about_layout_of(program, slice, condition))
        return (fxp_advice){
            "likely this slice: tracing took it to be all of its axis, or less, as it is for the example. "
            "Take a copy in its place, with tensor.narrow_copy(axis, start, length)",
            slice};
    return (fxp_advice){0};
}

static fxp_advice advise_on_node(fxp_program *program, const fxp_expr *condition, const fxp_expr *symbol) {
    enum { MOST_SLICES = 64 };
    int slices = 0;
    FXP_EACH_NODE (node, program->graph) {
        if (node->kind != FXP_CALL || !node->target || !node->type) continue;
        if (splits_by(node, symbol))
            return (fxp_advice){
                fxp_format(program->ctx,
                           "likely this split: tracing fixes how many pieces it gives, which varies with %s. "
                           "Keep the pieces in one tensor, as unfold() or a reshape after padding does",
                           fxp_dim_name(program, symbol)),
                node};
        if (!fxp_has_aten_stem(node->target, "slice narrow", false) || slices++ >= MOST_SLICES) continue;
        const fxp_advice advice = advise_on_slice(program, node, condition);
        if (advice.help) return advice;
    }
    return (fxp_advice){0};
}

/* As in `n//4 == 3`; a test of a remainder is more often an `if`. */
static bool fixes_a_size(const fxp_expr *condition) {
    if (condition->kind != FXP_EXPR_ZERO) return false;
    const fxp_expr *size = condition->args[0];
    return size->kind == FXP_EXPR_SUM && size->count == 1 && size->args[0]->kind != FXP_EXPR_MOD;
}

fxp_advice fxp_advise_on_guard(fxp_program *program, const fxp_expr *condition, const fxp_allowed *allowed) {
    fxp_context *ctx = program->ctx;
    const fxp_expr *rounding = rounding_in(condition);
    const fxp_expr *number = rounding ? number_for(program->sym, condition, rounding) : NULL;
    if (number) return advise_on_rounding(program, rounding, number);
    fxp_exprs symbols = {0};
    fxp_collect_symbols(ctx, condition, &symbols);
    if (!symbols.count) return (fxp_advice){0};
    const fxp_advice shown = advise_on_node(program, condition, symbols.items[0]);
    if (shown.help) return shown;

    const char *test = fxp_python_text(program, condition);
    if (fixes_a_size(condition))
        return (fxp_advice){
            fxp_format(
                ctx,
                "likely int(), range() or a list's length took a size for a constant, so that %s; compute "
                "with the size itself, and turn a loop over it into one operation on tensors",
                test),
            call_showing(program, "range(", NULL)};
    const char *narrower = allowed ? fxp_format(ctx, "; where they never occur, declare %s",
                                                fxp_declaration_text(program, symbols.items[0], *allowed))
                                   : "";
    return (fxp_advice){
        fxp_format(ctx,
                   "likely an `if` on a size, of which tracing kept one side. Where other sizes "
                   "occur, write torch.cond(%s, then_fn, else_fn, operands)%s",
                   fxp_symbolic_code(program, condition), narrower),
        NULL};
}

/* PyTorch leaves a guard on an axis that was meant to be dynamic and is not. */
static bool was_specialized(fxp_program *program, const fxp_node *input, int axis) {
    const char *code = fxp_find_note(&program->notes, FXP_NOTE_GUARDS_CODE),
               *name = fxp_argument_name(program, input);
    const bool is_parameter = fxp_is_ascii_name(name, false);
    return code && strstr(code, fxp_format(program->ctx, "%s%s].size()[%d]", is_parameter ? name : "",
                                           is_parameter ? "'" : "", axis));
}

fxp_advice fxp_advise_on_fixed_axis(fxp_program *program, const fxp_node *node, int axis, int64_t size) {
    fxp_context *ctx = program->ctx;
    const char *name = fxp_axis_name(program, node, axis);
    const fxp_expr *number = fxp_int(program->sym, size);
    const bool is_input = node->kind == FXP_PLACEHOLDER;
    if (is_input && size < 2)
        return (fxp_advice){
            "PyTorch fixes an axis whose example has size 0 or 1; export with an example of 2 or more "
            "there, and Dim.AUTO for that axis",
            NULL};
    const fxp_node *seen = call_showing(program, "len(", number);
    const char *cause = seen || (is_input && !axis) ? "len()" : "int()";
    if (!seen && (seen = call_showing(program, "int(", number)) != NULL) cause = "int()";
    const char *fix =
        fxp_format(ctx, "%s%s of a size made it the constant %lld; write %s, which stays symbolic",
                   seen ? "" : "likely ", cause, (long long)size, is_input ? name : "x.shape[i]");
    if (seen || !is_input) return (fxp_advice){fix, seen};
    if (was_specialized(program, node, axis))
        return (fxp_advice){
            fxp_format(ctx, "%s. With Dim.DYNAMIC for this axis, export names the line that fixes it", fix),
            NULL};
    return (fxp_advice){
        fxp_format(ctx,
                   "likely dynamic_shapes leaves this axis out, or %s fixes it; give it Dim.DYNAMIC, "
                   "and export then names any line that does",
                   cause),
        NULL};
}
