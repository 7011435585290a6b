/* Python's rules for matching a call's arguments to parameters. */
#include <string.h>

#include "registry/signature.h"

static bool refuse(fxp_binding_fault *fault, const fxp_arg *arg, const char *message) {
    *fault = (fxp_binding_fault){.message = message, .arg = arg};
    return false;
}

static bool bind_keyword(fxp_context *ctx, const fxp_signature *signature, const fxp_arg *arg,
                         const fxp_arg **bound, fxp_binding_fault *fault) {
    int index = fxp_param_index(signature, arg->keyword);
    if (index < 0 && strcmp(arg->keyword, "input") == 0) index = fxp_param_index(signature, "self");
    if (index >= 0 && bound[index])
        return refuse(fault, arg, fxp_format(ctx, "'%s' is given twice", arg->keyword));
    if (index >= 0) {
        bound[index] = arg;
        return true;
    }
    if (signature->variadic) return true;
    fxp_suggestion suggestion = {.wanted = arg->keyword};
    for (size_t i = 0; i < signature->param_count; i++) fxp_consider(&suggestion, signature->params[i].name);
    refuse(fault, arg, fxp_format(ctx, "there is no parameter '%s'", arg->keyword));
    if (suggestion.best) fault->help = fxp_format(ctx, "did you mean '%s'?", suggestion.best);
    return false;
}

bool fxp_bind(fxp_context *ctx, const fxp_signature *signature, const fxp_node *node, const fxp_arg **bound,
              fxp_binding_fault *fault) {
    size_t positional = 0;
    for (size_t i = 0; i < signature->param_count; i++) {
        bound[i] = NULL;
        positional += !signature->params[i].keyword_only;
    }
    for (size_t i = 0; i < node->arg_count; i++) {
        const fxp_arg *arg = &node->args[i];
        if (arg->keyword) {
            if (!bind_keyword(ctx, signature, arg, bound, fault)) return false;
        } else if (i < positional) {
            bound[i] = arg;
        } else if (!signature->variadic) {
            return refuse(fault, arg,
                          fxp_format(ctx, "it takes at most %zu positional argument%s", positional,
                                     positional == 1 ? "" : "s"));
        }
    }
    for (size_t i = 0; i < signature->param_count; i++) {
        if (!bound[i]) bound[i] = signature->params[i].default_value;
        if (!bound[i])
            return refuse(fault, NULL,
                          fxp_format(ctx, "the argument '%s' is missing", signature->params[i].name));
    }
    return true;
}
