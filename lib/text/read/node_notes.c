/* Reads the `notes` sections of node form. */
#include "graph/note_keys.h"
#include "text/read/graph_reader.h"

static fxp_node *scan_node(fxp_scanner *sc, const fxp_graph *graph) {
    fxp_place place = fxp_scan_place(sc);
    const char *name = fxp_scan_expect(sc, '%') ? fxp_scan_name(sc) : NULL;
    if (!name) return NULL;
    fxp_node *node = fxp_map_get(&graph->nodes_by_name, name);
    if (!node)
        fxp_error(sc->ctx, FXP_UNDEFINED_NAME, place, "the graph has no node '%s' for these notes", name)
            ->help = "rename or remove its notes along with a node";
    return node;
}

/* text = string | "%" name, which repeats that node's note of the same key */
static const char *scan_text(fxp_scanner *sc, const fxp_graph *graph, const char *key) {
    if (fxp_scan_peek(sc) != '%') return fxp_scan_string(sc);
    const fxp_node *node = scan_node(sc, graph);
    if (!node) return NULL;
    for (size_t i = 0; i < node->notes.count && i < FXP_REPEATABLE_NOTES; i++)
        if (node->notes.items[i].key == key) return node->notes.items[i].value;
    fxp_scan_fail(sc, NULL, "'%s' has no note '%s' before this line", node->name, key);
    return NULL;
}

/* notes = "{" (name ":" text ("," name ":" text)*)? "}" */
static bool scan_notes(fxp_scanner *sc, const fxp_graph *graph, fxp_notes *notes) {
    FXP_VEC(fxp_note) found = {0};
    size_t count = 0;
    if (!fxp_scan_expect(sc, '{')) return false;
    while (fxp_scan_more(sc, '}', &count)) {
        const char *key = fxp_scan_name(sc);
        const char *text = key && fxp_scan_expect(sc, ':') ? scan_text(sc, graph, key) : NULL;
        if (!text) return false;
        FXP_PUSH(sc->ctx, found, (fxp_note){key, text});
    }
    *notes = (fxp_notes){found.items, found.count};
    return count != FXP_SCAN_FAULT && fxp_scan_expect_end(sc);
}

/* note line = ("graph" | "return" | "%" name) notes */
void fxp_read_note_line(fxp_graph_reader *r, fxp_graph *graph) {
    fxp_scanner *sc = &r->sc;
    fxp_notes *notes = &graph->notes;
    if (!fxp_scan_word(sc, "graph")) {
        fxp_node *node = fxp_scan_word(sc, "return") ? graph->output : scan_node(sc, graph);
        notes = node ? &node->notes : NULL;
    }
    /* A call's own line may have given this one. */
    const char *dictionaries = notes ? fxp_find_note(notes, FXP_NOTE_DICTIONARIES) : NULL;
    if (notes && notes->count > (dictionaries != NULL))
        r->after_fault = !fxp_scan_fail(sc, "put them all on one line", "these notes are given twice");
    else
        r->after_fault = !notes || !scan_notes(sc, graph, notes);
    if (dictionaries && !fxp_find_note(notes, FXP_NOTE_DICTIONARIES))
        fxp_set_note(sc->ctx, notes, FXP_NOTE_DICTIONARIES, dictionaries);
}
