/* The cost of a program, and what fits in so much memory. */
#include "report/cost/cost.h"

#include <strings.h>

#include "api/entry.h"
#include "base/characters.h"
#include "text/print/writing.h"

static double bytes_per(const char *unit) {
    static const char prefixes[] = "kmgtp";
    if (!*unit || strcmp(unit, "B") == 0) return 1;
    const bool binary = strcasecmp(unit + 1, "iB") == 0 || strcasecmp(unit + 1, "i") == 0;
    double bytes = 1;
    for (const char *prefix = prefixes; *prefix && (binary || strcasecmp(unit + 1, "B") == 0); prefix++) {
        bytes *= binary ? 1024 : 1000;
        if (strncasecmp(unit, prefix, 1) == 0) return bytes;
    }
    return 0;
}

/* memory = number unit? */
static int64_t parse_memory(fxp_context *ctx, const char *text) {
    const char *unit = text;
    const double number =
        fxp_is_digit(*text) && !fxp_starts_with(text, "0x") ? fxp_parse_double(text, &unit) : 0;
    const double bytes = number * bytes_per(unit + strspn(unit, " "));
    if (bytes < 1 || bytes >= 0x1p63)
        fxp_give_up(
            ctx, FXP_MISUSE,
            "'%s' is no amount of memory; write bytes, or a number and a unit as in 24GiB, 1.5GB or 512MiB",
            text);
    return (int64_t)bytes;
}

static void write_cost(fxp_program *program, const fxp_dim_size *dims, size_t count, const char *memory,
                       const char *solve, fxp_report_format format, const fxp_sink *sink) {
    fxp_context *ctx = program->ctx;
    if (solve && !memory)
        fxp_give_up(ctx, FXP_MISUSE, "to solve for '%s', say how much memory there is with --fit", solve);
    const fxp_fit fit = memory ? fxp_find_fit(program, dims, count, solve, parse_memory(ctx, memory))
                               : (fxp_fit){.fits = true, .cost = fxp_find_cost(program, dims, count)};
    (format == FXP_REPORT_JSON ? fxp_write_cost_json : fxp_write_cost_text)(fit.cost, memory ? &fit : NULL,
                                                                            fxp_visible_sink(ctx, sink));
    if (!fit.fits)
        fxp_error(ctx, FXP_CONSTRAINT_VIOLATION, FXP_NOWHERE, "weights, inputs and peak take more than %s%s",
                  memory, fit.solved ? ", even at the least size" : "");
}

fxp_status fxp_program_cost(fxp_program *program, const fxp_dim_size *dims, size_t count, const char *fit,
                            const char *solve, fxp_report_format format, const fxp_sink *sink) {
    FXP_RETURN_STATUS_OF(program, FXP_STAGE_SOUND,
                         write_cost(program, dims, count, fit, solve, format, sink));
}
