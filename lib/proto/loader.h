/* The state of reading proto/model.pb, and checked access to its tables. */
#ifndef FXP_PROTO_LOADER_H
#define FXP_PROTO_LOADER_H

#include "proto/wire.h"

typedef struct fxp_table_row {
    const void *value;
    uint32_t cost;  /* about how many bytes it takes to write it out */
    uint32_t depth; /* of a type */
} fxp_table_row;

typedef struct fxp_table {
    const char *what;
    fxp_table_row *rows;
    size_t count; /* that have been loaded, and so may be referred to */
} fxp_table;

typedef struct fxp_loader {
    fxp_context *ctx;
    fxp_program *program;
    const fxp_archive *archive;
    const Fxport__Program *record;
    fxp_table strings, exprs, types;
    fxp_map operators; /* each target as written -> its canonical name */
    /* A row can be referred to many times, so a short record can stand for more than anyone could print. */
    uint64_t expanded;

    /* What is being read, for messages: "node", 17. */
    const char *part;
    size_t row;
    size_t next_node, next_arg, next_real, next_note, claimed_args;
} fxp_loader;

_Noreturn void fxp_bad_record(const fxp_loader *loader, const char *format, ...) FXP_PRINTF(2, 3);
_Noreturn void fxp_record_past_limit(const fxp_loader *loader, const char *what, int limit);

void fxp_load_tables(fxp_loader *loader);
/* The row that a reference stands for, which must be there. */
const void *fxp_required_row(fxp_loader *loader, const fxp_table *table, int64_t reference);
/* The same, but 0 gives NULL. */
const void *fxp_optional_row(fxp_loader *loader, const fxp_table *table, int64_t reference);
const fxp_expr *fxp_required_symbol(fxp_loader *loader, int64_t reference);

void fxp_load_graphs(fxp_loader *loader);
/* These take the next rows of their tables. Arguments may refer to the nodes that `graph`, if any, has so
 * far. */
fxp_arg *fxp_load_args(fxp_loader *loader, const fxp_graph *graph, uint64_t count, int depth);
fxp_notes fxp_load_notes(fxp_loader *loader, size_t count);

#endif
