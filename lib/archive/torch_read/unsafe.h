/* The part of the safety audit that needs only a program, however it was read. */
#ifndef FXP_ARCHIVE_TORCH_READ_UNSAFE_H
#define FXP_ARCHIVE_TORCH_READ_UNSAFE_H

#include "graph/program.h"

/* Takes the rest of a sentence about the program: "has the guard ..., which ...". */
typedef void fxp_unsafe_observer(void *state, const char *what);

/* Finds the names, targets, guards and call structure that would run as code once PyTorch had the program.
 * PyTorch checks constant inputs with generated code only if the archive has example inputs. */
void fxp_find_unsafe_text(fxp_program *program, bool has_examples, fxp_unsafe_observer *observe, void *state);

#endif
