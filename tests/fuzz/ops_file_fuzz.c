/* A file of custom operators is read, and then applied to calls with arguments of several kinds. */
#include <stdlib.h>

#include "fxport.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char graph[] =
    "---\n"
    "dims: {n: {max: 9, auto: true}}\n"
    "inputs:\n"
    "  image: f32[1, 8, n, n]\n"
    "  boxes: f32[n, 4]\n"
    "  rois: f32[n, 5]\n"
    "  scores: f32[n]\n"
    "---\n"
    "graph():\n"
    "    %image = placeholder[target=image]\n"
    "    %boxes = placeholder[target=boxes]\n"
    "    %rois = placeholder[target=rois]\n"
    "    %scores = placeholder[target=scores]\n"
    "    %a = call_function[target=torchvision.nms](args = (%boxes, %scores, 0.5))\n"
    "    %b = call_function[target=torchvision.roi_align](args = (%image, %rois, 0.25, 7, 0, 2, True))\n"
    "    %c = call_function[target=my.op](args = ([%boxes, %rois], [2, 0], None, torch.int8))\n"
    "    return (a, b, c)\n";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fxp_program *program = size ? fxp_program_new(NULL) : NULL;
    if (!program) return 0;
    fxp_status status = fxp_program_add_ops(program, &(fxp_file){"ops.yaml", data, size});
    if (status == FXP_OK)
        status = fxp_program_load(program, &(fxp_file){"calls.fx", graph, sizeof graph - 1}, NULL);
    if (status == FXP_INVALID && !fxp_program_diagnostic_count(program)) abort();
    fxp_program_free(program);
    return 0;
}
