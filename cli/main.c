#include <errno.h>
#include <signal.h>
#include <string.h>

#include "arguments.h"

static const command *const commands[] = {
    &check_command,   &export_command,  &print_command, &shapes_command, &dims_command, &cost_command,
    &extract_command, &inspect_command, &diff_command,  &view_command,   &ops_command,  &explain_command};

static void print_overview(FILE *stream) {
    fputs("Check and serialize torch.export graphs without Python.\n\n"
          "Usage: fxport COMMAND [OPTIONS] [ARGUMENTS]\n\nCommands:\n",
          stream);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(stream, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\nOptions:\n"
          "  -h, --help     show this help; 'fxport COMMAND --help' shows a command's\n"
          "  -V, --version  show the version\n\n"
          "An INPUT is a .pt2 archive, or the text of print(ep) or print(ep.graph); '-' is\n"
          "standard input. Exit codes: 0 fine, 1 the input is at fault, 2 usage or I/O.\n",
          stream);
}

static const command *find_command(const char *name) {
    suggestion nearest = {.wanted = name};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(commands[i]->name, name) == 0) return commands[i];
        consider(&nearest, commands[i]->name);
    }
    consider(&nearest, "--help");
    consider(&nearest, "--version");
    if (nearest.best)
        usage_error(NULL, "there is no command '%s'; did you mean '%s'?", name, nearest.best);
    else
        usage_error(NULL, *name == '-' ? "a command must come before '%s'" : "there is no command '%s'",
                    name);
    return NULL;
}

static exit_code run_command(const char *name, char **words, bool only_help) {
    const command *chosen = find_command(name);
    if (!chosen) return EXIT_TROUBLE;
    arguments given = {0};
    exit_code code = EXIT_FINE;
    if (!only_help && !parse_arguments(chosen, words, &given))
        code = EXIT_TROUBLE;
    else if (only_help || has_option(&given, OPTION_HELP))
        print_command_help(chosen);
    else
        code = chosen->run(&given);
    free_arguments(&given);
    return code;
}

static exit_code dispatch(char **words) {
    const char *first = words[0];
    if (!first) {
        print_overview(stderr);
        return EXIT_TROUBLE;
    }
    if (strcmp(first, "--version") == 0 || strcmp(first, "-V") == 0) {
        printf("fxport %s\n", fxp_version());
        return EXIT_FINE;
    }
    if (strcmp(first, "--help") != 0 && strcmp(first, "-h") != 0 && strcmp(first, "help") != 0)
        return run_command(first, words + 1, false);
    if (words[1]) return run_command(words[1], NULL, true);
    print_overview(stdout);
    return EXIT_FINE;
}

int main(int argc, char **argv) {
    /* A closed pipe ends the process in silence, even under a parent that ignores the signal. */
    signal(SIGPIPE, SIG_DFL);
    /* A file size limit is an error to report and clean up after. */
    signal(SIGXFSZ, SIG_IGN);
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);

    exit_code code = dispatch(argv + (argc > 0));
    if (fflush(stdout) == 0 && !ferror(stdout)) return (int)code;
    if (code != EXIT_TROUBLE) complain("cannot write to standard output: %s", strerror(errno));
    return EXIT_TROUBLE;
}
