/* The input is PyTorch's record. */
#include "torch_archive.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    torch_parts parts = new_parts();
    fxp_put_bytes(&parts.record, data, size);
    return try_parts(&parts);
}
