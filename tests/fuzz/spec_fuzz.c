/* A spec, laid over a graph that has no types and over one that has. Seed: testdata/text/net.spec.yaml. */
#include "text_round_trip.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char *const graphs[] = {
    "graph():\n"
    "    %p_fc_weight = placeholder\n"
    "    %p_fc_bias = placeholder\n"
    "    %b_calls = placeholder\n"
    "    %input = placeholder\n"
    "    %y = placeholder\n"
    "    %mode = placeholder\n"
    "    %linear = call_function[target=aten.linear](args = (%input, %p_fc_weight, %p_fc_bias))\n"
    "    return (b_calls, linear)\n",

    "class GraphModule(torch.nn.Module):\n"
    "    def forward(self, p_fc_weight: \"f32[4, 3][3, 1]cpu\", p_fc_bias: \"f32[4]\", b_calls: \"f32[1]\",\n"
    "                input: \"f32[s17, 3]\", y: \"f32[2*s17, s2]\", mode):\n"
    "        n: \"Sym(s2)\" = torch.ops.aten.sym_size.int(y, 1)\n"
    "        return (b_calls, n)\n"};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    for (size_t i = 0; size && i < sizeof graphs / sizeof *graphs; i++)
        read_and_round_trip(&(fxp_file){"input.fx", graphs[i], strlen(graphs[i])},
                            &(fxp_file){"spec.yaml", data, size});
    return 0;
}
