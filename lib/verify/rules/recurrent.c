/* Recurrent layers and their cells. The word gates=N says how many gates share a weight: 4 makes an LSTM. */
#include "verify/support/kernel.h"

enum { LSTM_GATES = 4 };

/* An LSTM with projections has an output narrower than its cells; elsewhere the two are one tensor. */
typedef struct state {
    const fxp_type *hidden, *cell;
} state;

static int64_t gate_count(const fxp_call *c) { return fxp_word_number(c, "gates", 1); }

/* The word `relu` leaves out the complex dtypes. */
static unsigned input_dtypes(const fxp_call *c) {
    return fxp_has_word(c, "relu") ? FXP_KERNEL_INTEGER | FXP_KERNEL_FLOAT : FXP_KERNEL_INEXACT;
}

static state read_state(fxp_call *c, const fxp_type *input, int rank) {
    if (gate_count(c) != LSTM_GATES) {
        const fxp_type *hidden = fxp_operand_like(c, "hx", rank, rank, input);
        return (state){hidden, hidden};
    }
    fxp_tensors pair = fxp_tensor_list(c, "hx");
    if (pair.count != 2) fxp_fail(c, FXP_BAD_ARGUMENTS, "`hx` must hold the hidden state and the cell state");
    for (int i = 0; i < 2; i++) {
        fxp_require_rank(c, pair.items[i], rank, rank, "each state");
        fxp_require_same_dtype(c, input, pair.items[i]);
    }
    fxp_require_sizes(c, fxp_batch_of(c, pair.items[1], 1), fxp_batch_of(c, pair.items[0], 1),
                      "the cell state's batch");
    return (state){pair.items[0], pair.items[1]};
}

static void require_parameter(fxp_call *c, fxp_tensors parameters, int index, const fxp_type *type) {
    fxp_require_sizes(c, parameters.items[index], type, fxp_format(c->ctx, "parameter %d", index));
    fxp_require_same_dtype(c, type, parameters.items[index]);
}

/* Each direction of each layer has two weights, perhaps two biases, and perhaps a projection. */
static void require_parameters(fxp_call *c, const fxp_type *input, state initial, int64_t layers,
                               int directions) {
    fxp_tensors parameters = fxp_tensor_list(c, "params");
    const fxp_expr *outputs = initial.hidden->sizes[2], *cells = initial.cell->sizes[2];
    const fxp_expr *gates = fxp_mul_int(c->sym, cells, gate_count(c));
    bool biased = fxp_flag(c, "has_biases", false);
    int each = biased ? 4 : 2;
    bool projected = layers <= parameters.count && gate_count(c) == LSTM_GATES &&
                     parameters.count == layers * directions * (each + 1);
    each += projected;
    if (layers > parameters.count || parameters.count != layers * directions * each)
        fxp_fail(c, FXP_BAD_ARGUMENTS,
                 "`params` has %d tensors, and needs %d for each direction of each layer", parameters.count,
                 each);
    FXP_REQUIRE(
        c, projected ? fxp_ne(c->sym, outputs, cells) : fxp_eq(c->sym, outputs, cells),
        "the hidden and cell states have %s and %s features, which differ exactly when there are projections",
        FXP_SHOW(c, outputs), FXP_SHOW(c, cells));
    for (int at = 0; at < parameters.count; at += each) {
        const fxp_expr *features =
            at < directions * each ? fxp_from_end(input, 1) : fxp_mul_int(c->sym, outputs, directions);
        require_parameter(c, parameters, at, FXP_SHAPED(c, input->dtype, gates, features));
        require_parameter(c, parameters, at + 1, FXP_SHAPED(c, input->dtype, gates, outputs));
        for (int bias = 2; biased && bias < 4; bias++)
            require_parameter(c, parameters, at + bias, FXP_SHAPED(c, input->dtype, gates));
        if (projected)
            require_parameter(c, parameters, at + each - 1, FXP_SHAPED(c, input->dtype, outputs, cells));
    }
}

/* Up to PyTorch 2.10, export gives the last states of an LSTM a second axis of size 1, which no run has. */
static const fxp_type *last_state(fxp_call *c, const fxp_type *initial) {
    fxp_type *last = fxp_fresh_like(c, initial);
    if (gate_count(c) != LSTM_GATES) return last;
    return fxp_traced_as(last,
                         FXP_ENDING_IN(c, last->dtype, last, 2, c->sym->one, last->sizes[1], last->sizes[2]));
}

static const fxp_type *infer_recurrent(fxp_call *c) {
    /* Under autocast the dtypes depend on the backend that PyTorch picks at run time. */
    if (c->autocast) fxp_decline(c);
    bool packed = fxp_argument(c, "batch_sizes") != NULL;
    const fxp_type *input =
        fxp_kernel_operand(c, "input|data", packed ? 2 : 3, packed ? 2 : 3, input_dtypes(c));
    state initial = read_state(c, input, 3);
    int64_t layers = fxp_integer(c, "num_layers", 1);
    int directions = fxp_flag(c, "bidirectional", false) ? 2 : 1;
    fxp_require_argument_from(c, fxp_int(c->sym, layers), 1, "num_layers");
    require_parameters(c, input, initial, layers, directions);
    fxp_require_equal(c, initial.hidden->sizes[0], fxp_int(c->sym, layers * directions),
                      "the numbers of states and of layers times directions");
    if (packed) {
        fxp_kernel_operand(c, "batch_sizes", 1, 1, FXP_KERNEL_LONG);
    } else {
        int batch_axis = fxp_flag(c, "batch_first", false) ? 0 : 1;
        fxp_require_equal(c, input->sizes[batch_axis], initial.hidden->sizes[1],
                          "the batch sizes of the input and the state");
        fxp_require_at_least(c, input->sizes[1 - batch_axis], 1, "the length of the sequence");
    }
    const fxp_type *output =
        FXP_ENDING_IN(c, input->dtype, input, 1, fxp_mul_int(c->sym, initial.hidden->sizes[2], directions));
    return FXP_LEADING_RESULTS(c, output, last_state(c, initial.hidden), last_state(c, initial.cell));
}

static const fxp_type *infer_recurrent_cell(fxp_call *c) {
    if (c->autocast && !fxp_on_cuda(c)) fxp_decline(c);
    const fxp_type *input = fxp_kernel_operand(c, "input", 2, 2, input_dtypes(c));
    state before = read_state(c, input, 2);
    const fxp_expr *hidden = before.hidden->sizes[1], *gates = fxp_mul_int(c->sym, hidden, gate_count(c));
    fxp_require_same_shape(c, before.hidden, before.cell);
    fxp_require_equal(c, input->sizes[0], before.hidden->sizes[0],
                      "the batch sizes of the input and the state");
    fxp_require_operand_type(c, "w_ih", FXP_SHAPED(c, input->dtype, gates, input->sizes[1]));
    fxp_require_operand_type(c, "w_hh", FXP_SHAPED(c, input->dtype, gates, hidden));
    fxp_require_operand_type(c, "b_ih", FXP_SHAPED(c, input->dtype, gates));
    fxp_require_operand_type(c, "b_hh", FXP_SHAPED(c, input->dtype, gates));
    const fxp_type *after = fxp_fresh_like(c, before.hidden);
    return FXP_LEADING_RESULTS(c, after, after);
}

/* CUDA's cell kernels take the gates after their linear maps, and also return a workspace. */
static const fxp_type *infer_fused_cell(fxp_call *c) {
    enum { GRU_WORKSPACE = 5 };
    const fxp_type *before = fxp_kernel_operand(c, "cx|hx", 2, 2, FXP_KERNEL_FLOAT);
    const fxp_expr *batch = before->sizes[0], *hidden = before->sizes[1],
                   *width = fxp_mul_int(c->sym, hidden, gate_count(c));
    const fxp_type *gates = FXP_SHAPED(c, before->dtype, batch, width), *after = fxp_fresh_like(c, before);
    fxp_require_operand_type(c, "input_gates", gates);
    fxp_require_operand_type(c, "hidden_gates", gates);
    fxp_require_operand_type(c, "input_bias", FXP_SHAPED(c, before->dtype, width));
    fxp_require_operand_type(c, "hidden_bias", FXP_SHAPED(c, before->dtype, width));
    if (gate_count(c) == LSTM_GATES) return FXP_RESULTS(c, after, after, gates);
    return FXP_RESULTS(c, after,
                       FXP_SHAPED(c, before->dtype, batch, fxp_mul_int(c->sym, hidden, GRU_WORKSPACE)));
}

/* One direction of one LSTM layer, on [length, batch, features] whatever `batch_first` says. */
static const fxp_type *infer_lstm_layer(fxp_call *c) {
    const fxp_type *input = fxp_kernel_operand(c, "input", 3, 3, FXP_KERNEL_FLOAT);
    const fxp_expr *hidden = fxp_number(c, "hidden_size"), *gates = fxp_mul_int(c->sym, hidden, LSTM_GATES);
    fxp_require_operand_type(c, "weight0", FXP_SHAPED(c, input->dtype, gates, input->sizes[2]));
    fxp_require_operand_type(c, "weight1", FXP_SHAPED(c, input->dtype, gates, hidden));
    const fxp_type *states[] = {fxp_operand_like(c, "hx_", 2, 3, input),
                                fxp_operand_like(c, "cx_", 2, 3, input)};
    for (size_t i = 0; i < FXP_COUNT(states); i++)
        fxp_require_sizes(c, states[i], FXP_ENDING_IN(c, input->dtype, states[i], 2, input->sizes[1], hidden),
                          "each state");
    return FXP_RESULTS(c, FXP_ENDING_IN(c, input->dtype, input, 1, hidden), fxp_fresh_like(c, states[0]),
                       fxp_fresh_like(c, states[1]), fxp_unused_result(c, FXP_U8));
}

/* The gradients of the input's gates, the state's gates, the state, and the two biases. One kernel gives each
 * pair once. */
static const fxp_type *infer_cell_backward(fxp_call *c) {
    if (!fxp_argument(c, "grad_hy") && !fxp_argument(c, "grad_cy")) fxp_decline(c);
    const fxp_type *before = fxp_fresh_like(c, fxp_kernel_operand(c, "cx|grad_hy", 2, 2, FXP_KERNEL_FLOAT));
    const fxp_expr *width = fxp_mul_int(c->sym, before->sizes[1], gate_count(c));
    const fxp_type *gates = FXP_SHAPED(c, before->dtype, before->sizes[0], width);
    fxp_require_operand_type(c, "grad_hy", before);
    fxp_require_operand_type(c, gate_count(c) == LSTM_GATES ? "input_gates|workspace" : "input_gates", gates);
    const bool has_bias = fxp_flag(c, "has_bias", fxp_argument(c, "input_bias") != NULL);
    const fxp_type *bias = has_bias ? FXP_SHAPED(c, before->dtype, width) : fxp_no_result(c);
    if (c->op->signature->result_count == 3) return FXP_RESULTS(c, gates, before, bias);
    return FXP_RESULTS(c, gates, gates, before, bias, bias);
}

/* The kernel keeps its gradients in f32. */
static const fxp_type *infer_lstm_layer_backward(fxp_call *c) {
    static const char operands[][8] = {"input", "weight1", "weight2", "weight3", "weight3", "hx_", "cx_tmp"};
    const fxp_type *results[FXP_COUNT(operands)];
    for (size_t i = 0; i < FXP_COUNT(operands); i++)
        results[i] = fxp_result_like(c, FXP_F32, fxp_tensor(c, operands[i]));
    return fxp_results(c, results, FXP_COUNT(operands));
}

const fxp_rule fxp_recurrent_rules[] = {
    {"cell_backward", infer_cell_backward},
    {"lstm_layer_backward", infer_lstm_layer_backward},
    {"recurrent", infer_recurrent},
    {"recurrent_cell", infer_recurrent_cell},
    {"fused_cell", infer_fused_cell},
    {"lstm_layer", infer_lstm_layer},
    {0},
};
