/* A check: its settings and inputs are gathered, then judged side by side and reported in order. */
#include "api/check.h"

#include <errno.h>

#include "base/parallel.h"
#include "text/print/writing.h"

static fxp_status create(fxp_context *ctx, fxp_check **made) {
    fxp_status status;
    FXP_TRY(ctx, status,
            *made = fxp_copy(ctx, &(fxp_check){.ctx = ctx, .format = &fxp_text_format}, 1, sizeof **made));
    return status;
}

fxp_check *fxp_check_new(const fxp_allocator *allocator) {
    fxp_context *ctx = fxp_context_new(allocator);
    fxp_check *check = NULL;
    if (ctx && create(ctx, &check) == FXP_OK) return check;
    fxp_context_free(ctx);
    return NULL;
}

void fxp_check_free(fxp_check *check) {
    if (check) fxp_context_free(check->ctx);
}

const char *fxp_check_failure(const fxp_check *check, size_t index) {
    if (index < check->failures.count) return check->failures.items[index];
    return index == check->failures.count ? check->stopped_by : NULL;
}

/* The first failure stops the check. */
static fxp_status settle(fxp_check *check, fxp_status status) {
    if (status == FXP_OK || check->stopped_by) return check->status;
    check->stopped_by = status == FXP_NO_MEMORY ? "out of memory" : check->ctx->failure;
    return check->status = status;
}

#define RETURN_STATUS_OF(check, statement)                                                                   \
    do {                                                                                                     \
        fxp_status outcome = FXP_OK;                                                                         \
        if (!(check)->stopped_by) FXP_TRY((check)->ctx, outcome, statement);                                 \
        return settle(check, outcome);                                                                       \
    } while (0)

static void require_no_inputs(const fxp_check *check) {
    if (check->inputs.count) fxp_give_up(check->ctx, FXP_MISUSE, "settings come before the inputs");
}

static void set(fxp_check *check, const char *key, const char *value) {
    const fxp_verdict_format *formats[] = {&fxp_text_format, &fxp_json_format, &fxp_sarif_format,
                                           &fxp_github_format};
    require_no_inputs(check);
    for (size_t i = 0; strcmp(key, "format") == 0; i++) {
        if (i == FXP_COUNT(formats)) fxp_give_up(check->ctx, FXP_MISUSE, "there is no format '%s'", value);
        check->format = formats[i];
        if (strcmp(formats[i]->name, value) == 0) return;
    }
    fxp_setting setting = 0;
    while (strcmp(fxp_setting_name(setting), key) != 0)
        if (++setting == FXP_SETTING_COUNT)
            fxp_give_up(check->ctx, FXP_MISUSE, "there is no setting '%s'", key);
    fxp_add_setting(check->ctx, &check->flags, setting, value);
    fxp_refuse_contradiction(check->ctx, &check->flags);
}

fxp_status fxp_check_set(fxp_check *check, const char *key, const char *value) {
    RETURN_STATUS_OF(check, set(check, key, value));
}

static void read_project(fxp_check *check, const char *given) {
    require_no_inputs(check);
    const char *path = given ? given : fxp_find_project_file(check->ctx);
    check->project = (fxp_project){0};
    if (path) fxp_read_project(check->ctx, &check->project, path);
}

fxp_status fxp_check_read_project(fxp_check *check, const char *path) {
    RETURN_STATUS_OF(check, read_project(check, path));
}

static void add_project(fxp_check *check) {
    fxp_project *project = &check->project;
    if (!project->path)
        fxp_give_up(check->ctx, FXP_MISUSE, "check needs a file, a folder or a project file (fxport.yaml)");
    if (!project->inputs.count) fxp_gather_inputs(check, project->folder);
    for (size_t i = 0; i < project->inputs.count; i++) fxp_gather_inputs(check, project->inputs.items[i]);
    if (check->failures.count) return;
    /* A mistyped pattern would drop its requirements in silence. */
    for (size_t i = 0; i < project->rules.count; i++) {
        const fxp_path_rule *rule = &project->rules.items[i];
        if (!rule->matched)
            fxp_note_failure(check, fxp_format(check->ctx, "%s:%u: '%s' matches no input", project->path,
                                               rule->line, rule->pattern));
    }
}

static void add(fxp_check *check, const char *path) {
    if (path)
        fxp_gather_inputs(check, path);
    else
        add_project(check);
    if (check->inputs.count > 1 &&
        (fxp_has_string(&check->flags.of[FXP_OPS], "-") || fxp_has_string(&check->flags.of[FXP_SPEC], "-")))
        fxp_give_up(check->ctx, FXP_MISUSE,
                    "standard input ('-') can be read only once, and so for only one input");
}

fxp_status fxp_check_add(fxp_check *check, const char *path) { RETURN_STATUS_OF(check, add(check, path)); }

static void add_program(fxp_check *check, fxp_program *program) {
    if (!program->path) fxp_give_up(check->ctx, FXP_MISUSE, "no graph is loaded");
    for (size_t i = 0; i < check->inputs.count; i++)
        if (check->inputs.items[i].program == program) return;
    fxp_add_input(check, program->path, NULL)->program = program;
}

fxp_status fxp_check_add_program(fxp_check *check, fxp_program *program) {
    RETURN_STATUS_OF(check, add_program(check, program));
}

/* One input's report, held in a context of its own until those before it are written. */
typedef struct held_report {
    const fxp_check_input *input;
    const fxp_verdict_format *format;
    fxp_program *program;
    fxp_report_page page;
    bool text_too;
    bool whole; /* memory did not run out */
    fxp_tally tally;
} held_report;

typedef struct run {
    fxp_check *check;
    unsigned flags;
    size_t threads;
    const fxp_sink *out, *err;
    held_report *reports;
    fxp_tally total;
    bool wrote_any, short_of_memory;
    int write_error;
} run;

static fxp_report_page new_page(const run *r, fxp_context *ctx) {
    return (fxp_report_page){
        {.ctx = ctx}, {.ctx = ctx}, r->flags & FXP_SHOW_COLOR, r->flags & FXP_SHOW_QUIET};
}

static void report_graph(held_report *report, fxp_program *program) {
    fxp_buffer *err = &report->page.err;
    fxp_verdict verdict = fxp_judge(err->ctx, program, report->input);
    if (report->format->separator && report->page.out.length && verdict.findings.count)
        fxp_put(&report->page.out, report->format->separator);
    report->format->report(&verdict, &report->page);
    if (report->text_too && (report->format == &fxp_json_format || report->format == &fxp_sarif_format)) {
        fxp_report_page text = {{.ctx = err->ctx}, *err, report->page.color, report->page.quiet};
        fxp_text_format.report(&verdict, &text);
        *err = text.err;
        fxp_put_bytes(err, text.out.bytes, text.out.length);
    }
    if (verdict.failure) {
        const char *path = strstr(verdict.failure, verdict.path) ? "" : verdict.path;
        fxp_put_one_line(err,
                         fxp_format(err->ctx, "fxport: %s%s%s", path, *path ? ": " : "", verdict.failure));
        fxp_put_char(err, '\n');
    }
    report->tally.inputs++;
    report->tally.failed += verdict.status == FXP_INVALID;
    report->tally.unchecked += verdict.status > FXP_INVALID;
    report->tally.warnings += verdict.warnings;
}

static void free_program(void *state) { fxp_program_free(*(fxp_program **)state); }

/* The first graph's program has read the file, and lends it to the others. */
static void report_input(held_report *report) {
    fxp_context *ctx = report->page.out.ctx;
    const fxp_graph_choice *first = &fxp_handle_of(report->program)->choice;
    report_graph(report, report->program);
    for (size_t i = 1; !report->input->program && !first->wanted && first->list && i < first->list->count;
         i++) {
        fxp_program **next = FXP_NEW(ctx, fxp_program *);
        fxp_cleanup *cleanup = fxp_defer(ctx, free_program, (void *)next);
        *next = fxp_program_new(&ctx->allocator);
        if (!*next) fxp_unwind(ctx, FXP_NO_MEMORY);
        fxp_handle_of(*next)->choice = (fxp_graph_choice){.list = first->list, .index = i};
        report_graph(report, *next);
        fxp_finish(cleanup);
    }
    report->whole = true;
}

static fxp_status try_report(fxp_context *ctx, held_report *report) {
    fxp_status status;
    FXP_TRY(ctx, status, report_input(report));
    return status;
}

static void check_input(void *state, size_t index) {
    const run *r = state;
    const fxp_allocator *allocator = &r->check->ctx->allocator;
    const fxp_check_input *input = &r->check->inputs.items[index];
    fxp_context *ctx = fxp_context_new(allocator);
    held_report *report = &r->reports[index];
    *report = (held_report){
        input, r->check->format, input->program, new_page(r, ctx), r->flags & FXP_SHOW_TEXT_TOO, false, {0}};
    if (!input->program) report->program = fxp_program_new(allocator);
    if (ctx && report->program) try_report(ctx, report);
    if (!input->program) fxp_program_free(report->program);
}

/* Another thread may be the one that writes, and that cannot unwind. */
static void write_text(run *r, const fxp_sink *sink, const char *text) {
    if (text && *text && !r->write_error && !sink->write(sink->user, text, strlen(text)))
        r->write_error = errno ? errno : EIO;
}

static void write_report(void *state, size_t index) {
    run *r = state;
    const held_report *report = &r->reports[index];
    if (report->whole) {
        write_text(r, r->err, report->page.err.bytes);
        if (report->page.out.length && r->wrote_any) write_text(r, r->out, report->format->separator);
        r->wrote_any |= report->page.out.length > 0;
        write_text(r, r->out, report->page.out.bytes);
    }
    fxp_context_free(report->page.out.ctx);
    r->short_of_memory |= !report->whole;
    r->total.inputs += report->whole ? report->tally.inputs : 1;
    r->total.failed += report->whole ? report->tally.failed : 0;
    r->total.unchecked += report->whole ? report->tally.unchecked : 1;
    r->total.warnings += report->tally.warnings;
}

static void run_check(run *r) {
    fxp_check *check = r->check;
    fxp_context *ctx = check->ctx;
    size_t count = check->status == FXP_OK ? check->inputs.count : 0;
    fxp_report_page page = new_page(r, ctx);
    r->reports = FXP_NEW_ARRAY(ctx, held_report, count);
    if (check->format->begin) check->format->begin(&page);
    fxp_flush(&page.out, r->out);
    fxp_run_in_order(ctx, &(fxp_ordered_work){count, check_input, write_report, r}, r->threads);
    if (r->write_error)
        fxp_give_up(ctx, FXP_IO_ERROR, "cannot write the output: %s", strerror(r->write_error));
    if (check->format->end) check->format->end(&r->total, &page);
    fxp_flush(&page.out, r->out);
    if (r->short_of_memory) fxp_unwind(ctx, FXP_NO_MEMORY);
}

static fxp_status try_run(run *r) {
    fxp_status status;
    FXP_TRY(r->check->ctx, status, run_check(r));
    return settle(r->check, status);
}

fxp_status fxp_check_run(fxp_check *check, unsigned flags, size_t threads, const fxp_sink *out,
                         const fxp_sink *err) {
    run r = {.check = check, .flags = flags, .threads = threads, .out = out, .err = err};
    fxp_status status = try_run(&r);
    if (status != FXP_OK) return status;
    return !r.total.inputs     ? FXP_MISUSE
           : r.total.unchecked ? FXP_IO_ERROR
           : r.total.failed    ? FXP_INVALID
                               : FXP_OK;
}
