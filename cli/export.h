/* What `export` and `extract` share. */
#ifndef CLI_EXPORT_H
#define CLI_EXPORT_H

#include "program.h"

#define WRITES_ARCHIVE                                                                                       \
    (TAKES(OUTPUT) | TAKES(TARGET) | TAKES(WEIGHTS) | TAKES(DEVICE) | TAKES(STRIP) | TAKES(KEEP_UNSAFE) |    \
     TAKES(ASSUME_COMPLETE))

typedef fxp_status narrowing(fxp_program *program, const arguments *given);

/* Loads the operand and writes it as an archive. `narrow` may be NULL, and is called once it has its weights.
 */
exit_code export_operand(const arguments *given, narrowing *narrow);

#endif
