#include <unistd.h>

#include "program.h"

static void pass_settings(fxp_check *check, const arguments *given) {
    static const struct {
        option_id option;
        const char *key;
    } settings[] = {{OPTION_CHECK_FORMAT, "format"},
                    {OPTION_TARGETS, "targets"},
                    {OPTION_BACKENDS, "backends"},
                    {OPTION_DYNAMIC, "dynamic"},
                    {OPTION_ALLOW, "allow"},
                    {OPTION_DENY, "deny"},
                    {OPTION_OPS, "ops"},
                    {OPTION_SPEC, "spec"},
                    {OPTION_GRAPH, "graph"},
                    {OPTION_STRICT, "strict"},
                    {OPTION_LOADS, "loads"},
                    {OPTION_ASSUME_COMPLETE, "assume_complete"}};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        const strings *values = &given->values[settings[i].option];
        for (size_t k = 0; k < values->count; k++)
            fxp_check_set(check, settings[i].key, *values->items[k] ? values->items[k] : "true");
    }
}

static fxp_status add_inputs(fxp_check *check, const arguments *given) {
    if (!has_option(given, OPTION_NO_CONFIG))
        fxp_check_read_project(check, option_value(given, OPTION_CONFIG, NULL));
    fxp_status status = given->operands.count ? FXP_OK : fxp_check_add(check, NULL);
    for (size_t i = 0; i < given->operands.count; i++)
        status = fxp_check_add(check, given->operands.items[i]);
    return status;
}

static exit_code run_check(const arguments *given) {
    const char *jobs = option_value(given, OPTION_JOBS, NULL);
    int64_t threads = jobs ? 0 : sysconf(_SC_NPROCESSORS_ONLN);
    fxp_check *check = or_exit(fxp_check_new(NULL));
    pass_settings(check, given);
    bool misused = false;
    if (jobs && (!parse_integer(jobs, &threads) || threads < 1))
        usage_error(given->command, "--jobs takes a number from 1 up, not '%s'", jobs);
    else if (has_option(given, OPTION_CONFIG) && has_option(given, OPTION_NO_CONFIG))
        usage_error(given->command, "--config and --no-config contradict each other");
    else
        misused = add_inputs(check, given) == FXP_MISUSE;

    fxp_status status = fxp_check_run(check, show_flags(given), threads > 1 ? (size_t)threads : 1,
                                      &(fxp_sink){write_at_once, stdout}, &(fxp_sink){write_at_once, stderr});
    for (size_t i = 0; fxp_check_failure(check, i); i++) {
        if (misused && !fxp_check_failure(check, i + 1))
            usage_error(given->command, "%s", fxp_check_failure(check, i));
        else
            complain("%s", fxp_check_failure(check, i));
    }
    fxp_check_free(check);
    return exit_code_of(status);
}

const command check_command = {
    .name = "check",
    .operands = "[INPUT|FOLDER]...",
    .summary = "Verify graphs, and say whether export would succeed",
    .details =
        TARGET_HELP "\nBACKEND is one of: aotinductor core-aten executorch onnx\nor a FILE.yaml that lists "
                    "the operators and dtypes of your own.\n"
                    "\nA folder is searched for .pt2 and .fx files, and .txt files that hold a graph.\n"
                    "With no INPUT, the nearest fxport.yaml says what to check.\n\n"
                    "Examples:\n"
                    "  fxport check model.pt2 --dynamic x:0\n"
                    "  fxport check model.pt2 --backend onnx --backend npu.yaml\n"
                    "  fxport check models/ --target torch-2.6 --target torch --format github\n",
    .options = READS_GRAPH | TAKES(TARGETS) | TAKES(BACKENDS) | TAKES(DYNAMIC) | TAKES(LOADS) |
               TAKES(ASSUME_COMPLETE) | TAKES(STRICT) | TAKES(ALLOW) | TAKES(DENY) | TAKES(CHECK_FORMAT) |
               TAKES(CONFIG) | TAKES(NO_CONFIG) | TAKES(JOBS),
    .most_operands = SIZE_MAX,
    .run = run_check,
};
