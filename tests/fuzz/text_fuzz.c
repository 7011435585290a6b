/* Node form and Python form, with whatever surrounds them. Seeds: testdata/text. */
#include "reports.h"
#include "text_round_trip.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const fxp_file text = {"input.fx", data, size};
    if (!size) return 0;
    read_and_round_trip(&text, NULL);
    try_reports(&text);
    return 0;
}
