/* Builds the tree from libyaml's events. */
#include "encoding/yaml_tree.h"

#include <yaml.h>

#include "base/characters.h"
#include "base/limits.h"
#include "base/map.h"
#include "base/text.h"

/* What an alias adds to the document when it is written out. */
typedef struct anchor {
    const fxp_yaml *node;
    uint64_t bytes;
    int levels;
} anchor;

typedef struct builder {
    fxp_context *ctx, *tree;
    fxp_lines lines;
    uint32_t margin; /* the indent that all lines share */
    const char *text;
    yaml_parser_t parser;
    yaml_event_t event;
    fxp_map anchors;
    uint64_t bytes, aliased_bytes;
    int deepest;
    /* Marks come in order, so each search for a place goes on from the last. */
    const fxp_line *line;
    const char *at;
    size_t characters;
} builder;

static void release(void *state) {
    builder *b = state;
    yaml_event_delete(&b->event);
    yaml_parser_delete(&b->parser);
}

/* The lines as libyaml needs them: without the margin, and with spaces for the tabs that indent them. */
static fxp_buffer join_lines(builder *b) {
    fxp_buffer out = {.ctx = b->tree};
    b->margin = UINT32_MAX;
    for (const fxp_line *line = b->lines.first; line < b->lines.stop; line++)
        if (fxp_has_content(line) && line->indent < b->margin) b->margin = line->indent;
    for (const fxp_line *line = b->lines.first; line < b->lines.stop; line++) {
        for (uint32_t i = b->margin; i < line->indent; i++) fxp_put_char(&out, ' ');
        fxp_put_bytes(&out, line->at, (size_t)(line->end - line->at));
        uint32_t breaks = line + 1 < b->lines.stop ? line[1].number - line->number : 1;
        while (breaks--) fxp_put_char(&out, '\n');
    }
    return out;
}

/* libyaml counts characters of the joined text, and a place counts bytes of the source. */
static fxp_place place_of(builder *b, yaml_mark_t mark) {
    const fxp_line *line = b->line;
    size_t number = b->lines.first->number + mark.line;
    while (line + 1 < b->lines.stop && line[1].number <= number) line++;
    while (line > b->lines.first && line->number > number) line--;
    size_t indent = line->indent > b->margin ? line->indent - b->margin : 0;
    size_t wanted = line->number < number ? SIZE_MAX : mark.column > indent ? mark.column - indent : 0;
    if (line != b->line || wanted < b->characters) {
        b->line = line;
        b->at = line->at;
        b->characters = 0;
    }
    for (; b->characters < wanted && b->at < line->end; b->characters++)
        for (b->at++; b->at < line->end && ((unsigned char)*b->at & 0xC0) == 0x80;) b->at++;
    return (fxp_place){b->lines.source, line->number, line->column + (uint32_t)(b->at - line->at)};
}

/* A byte that YAML forbids has an offset and no mark. */
static yaml_mark_t fault_mark(const builder *b) {
    if (b->parser.error != YAML_READER_ERROR) return b->parser.problem_mark;
    yaml_mark_t mark = {0};
    for (const char *at = b->text; at < b->text + b->parser.problem_offset; at++) mark.line += *at == '\n';
    return mark;
}

static void report_parser_fault(builder *b) {
    if (b->parser.error == YAML_MEMORY_ERROR) fxp_unwind(b->ctx, FXP_NO_MEMORY);
    fxp_place place = place_of(b, fault_mark(b));
    const fxp_line *line = b->line;
    const char *word = b->at, *close = fxp_span_find(b->at, line->end, "]");
    while (word > line->at && fxp_continues_name(word[-1])) word--;
    if (fxp_span_find(line->at, line->end, (const char[]){FXP_BAD_BYTE, '\0'})) {
        fxp_error(b->ctx, FXP_BAD_SPEC, place, FXP_BAD_BYTE_MESSAGE)->help = FXP_BAD_BYTE_HELP;
    } else if (close && word < b->at && *b->at == '[') {
        fxp_error(b->ctx, FXP_BAD_SPEC, place, "YAML reads a type without quotes only outside {} and []")
            ->help = fxp_format(b->ctx, "put it in quotes: \"%.*s\"", (int)(close + 1 - word), word);
    } else if (b->at == line->at && line->column > 1 && line->at[-1] == '\t') {
        fxp_error(b->ctx, FXP_BAD_SPEC, place,
                  "not valid YAML: this line's tab does not line up with the lines above")
            ->help = "indent with spaces";
    } else if (b->parser.context && b->parser.context_mark.line != b->parser.problem_mark.line) {
        fxp_error(b->ctx, FXP_BAD_SPEC, place, "not valid YAML: %s %s that starts on line %u",
                  b->parser.problem, b->parser.context, place_of(b, b->parser.context_mark).line);
    } else {
        fxp_error(b->ctx, FXP_BAD_SPEC, place, "not valid YAML: %s", b->parser.problem);
    }
}

static bool advance(builder *b) {
    yaml_event_delete(&b->event);
    if (yaml_parser_parse(&b->parser, &b->event)) return true;
    report_parser_fault(b);
    return false;
}

static const fxp_yaml *read_node(builder *b, int depth);

static void reach_depth(builder *b, int depth, fxp_place place) {
    if (depth > FXP_MAX_NESTING)
        fxp_fatal(b->ctx, FXP_LIMIT, place, "the YAML is nested more than %d deep", FXP_MAX_NESTING);
    if (depth > b->deepest) b->deepest = depth;
}

static const fxp_yaml *read_alias(builder *b, int depth, fxp_place place) {
    const char *name = fxp_name(b->ctx, (const char *)b->event.data.alias.anchor);
    const anchor *found = fxp_map_get(&b->anchors, name);
    if (!found) {
        fxp_error(b->ctx, FXP_BAD_SPEC, place, "the alias *%s has no anchor &%s before it", name, name);
        return NULL;
    }
    reach_depth(b, depth + found->levels, place);
    b->bytes += found->bytes;
    b->aliased_bytes += found->bytes;
    if (b->aliased_bytes > FXP_MAX_YAML_ALIAS_BYTES)
        fxp_fatal(b->ctx, FXP_LIMIT, place, "YAML aliases stand for more than %d bytes",
                  FXP_MAX_YAML_ALIAS_BYTES);
    return found->node;
}

static bool read_scalar(builder *b, fxp_yaml *node) {
    const char *text = (const char *)b->event.data.scalar.value;
    size_t length = b->event.data.scalar.length;
    if (memchr(text, '\0', length)) {
        fxp_error(b->ctx, FXP_BAD_SPEC, node->place, "text may not hold a NUL character");
        return false;
    }
    node->text = fxp_intern(b->ctx, text, length);
    node->plain = b->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE && !b->event.data.scalar.tag;
    b->bytes += length;
    return true;
}

typedef FXP_VEC(fxp_yaml_item) item_list;

/* `index` takes the keys of a map once it is too long to search. */
static const fxp_yaml *find_key(const builder *b, const item_list *items, fxp_map *index, const char *text) {
    enum { MOST_SEARCHED = 8 };
    while (index->count + MOST_SEARCHED < items->count) {
        const fxp_yaml *key = items->items[index->count].key;
        fxp_map_set(b->tree, index, key->text, key);
    }
    for (size_t i = index->count; i < items->count; i++)
        if (items->items[i].key->text == text) return items->items[i].key;
    return fxp_map_get(index, text);
}

/* The maps one level down are those whose keys the user chooses: dims, inputs, operators. */
static bool is_new_key(builder *b, const item_list *items, fxp_map *index, const fxp_yaml *key, int depth) {
    const fxp_yaml *earlier = find_key(b, items, index, key->text);
    if (earlier)
        fxp_error(b->ctx, depth == 1 ? FXP_DUPLICATE_NAME : FXP_BAD_SPEC, key->place,
                  "'%s' is given twice, first on line %u", key->text, earlier->place.line)
            ->help = "keep one of them";
    return !earlier;
}

static bool read_items(builder *b, fxp_yaml *node, int depth) {
    item_list items = {0};
    fxp_map keys = {0};
    while (advance(b)) {
        if (b->event.type == YAML_MAPPING_END_EVENT || b->event.type == YAML_SEQUENCE_END_EVENT) {
            node->items = items.items;
            node->count = items.count;
            fxp_map_discard(b->tree, &keys);
            return true;
        }
        const fxp_yaml *key = node->kind == FXP_YAML_MAP ? read_node(b, depth + 1) : NULL;
        if (key && key->kind != FXP_YAML_SCALAR) {
            fxp_error(b->ctx, FXP_BAD_SPEC, key->place, "a key must be a name, not a list or a map");
            return false;
        }
        if (node->kind == FXP_YAML_MAP && (!key || !advance(b))) return false;
        const fxp_yaml *value = read_node(b, depth + 1);
        if (!value) return false;
        if (!key || is_new_key(b, &items, &keys, key, depth))
            FXP_PUSH(b->tree, items, (fxp_yaml_item){key, value});
    }
    return false;
}

/* Reads the node that the current event starts. */
static const fxp_yaml *read_node(builder *b, int depth) {
    const yaml_event_t *event = &b->event;
    fxp_place place = place_of(b, event->start_mark);
    if (event->type == YAML_ALIAS_EVENT) return read_alias(b, depth, place);
    fxp_yaml *node = FXP_NEW(b->tree, fxp_yaml);
    node->place = place;
    const yaml_char_t *label = event->data.scalar.anchor;
    if (event->type != YAML_SCALAR_EVENT) {
        node->kind = event->type == YAML_MAPPING_START_EVENT ? FXP_YAML_MAP : FXP_YAML_LIST;
        label =
            node->kind == FXP_YAML_MAP ? event->data.mapping_start.anchor : event->data.sequence_start.anchor;
    }
    const char *name = label ? fxp_name(b->ctx, (const char *)label) : NULL;
    uint64_t bytes_before = b->bytes;
    int deepest_before = b->deepest;
    b->bytes += sizeof *node;
    b->deepest = 0;
    reach_depth(b, depth, place);
    if (!(node->kind == FXP_YAML_SCALAR ? read_scalar(b, node) : read_items(b, node, depth))) return NULL;
    if (name) {
        anchor labelled = {node, b->bytes - bytes_before, b->deepest - depth};
        fxp_map_set(b->tree, &b->anchors, name, fxp_copy(b->tree, &labelled, 1, sizeof labelled));
    }
    reach_depth(b, deepest_before, place);
    return node;
}

/* Empty documents are passed over, so that a file may be front matter with both of its `---` lines. */
static const fxp_yaml *read_document(builder *b, const fxp_yaml *empty) {
    const fxp_yaml *root = empty;
    while (advance(b)) {
        if (b->event.type == YAML_STREAM_END_EVENT) return root;
        if (b->event.type != YAML_DOCUMENT_START_EVENT) continue;
        const fxp_yaml *node = advance(b) ? read_node(b, 0) : NULL;
        if (!node) break;
        if (fxp_yaml_is_null(node)) continue;
        if (root != empty) {
            fxp_error(b->ctx, FXP_BAD_SPEC, node->place, "a second YAML document starts here")->help =
                "keep everything in one document, with no --- between its parts";
            break;
        }
        root = node;
    }
    return NULL;
}

const fxp_yaml *fxp_read_yaml_lines(fxp_context *ctx, fxp_context *tree, fxp_lines lines) {
    fxp_yaml *empty = FXP_NEW(tree, fxp_yaml);
    *empty = (fxp_yaml){.plain = true, .text = fxp_name(ctx, ""), .place = {.source = lines.source}};
    if (lines.first == lines.stop) return empty;
    builder *b = FXP_NEW(ctx, builder);
    *b = (builder){.ctx = ctx, .tree = tree, .lines = lines, .line = lines.first, .at = lines.first->at};
    fxp_buffer text = join_lines(b);
    b->text = fxp_buffer_text(&text);
    fxp_cleanup *cleanup = fxp_defer(ctx, release, b);
    if (!yaml_parser_initialize(&b->parser)) {
        b->parser = (yaml_parser_t){0};
        fxp_unwind(ctx, FXP_NO_MEMORY);
    }
    yaml_parser_set_input_string(&b->parser, (const unsigned char *)b->text, text.length);
    const fxp_yaml *root = read_document(b, empty);
    fxp_finish(cleanup);
    fxp_discard(tree, text.bytes, text.capacity);
    return root;
}

fxp_lines fxp_yaml_lines_of(fxp_context *ctx, fxp_source *source) {
    const fxp_line_list all = fxp_split_lines(ctx, source);
    const fxp_line *first = all.items, *stop = first + all.count;
    bool fenced = all.count >= 2 && fxp_span_starts(first->at, first->end, "```") &&
                  fxp_span_is(stop[-1].at, stop[-1].end, "```");
    return (fxp_lines){source, first + fenced, stop - fenced};
}

const fxp_yaml *fxp_read_yaml(fxp_context *ctx, fxp_source *source) {
    return fxp_read_yaml_lines(ctx, ctx, fxp_yaml_lines_of(ctx, source));
}
