/* Judges one input by what is asked of it. */
#include "api/check.h"
#include "backend/backend.h"
#include "container/container.h"
#include "verify/verify.h"

typedef struct judge {
    fxp_context *ctx;
    fxp_program *program;
    const fxp_settings *wanted;
    fxp_verdict verdict;
} judge;

/* Whether the status is FXP_OK. One that is not the input's fault is why it could not be checked. */
static bool succeeds(judge *j, fxp_status status) {
    if (status > FXP_INVALID && !j->verdict.failure) j->verdict.failure = fxp_program_failure(j->program);
    return status == FXP_OK;
}

static void load(judge *j) {
    const fxp_strings *ops = &j->wanted->of[FXP_OPS];
    const char *spec = fxp_setting_value(j->wanted, FXP_SPEC);
    fxp_graph_choice *choice = &fxp_handle_of(j->program)->choice;
    choice->wanted = fxp_setting_value(j->wanted, FXP_GRAPH);
    choice->in_turn = true;
    if (choice->index && (fxp_has_string(ops, "-") || fxp_has_string(&j->wanted->of[FXP_SPEC], "-"))) {
        j->verdict.failure = "standard input ('-') can be read only once, and so for only one graph";
        return;
    }
    for (size_t i = 0; i < ops->count; i++)
        if (!succeeds(j, fxp_program_add_ops(j->program, &(fxp_file){.path = ops->items[i]}))) return;
    succeeds(j, fxp_program_load(j->program, &(fxp_file){.path = j->verdict.path},
                                 spec ? &(fxp_file){.path = spec} : NULL));
}

/* The value becomes one word for a POSIX shell. */
static void put_flag(fxp_buffer *out, const char *flag, const char *value) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=./:,@";
    const char *quote = *value && !value[strspn(value, plain)] ? "" : "'";
    fxp_putf(out, "%s %s%s", flag, quote, *value == '-' && value[1] ? "./" : "");
    for (; *value; value++) fxp_putf(out, *value == '\'' ? "'\\'%c" : "%c", *value);
    fxp_put(out, quote);
}

static const char *export_command_for(const judge *j, const char *target) {
    const char *path = j->verdict.path, *spec = fxp_setting_value(j->wanted, FXP_SPEC);
    const char *name = strcmp(path, "-") == 0 ? "model" : path;
    int stem = (int)(strlen(name) - (fxp_ends_with(name, ".pt2") ? strlen(".pt2") : 0));
    fxp_buffer line = {.ctx = j->ctx};
    put_flag(&line, "fxport export", path);
    if (j->verdict.graph) fxp_putf(&line, " --graph %zu", j->verdict.graph);
    if (spec) put_flag(&line, " --spec", spec);
    for (size_t i = 0; i < j->wanted->of[FXP_OPS].count; i++)
        put_flag(&line, " --ops", j->wanted->of[FXP_OPS].items[i]);
    if (fxp_is_set(j->wanted, FXP_ASSUME_COMPLETE)) fxp_put(&line, " --assume-complete");
    put_flag(&line, " --target", target);
    put_flag(&line, " -o", fxp_format(j->ctx, "%.*s.%s.pt2", stem, name, target));
    return line.bytes;
}

static fxp_status report_obstacle(fxp_program *program, const fxp_target_verdict *target) {
    FXP_RETURN_STATUS_OF(program, FXP_STAGE_SOUND,
                         fxp_error(program->ctx, FXP_UNSERIALIZABLE, FXP_NOWHERE,
                                   "the file does not load in %s as it stands: %s", target->name,
                                   target->obstacle)
                             ->help = fxp_format(program->ctx, "export it with --target %s", target->name));
}

static fxp_status find_needs(fxp_program *program, fxp_target_verdict *target) {
    FXP_RETURN_STATUS_OF(program, FXP_STAGE_FAULTY, target->needs = fxp_find_needs(program));
}

static void check_target(judge *j, fxp_target_verdict *target) {
    fxp_program *program = j->program;
    bool incomplete = false, must_load = fxp_is_set(j->wanted, FXP_LOADS);
    target->ok = target->exportable =
        succeeds(j, fxp_program_check_target(program, j->verdict.targets_chosen ? target->name : NULL));
    succeeds(j, fxp_program_is_incomplete_for(program, target->name, &incomplete));
    j->verdict.incomplete |= incomplete;
    if (strcmp(target->name, "fxport") != 0) succeeds(j, find_needs(program, target));
    bool asks_of_file = must_load || (j->verdict.targets_chosen && fxp_is_from_archive(program));
    if (j->verdict.failure || !asks_of_file || strcmp(target->name, "fxport") == 0) return;
    target->asked_to_load = succeeds(j, fxp_program_loads_in(program, target->name, &target->obstacle));
    if (target->ok && target->obstacle) target->remedy = export_command_for(j, target->name);
    if (must_load && target->obstacle) target->ok = succeeds(j, report_obstacle(program, target));
}

static fxp_status check_dynamic(fxp_program *program, fxp_dynamic_axis wanted) {
    FXP_RETURN_STATUS_OF(
        program, FXP_STAGE_SOUND,
        fxp_verify_dynamic(program, wanted.value, wanted.axis, wanted.has_range ? &wanted.range : NULL));
}

static void check_graph(judge *j) {
    fxp_verdict *verdict = &j->verdict;
    const fxp_strings *axes = &j->wanted->of[FXP_DYNAMIC];
    verdict->nodes = j->program->graph->nodes.count;
    if (fxp_is_set(j->wanted, FXP_ASSUME_COMPLETE)) succeeds(j, fxp_program_assume_complete(j->program));
    for (size_t i = 0; i < axes->count && !verdict->failure; i++)
        succeeds(j, check_dynamic(j->program, fxp_read_dynamic_axis(j->ctx, axes->items[i])));
    succeeds(j, fxp_program_audit(j->program));
    for (size_t i = 0; i < verdict->targets.count && !verdict->failure; i++)
        check_target(j, &verdict->targets.items[i]);
}

/* An error stands whatever is allowed, since export would still fail. Unsafe content is an exception,
 * because export can be told to keep it, and so is what only a backend lacks. */
static bool is_allowed(const fxp_diagnostic *found, const fxp_settings *wanted) {
    return fxp_has_string(&wanted->of[FXP_ALLOW], fxp_code_name(found->code)) &&
           (found->severity != FXP_ERROR || found->code == FXP_UNSAFE_CONTENT ||
            (found->code >= FXP_UNSUPPORTED_OP && found->code <= FXP_DROPPED_GUARD));
}

/* Returns the severity that it counts with, which is that of a note if it is allowed. */
static fxp_severity add_finding(judge *j, fxp_diagnostic found) {
    if (is_allowed(&found, j->wanted)) return FXP_NOTE;
    if (fxp_has_string(&j->wanted->of[FXP_DENY], fxp_code_name(found.code))) found.severity = FXP_ERROR;
    FXP_PUSH(j->ctx, j->verdict.findings, found);
    if (found.severity != FXP_NOTE)
        ++*(found.severity == FXP_ERROR ? &j->verdict.errors : &j->verdict.warnings);
    return found.severity;
}

static fxp_severity least_failing(const judge *j) {
    return fxp_is_set(j->wanted, FXP_STRICT) ? FXP_WARNING : FXP_ERROR;
}

/* Returns whether a finding fails the input for every target. */
static bool collect_findings(judge *j) {
    bool fails_everywhere = false;
    for (size_t i = 0; i < fxp_program_diagnostic_count(j->program); i++) {
        const fxp_diagnostic *found = fxp_program_diagnostic(j->program, i);
        bool of_one_target = found->severity == FXP_ERROR && found->code == FXP_UNSERIALIZABLE;
        fails_everywhere |= add_finding(j, *found) >= least_failing(j) && !of_one_target;
    }
    return fails_everywhere;
}

static fxp_status check_backend(fxp_program *program, fxp_backend_report *report) {
    FXP_RETURN_STATUS_OF(program, FXP_STAGE_FAULTY, fxp_check_backend(program, report));
}

/* What a backend lacks is no fault of the graph, and fails no target. Returns whether it fails the input. */
static bool judge_backend(judge *j, const char *name, bool graph_is_sound) {
    fxp_backend_report report = {.name = name};
    const bool checked = fxp_program_graph(j->program) && !j->verdict.failure &&
                         succeeds(j, check_backend(j->program, &report)) && !report.found.cut_short;
    fxp_backend_verdict verdict = {report.name,
                                   checked && graph_is_sound ? FXP_BACKEND_OK : FXP_BACKEND_UNKNOWN};
    fxp_severity worst = FXP_NOTE;
    for (size_t i = 0; i < report.found.diagnostics.count; i++) {
        const fxp_severity severity = add_finding(j, *report.found.diagnostics.items[i]);
        if (severity > worst) worst = severity;
    }
    if (worst != FXP_NOTE) verdict.outcome = worst == FXP_ERROR ? FXP_BACKEND_FAILED : FXP_BACKEND_UNKNOWN;
    FXP_PUSH(j->ctx, j->verdict.backends, verdict);
    return worst >= least_failing(j);
}

fxp_verdict fxp_judge(fxp_context *ctx, fxp_program *program, const fxp_check_input *input) {
    const fxp_strings *targets = &input->wanted.of[FXP_TARGETS];
    judge j = {ctx, program, &input->wanted, {.path = input->path, .targets_chosen = targets->count > 0}};
    fxp_verdict *verdict = &j.verdict;
    for (size_t i = 0; i < targets->count || !i; i++)
        FXP_PUSH(ctx, verdict->targets,
                 (fxp_target_verdict){.name = targets->count ? targets->items[i] : "torch"});

    if (!input->program) load(&j);
    const fxp_graph_choice *choice = &fxp_handle_of(program)->choice;
    if (choice->list && choice->list->count > 1 && !(choice->wanted && verdict->failure)) {
        verdict->graph = choice->index + 1;
        verdict->graph_name = fxp_graph_name(choice->list, choice->index);
    }
    if (fxp_program_graph(program) && !verdict->failure) check_graph(&j);
    verdict->inferred = program->inferred;
    verdict->trusted = program->trusted;

    bool fails_everywhere = collect_findings(&j) || verdict->failure, ok = !verdict->errors;
    for (size_t i = 0; i < verdict->targets.count; i++) {
        fxp_target_verdict *target = &verdict->targets.items[i];
        target->exportable &= !fails_everywhere;
        target->ok &= !fails_everywhere;
        ok &= target->ok;
    }
    const fxp_strings *backends = &input->wanted.of[FXP_BACKENDS];
    const bool is_sound = !verdict->errors;
    for (size_t i = 0; i < backends->count; i++) ok &= !judge_backend(&j, backends->items[i], is_sound);
    verdict->status = verdict->failure ? FXP_IO_ERROR : ok ? FXP_OK : FXP_INVALID;
    verdict->incomplete &= ok;
    return *verdict;
}
