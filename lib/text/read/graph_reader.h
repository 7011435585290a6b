/* What the readers of the two text forms share. */
#ifndef FXP_TEXT_READ_GRAPH_READER_H
#define FXP_TEXT_READ_GRAPH_READER_H

#include "text/arg_syntax.h"
#include "text/read/dump.h"

/* How the name starts of an attribute that holds a delegate of ExecuTorch's. */
#define FXP_DELEGATE_PREFIX "lowered_module_"

typedef struct fxp_attribute {
    fxp_node *node; /* a get_attr */
    fxp_graph *graph;
} fxp_attribute;

typedef struct fxp_graph_reader {
    fxp_scanner sc;
    fxp_arg_reader args;
    const fxp_line *start; /* of the program */
    fxp_graph *graph;      /* whose statements are being read; NULL once it has returned */
    bool after_fault;      /* the last statement was given up part of the way */
    fxp_map types;         /* by the text of an annotation, so that each is parsed once */
    FXP_VEC(fxp_attribute) attributes;

    /* What Python form leaves to the spec. */
    bool shows_types; /* it is print(ep) or print_readable(), where an input without a type is a constant */
    bool has_signature, has_ranges;
    bool is_unlifted; /* its weights are attributes, so no signature is wanted */
    bool is_partial;  /* export stopped before its return */
    fxp_lines trailing_spec;
} fxp_graph_reader;

/* A node while its statement is read. */
typedef struct fxp_statement {
    fxp_node_kind kind;
    const char *name, *target;
    const fxp_type *annotation;
} fxp_statement;

/* Each reads from `start` to the end of the text. */
void fxp_read_node_form(fxp_graph_reader *r);
void fxp_read_python_form(fxp_graph_reader *r);

void fxp_begin_statement(fxp_graph_reader *r, const fxp_line *line);
/* Adds the node with the pending arguments. Unless `whole`, a fault was reported and the node is broken. */
fxp_node *fxp_end_statement(fxp_graph_reader *r, const fxp_statement *statement, bool whole);
/* Whether the line is the rest of a statement that was given up. */
bool fxp_continues_fault(const fxp_graph_reader *r, const fxp_line *line);

/* What follows a name's colon. `*type` stays NULL where that says nothing that fxport can use. */
bool fxp_scan_annotation(fxp_graph_reader *r, const fxp_type **type);
/* What follows the word `return`. It ends the graph. */
void fxp_read_return(fxp_graph_reader *r);
/* Reports a graph that is still open, and ends it. */
void fxp_end_graph(fxp_graph_reader *r);
/* Gives each get_attr its subgraph, or else makes it an input that takes the weight of that name. */
void fxp_link_attributes(fxp_graph_reader *r);

/* The arguments of a call in node form, from after the opening bracket. */
bool fxp_scan_node_args(fxp_graph_reader *r, const char *target);
/* One line of a `notes` section. */
void fxp_read_note_line(fxp_graph_reader *r, fxp_graph *graph);
/* A note may repeat one of this many first notes of another node. */
enum { FXP_REPEATABLE_NOTES = 64 };

/* `def forward(...):`, and the lines after it that flatten its arguments. False after a fault. */
bool fxp_read_python_inputs(fxp_graph_reader *r);
/* One statement of a Python graph, but for `return`. NULL if it defines no node. */
fxp_node *fxp_read_python_statement(fxp_graph_reader *r);
/* These read from after their headings, and leave the scanner on the last line that they use. */
void fxp_read_graph_signature(fxp_graph_reader *r);
void fxp_read_range_constraints(fxp_graph_reader *r);
void fxp_read_equality_constraints(fxp_graph_reader *r);
/* Gives the floats in annotations the digits that they have as arguments. */
void fxp_restore_float_digits(fxp_program *program);
/* Declares the inputs' symbols that have no listed range. */
void fxp_declare_input_symbols(fxp_program *program);

/* The kinds as PyTorch's signature names them: "USER_INPUT", "BUFFER_MUTATION". */
const char *fxp_torch_input_kind_word(fxp_input_kind kind);
const char *fxp_torch_output_kind_word(fxp_output_kind kind);

#endif
