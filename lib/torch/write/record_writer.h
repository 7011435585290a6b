/* The writing of PyTorch's JSON record, straight to a stream. */
#ifndef FXP_TORCH_WRITE_RECORD_WRITER_H
#define FXP_TORCH_WRITE_RECORD_WRITER_H

#include "encoding/json_write.h"
#include "torch/write/sizes.h"

enum { FXP_RECENT_COUNT = 251 };

typedef struct fxp_record_writer {
    fxp_context *ctx;
    fxp_program *program;
    const fxp_lowered *lowered;
    unsigned releases;   /* that must load it */
    fxp_release release; /* whose schema is written */
    fxp_size_writer sizes;
    fxp_module_call forward; /* the root's; it has no names if PyTorch is to make them up */
    bool takes_positions;    /* no note gave the call structure */
    const char *root_module; /* the module stack of the calls that have none, or NULL */

    /* The outer parts go through `json`. What comes once for each node is literal text, which is faster. */
    fxp_buffer out;
    fxp_json_writer json;
    const fxp_sink *sink;
    /* The text of what was written lately, since most notes and types repeat. */
    struct {
        fxp_note note;
        fxp_buffer text;
    } recent_notes[FXP_RECENT_COUNT];
    struct {
        const fxp_type *type;
        fxp_buffer text;
    } recent_types[FXP_RECENT_COUNT];
} fxp_record_writer;

/* program.c */
/* Lowers the program if `lowered` is NULL, and unwinds with FXP_INVALID if it does not fit. */
fxp_record_writer *fxp_new_record_writer(fxp_program *program, const fxp_target *target,
                                         const fxp_lowered *lowered);
/* Reports the same faults, but chooses no hints, and so cannot write. */
fxp_record_writer *fxp_new_sizeless_writer(fxp_program *program, const fxp_target *target,
                                           const fxp_lowered *lowered);
void fxp_write_torch_record(fxp_record_writer *w, const fxp_sink *sink);

/* call_structure.c */
/* Reports what the target cannot hold. */
void fxp_settle_call_structure(fxp_record_writer *w);
void fxp_put_module_calls(fxp_record_writer *w);
/* The releases that know PyTorch's own types in the tree, which may be NULL. */
unsigned fxp_pytree_releases(const fxp_pytree *tree);

/* guards_code.c */
void fxp_put_guards_code(fxp_record_writer *w);
/* Reports a guard that only guard code could check, if PyTorch would not run that code. `no_examples` says
 * why the archive gets no example inputs, and is NULL if it gets some. */
void fxp_refuse_idle_guards(const fxp_record_writer *w, const char *no_examples);

/* graphs.c */
void fxp_put_torch_graph(fxp_record_writer *w, const fxp_lowered_graph *graph);
/* Passes on what has been written, if that is much. */
void fxp_flush_record(fxp_record_writer *w);

/* types.c */
void fxp_put_type_tables(fxp_record_writer *w, const fxp_lowered_graph *graph);

/* metadata.c */
void fxp_find_root_module(fxp_record_writer *w);
void fxp_put_torch_metadata(fxp_record_writer *w, const fxp_notes *notes);
/* The releases whose loader can parse this entry of a node's metadata. */
unsigned fxp_note_releases(fxp_context *ctx, const fxp_note *note);

/* arguments.c */
void fxp_put_torch_arg(fxp_record_writer *w, const fxp_arg *arg, const fxp_param *param);
/* The Argument that refers to the step's value. */
void fxp_put_torch_value(fxp_record_writer *w, const fxp_step *step);
/* {"name": ...}, with the class of an object. */
void fxp_put_torch_name(fxp_record_writer *w, const fxp_step *step);
void fxp_put_torch_device(fxp_buffer *out, const char *device);
/* The target as PyTorch spells it, in quotes. The lowering has seen that it needs no escapes. */
void fxp_put_torch_target(fxp_buffer *out, const char *target);

#endif
