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
