#include <string.h>
#include <unistd.h>

#include "program.h"

static fxp_view_format view_format(const arguments *given, const char *path) {
    const char *suffix = path ? strrchr(path, '.') : NULL;
    bool named_dot = suffix && (strcmp(suffix, ".dot") == 0 || strcmp(suffix, ".gv") == 0);
    const char *format = option_value(given, OPTION_VIEW_FORMAT, named_dot ? "dot" : "html");
    return strcmp(format, "dot") == 0 ? FXP_VIEW_DOT : FXP_VIEW_HTML;
}

static exit_code run_view(const arguments *given) {
    const char *path = output_path(given);
    fxp_view_format format = view_format(given, path);
    if (!path && format == FXP_VIEW_HTML && isatty(STDOUT_FILENO))
        return usage_error(given->command,
                           "a web page is not for a terminal; name a file with -o model.html");

    fxp_program *program = new_program();
    fxp_status status = load_operand(program, given, 0);
    if (has_graph(program, status))
        status = worse_status(status, path ? fxp_program_view_file(program, format, path)
                                           : fxp_program_view(program, format, &standard_output));
    return conclude(program, show_flags(given), status);
}

const command view_command = {
    .name = "view",
    .operands = "INPUT",
    .summary = "Draw a graph as one web page, or for Graphviz",
    .details = "The page needs no network. A faulty graph is drawn too, with its diagnostics\n"
               "marked, and the exit code is then 1.\n\n"
               "Examples:\n"
               "  fxport view model.pt2 -o model.html\n"
               "  fxport view model.fx --format dot | dot -Tsvg > model.svg\n",
    .options = READS_GRAPH | TAKES(OUTPUT) | TAKES(VIEW_FORMAT),
    .least_operands = 1,
    .most_operands = 1,
    .run = run_view,
};
