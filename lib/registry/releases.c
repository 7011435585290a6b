#include <string.h>

#include "registry/registry.h"

const char *fxp_release_name(fxp_release release) {
    static const char names[FXP_RELEASE_COUNT][8] = {"2.4", "2.6", "2.8", "2.10", "2.13", "2.14"};
    return names[release];
}

static unsigned since(fxp_release first) { return FXP_ALL_RELEASES >> first << first; }

unsigned fxp_dtype_releases(fxp_dtype dtype) {
    switch (dtype) {
    case FXP_U16: return since(FXP_TORCH_2_6);
    case FXP_F8E4M3FN:
    case FXP_F8E5M2: return since(FXP_TORCH_2_8);
    case FXP_F8E4M3FNUZ:
    case FXP_F8E5M2FNUZ: return since(FXP_TORCH_2_10);
    case FXP_U32:
    case FXP_U64:
    case FXP_F8E8M0FNU: return since(FXP_TORCH_2_13);
    default: return fxp_dtype_info_of(dtype)->torch_number ? FXP_ALL_RELEASES : 0;
    }
}

/* What torch.ops.higher_order holds in a process that has done nothing but load an archive. Older releases
 * define more, in modules that their loader does not import. */
unsigned fxp_higher_order_releases(const char *name) {
    static const char *const added[FXP_RELEASE_COUNT] = {
        [FXP_TORCH_2_4] = "_export_tracepoint autograd_function_apply call_torchbind cond "
                          "custom_function_call flex_attention flex_attention_backward map_impl "
                          "out_dtype run_and_save_rng_state run_with_rng_state strict_mode "
                          "trace_wrapped while_loop with_effects ",
        [FXP_TORCH_2_6] = "hints_wrapper invoke_subgraph scan triton_kernel_wrapper_functional "
                          "triton_kernel_wrapper_mutation ",
        [FXP_TORCH_2_8] = "aoti_call_delegate associative_scan auto_functionalized "
                          "auto_functionalized_v2 dynamo_bypassing_wrapper executorch_call_delegate "
                          "flat_apply foreach_map graphsafe_run_with_rng_state invoke_quant "
                          "invoke_quant_packed run_const_graph tag_activation_checkpoint wrap "
                          "wrap_activation_checkpoint wrap_with_autocast wrap_with_set_grad_enabled ",
        [FXP_TORCH_2_10] = "inductor_compiled_code local_map_hop print while_loop_stack_output ",
        [FXP_TORCH_2_13] = "inline_asm_elementwise invoke_leaf_function run_dtensor_rng_op ",
        [FXP_TORCH_2_14] = "control_deps flex_gemm switch ",
    };
    for (fxp_release release = 0; release < FXP_RELEASE_COUNT; release++)
        if (fxp_is_listed(name, strlen(name), added[release])) return since(release);
    return 0;
}
