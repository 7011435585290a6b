/* The YAML spec: dims, inputs, outputs and guards, laid over a graph that has been read. */
#ifndef FXP_TEXT_SPEC_SPEC_H
#define FXP_TEXT_SPEC_SPEC_H

#include "encoding/yaml_tree.h"
#include "text/scanner.h"

/* What is known after one or more specs. Starts zeroed, but for `program`. */
typedef struct fxp_spec_reader {
    fxp_program *program;
    fxp_context *scratch;    /* ends with the spec in hand */
    bool any;                /* a spec was given */
    bool unreadable;         /* and a fault hides what it says of inputs or dims */
    bool states_guards;      /* it lists the traced guards, or says what left them out */
    fxp_map gradient_stated; /* the placeholders whose entry has `requires_grad` */
    fxp_map listed;          /* the placeholders that have an entry */
} fxp_spec_reader;

/* Unless the spec `overrides`, a type must agree with the graph's own. */
void fxp_lay_spec(fxp_spec_reader *r, fxp_lines yaml, bool overrides);
void fxp_lay_inputs(fxp_spec_reader *r, const fxp_yaml *inputs, bool overrides);

/* Reports inputs that have no type. Where `constants_untyped`, one that no node uses is a constant. */
void fxp_check_inputs_typed(fxp_spec_reader *r, bool constants_untyped);
/* Reports the symbols of inputs and guards that are not dims. */
void fxp_check_dims_declared(fxp_spec_reader *r);
/* For Python form without its signature: warns if inputs are named as weights are. */
void fxp_check_signature_known(const fxp_spec_reader *r, fxp_place place);
/* Reports an empty range, and widens it. */
void fxp_check_dim_range(fxp_context *ctx, fxp_dim *dim);

bool fxp_is_spec_key(const char *at, const char *end);
/* A bound beyond 2**62 is none. */
fxp_range fxp_stated_range(fxp_range range);
/* A scanner over a scalar, whose faults are `bad-spec`. */
fxp_scanner fxp_scan_scalar(fxp_program *program, const fxp_yaml *scalar);

/* The search for a suggestion reads every name, so only the first faults of a run get one. */
static inline bool fxp_may_suggest(const fxp_context *ctx) { return ctx->error_count < 100; }

#endif
