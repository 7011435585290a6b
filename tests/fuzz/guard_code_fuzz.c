/* The input is a line of guards_code. */
#include "torch_archive.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    torch_parts parts = new_parts();
    put_small_record(&parts.record, fxp_intern(parts.ctx, (const char *)data, size));
    return try_parts(&parts);
}
