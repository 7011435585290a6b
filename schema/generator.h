/* What the programs that compile schema/ to C share. A fault ends the program with its place. */
#ifndef FXP_SCHEMA_GENERATOR_H
#define FXP_SCHEMA_GENERATOR_H

#include "base/text.h"
#include "encoding/yaml_tree.h"

/* Calls `generate` with the documents that the arguments name, and gives the exit code. */
int run_generator(int argc, char **argv,
                  void (*generate)(fxp_context *ctx, const fxp_yaml **files, size_t count));

/* Gives the node back. */
const fxp_yaml *expect(fxp_context *ctx, const fxp_yaml *node, fxp_yaml_kind kind);
const char *scalar(fxp_context *ctx, const fxp_yaml *node);
/* The mask of a set of releases such as "2.4 2.8+". `names` has all releases, oldest first, and ends in NULL.
 */
unsigned release_set(fxp_context *ctx, const fxp_yaml *set, const char *const *names);

#endif
