/* Rules write their messages over symbols and in fxport's spelling. This puts one into the author's terms. */
#include <string.h>

#include "base/characters.h"
#include "graph/dim_names.h"
#include "sym/size_syntax.h"

enum { MOST_NAMED = 16 };

typedef struct rewording {
    fxp_program *program;
    fxp_buffer out;
    bool in_python;
    int depth; /* of brackets */
    size_t count;
    struct {
        const fxp_expr *symbol;
        bool introduced;
    } named[MOST_NAMED];
} rewording;

/* Whether the symbol is yet to be shown beside its name; NULL past the limit. */
static bool *introduced(rewording *r, const fxp_expr *symbol) {
    size_t i = 0;
    while (i < r->count && r->named[i].symbol != symbol) i++;
    if (i == MOST_NAMED) return NULL;
    if (i == r->count) r->named[r->count++].symbol = symbol;
    return &r->named[i].introduced;
}

static const char *name_in_call(void *state, const fxp_expr *symbol) {
    rewording *r = state;
    const char *name = fxp_dim_name(r->program, symbol);
    if (name != symbol->name) introduced(r, symbol);
    return name;
}

/* The end of the call that starts at `at`, once it has been put in Python; NULL if there is none. */
static const char *put_call(rewording *r, const char *at, size_t length) {
    if (!r->in_python || at[length] != '(' ||
        !fxp_is_listed(at, length, "Min Max Abs trunc floor ceil sqrt BitAnd BitOr BitXor Piecewise"))
        return NULL;
    const char *end = at + length + 1;
    for (int depth = 1; *end && depth; end++) depth += (*end == '(') - (*end == ')');
    fxp_size_reader reader = {.sym = r->program->sym,
                              .in = fxp_cursor_over(fxp_intern(r->out.ctx, at, (size_t)(end - at)))};
    const fxp_expr *e = fxp_read_size(&reader);
    if (!e || *reader.in.at) return NULL;
    const bool bare = e->kind == FXP_EXPR_CHOICE || e->kind == FXP_EXPR_MIN || e->kind == FXP_EXPR_MAX ||
                      e->kind == FXP_EXPR_ABS || (e->kind >= FXP_EXPR_TRUNC && e->kind <= FXP_EXPR_ROUND) ||
                      e->kind == FXP_EXPR_SQRT;
    fxp_put(&r->out, bare ? "" : "(");
    fxp_put_python_expr(&r->out, e, &(fxp_python_names){name_in_call, r, false});
    fxp_put(&r->out, bare ? "" : ")");
    return end;
}

/* The symbol follows its name where that does not break up arithmetic. */
static void put_word(rewording *r, const char *at, size_t length, char before) {
    const char *word = fxp_intern(r->out.ctx, at, length), *after = at + length;
    const bool is_dim = fxp_is_generated_name(word) && !strchr(".%'", before);
    const fxp_expr *symbol = is_dim ? fxp_symbol(r->program->sym, word) : NULL;
    const char *name = symbol ? fxp_dim_name(r->program, symbol) : word;
    fxp_put(&r->out, name);
    bool *shown = name != word ? introduced(r, symbol) : NULL;
    if (!shown || *shown || r->depth || before != ' ' || !strchr(" ,;", *after) ||
        fxp_starts_with(after, " %"))
        return;
    fxp_putf(&r->out, " (%s)", word);
    *shown = true;
}

const char *fxp_reword(fxp_program *program, const char *message, bool in_python) {
    rewording r = {program, {.ctx = program->ctx}, in_python, .count = 0};
    for (const char *at = message; *at;) {
        size_t length = 0;
        while (fxp_continues_name(at[length])) length++;
        const char *end = length ? put_call(&r, at, length) : NULL;
        r.depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        if (!length)
            fxp_put_char(&r.out, *at++);
        else if (!end)
            put_word(&r, at, length, at == message ? ' ' : at[-1]);
        at = end ? end : at + length;
    }
    bool any = false;
    for (size_t i = 0; i < r.count; i++) {
        if (r.named[i].introduced) continue;
        fxp_putf(&r.out, "%s%s is %s", any ? ", " : " (", r.named[i].symbol->name,
                 fxp_dim_name(program, r.named[i].symbol));
        any = true;
    }
    fxp_put(&r.out, any ? ")" : "");
    if (strcmp(fxp_buffer_text(&r.out), message) != 0) return fxp_buffer_text(&r.out);
    fxp_discard(program->ctx, r.out.bytes, r.out.capacity);
    return message;
}
