/* What `explain` prints. */
#include "report/explanations.h"

enum { PROSE_WIDTH = 78 };

static void put_paragraph(fxp_buffer *out, const char *text) {
    fxp_put_char(out, '\n');
    for (size_t used = 0; *text; text += *text == ' ') {
        size_t length = strcspn(text, " ");
        bool wraps = used && used + 1 + length > PROSE_WIDTH;
        if (used) fxp_put_char(out, wraps ? '\n' : ' ');
        used = (used && !wraps ? used + 1 : 0) + length;
        fxp_put_bytes(out, text, length);
        text += length;
    }
    fxp_put_char(out, '\n');
}

/* Fenced and not indented, so that it can be pasted into a shell. */
static void put_script(fxp_buffer *out, const char *script) { fxp_putf(out, "\n```sh\n%s```\n", script); }

const fxp_explanation *fxp_find_explanation(fxp_context *ctx, const char *code) {
    fxp_suggestion nearest = {.wanted = code};
    for (size_t i = 0; fxp_explanation_at(i); i++) {
        if (strcmp(fxp_explanation_at(i)->code, code) == 0) return fxp_explanation_at(i);
        fxp_consider(&nearest, fxp_explanation_at(i)->code);
    }
    if (nearest.best)
        fxp_give_up(ctx, FXP_MISUSE, "there is no code '%s'; did you mean '%s'?", code, nearest.best);
    fxp_give_up(ctx, FXP_MISUSE, "there is no code '%s'; 'fxport explain' lists them", code);
}

void fxp_write_explanation(fxp_context *ctx, const char *code, const fxp_sink *sink) {
    fxp_buffer out = {.ctx = ctx};
    for (size_t i = 0; !code && fxp_explanation_at(i); i++)
        fxp_putf(&out, "%-21s %s\n", fxp_explanation_at(i)->code, fxp_explanation_at(i)->summary);
    if (code) {
        const fxp_explanation *shown = fxp_find_explanation(ctx, code);
        fxp_putf(&out, "%s: %s\n", shown->code, shown->summary);
        put_paragraph(&out, shown->meaning);
        put_paragraph(&out, "Example:");
        put_script(&out, shown->example);
        put_paragraph(&out, shown->advice);
        put_script(&out, shown->fix);
    }
    fxp_flush(&out, sink);
}
