#include "graph/enumerators.h"

const fxp_enumerator fxp_enumerators[FXP_ENUMERATOR_COUNT] = {
    {"strided", FXP_ARG_LAYOUT, FXP_STRIDED},
    {"contiguous_format", FXP_ARG_MEMORY_FORMAT, 1},
    {"preserve_format", FXP_ARG_MEMORY_FORMAT, 4},
    {"channels_last", FXP_ARG_MEMORY_FORMAT, 2},
    {"channels_last_3d", FXP_ARG_MEMORY_FORMAT, 3},
    {"sparse_coo", FXP_ARG_LAYOUT, 1},
    {"sparse_csr", FXP_ARG_LAYOUT, 2},
    {"sparse_csc", FXP_ARG_LAYOUT, 3},
    {"sparse_bsr", FXP_ARG_LAYOUT, 4},
    {"sparse_bsc", FXP_ARG_LAYOUT, 5},
    {"_mkldnn", FXP_ARG_LAYOUT, 6},
    {"jagged", FXP_ARG_LAYOUT, 0},
};

int fxp_enumerator_number(fxp_arg_kind kind, const char *name) {
    for (size_t i = 0; i < FXP_ENUMERATOR_COUNT; i++)
        if (fxp_enumerators[i].kind == kind && strcmp(fxp_enumerators[i].name, name) == 0)
            return fxp_enumerators[i].number;
    return 0;
}

const char *fxp_enumerator_name(fxp_arg_kind kind, int64_t number) {
    for (size_t i = 0; number && i < FXP_ENUMERATOR_COUNT; i++)
        if (fxp_enumerators[i].kind == kind && fxp_enumerators[i].number == number)
            return fxp_enumerators[i].name;
    return NULL;
}
