/* The graphs of one input: those of a log, or the programs of a package. */
#ifndef FXP_API_GRAPHS_H
#define FXP_API_GRAPHS_H

#include "container/container.h"
#include "text/text_forms.h"

/* Programs of other contexts may be loaded from it, one at a time, while its own lives. */
typedef struct fxp_graph_list {
    const fxp_input *input;
    size_t count;
    const fxp_dumps *dumps; /* of a text */
    fxp_zip *zip;           /* of an archive, with the next */
    fxp_program_names programs;
} fxp_graph_list;

/* Which of them a program is to be. */
typedef struct fxp_graph_choice {
    const char *wanted;         /* a number or a name; NULL if none was given */
    bool whole_package;         /* without `wanted`, all the programs of a package */
    bool in_turn;               /* without `wanted`, the one at `index`: each is judged by itself */
    const fxp_graph_list *list; /* set by loading, unless it is lent */
    size_t index;
} fxp_graph_choice;

const fxp_graph_list *fxp_list_graphs(fxp_context *ctx, const fxp_input *input);
/* NULL if it has none. */
const char *fxp_graph_name(const fxp_graph_list *list, size_t index);
/* Sets `index`. A choice that is needed and missing, or that fits none, is FXP_MISUSE and lists them. */
void fxp_settle_choice(fxp_context *ctx, fxp_graph_choice *choice);

#endif
