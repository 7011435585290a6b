/* Node form and Python form, with whatever surrounds them. Seeds: testdata/text. */
#include "text_round_trip.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size) read_and_round_trip(&(fxp_file){"input.fx", data, size}, NULL);
    return 0;
}
