/* The values that a node is given: other nodes, literals, and lists of them. */
#ifndef FXP_TEXT_ARG_SYNTAX_H
#define FXP_TEXT_ARG_SYNTAX_H

#include "text/scanner.h"

/* What a word is when it is not a literal. */
typedef enum fxp_bare_words {
    FXP_WORDS_ARE_NAMES, /* as in Python */
    FXP_WORDS_ARE_TEXT,  /* as in node form, unless it names a node and so has lost its % */
    FXP_ANYTHING_IS_TEXT /* up to the next comma, where the operator may well take text */
} fxp_bare_words;

typedef struct fxp_arg_reader {
    fxp_scanner *sc;
    const fxp_graph *graph; /* where names are looked up */
    fxp_bare_words words;
    bool reads_bound;         /* the operator is <= */
    int levels;               /* of open lists */
    size_t undefined;         /* names that were not found */
    uint64_t dictionaries;    /* a bit for each of the first arguments that was written as one */
    FXP_VEC(fxp_arg) pending; /* the items of every list that is still open */
} fxp_arg_reader;

/* Reads a value onto `pending`. An undefined name is reported, and is no reason to return false. */
bool fxp_scan_arg(fxp_arg_reader *r);
/* Puts a string that ends at `stop` and has no quotes onto `pending`. */
bool fxp_scan_unquoted(fxp_arg_reader *r, const char *stop);
/* Removes the last `count` values from `pending`, and gives a copy of them. */
fxp_arg *fxp_take_args(fxp_arg_reader *r, size_t count);
/* Whether the span starts with a word that is a value: None, True, inf, torch.float32, device(...). */
bool fxp_starts_literal_word(const char *at, const char *end);

/* FXP_ARG_LAYOUT or FXP_ARG_MEMORY_FORMAT, if "torch." and this name is one; else FXP_ARG_NONE. */
fxp_arg_kind fxp_enumerator_kind(const char *at, const char *end);

/* A value as Python form and `return` write it: names have no %, unless they need one. */
void fxp_put_bare_arg(fxp_buffer *out, const fxp_arg *arg);
void fxp_put_bare_name(fxp_buffer *out, const char *name);

#endif
