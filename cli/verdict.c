#include "verdict.h"

#include <stdlib.h>
#include <string.h>

#include "escape.h"
#include "program.h"

/* Whether there is any point in going on. */
static bool record(verdict *judged, fxp_status status) {
    if (exit_code_of(status) == EXIT_TROUBLE && !judged->failure)
        judged->failure = fxp_program_failure(judged->program);
    return !judged->failure;
}

static void put_flag(FILE *stream, const char *flag, const char *value) {
    char *word = shell_word(value);
    fprintf(stream, "%s %s", flag, word);
    free(word);
}

static char *export_command_for(const char *path, const char *target, const settings *wanted) {
    int stem = (int)(strlen(path) - (has_suffix(path, ".pt2") ? strlen(".pt2") : 0));
    char *output = strcmp(path, "-") == 0 ? format_text("model.%s.pt2", target)
                                          : format_text("%.*s.%s.pt2", stem, path, target);
    text_stream line;
    FILE *stream = open_text(&line);
    put_flag(stream, "fxport export", path);
    if (wanted->spec) put_flag(stream, " --spec", wanted->spec);
    for (size_t i = 0; i < wanted->ops.count; i++) put_flag(stream, " --ops", wanted->ops.items[i]);
    if (wanted->assume_complete == ON) fputs(" --assume-complete", stream);
    put_flag(stream, " --target", target);
    put_flag(stream, " -o", output);
    free(output);
    return close_text(&line);
}

static void check_targets(verdict *judged, const settings *wanted) {
    bool asks_of_file = wanted->loads == ON ||
                        (judged->targets_chosen && has_suffix(fxp_program_kind(judged->program), "archive"));
    for (size_t i = 0; i < judged->target_count; i++) {
        target_verdict *target = &judged->targets[i];
        fxp_status status = fxp_program_check_target(judged->program, target->name);
        if (!record(judged, status)) return;
        target->ok = target->exportable = status == FXP_OK;
        bool incomplete = false;
        if (!record(judged, fxp_program_is_incomplete_for(judged->program, target->name, &incomplete)))
            return;
        judged->incomplete |= incomplete;
        if (!asks_of_file || strcmp(target->name, "fxport") == 0) continue;
        status = fxp_program_loads_in(judged->program, target->name, &target->obstacle);
        if (!record(judged, status)) return;
        target->asked_to_load = status == FXP_OK;
        if (target->ok && target->obstacle)
            target->remedy = export_command_for(judged->path, target->name, wanted);
        if (wanted->loads != ON) continue;
        status = fxp_program_check_loads(judged->program, target->name);
        if (!record(judged, status)) return;
        target->ok &= status == FXP_OK;
    }
}

static void check_dynamic_axes(verdict *judged, const strings *axes) {
    for (size_t i = 0; i < axes->count && !judged->failure; i++) {
        int64_t axis = 0;
        char *name = split_dynamic(axes->items[i], &axis);
        record(judged, fxp_program_check_dynamic(judged->program, name, axis));
        free(name);
    }
}

/* An error stands whatever is allowed, since export would still fail. Unsafe content is the exception,
 * because export can be told to keep it. */
static bool is_allowed(const finding *found, const settings *wanted) {
    const char *code = fxp_diagnostic_code(found->diagnostic);
    return has_string(&wanted->allow, code) &&
           (found->severity == FXP_WARNING || strcmp(code, "unsafe-content") == 0);
}

/* Returns whether a finding fails the input for every target. */
static bool collect_findings(verdict *judged, const settings *wanted) {
    size_t count = fxp_program_diagnostic_count(judged->program);
    bool fails_everywhere = false;
    judged->findings = or_exit(calloc(count + 1, sizeof(finding)));
    for (size_t i = 0; i < count; i++) {
        finding found = finding_of(fxp_program_diagnostic(judged->program, i), judged->path);
        const char *code = fxp_diagnostic_code(found.diagnostic);
        if (is_allowed(&found, wanted)) continue;
        bool of_one_target = found.severity == FXP_ERROR && strcmp(code, "unserializable") == 0;
        if (has_string(&wanted->deny, code)) found.severity = FXP_ERROR;
        judged->findings[judged->finding_count++] = found;
        ++*(found.severity == FXP_ERROR ? &judged->errors : &judged->warnings);
        fails_everywhere |= !of_one_target && (found.severity == FXP_ERROR || wanted->strict == ON);
    }
    return fails_everywhere;
}

verdict judge(const char *path, const settings *wanted) {
    verdict judged = {.path = path, .program = new_program(), .targets_chosen = wanted->targets.count > 0};
    judged.target_count = judged.targets_chosen ? wanted->targets.count : 1;
    judged.targets = or_exit(calloc(judged.target_count, sizeof(target_verdict)));
    for (size_t i = 0; i < judged.target_count; i++)
        judged.targets[i].name = judged.targets_chosen ? wanted->targets.items[i] : DEFAULT_TARGET;

    record(&judged, load_files(judged.program, path, wanted->spec, &wanted->ops));
    const fxp_graph *graph = fxp_program_graph(judged.program);
    if (graph && !judged.failure) {
        judged.nodes = fxp_graph_node_count(graph);
        if (wanted->assume_complete == ON) record(&judged, fxp_program_assume_complete(judged.program));
        check_dynamic_axes(&judged, &wanted->dynamic);
        if (record(&judged, fxp_program_audit(judged.program))) check_targets(&judged, wanted);
    }

    bool fails_everywhere = collect_findings(&judged, wanted) || judged.failure;
    for (size_t i = 0; i < judged.target_count; i++) {
        judged.targets[i].ok &= !fails_everywhere;
        judged.targets[i].exportable &= !fails_everywhere;
        if (!judged.targets[i].ok) judged.code = EXIT_FAULT;
    }
    if (judged.errors) judged.code = EXIT_FAULT;
    if (judged.failure) judged.code = EXIT_TROUBLE;
    judged.incomplete &= judged.code == EXIT_FINE;
    return judged;
}

void free_verdict(verdict *freed) {
    for (size_t i = 0; i < freed->target_count; i++) free(freed->targets[i].remedy);
    free(freed->targets);
    free(freed->findings);
    fxp_program_free(freed->program);
}

char *full_message(const finding *found) {
    const char *origin = fxp_diagnostic_origin(found->diagnostic),
               *help = fxp_diagnostic_help(found->diagnostic);
    const char *node = fxp_diagnostic_line(found->diagnostic) ? NULL : fxp_diagnostic_node(found->diagnostic);
    text_stream message;
    FILE *stream = open_text(&message);
    fputs(fxp_diagnostic_message(found->diagnostic), stream);
    if (node) fprintf(stream, "\nnode: %s", node);
    if (origin) fprintf(stream, "\nfrom: %s", origin);
    if (help) fprintf(stream, "\nhelp: %s", help);
    return close_text(&message);
}

unsigned character_column(const finding *found) {
    const char *line = fxp_diagnostic_quoted_line(found->diagnostic);
    unsigned column = fxp_diagnostic_column(found->diagnostic), characters = 1;
    if (!line || !column) return column;
    for (const char *end = line + strnlen(line, column - 1); line < end; characters++) next_character(&line);
    return characters;
}
