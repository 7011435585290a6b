/* Weights files. An input is a whole one, for a graph that takes two of the tensors of
 * testdata/formats/1.0/model.safetensors. An index in memory opens no shard. */
#include "archive_round_trip.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char graph[] = "---\n"
                                "inputs:\n"
                                "  w: {type: 'f32[3, 2]', kind: parameter, target: head.weight}\n"
                                "  steps: {type: 'i64[]', kind: buffer, target: steps}\n"
                                "---\n"
                                "graph():\n"
                                "    %w = placeholder[target=w]\n"
                                "    %steps = placeholder[target=steps]\n"
                                "    return (w, steps)\n";
    if (size)
        export_and_round_trip(&(fxp_file){"graph", graph, sizeof graph - 1},
                              &(fxp_file){"fuzzed", data, size});
    return 0;
}
