#include "export.h"

#include <unistd.h>

enum { MEBIBYTE = 1 << 20, SMALLEST_SHOWN = 16 * MEBIBYTE };

typedef struct progress_line {
    int percent; /* the last one shown, or -1 */
} progress_line;

static void show_progress(void *user, uint64_t done, uint64_t total) {
    progress_line *line = user;
    if (total < SMALLEST_SHOWN) return;
    int percent = (int)(100.0 * (double)done / (double)total);
    if (percent == line->percent) return;
    line->percent = percent;
    fprintf(stderr, "\rwriting weights: %3d%% (%llu of %llu MiB)", percent,
            (unsigned long long)(done / MEBIBYTE), (unsigned long long)(total / MEBIBYTE));
    fflush(stderr);
}

static fxp_status prepare(fxp_program *program, const arguments *given, narrowing *narrow) {
    const char *weights = option_value(given, OPTION_WEIGHTS, NULL);
    const char *device = option_value(given, OPTION_DEVICE, NULL);
    fxp_status status = FXP_OK;
    if (weights) status = fxp_program_attach_weights(program, &(fxp_file){.path = weights});
    if (status == FXP_OK && narrow) status = narrow(program, given);
    if (status == FXP_OK && device) status = fxp_program_move_to(program, device);
    if (status == FXP_OK && has_option(given, OPTION_STRIP)) status = fxp_program_strip(program);
    if (status == FXP_OK && has_option(given, OPTION_PLAIN_OUTPUTS))
        status = fxp_program_make_outputs_plain(program);
    return status;
}

/* A NULL path is standard output. */
static fxp_status write_archive(fxp_program *program, const arguments *given, const char *target,
                                const char *path) {
    unsigned flags = has_option(given, OPTION_KEEP_UNSAFE) ? FXP_EXPORT_KEEP_UNSAFE : 0;
    progress_line line = {-1};
    if (isatty(STDERR_FILENO) && !has_option(given, OPTION_QUIET))
        fxp_program_on_progress(program, show_progress, &line);
    fxp_status status = path ? fxp_program_export_file(program, target, flags, path)
                             : fxp_program_export(program, target, flags, &standard_output);
    fxp_program_on_progress(program, NULL, NULL);
    if (line.percent >= 0) fputs("\r\033[K", stderr);
    fflush(stderr);
    return status;
}

exit_code export_operand(const arguments *given, narrowing *narrow) {
    const char *path = output_path(given), *target = option_value(given, OPTION_TARGET, "torch");
    if (!path && isatty(STDOUT_FILENO))
        return usage_error(given->command, "an archive is not for a terminal; name a file with -o model.pt2");

    fxp_program *program = new_program();
    if (fxp_program_check_target(program, target) != FXP_OK) return refuse(program, given);
    if (!narrow) fxp_program_choose_graph(program, NULL); /* all of a package, unless --graph picks one */
    fxp_status status = load_operand(program, given, 0);
    if (status == FXP_INVALID && !narrow)
        fxp_program_check_target(program, target); /* so that one run shows every fault */
    if (status == FXP_OK) status = prepare(program, given, narrow);
    if (status == FXP_OK) status = write_archive(program, given, target, path);
    return conclude(program, show_flags(given), status);
}

static exit_code run_export(const arguments *given) { return export_operand(given, NULL); }

const command export_command = {
    .name = "export",
    .operands = "INPUT",
    .summary = "Verify a graph and write it as an archive",
    .details = TARGET_HELP "\nAn existing file is replaced only once the new one is whole.\n\n"
                           "Examples:\n"
                           "  fxport export model.txt --weights model.safetensors -o model.pt2\n"
                           "  fxport export model.pt2 --target torch-2.4 --strip -o old.pt2\n",
    .options = READS_GRAPH | WRITES_ARCHIVE | TAKES(PLAIN_OUTPUTS),
    .least_operands = 1,
    .most_operands = 1,
    .run = run_export,
};
