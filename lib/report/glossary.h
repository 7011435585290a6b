/* The named sizes that a report has shown, each after those that its definition needs. */
#ifndef FXP_REPORT_GLOSSARY_H
#define FXP_REPORT_GLOSSARY_H

#include "graph/graph.h"

typedef struct fxp_glossary {
    fxp_sym *sym;
    fxp_exprs names, leaves;
    fxp_map listed;
} fxp_glossary;

/* `size` may be NULL. */
void fxp_list_names_of_size(fxp_glossary *g, const fxp_expr *size);
void fxp_list_names_of_type(fxp_glossary *g, const fxp_type *type);

#endif
