/* Scaled dot-product attention, its fused kernels, and the fused transformer layers. */
#include "verify/support/kernel.h"

typedef struct attention {
    const fxp_type *query, *key, *value;
    fxp_type *scores, *output; /* [..., L, S] and [..., L, Ev] */
} attention;

/* The keys or values as each head of the query sees them, where a group of heads shares one. */
static const fxp_type *for_each_head(fxp_call *c, const fxp_type *shared, const fxp_type *query) {
    const fxp_expr *heads = fxp_from_end(query, 3), *own = fxp_from_end(shared, 3);
    if (own == heads) return shared;
    fxp_require_at_least(c, own, 1, "the number of shared heads");
    fxp_require_multiple(c, heads, own, "the query's number of heads");
    return FXP_ENDING_IN(c, shared->dtype, shared, 3, heads, fxp_from_end(shared, 2),
                         fxp_from_end(shared, 1));
}

static void require_mask(fxp_call *c, const attention *a) {
    const fxp_type *mask = fxp_optional_tensor(c, "attn_mask|attn_bias|bias");
    if (!mask) return;
    unsigned dtypes =
        1U << a->query->dtype | 1U << FXP_F32 | (fxp_has_word(c, "fused") ? 0 : FXP_KERNEL_BOOL);
    fxp_require_kernel_dtype(c, mask, dtypes, "the mask");
    if (fxp_has_word(c, "fused") && mask->rank != 2)
        fxp_require_rank(c, mask, 4, 4, "a mask that is not 2-d");
    fxp_require_expandable(c, mask, a->scores);
}

static fxp_type *swap_heads_and_length(fxp_call *c, const fxp_type *tensor) {
    return FXP_SHAPED(c, tensor->dtype, tensor->sizes[0], tensor->sizes[2], tensor->sizes[1],
                      tensor->sizes[3]);
}

/* A `fused` kernel takes [batch, heads, length, features], or with `length_first` has the middle two swapped.
 */
static const fxp_type *attention_operand(fxp_call *c, const char *name, bool grouped) {
    bool fused = fxp_has_word(c, "fused");
    const fxp_type *operand =
        fxp_kernel_operand(c, name, fused ? 4 : 2 + grouped, fused ? 4 : FXP_MAX_RANK, FXP_KERNEL_FLOAT);
    return fxp_has_word(c, "length_first") ? swap_heads_and_length(c, operand) : operand;
}

static attention read_attention(fxp_call *c) {
    if (fxp_has_word(c, "length_first") && fxp_argument(c, "cum_seq_q|cu_seqlens_q")) fxp_decline(c);
    bool grouped = fxp_flag(c, "enable_gqa", fxp_has_word(c, "grouped"));
    attention a = {.query = attention_operand(c, "query", grouped)};
    a.key = attention_operand(c, "key", grouped);
    a.value = attention_operand(c, "value", grouped);
    fxp_require_same_dtype(c, a.query, a.key);
    fxp_require_same_dtype(c, a.query, a.value);
    const fxp_type *key = grouped ? for_each_head(c, a.key, a.query) : a.key;
    const fxp_type *value = grouped ? for_each_head(c, a.value, a.query) : a.value;
    fxp_require_equal(c, fxp_from_end(a.query, 1), fxp_from_end(key, 1),
                      "the features of the query and the key");
    const fxp_expr *sources = fxp_require_equal(c, fxp_from_end(key, 2), fxp_from_end(value, 2),
                                                "the lengths of the key and the value");

    const fxp_type *batch = fxp_batch_of(c, a.query, 2);
    if (fxp_has_word(c, "fused")) {
        fxp_require_sizes(c, fxp_batch_of(c, key, 2), batch, "the key's batch");
        fxp_require_sizes(c, fxp_batch_of(c, value, 2), batch, "the value's batch");
    }
    batch = fxp_broadcast(c, batch, fxp_batch_of(c, key, 2));
    a.scores = FXP_ENDING_IN(c, batch->dtype, batch, 0, fxp_from_end(a.query, 2), sources);
    require_mask(c, &a);
    batch = fxp_broadcast(c, batch, fxp_batch_of(c, value, 2));
    a.output = FXP_ENDING_IN(c, batch->dtype, batch, 0, fxp_from_end(a.query, 2), fxp_from_end(value, 1));
    if (fxp_has_word(c, "length_first")) a.output = swap_heads_and_length(c, a.output);
    return a;
}

/* From 2.13 on, an empty query or value gives zeros in the query's own batch. Earlier releases broadcast. */
static void require_same_batch_in_all_releases(fxp_call *c, const attention *a) {
    bool broadcasts = a->output->rank != a->query->rank;
    for (int axis = 0; !broadcasts && axis < a->query->rank - 2; axis++)
        broadcasts = !fxp_holds(c, fxp_eq(c->sym, a->query->sizes[axis], a->output->sizes[axis]));
    const fxp_type *const operands[] = {a->query, a->value};
    for (size_t i = 0; broadcasts && i < FXP_COUNT(operands); i++)
        for (int axis = 0; axis < operands[i]->rank; axis++)
            fxp_require_at_least(
                c, operands[i]->sizes[axis], 1,
                "where the query's batch is broadcast, each size of the query and the value");
}

static const fxp_type *infer_attention(fxp_call *c) {
    attention a = read_attention(c);
    if (fxp_has_word(c, "returns_early")) require_same_batch_in_all_releases(c, &a);
    return FXP_LEADING_RESULTS(c, a.output, a.scores);
}

static fxp_type *log_sum_exp(fxp_call *c, const attention *a) {
    return fxp_replace_last(c, fxp_accumulator_dtype(a->query->dtype), a->scores, 1, NULL, 0);
}

static const fxp_type *length_of(fxp_call *c, const fxp_type *operand) {
    return fxp_new_sym(c->ctx, fxp_from_end(operand, 2));
}

static const fxp_type *infer_cpu_flash_attention(fxp_call *c) {
    attention a = read_attention(c);
    fxp_require_equal(c, fxp_from_end(a.query, 1), fxp_from_end(a.value, 1),
                      "the features of the query and the value");
    return FXP_RESULTS(c, a.output, log_sum_exp(c, &a));
}

/* PyTorch 2.8 changed the random state from two i64 scalars, which a program of before then records. */
static bool has_old_random_state(const fxp_call *c) {
    const fxp_type *claimed = c->node->annotation;
    size_t seed = c->op->signature->result_count - 3;
    return claimed && claimed->kind == FXP_TYPE_TUPLE && seed < claimed->count && claimed->items[seed] &&
           claimed->items[seed]->dtype == FXP_I64;
}

static const fxp_type *infer_flash_attention(fxp_call *c) {
    if (fxp_flag(c, "return_debug_mask", false) || fxp_argument(c, "q_descale") ||
        fxp_argument(c, "block_table"))
        fxp_decline(c);
    attention a = read_attention(c);
    fxp_require_equal(c, fxp_from_end(a.query, 1), fxp_from_end(a.value, 1),
                      "the features of the query and the value");
    bool old = has_old_random_state(c);
    const fxp_type *offset = fxp_result(c, old ? FXP_I64 : FXP_U64, 0), *none = fxp_no_result(c);
    const fxp_type *seed = old ? offset : FXP_SHAPED(c, FXP_U64, fxp_int(c->sym, 2));
    const fxp_type *debug_mask = fxp_unused_result(c, a.query->dtype);
    if (fxp_has_word(c, "length_first"))
        return FXP_RESULTS(c, a.output, log_sum_exp(c, &a), seed, offset, debug_mask);
    return FXP_RESULTS(c, a.output, log_sum_exp(c, &a), none, none, length_of(c, a.query),
                       length_of(c, a.key), seed, offset, debug_mask);
}

static const fxp_type *infer_efficient_attention(fxp_call *c) {
    enum { ALIGNMENT = 32 };
    fxp_sym *s = c->sym;
    attention a = read_attention(c);
    fxp_type *sums = log_sum_exp(c, &a);
    sums->sizes[2] = fxp_flag(c, "compute_log_sumexp", false)
                         ? fxp_mul_int(s, fxp_ceildiv(s, sums->sizes[2], fxp_int(s, ALIGNMENT)), ALIGNMENT)
                         : s->zero;
    const fxp_type *seed = fxp_result(c, FXP_I64, 0);
    const fxp_expr *sources = fxp_optional_number(c, "max_seqlen_k");
    return FXP_LEADING_RESULTS(c, a.output, sums, seed, seed, length_of(c, a.query),
                               sources ? fxp_new_sym(c->ctx, sources) : length_of(c, a.key));
}

/* With the word `column`, the log-sum-exp has a last axis of size 1. */
static const fxp_type *infer_vendor_attention(fxp_call *c) {
    attention a = read_attention(c);
    const fxp_type *sums = log_sum_exp(c, &a), *seed = fxp_result(c, FXP_I64, 0), *none = fxp_no_result(c);
    if (fxp_has_word(c, "column")) sums = FXP_ENDING_IN(c, sums->dtype, sums, 0, c->sym->one);
    return FXP_RESULTS(c, a.output, sums, none, none, length_of(c, a.query), length_of(c, a.key), seed, seed,
                       none);
}

static const fxp_type *infer_attention_backward(fxp_call *c) {
    attention a = read_attention(c);
    fxp_require_operand_type(c, "grad_out|grad_out_", a.output);
    fxp_require_operand_type(c, "out", a.output);
    const fxp_type *bias = fxp_optional_tensor(c, "attn_bias|bias");
    bool has_bias = bias && (fxp_argument(c, "grad_input_mask") || fxp_flag(c, "bias_requires_grad", false));
    return FXP_LEADING_RESULTS(c, fxp_fresh_like(c, fxp_tensor(c, "query")),
                               fxp_fresh_like(c, fxp_tensor(c, "key")),
                               fxp_fresh_like(c, fxp_tensor(c, "value")),
                               has_bias ? fxp_if_wanted(c, 3, fxp_fresh_like(c, bias)) : fxp_no_result(c));
}

/* Cuts [batch, length, 3 * features] into the query, key and value of each head. */
static const fxp_type *infer_split_heads(fxp_call *c) {
    const fxp_type *packed = fxp_kernel_operand(c, "qkv", 3, 3, FXP_KERNEL_FLOAT);
    const fxp_expr *heads = fxp_number(c, "num_heads"), *parts = fxp_mul_int(c->sym, heads, 3);
    fxp_require_argument_from(c, heads, 1, "num_heads");
    fxp_require_multiple(c, packed->sizes[2], parts, "the number of features");
    fxp_require_operand_type(c, "qkv_bias", FXP_SHAPED(c, packed->dtype, packed->sizes[2]));
    const fxp_type *part = FXP_SHAPED(c, packed->dtype, packed->sizes[0], heads, packed->sizes[1],
                                      fxp_floordiv(c->sym, packed->sizes[2], parts));
    return FXP_RESULTS(c, part, part, part);
}

static void require_projection(fxp_call *c, fxp_dtype dtype, const char *weight, const char *bias,
                               const fxp_expr *to, const fxp_expr *from) {
    fxp_require_operand_type(c, weight, FXP_SHAPED(c, dtype, to, from));
    fxp_require_operand_type(c, bias, FXP_SHAPED(c, dtype, to));
}

/* Returns the input, [batch, length, features]. */
static const fxp_type *self_attention_input(fxp_call *c) {
    const fxp_type *input = fxp_kernel_operand(c, "query|src", 3, 3, FXP_KERNEL_FLOAT);
    const fxp_expr *heads = fxp_number(c, "num_head|num_heads");
    const fxp_expr *features = fxp_require_equal(c, input->sizes[2], fxp_number(c, "embed_dim"),
                                                 "the input's features and `embed_dim`");
    fxp_require_argument_from(c, heads, 1, "num_head|num_heads");
    fxp_require_multiple(c, features, heads, "`embed_dim`");
    require_projection(c, input->dtype, "qkv_weight", "qkv_bias", fxp_mul_int(c->sym, features, 3), features);
    require_projection(c, input->dtype, "proj_weight", "proj_bias", features, features);
    return input;
}

static const fxp_type *infer_multi_head_attention(fxp_call *c) {
    const fxp_type *query = self_attention_input(c);
    fxp_require_operand_type(c, "key", query);
    fxp_require_operand_type(c, "value", query);
    const fxp_expr *batch = query->sizes[0], *length = query->sizes[1];
    /* A real call gives None for weights that are not needed; an exported graph records [0]. */
    const fxp_type *weights = fxp_unused_result(c, query->dtype);
    if (fxp_flag(c, "need_weights", true))
        weights = fxp_flag(c, "average_attn_weights", true)
                      ? FXP_SHAPED(c, query->dtype, batch, length, length)
                      : FXP_SHAPED(c, query->dtype, batch, fxp_number(c, "num_head"), length, length);
    return FXP_RESULTS(c, fxp_fresh_like(c, query), weights);
}

static const fxp_type *infer_encoder_layer(fxp_call *c) {
    static const char *const norms[] = {"norm_weight_1", "norm_bias_1", "norm_weight_2", "norm_bias_2"};
    if (c->autocast) fxp_decline(c);
    const fxp_type *input = self_attention_input(c);
    const fxp_expr *features = input->sizes[2],
                   *hidden = fxp_operand_like(c, "ffn_weight_1", 2, 2, input)->sizes[0];
    for (size_t i = 0; i < FXP_COUNT(norms); i++)
        fxp_require_operand_type(c, norms[i], FXP_SHAPED(c, input->dtype, features));
    require_projection(c, input->dtype, "ffn_weight_1", "ffn_bias_1", hidden, features);
    require_projection(c, input->dtype, "ffn_weight_2", "ffn_bias_2", features, hidden);
    return fxp_fresh_like(c, input);
}

const fxp_rule fxp_attention_rules[] = {
    {"attention", infer_attention},
    {"cpu_flash_attention", infer_cpu_flash_attention},
    {"flash_attention", infer_flash_attention},
    {"efficient_attention", infer_efficient_attention},
    {"vendor_attention", infer_vendor_attention},
    {"attention_backward", infer_attention_backward},
    {"split_heads", infer_split_heads},
    {"multi_head_attention", infer_multi_head_attention},
    {"encoder_layer", infer_encoder_layer},
    {0},
};
