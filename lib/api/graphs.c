#include "api/graphs.h"

#include <strings.h>

const fxp_graph_list *fxp_list_graphs(fxp_context *ctx, const fxp_input *input) {
    fxp_graph_list *list = FXP_NEW(ctx, fxp_graph_list);
    const fxp_file_kind kind = fxp_kind_of_file(ctx, input);
    list->input = input;
    if (kind == FXP_FILE_TEXT) {
        list->dumps = fxp_find_programs(ctx, fxp_read_source(ctx, input));
        list->count = list->dumps->sites.count;
        return list;
    }
    if (kind != FXP_FILE_ZIP) fxp_refuse_file(ctx, input, kind, FXP_BAD_ARCHIVE);
    list->zip = fxp_open_zip(ctx, input);
    list->programs = fxp_list_programs(list->zip);
    list->count = list->programs.count ? list->programs.count : 1;
    return list;
}

const char *fxp_graph_name(const fxp_graph_list *list, size_t index) {
    if (list->dumps) return list->dumps->sites.items[index].title;
    return list->programs.count ? list->programs.items[index] : NULL;
}

static const char *choices_of(fxp_context *ctx, const fxp_graph_list *list) {
    enum { MOST_SHOWN = 40 };
    fxp_buffer out = {.ctx = ctx};
    for (size_t i = 0; i < list->count && i < MOST_SHOWN; i++) {
        fxp_putf(&out, "%s%zu", i ? ", " : "", i + 1);
        if (fxp_graph_name(list, i)) fxp_putf(&out, " '%s'", fxp_graph_name(list, i));
        if (list->dumps) fxp_putf(&out, " (line %u)", list->dumps->sites.items[i].start.line->number);
    }
    if (list->count > MOST_SHOWN) fxp_putf(&out, ", and so on to %zu; `fxport check` shows all", list->count);
    return fxp_buffer_text(&out);
}

typedef enum likeness { SAME_NAME, SAME_NUMBER, START_OF_NAME, LIKENESS_COUNT } likeness;

static bool is_meant(fxp_context *ctx, const fxp_graph_choice *choice, size_t index, likeness by) {
    const char *name =
        by == SAME_NUMBER ? fxp_format(ctx, "%zu", index + 1) : fxp_graph_name(choice->list, index);
    if (!name) return false;
    if (by != START_OF_NAME) return strcmp(name, choice->wanted) == 0;
    return choice->list->dumps && strncasecmp(name, choice->wanted, strlen(choice->wanted)) == 0;
}

void fxp_settle_choice(fxp_context *ctx, fxp_graph_choice *choice) {
    const fxp_graph_list *list = choice->list;
    if (!choice->wanted) {
        if (list->count == 1 || choice->in_turn || (choice->whole_package && list->zip)) return;
        fxp_give_up(ctx, FXP_MISUSE, "%s holds %zu graphs; choose one with --graph: %s", list->input->name,
                    list->count, choices_of(ctx, list));
    }
    size_t found = 0;
    for (likeness by = SAME_NAME; by < LIKENESS_COUNT && !found; by++)
        for (size_t i = 0; i < list->count; i++)
            if (is_meant(ctx, choice, i, by) && !found++) choice->index = i;
    if (found != 1)
        fxp_give_up(ctx, FXP_MISUSE, "%s holds %s graph '%s'; --graph takes one of: %s", list->input->name,
                    found ? "more than one" : "no", choice->wanted, choices_of(ctx, list));
}
