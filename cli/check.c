#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "inputs.h"
#include "parallel.h"
#include "program.h"
#include "verdict.h"

/* One input's report, held until those before it are printed. */
typedef struct held_report {
    char *out, *err;
    exit_code code;
    size_t warnings;
} held_report;

typedef struct check_run {
    const arguments *given;
    const check_format *format;
    input_list inputs;
    held_report *reports;
    tally total;
    bool printed_any;
    exit_code code;
} check_run;

static void check_input(void *state, size_t index) {
    const check_run *run = state;
    const input *checked = &run->inputs.items[index];
    verdict judged = judge(checked->path, &checked->wanted);
    text_stream out, err;
    report_streams to = {open_text(&out), open_text(&err), run->given->color,
                         has_option(run->given, OPTION_QUIET)};
    run->format->report(&judged, &to);
    if (judged.failure && strstr(judged.failure, checked->path))
        complain(to.err, "%s", judged.failure);
    else if (judged.failure)
        complain(to.err, "%s: %s", checked->path, judged.failure);
    run->reports[index] = (held_report){close_text(&out), close_text(&err), judged.code, judged.warnings};
    free_verdict(&judged);
}

static void print_report(void *state, size_t index) {
    check_run *run = state;
    const held_report *report = &run->reports[index];
    fputs(report->err, stderr);
    if (*report->out && run->printed_any && run->format->separator) fputs(run->format->separator, stdout);
    run->printed_any |= *report->out != '\0';
    fputs(report->out, stdout);
    fflush(stdout);
    free(report->out);
    free(report->err);
    run->total.inputs++;
    run->total.failed += report->code == EXIT_FAULT;
    run->total.unchecked += report->code == EXIT_TROUBLE;
    run->total.warnings += report->warnings;
    run->code = worse(run->code, report->code);
}

static void check_inputs(check_run *run, size_t threads) {
    if (!threads) {
        long processors = run->inputs.count > 1 ? sysconf(_SC_NPROCESSORS_ONLN) : 1;
        threads = processors > 1 ? (size_t)processors : 1;
    }
    run->reports = or_exit(calloc(run->inputs.count + 1, sizeof(held_report)));
    run_in_order(&(ordered_work){run->inputs.count, check_input, print_report, run}, threads);
    free(run->reports);
}

static const check_format *find_format(const char *name) {
    static const check_format *const others[] = {&json_format, &sarif_format, &github_format};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (strcmp(others[i]->name, name) == 0) return others[i];
    return &text_format;
}

static char *first_problem(const strings *values, char *(*problem_of)(const char *text)) {
    char *problem = NULL;
    for (size_t i = 0; i < values->count && !problem; i++) problem = problem_of(values->items[i]);
    return problem;
}

static char *flags_problem(const arguments *given, const settings *flags, int64_t *threads) {
    const char *jobs = option_value(given, OPTION_JOBS, NULL), *code = contradicted_code(flags);
    if (jobs && (!parse_integer(jobs, threads) || *threads < 1))
        return format_text("--jobs takes a number from 1 up, not '%s'", jobs);
    if (code) return format_text("'%s' is both allowed and denied", code);
    if (has_option(given, OPTION_CONFIG) && has_option(given, OPTION_NO_CONFIG))
        return format_text("--config and --no-config contradict each other");
    char *problem = first_problem(&flags->targets, target_problem);
    if (!problem) problem = first_problem(&flags->dynamic, dynamic_problem);
    if (!problem) problem = first_problem(&flags->allow, code_problem);
    return problem ? problem : first_problem(&flags->deny, code_problem);
}

static bool open_project(const arguments *given, project *opened) {
    if (has_option(given, OPTION_NO_CONFIG)) return true;
    if (has_option(given, OPTION_CONFIG))
        return read_project(opened, option_value(given, OPTION_CONFIG, NULL));
    char *path = find_project_file();
    bool understood = !path || read_project(opened, path);
    free(path);
    return understood;
}

/* A mistyped pattern would drop its requirements in silence. */
static bool every_rule_matched(const project *within) {
    bool all = true;
    for (size_t i = 0; i < within->rule_count; i++) {
        const path_rule *rule = &within->rules[i];
        if (!rule->matched)
            complain(stderr, "%s:%zu: '%s' matches no input", within->path, rule->line, rule->pattern);
        all &= rule->matched;
    }
    return all;
}

static bool list_inputs(const arguments *given, project *within, const settings *flags, input_list *inputs) {
    bool whole_project = !given->operands.count, listed = true;
    if (whole_project && !within->path) {
        usage_error(given->command, "check needs a file, a folder or a project file (fxport.yaml)");
        return false;
    }
    if (whole_project && !within->inputs.count) add_string(&within->inputs, within->folder);
    const strings *paths = whole_project ? &within->inputs : &given->operands;
    for (size_t i = 0; i < paths->count; i++) listed &= gather_inputs(inputs, paths->items[i], within, flags);
    if (inputs->count > 1 &&
        (has_string(&flags->ops, "-") || (flags->spec && strcmp(flags->spec, "-") == 0))) {
        usage_error(given->command, "standard input ('-') can be read only once, and so for only one input");
        return false;
    }
    return listed && (!whole_project || every_rule_matched(within));
}

static exit_code run_check(const arguments *given) {
    const settings flags = {.targets = given->values[OPTION_TARGETS],
                            .dynamic = given->values[OPTION_DYNAMIC],
                            .allow = given->values[OPTION_ALLOW],
                            .deny = given->values[OPTION_DENY],
                            .ops = given->values[OPTION_OPS],
                            .spec =
                                has_option(given, OPTION_SPEC) ? given->values[OPTION_SPEC].items[0] : NULL,
                            .strict = has_option(given, OPTION_STRICT) ? ON : UNSET,
                            .loads = has_option(given, OPTION_LOADS) ? ON : UNSET,
                            .assume_complete = has_option(given, OPTION_ASSUME_COMPLETE) ? ON : UNSET};
    int64_t threads = 0;
    char *problem = flags_problem(given, &flags, &threads);
    bool understood = !problem;
    if (problem) refuse(given, problem);

    check_run run = {.given = given, .format = find_format(option_value(given, OPTION_CHECK_FORMAT, "text"))};
    project within = {0};
    bool listed =
        understood && open_project(given, &within) && list_inputs(given, &within, &flags, &run.inputs);
    if (run.format->begin) run.format->begin();
    if (listed) check_inputs(&run, (size_t)threads);
    if (!listed) run.code = EXIT_TROUBLE;
    run.total.unchecked += !listed;
    if (run.format->end) run.format->end(&run.total, has_option(given, OPTION_QUIET));
    free_inputs(&run.inputs);
    free_project(&within);
    return run.code;
}

const command check_command = {
    .name = "check",
    .operands = "[INPUT|FOLDER]...",
    .summary = "Verify graphs, and say whether export would succeed",
    .details =
        TARGET_HELP "\nA folder is searched for .pt2 and .fx files, and .txt files that hold a graph.\n"
                    "With no INPUT, the nearest fxport.yaml says what to check.\n\n"
                    "Examples:\n"
                    "  fxport check model.pt2 --dynamic x:0\n"
                    "  fxport check models/ --target torch-2.6 --target torch --format github\n",
    .options = READS_GRAPH | TAKES(TARGETS) | TAKES(DYNAMIC) | TAKES(LOADS) | TAKES(ASSUME_COMPLETE) |
               TAKES(STRICT) | TAKES(ALLOW) | TAKES(DENY) | TAKES(CHECK_FORMAT) | TAKES(CONFIG) |
               TAKES(NO_CONFIG) | TAKES(JOBS),
    .most_operands = SIZE_MAX,
    .run = run_check,
};
