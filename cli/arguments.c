#include "arguments.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct option {
    const char *name;
    const char *value; /* NULL for a switch; "a|b" lists the only choices */
    const char *help;
    char letter;
    bool repeats;
} option;

static const option options[OPTION_COUNT] = {
    [OPTION_FROM] = {"from", "VALUE", "start the part at this value", 0, true},
    [OPTION_TO] = {"to", "VALUE", "end the part at this value", 0, true},
    [OPTION_MODULE] = {"module", "PATH", "take this module; PATH@1 is its second call", 0, false},
    [OPTION_OUTPUT] = {"output", "FILE", "write here instead of standard output", 'o', false},
    [OPTION_TARGET] = {"target", "TARGET", "who must load the archive (default: torch)", 0, false},
    [OPTION_TARGETS] = {"target", "TARGET", "who must load the archive (default: torch)", 0, true},
    [OPTION_BACKENDS] = {"backend", "BACKEND", "fail unless this backend takes the graph", 0, true},
    [OPTION_WEIGHTS] = {"weights", "FILE", "take weights from safetensors, a sharded index or a .pt2", 0,
                        false},
    [OPTION_DEVICE] = {"device", "DEVICE", "move the model to a device, such as cpu or cuda:1", 0, false},
    [OPTION_STRIP] = {"strip", NULL, "drop source paths, stack traces and example inputs", 0, false},
    [OPTION_PLAIN_OUTPUTS] = {"plain-outputs", NULL, "return tuples and dicts in place of classes", 0, false},
    [OPTION_KEEP_UNSAFE] = {"keep-unsafe", NULL, "pass on content that would run code in PyTorch", 0, false},
    [OPTION_DYNAMIC] = {"dynamic", "NAME:AXIS", "fail unless that axis is free, or takes =MIN..MAX", 0, true},
    [OPTION_LOADS] = {"loads", NULL, "fail unless the file loads as it stands in each target", 0, false},
    [OPTION_STRICT] = {"strict", NULL, "fail on warnings", 0, false},
    [OPTION_ALLOW] = {"allow", "CODE", "drop warnings with this code", 0, true},
    [OPTION_DENY] = {"deny", "CODE", "make warnings with this code errors", 0, true},
    [OPTION_CHECK_FORMAT] = {"format", "text|json|sarif|github", "how to report (default: text)", 0, false},
    [OPTION_CONFIG] = {"config", "FILE", "the project file (default: the nearest fxport.yaml)", 0, false},
    [OPTION_NO_CONFIG] = {"no-config", NULL, "read no project file", 0, false},
    [OPTION_JOBS] = {"jobs", "N", "inputs to check at once (default: one per processor)", 'j', false},
    [OPTION_STYLE] = {"style", "node|python", "the text form (default: node)", 0, false},
    [OPTION_DIM] = {"dim", "NAME=N", "fix a dim, or INPUT:AXIS, at this size", 0, true},
    [OPTION_FIT] = {"fit", "MEMORY", "say what fits in so much, as in 24GiB", 0, false},
    [OPTION_SOLVE] = {"solve", "DIM", "find the largest size of this dim, or INPUT:AXIS", 0, false},
    [OPTION_JSON] = {"json", NULL, "print JSON", 0, false},
    [OPTION_VIEW_FORMAT] = {"format", "html|dot", "the kind of picture (default: by the name of FILE)", 0,
                            false},
    [OPTION_ASSUME_COMPLETE] = {"assume-complete", NULL,
                                "state that the input lacks no guard and no constant", 0, false},
    [OPTION_GRAPH] = {"graph", "NAME", "one graph of a log or package, by number or name", 0, false},
    [OPTION_GRAPHS] = {"graph", "NAME", "the graph of both inputs, or of each in turn", 0, true},
    [OPTION_SPEC] = {"spec", "FILE", "a YAML spec of dims and inputs", 0, false},
    [OPTION_OPS] = {"ops", "FILE", "a YAML file of custom operators", 0, true},
    [OPTION_QUIET] = {"quiet", NULL, "say nothing unless something fails", 'q', false},
    [OPTION_COLOR] = {"color", "auto|always|never", "colour in diagnostics (default: auto)", 0, false},
    [OPTION_HELP] = {"help", NULL, "show this help", 'h', false},
};

enum { HELP_COLUMN = 26 };

static bool takes(const command *chosen, int id) {
    return (chosen->options | TAKES(COLOR) | TAKES(HELP)) >> id & 1;
}

exit_code usage_error(const command *chosen, const char *format, ...) {
    va_list values;
    va_start(values, format);
    complain_list(format, values);
    va_end(values);
    fprintf(stderr, "try 'fxport %s%s--help'\n", chosen ? chosen->name : "", chosen ? " " : "");
    return EXIT_TROUBLE;
}

void print_command_help(const command *chosen) {
    printf("%s.\n\nUsage: fxport %s [OPTIONS] %s\n\nOptions:\n", chosen->summary, chosen->name,
           chosen->operands);
    for (int id = 0; id < OPTION_COUNT; id++) {
        const option *shown = &options[id];
        if (!takes(chosen, id)) continue;
        int width = shown->letter ? printf("  -%c, ", shown->letter) : printf("      ");
        width += printf("--%s%s%s", shown->name, shown->value ? " " : "", shown->value ? shown->value : "");
        if (width > HELP_COLUMN - 2) {
            putchar('\n');
            width = 0;
        }
        printf("%*s%s%s\n", HELP_COLUMN - width, "", shown->help, shown->repeats ? "; may be repeated" : "");
    }
    printf("\n%s", chosen->details);
}

static bool is_choice(const char *choices, const char *value) {
    for (const char *at = choices; *at; at += *at == '|') {
        size_t length = strcspn(at, "|");
        if (length == strlen(value) && strncmp(at, value, length) == 0) return true;
        at += length;
    }
    return false;
}

/* These give OPTION_COUNT after a usage error. */
static int find_long_option(const command *chosen, const char *word) {
    char *name = or_exit(strndup(word + 2, strcspn(word + 2, "=")));
    suggestion nearest = {.wanted = name};
    int id = 0;
    for (; id < OPTION_COUNT; id++) {
        if (!takes(chosen, id)) continue;
        if (strcmp(options[id].name, name) == 0) break;
        consider(&nearest, options[id].name);
    }
    if (id == OPTION_COUNT && nearest.best)
        usage_error(chosen, "%s has no option '--%s'; did you mean '--%s'?", chosen->name, name,
                    nearest.best);
    else if (id == OPTION_COUNT)
        usage_error(chosen, "%s has no option '--%s'", chosen->name, name);
    free(name);
    return id;
}

static int find_short_option(const command *chosen, const char *word) {
    for (int id = 0; id < OPTION_COUNT; id++)
        if (takes(chosen, id) && options[id].letter == word[1] && (options[id].value || !word[2])) return id;
    usage_error(chosen, "%s has no option '%s'", chosen->name, word);
    return OPTION_COUNT;
}

static bool store_option(arguments *given, int id, const char *value) {
    const option *found = &options[id];
    if (!found->value && value)
        usage_error(given->command, "--%s takes no value", found->name);
    else if (found->value && (!value || !*value))
        usage_error(given->command, "--%s needs a value: %s", found->name, found->value);
    else if (found->value && strchr(found->value, '|') && !is_choice(found->value, value))
        usage_error(given->command, "--%s takes %s, not '%s'", found->name, found->value, value);
    else if (found->value && !found->repeats && given->values[id].count)
        usage_error(given->command, "--%s is given twice", found->name);
    else {
        add_string(&given->values[id], value ? value : "");
        return true;
    }
    return false;
}

/* option = "--" name ("=" value | value)? | "-" letter (attached-value | value)? */
static bool parse_option(arguments *given, char ***words) {
    const char *word = *(*words)++;
    bool is_long = word[1] == '-';
    int id = is_long ? find_long_option(given->command, word) : find_short_option(given->command, word);
    if (id == OPTION_COUNT) return false;
    const char *equals = is_long ? strchr(word, '=') : NULL;
    const char *value = equals ? equals + 1 : !is_long && word[2] ? word + 2 : NULL;
    if (!value && options[id].value && **words) value = *(*words)++;
    return store_option(given, id, value);
}

static size_t count_standard_input(const strings *paths) {
    size_t count = 0;
    for (size_t i = 0; i < paths->count; i++) count += strcmp(paths->items[i], "-") == 0;
    return count;
}

static bool check_operands(const arguments *given) {
    const command *chosen = given->command;
    size_t piped = count_standard_input(&given->operands) +
                   count_standard_input(&given->values[OPTION_SPEC]) +
                   count_standard_input(&given->values[OPTION_OPS]) +
                   count_standard_input(&given->values[OPTION_WEIGHTS]);
    if (given->operands.count < chosen->least_operands)
        usage_error(chosen, "%s needs %s", chosen->name, chosen->operands);
    else if (given->operands.count > chosen->most_operands)
        usage_error(chosen, "%s takes %s, so '%s' is one too many", chosen->name, chosen->operands,
                    given->operands.items[chosen->most_operands]);
    else if (piped > 1)
        usage_error(chosen, "standard input ('-') can be read only once");
    else
        return true;
    return false;
}

static bool wants_color(const char *when) {
    if (strcmp(when, "auto") != 0) return strcmp(when, "always") == 0;
    const char *refused = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return isatty(STDERR_FILENO) && !(refused && *refused) && !(terminal && strcmp(terminal, "dumb") == 0);
}

bool parse_arguments(const command *chosen, char **words, arguments *given) {
    *given = (arguments){.command = chosen};
    bool options_ended = false;
    while (*words) {
        if (options_ended || words[0][0] != '-' || !words[0][1]) {
            add_string(&given->operands, *words++);
        } else if (strcmp(*words, "--") == 0) {
            options_ended = true;
            words++;
        } else if (!parse_option(given, &words)) {
            return false;
        }
    }
    given->color = wants_color(option_value(given, OPTION_COLOR, "auto"));
    return has_option(given, OPTION_HELP) || check_operands(given);
}

void free_arguments(arguments *given) {
    free((void *)given->operands.items);
    for (int id = 0; id < OPTION_COUNT; id++) free((void *)given->values[id].items);
}
