/* The command line: one table of options, from which parsing and help both come. */
#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include "support.h"

/* In the order of --help. */
typedef enum option_id {
    OPTION_FROM,
    OPTION_TO,
    OPTION_MODULE,
    OPTION_OUTPUT,
    OPTION_TARGET,
    OPTION_TARGETS,
    OPTION_BACKENDS,
    OPTION_WEIGHTS,
    OPTION_DEVICE,
    OPTION_STRIP,
    OPTION_PLAIN_OUTPUTS,
    OPTION_KEEP_UNSAFE,
    OPTION_DYNAMIC,
    OPTION_LOADS,
    OPTION_STRICT,
    OPTION_ALLOW,
    OPTION_DENY,
    OPTION_CHECK_FORMAT,
    OPTION_CONFIG,
    OPTION_NO_CONFIG,
    OPTION_JOBS,
    OPTION_STYLE,
    OPTION_DIM,
    OPTION_FIT,
    OPTION_SOLVE,
    OPTION_JSON,
    OPTION_VIEW_FORMAT,
    OPTION_ASSUME_COMPLETE,
    OPTION_GRAPH,
    OPTION_GRAPHS,
    OPTION_SPEC,
    OPTION_OPS,
    OPTION_QUIET,
    OPTION_COLOR,
    OPTION_HELP,
    OPTION_COUNT
} option_id;

#define TAKES(option) (UINT64_C(1) << OPTION_##option)
#define READS_GRAPH (TAKES(GRAPH) | TAKES(SPEC) | TAKES(OPS) | TAKES(QUIET))

typedef struct command command;

typedef struct arguments {
    const command *command;
    strings operands;
    strings values[OPTION_COUNT]; /* a switch has an empty value for each time that it was given */
    bool color;                   /* on standard error */
} arguments;

struct command {
    const char *name, *operands, *summary;
    const char *details; /* follows the options in --help */
    uint64_t options;    /* beyond --color and --help */
    size_t least_operands, most_operands;
    exit_code (*run)(const arguments *given);
};

extern const command check_command, export_command, print_command, shapes_command, inspect_command,
    dims_command, cost_command, extract_command, diff_command, view_command, ops_command, explain_command;

/* Fills `given`, which the caller frees either way. On a usage error it says why and returns false. */
bool parse_arguments(const command *chosen, char **words, arguments *given);
void free_arguments(arguments *given);
void print_command_help(const command *chosen);
/* Prints the message and where to find help; returns EXIT_TROUBLE. */
exit_code usage_error(const command *chosen, const char *format, ...) PRINTF_LIKE(2, 3);

static inline bool has_option(const arguments *given, option_id id) { return given->values[id].count > 0; }

static inline const char *option_value(const arguments *given, option_id id, const char *otherwise) {
    return has_option(given, id) ? given->values[id].items[0] : otherwise;
}

#endif
