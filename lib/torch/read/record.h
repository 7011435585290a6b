/* PyTorch's record as it was read, with values still referred to by name. JSON keys may come in any order,
 * and types and the signature follow the nodes, so the program is built from this in a second step. */
#ifndef FXP_TORCH_READ_RECORD_H
#define FXP_TORCH_READ_RECORD_H

#include "encoding/json_memo.h"
#include "encoding/json_tree.h"
#include "registry/registry.h"
#include "torch/read/size_table.h"

typedef struct fxp_torch_graph fxp_torch_graph;

typedef enum fxp_torch_arg_form {
    FXP_TORCH_LITERAL,
    FXP_TORCH_VALUE,    /* name, and `class_name` if it is an object */
    FXP_TORCH_SUBGRAPH, /* name */
    FXP_TORCH_LIST,
    FXP_TORCH_DICTIONARY /* items with keys */
} fxp_torch_arg_form;

/* The numbers are PyTorch's. Releases before 2.7 do not say. */
typedef enum fxp_passing { FXP_PASSING_UNSAID, FXP_PASSED_BY_POSITION, FXP_PASSED_BY_KEYWORD } fxp_passing;

typedef struct fxp_torch_arg fxp_torch_arg;

typedef struct fxp_torch_args {
    fxp_torch_arg *items;
    size_t count;
} fxp_torch_args;

struct fxp_torch_arg {
    fxp_torch_arg_form form;
    fxp_passing passing;
    const char *member; /* of the Argument union, as "as_tensor"; NULL for an item of a list */
    const char *key;    /* the name of a node's input, which may be empty, or a dictionary's key */
    union {
        fxp_arg literal;
        struct {
            const char *name, *class_name;
        };
        fxp_torch_args list;
    };
};

typedef struct fxp_torch_node {
    const char *target; /* as written */
    const char *name;   /* NULL in older records */
    fxp_torch_args inputs, outputs;
    fxp_notes metadata;
    bool returns_tuple, returns_single; /* what the record says of a higher-order call's one output */
} fxp_torch_node;

struct fxp_torch_graph {
    fxp_torch_args inputs, outputs;
    FXP_VEC(fxp_torch_node) nodes;
    fxp_map types;     /* name -> type, or NULL for one that could not be read */
    fxp_map layouts;   /* name -> layout, of tensors that are not strided */
    fxp_map subgraphs; /* name -> graph. As in PyTorch, the last of a name counts. */
    fxp_map used;      /* the names in use that look like those of unused results */
    bool returns_single;
    int depth;
};

typedef struct fxp_torch_spec {
    int kind;           /* an fxp_input_kind or an fxp_output_kind */
    const char *name;   /* of the value; NULL for a literal without one */
    const char *target; /* may be NULL */
    bool persistent;
} fxp_torch_spec;

typedef struct fxp_torch_record {
    fxp_json_reader json;
    fxp_size_table sizes;
    FXP_VEC(fxp_torch_arg) arg_stack; /* the items of the lists being read */
    FXP_VEC(fxp_note) note_stack;
    fxp_map targets; /* as written -> canonical */
    fxp_json_memo traces, module_stacks, tensors;
    size_t node_count;
    int nesting;      /* of dictionaries */
    bool reads_bound; /* the operator is <= */

    fxp_torch_graph graph;
    FXP_VEC(fxp_torch_spec) input_specs, output_specs;
    FXP_VEC(fxp_torch_range) ranges;
    const fxp_tree *guards_code;
    const char *torch_version;
    bool has_version;
    int64_t major, minor;

    /* What tells which releases can load it, and the program does not show. */
    const char *newest_field;
    unsigned newest_field_releases;
    FXP_VEC(const char *) tensor_sizes; /* each expression in a tensor's sizes or strides, as written */
    fxp_map listed_sizes;
    bool has_dtype[FXP_DTYPE_COUNT];
} fxp_torch_record;

/* A loader without FXP_HAS_UNKNOWN_FIELDS fails on a field that it does not know. */
static inline void fxp_note_field(fxp_torch_record *record, const char *key, unsigned releases) {
    if (record->newest_field && !(record->newest_field_releases & ~releases)) return;
    record->newest_field = key;
    record->newest_field_releases = releases;
}

/* record_graph.c */
void fxp_read_torch_graph(fxp_torch_record *record, fxp_torch_graph *graph);
fxp_torch_arg fxp_read_torch_arg(fxp_torch_record *record, fxp_torch_graph *graph);
/* {"name": string}, or {"name": string, "class_fqn": string} */
fxp_torch_arg fxp_read_torch_name(fxp_json_reader *json);
/* Notes a name as unsafe unless it is one in Python. `what` is "a value" or the like. */
void fxp_audit_torch_name(const fxp_torch_record *record, const char *what, const char *name);
/* Whether PyTorch made the name up for a result that nothing takes: max_1_unused_0. */
bool fxp_looks_unused(const char *name);

/* record.c: reads the entry, of a supported schema, and puts what has no other place in the program's notes.
 */
fxp_torch_record *fxp_read_torch_json(fxp_program *program, fxp_archive *archive, fxp_zip_entry *entry);

/* build_graph.c */
void fxp_build_torch_graph(fxp_torch_record *record);

/* guard_code.c: adds the guards of guards_code, once the inputs are known. */
void fxp_read_guards_code(fxp_program *program, const fxp_tree *guards_code);
/* Tracing forward(**options) gives L['options']['x'], which fails in the loaded module. This gives L['x'],
 * interned. `names` are those of forward's parameters. */
const char *fxp_guard_code_for_loader(fxp_context *ctx, const fxp_parameter_names *names, const char *code);
/* The first guard that fxport cannot parse and that the guard code of `holder`, which may be NULL, lacks. */
const fxp_guard *fxp_guard_without_code(const fxp_program *program, const fxp_program *holder);

/* unsafe_archive.c: notes what fxp_find_unsafe_text finds, as content of that entry. */
void fxp_audit_torch_program(fxp_program *program, fxp_archive *archive, const fxp_zip_entry *entry);

#endif
