#include <string.h>

#include "explanations.h"
#include "program.h"

enum { PROSE_WIDTH = 78 };

static void put_paragraph(const char *text) {
    putchar('\n');
    for (size_t used = 0; *text; text += *text == ' ') {
        size_t length = strcspn(text, " ");
        bool wraps = used && used + 1 + length > PROSE_WIDTH;
        if (used) putchar(wraps ? '\n' : ' ');
        used = (used && !wraps ? used + 1 : 0) + length;
        fwrite(text, 1, length, stdout);
        text += length;
    }
    putchar('\n');
}

/* Fenced and not indented, so that it can be pasted into a shell. */
static void put_script(const char *script) { printf("\n```sh\n%s```\n", script); }

static exit_code run_explain(const arguments *given) {
    const char *code = given->operands.count ? given->operands.items[0] : NULL;
    char *problem = code ? code_problem(code) : NULL;
    if (problem) return refuse(given, problem);
    for (size_t i = 0; explanation_at(i); i++) {
        const explanation *shown = explanation_at(i);
        if (!code) printf("%-21s %s\n", shown->code, shown->summary);
        if (!code || strcmp(code, shown->code) != 0) continue;
        printf("%s: %s\n", shown->code, shown->summary);
        put_paragraph(shown->meaning);
        put_paragraph("Example:");
        put_script(shown->example);
        put_paragraph(shown->advice);
        put_script(shown->fix);
    }
    return EXIT_FINE;
}

const command explain_command = {
    .name = "explain",
    .operands = "[CODE]",
    .summary = "Explain a diagnostic, with an example and its fix",
    .details = "With no CODE, it lists them all.\n\n"
               "Examples:\n"
               "  fxport explain specialized-dim\n",
    .most_operands = 1,
    .run = run_explain,
};
