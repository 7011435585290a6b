#include "registry/dialects.h"

#include "sym/size_operators.h"

/* Each pair of underscores is tried for the two dots, so a name with more than these is not looked up. */
enum { MOST_UNDERSCORES = 24 };

typedef struct spelling {
    char prefix[48], meant[8];
    bool flat; /* as Python form has it, with an underscore for each dot */
} spelling;

static const spelling spellings[] = {
    {"executorch.exir.dialects.edge._ops.", "", false},
    {"executorch.exir.dialects.edge.ops.", "", false},
    {"executorch.exir.dialects.backend._ops.", "", false},
    {"executorch.exir.dialects.backend.ops.", "", false},
    {"executorch_exir_dialects_edge__ops_", "", true},
    {"executorch_exir_dialects_backend__ops_", "", true},
    {"executorch.exir.memory.", "memory.", false},
    {"executorch_exir_memory_", "memory.", false},
};

static const spelling *spelling_of(const char *written) {
    for (size_t i = 0; i < FXP_COUNT(spellings); i++)
        if (fxp_starts_with(written, spellings[i].prefix)) return &spellings[i];
    return NULL;
}

bool fxp_is_dialect_target(const char *written) { return spelling_of(written) != NULL; }

bool fxp_is_executorch_verifier(const char *verifiers) {
    for (const char *at = verifiers; *at; at += *at == ',') {
        const size_t length = strcspn(at, ",");
        if (fxp_is_listed(at, length, "EDGE OLD_EXIR_ATEN OLD_EXIR_ATEN_DISABLED")) return true;
        at += length;
    }
    return false;
}

/* For an operator that is not known, the overload is taken to be the last word. */
static const char *guess_dots(char *name) {
    static const char long_namespaces[][24] = {
        "quantized_decomposed_", "dim_order_ops_", "executorch_prim_", "cortex_m_", "et_vk_", "et_copy_"};
    char *first = strchr(name + (*name == '_'), '_'), *last = strrchr(name, '_');
    for (size_t i = 0; i < FXP_COUNT(long_namespaces); i++)
        if (fxp_starts_with(name, long_namespaces[i])) first = name + strlen(long_namespaces[i]) - 1;
    if (first) *first = '.';
    if (first && last > first + 1 && last[1]) *last = '.';
    return name;
}

static const char *with_dots(fxp_program *program, const char *flat) {
    char *name = fxp_copy(program->ctx, flat, strlen(flat) + 1, 1), *marks[MOST_UNDERSCORES];
    size_t count = 0;
    for (char *at = name; (at = strchr(at, '_')) != NULL; at++) {
        if (count == MOST_UNDERSCORES) return guess_dots(name);
        marks[count++] = at;
    }
    for (size_t first = 0; first < count; first++) {
        for (size_t second = first + 1; second < count; second++) {
            *marks[first] = *marks[second] = '.';
            if (fxp_names_op(program, name)) return name;
            *marks[first] = *marks[second] = '_';
        }
    }
    return guess_dots(name);
}

const char *fxp_without_dialect(fxp_program *program, const char *written) {
    const spelling *found = spelling_of(written);
    if (!found) return written;
    const char *rest = written + strlen(found->prefix);
    return found->flat ? with_dots(program, rest) : fxp_format(program->ctx, "%s%s", found->meant, rest);
}

/* executorch_prim.NAME.Scalar is the size operator of that name, in whichever module Python has it. */
static const char *size_operator_named(fxp_context *ctx, const char *name) {
    static const char modules[][12] = {"operator", "torch", "math", "builtins"};
    for (size_t i = 0; i < FXP_COUNT(modules); i++) {
        const char *target = fxp_format(ctx, "%s.%.*s", modules[i], (int)strcspn(name, "."), name);
        if (fxp_size_op_by_name(target) != FXP_SIZE_OTHER) return target;
    }
    return NULL;
}

const char *fxp_usual_operator(fxp_context *ctx, const char *name) {
    static const struct {
        char written[64], meant[40];
    } synonyms[] = {{"abs", "operator.abs"},
                    {"builtins.abs", "operator.abs"},
                    {"round", "builtins.round"},
                    {"torch.sym_sqrt", "torch._sym_sqrt"},
                    {"memory.view", "aten.view.default"},
                    {"executorch_prim.et_view.default", "aten.view.default"},
                    {"torch._higher_order_ops.auto_functionalize.auto_functionalized",
                     "higher_order.auto_functionalized"},
                    /* Until late 2023 higher-order operators had no namespace. */
                    {"cond", "higher_order.cond"},
                    {"map_impl", "higher_order.map_impl"},
                    {"executorch_call_delegate", "higher_order.executorch_call_delegate"}};
    for (size_t i = 0; i < FXP_COUNT(synonyms); i++)
        if (strcmp(name, synonyms[i].written) == 0) return synonyms[i].meant;
    const bool on_sizes = fxp_starts_with(name, "executorch_prim.") && fxp_ends_with(name, ".Scalar");
    const char *size_operator = on_sizes ? size_operator_named(ctx, name + strlen("executorch_prim.")) : NULL;
    return size_operator ? size_operator : name;
}
