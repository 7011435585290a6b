/* The example inputs that an archive for PyTorch gets. */
#ifndef FXP_TORCH_WRITE_EXAMPLE_INPUTS_H
#define FXP_TORCH_WRITE_EXAMPLE_INPUTS_H

#include "torch/write/pickler.h"
#include "torch/write/record_writer.h"
#include "weights/weights.h"

/* With neither kind, their entry is empty. */
typedef struct fxp_examples {
    fxp_zip_entry *own;
    fxp_pickler *zeros;   /* of the hinted sizes, which AOTInductor needs; they take one element each */
    const char *why_none; /* NULL if there are some */
    const char *loss;     /* what becomes of the archive's own, and why, if they cannot stay */
} fxp_examples;

fxp_examples fxp_choose_examples(const fxp_record_writer *w, bool strip);
void fxp_write_examples(const fxp_examples *examples, fxp_zip_writer *writer, const char *name);
/* The releases that can unpickle the archive's own. */
unsigned fxp_example_releases(fxp_archive *archive);

#endif
