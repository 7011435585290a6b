#include "verify/support/conjugates.h"

#include "verify/verifier.h"

/* So that many calls at the end of one long chain cost linear time. */
enum { MOST_VIEWS_FOLLOWED = 64 };

static const char conjugating[] = "conj _conj mH matrix_H adjoint";
static const char viewing[] =
    "alias detach view permute transpose swapaxes movedim t mT numpy_T select slice narrow "
    "squeeze unsqueeze unflatten expand unfold diagonal";
static const char unmarked[] =
    "complex polar view_as_complex resolve_conj clone add sub mul div fft_fft fft_rfft";

static bool is_complex(const fxp_call *c, const fxp_node *node) {
    const fxp_type *type = c->verifier->values[node->id].type;
    return type && type->kind == FXP_TYPE_TENSOR && fxp_category_of(type->dtype) == FXP_CATEGORY_COMPLEX;
}

static bool is_marked(const fxp_call *c, const fxp_node *node) {
    bool flipped = false;
    for (int followed = 0; followed < MOST_VIEWS_FOLLOWED && is_complex(c, node); followed++) {
        /* An input is taken to be unmarked, unless PyTorch has traced the call. */
        if (node->kind != FXP_CALL)
            return flipped && node->input && node->input->kind == FXP_INPUT_USER && !c->node->annotation;
        if (fxp_has_aten_stem(node->target, unmarked, false) && !fxp_ends_with(node->target, "out"))
            return flipped;
        if (!node->arg_count || node->args[0].kind != FXP_ARG_NODE || !node->args[0].node) return false;
        const fxp_node *operand = node->args[0].node;
        /* The inverse transform of real numbers is the marked result of the forward one. */
        if (fxp_has_aten_stem(node->target, "fft_ifft fft_ihfft", false))
            return !flipped && !is_complex(c, operand) && fxp_ends_with(node->target, ".default");
        const bool conjugates = fxp_has_aten_stem(node->target, conjugating, false);
        if (!conjugates && !fxp_has_aten_stem(node->target, viewing, false)) return false;
        flipped ^= conjugates;
        node = operand;
    }
    return false;
}

void fxp_require_resolved(fxp_call *c) {
    const fxp_arg *self = fxp_argument(c, "self");
    if (!self || self->kind != FXP_ARG_NODE || !is_marked(c, self->node)) return;
    c->help = fxp_format(c->ctx, "resolve it first, with aten.resolve_conj(%%%s)", self->node->name);
    fxp_fail(c, FXP_BAD_ARGUMENTS, "'%s' is a conjugate view, which cannot be viewed as another dtype",
             self->node->name);
}
