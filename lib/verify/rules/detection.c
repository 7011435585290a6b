/* torchvision's operators on boxes and regions, and its deformable convolution. */
#include "verify/rules/window.h"

static const fxp_type *rows_of(fxp_call *c, const char *name, int64_t width) {
    const fxp_type *rows = fxp_kernel_operand(c, name, 2, 2, FXP_KERNEL_FLOAT);
    FXP_REQUIRE(c, fxp_eq(c->sym, rows->sizes[1], fxp_int(c->sym, width)),
                "'%s' must have %lld columns, and is %s", name, (long long)width, FXP_SHOW_TYPE(c, rows));
    return rows;
}

static const fxp_type *kept_boxes(fxp_call *c) {
    const fxp_type *boxes = rows_of(c, "dets", 4);
    const fxp_type *scores = fxp_kernel_operand(c, "scores", 1, 1, FXP_KERNEL_FLOAT);
    const fxp_expr *count =
        fxp_require_equal(c, boxes->sizes[0], scores->sizes[0], "the numbers of boxes and of scores");
    return fxp_contiguous(FXP_SHAPED(c, FXP_I64, fxp_data_size(c, NULL, NULL, c->sym->zero, count)));
}

static const fxp_type *rotated_overlaps(fxp_call *c) {
    const fxp_type *first = rows_of(c, "boxes1", 5), *second = rows_of(c, "boxes2", 5);
    fxp_require_same_dtype(c, first, second);
    return FXP_SHAPED(c, FXP_F32, first->sizes[0], second->sizes[0]);
}

static const fxp_expr *number_from(fxp_call *c, const char *name, int64_t least) {
    const fxp_expr *number = fxp_number(c, name);
    fxp_require_argument_from(c, number, least, name);
    return number;
}

/* Under autocast the kernels run in f32, and cast their result back. */
static void require_like_input(fxp_call *c, const fxp_type *input, const fxp_type *other) {
    if (!c->autocast) fxp_require_same_dtype(c, input, other);
}

/* With the word `by_position`, each cell of the result has channels of its own in the input. */
static const fxp_type *region_pool(fxp_call *c) {
    const fxp_type *input = fxp_kernel_operand(c, "input", 4, 4, FXP_KERNEL_FLOAT);
    const fxp_type *regions = rows_of(c, "rois", 5);
    require_like_input(c, input, regions);
    const fxp_expr *height = number_from(c, "pooled_height", 0), *width = number_from(c, "pooled_width", 0);
    const fxp_expr *channels = input->sizes[1], *cells = fxp_mul(c->sym, height, width);
    if (fxp_has_word(c, "by_position")) {
        fxp_require_at_least(c, cells, 1, "the number of cells");
        fxp_require_multiple(c, channels, cells, "the number of channels");
        channels = fxp_floordiv(c->sym, channels, cells);
    }
    const fxp_type *pooled =
        fxp_contiguous(FXP_SHAPED(c, input->dtype, regions->sizes[0], channels, height, width));
    return FXP_LEADING_RESULTS(c, pooled, fxp_result_like(c, c->autocast ? input->dtype : FXP_I32, pooled));
}

static const fxp_type *region_pool_backward(fxp_call *c) {
    const fxp_type *grad = fxp_kernel_operand(c, "grad", 4, 4, FXP_KERNEL_FLOAT);
    const fxp_type *regions = rows_of(c, "rois", 5);
    require_like_input(c, grad, regions);
    fxp_require_equal(c, grad->sizes[0], regions->sizes[0], "the numbers of gradients and of regions");
    const fxp_expr *sizes[4];
    static const char *const names[] = {"batch_size", "channels", "height", "width"};
    for (size_t i = 0; i < FXP_COUNT(names); i++) sizes[i] = number_from(c, names[i], 0);
    return fxp_result_of_sizes(c, grad->dtype, sizes, 4);
}

static const fxp_expr **pair_from(fxp_call *c, const char *name, int64_t least) {
    const fxp_expr **pair = FXP_NEW_ARRAY(c->ctx, const fxp_expr *, 2);
    pair[0] = number_from(c, fxp_format(c->ctx, "%s_h", name), least);
    pair[1] = number_from(c, fxp_format(c->ctx, "%s_w", name), least);
    return pair;
}

static const fxp_type *deformed_convolution(fxp_call *c) {
    fxp_sym *s = c->sym;
    const fxp_type *input = fxp_kernel_operand(c, "input", 4, 4, FXP_KERNEL_FLOAT);
    const fxp_type *weight = fxp_kernel_operand(c, "weight", 4, 4, FXP_KERNEL_FLOAT);
    const fxp_type *offset = fxp_tensor(c, "offset"), *mask = fxp_tensor(c, "mask"),
                   *bias = fxp_tensor(c, "bias");
    require_like_input(c, input, weight);
    require_like_input(c, input, offset);
    fxp_window window = {.axes = 2, .kernel = weight->sizes + 2};
    window.stride = pair_from(c, "stride", 1);
    window.padding = pair_from(c, "pad", 0);
    window.dilation = pair_from(c, "dilation", 1);
    const fxp_expr *groups = number_from(c, "groups", 1), *offset_groups = number_from(c, "offset_groups", 1);
    fxp_require_filled_axes(c, weight, 2);
    fxp_require_equal(c, input->sizes[1], fxp_mul(s, weight->sizes[1], groups),
                      "the channels of the input and those that the weight takes");
    fxp_require_multiple(c, weight->sizes[0], groups, "the number of filters");
    fxp_require_multiple(c, input->sizes[1], offset_groups, "the number of channels");
    const fxp_expr *height = fxp_window_positions(c, &window, 0, input->sizes[2]);
    const fxp_expr *width = fxp_window_positions(c, &window, 1, input->sizes[3]);
    const fxp_expr *batch = input->sizes[0],
                   *points = fxp_mul(s, offset_groups, fxp_mul(s, weight->sizes[2], weight->sizes[3]));
    fxp_require_sizes(c, offset,
                      FXP_SHAPED(c, offset->dtype, batch, fxp_mul_int(s, points, 2), height, width),
                      "the offset");
    if (fxp_flag(c, "use_mask", false)) {
        require_like_input(c, input, mask);
        fxp_require_sizes(c, mask, FXP_SHAPED(c, mask->dtype, batch, points, height, width), "the mask");
    }
    fxp_require_equal(c, fxp_numel(s, bias), weight->sizes[0], "the numbers of biases and of filters");
    const fxp_type *result = FXP_SHAPED(c, input->dtype, batch, weight->sizes[0], height, width);
    if (!fxp_argument(c, "grad")) return result;
    fxp_require_sizes(c, fxp_tensor(c, "grad"), result, "the gradient");
    return FXP_RESULTS(c, fxp_fresh_like(c, input), fxp_fresh_like(c, weight), fxp_fresh_like(c, offset),
                       fxp_fresh_like(c, mask), fxp_fresh_like(c, bias));
}

const fxp_rule fxp_detection_rules[] = {{"kept_boxes", kept_boxes},
                                        {"rotated_overlaps", rotated_overlaps},
                                        {"region_pool", region_pool},
                                        {"region_pool_backward", region_pool_backward},
                                        {"deformed_convolution", deformed_convolution},
                                        {0}};
