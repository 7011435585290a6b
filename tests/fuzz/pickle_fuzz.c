/* The input is the pickle of a state dict. */
#include "torch_archive.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    torch_parts parts = new_parts();
    put_small_record(&parts.record, NULL);
    fxp_put_bytes(&parts.state_dict, data, size);
    return try_parts(&parts);
}
