#include "program.h"

static exit_code run_diff(const arguments *given) {
    const char *spec = option_value(given, OPTION_SPEC, "");
    if (has_string(&given->values[OPTION_OPS], "-") || (spec[0] == '-' && !spec[1]))
        return usage_error(given->command,
                           "standard input ('-') can be read only once, and so for only one input");
    const strings *graphs = &given->values[OPTION_GRAPHS];
    if (graphs->count > 2)
        return usage_error(given->command, "--graph is given more often than there are inputs");

    fxp_program *programs[2];
    fxp_status statuses[2];
    for (size_t i = 0; i < 2; i++) {
        programs[i] = new_program();
        if (graphs->count) fxp_program_choose_graph(programs[i], graphs->items[i % graphs->count]);
        statuses[i] = load_operand(programs[i], given, i);
    }
    size_t changes = 0;
    if (has_graph(programs[0], statuses[0]) && has_graph(programs[1], statuses[1])) {
        fxp_status status =
            fxp_program_diff(programs[0], programs[1], report_format(given), &standard_output, &changes);
        size_t concerned = *fxp_program_failure(programs[0]) ? 0 : 1;
        statuses[concerned] = worse_status(statuses[concerned], status);
    }

    /* Warnings are about one input, not about the difference. */
    exit_code code = changes ? EXIT_FAULT : EXIT_FINE;
    for (size_t i = 0; i < 2; i++)
        code = worse(code, conclude(programs[i], show_flags(given) | FXP_SHOW_QUIET, statuses[i]));
    return code;
}

const command diff_command = {
    .name = "diff",
    .operands = "OLD NEW",
    .summary = "Show what changed between two graphs, whatever the names",
    .details = "Compares structure, types, ranges, guards and weights, and exits with 1 if any\n"
               "differ. The two inputs may be of different kinds.\n\n"
               "Examples:\n"
               "  fxport diff before.pt2 after.pt2\n"
               "  fxport diff model.fx model.pt2 --json\n",
    .options = TAKES(GRAPHS) | TAKES(SPEC) | TAKES(OPS) | TAKES(JSON),
    .least_operands = 2,
    .most_operands = 2,
    .run = run_diff,
};
