/* Layouts and memory formats: their names, and their numbers in PyTorch's record. */
#ifndef FXP_GRAPH_ENUMERATORS_H
#define FXP_GRAPH_ENUMERATORS_H

#include "graph/graph.h"

typedef struct fxp_enumerator {
    char name[20];
    fxp_arg_kind kind;
    int number;
} fxp_enumerator;

enum { FXP_ENUMERATOR_COUNT = 12, FXP_STRIDED = 7 };
extern const fxp_enumerator fxp_enumerators[FXP_ENUMERATOR_COUNT];

/* 0, and NULL, for one that the record does not have. */
int fxp_enumerator_number(fxp_arg_kind kind, const char *name);
const char *fxp_enumerator_name(fxp_arg_kind kind, int64_t number);

#endif
