/* Reading fxport.yaml. The grammar has a fixed depth and no aliases, so no file makes this slow or deep. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

#include "program.h"
#include "project.h"

typedef struct reader {
    project *into;
    yaml_parser_t parser;
    yaml_event_t event; /* the current one */
} reader;

/* Frees `problem`, and returns false. */
static bool reject_at(const reader *r, yaml_mark_t mark, char *problem) {
    complain(stderr, "%s:%zu:%zu: %s", r->into->path, mark.line + 1, mark.column + 1, problem);
    free(problem);
    return false;
}

static bool reject(const reader *r, char *problem) { return reject_at(r, r->event.start_mark, problem); }

static bool advance(reader *r) {
    yaml_event_delete(&r->event);
    if (yaml_parser_parse(&r->parser, &r->event)) return true;
    const char *problem = r->parser.problem ? r->parser.problem : "this is not YAML";
    bool in_alias = r->parser.context && strstr(r->parser.context, "alias");
    return reject_at(r, r->parser.problem_mark,
                     format_text("%s%s", problem, in_alias ? "; quote a pattern that starts with *" : ""));
}

static bool expect(const reader *r, yaml_event_type_t type, const char *wanted) {
    return r->event.type == type || reject(r, format_text("expected %s", wanted));
}

static const char *scalar(const reader *r) { return (const char *)r->event.data.scalar.value; }

/* A key with nothing after it. */
static bool is_empty(const reader *r) { return r->event.type == YAML_SCALAR_EVENT && !*scalar(r); }

/* What a list holds. */
typedef struct item_kind {
    const char *wanted;
    char *(*problem)(const char *text); /* may be NULL */
    bool is_path;                       /* and so relative to the project file */
} item_kind;

static const item_kind target_item = {"a target, such as torch-2.6", target_problem, false},
                       axis_item = {"NAME:AXIS with no space, such as x:0", dynamic_problem, false},
                       code_item = {"a code, such as edge-size", code_problem, false},
                       path_item = {"a path", NULL, true}, pattern_item = {"a pattern", NULL, false};

static char *path_from_project(const reader *r) {
    return join_path(r->into->folder, strcmp(scalar(r), "-") == 0 ? "./-" : scalar(r));
}

static bool read_item(const reader *r, const item_kind *kind, strings *list) {
    if (!expect(r, YAML_SCALAR_EVENT, kind->wanted)) return false;
    if (is_empty(r)) return reject(r, format_text("expected %s", kind->wanted));
    char *problem = kind->problem ? kind->problem(scalar(r)) : NULL;
    if (problem) return reject(r, problem);
    char *text = kind->is_path ? path_from_project(r) : format_text("%s", scalar(r));
    add_string(list, text);
    free(text);
    return true;
}

/* list = item | "[" item* "]" */
static bool read_list(reader *r, const item_kind *kind, strings *list) {
    if (r->event.type != YAML_SEQUENCE_START_EVENT) return is_empty(r) || read_item(r, kind, list);
    while (advance(r)) {
        if (r->event.type == YAML_SEQUENCE_END_EVENT) return true;
        if (!read_item(r, kind, list)) break;
    }
    return false;
}

static bool read_spec(const reader *r, settings *layer) {
    if (!expect(r, YAML_SCALAR_EVENT, "one path")) return false;
    if (!is_empty(r)) layer->spec = path_from_project(r);
    return true;
}

static bool read_choice(const reader *r, choice *made) {
    if (!expect(r, YAML_SCALAR_EVENT, "true or false")) return false;
    *made = strcmp(scalar(r), "true") == 0 ? ON : OFF;
    return *made == ON || strcmp(scalar(r), "false") == 0 || reject(r, format_text("expected true or false"));
}

/* Those from KEY_INPUTS on stand only at the top. */
enum {
    KEY_TARGETS,
    KEY_DYNAMIC,
    KEY_ALLOW,
    KEY_DENY,
    KEY_OPS,
    KEY_SPEC,
    KEY_STRICT,
    KEY_LOADS,
    KEY_ASSUME_COMPLETE,
    KEY_INPUTS,
    KEY_EXCLUDE,
    KEY_PATHS,
    KEY_COUNT
};

static const char *const key_names[KEY_COUNT] = {
    "targets", "dynamic", "allow",           "deny",   "ops",     "spec",
    "strict",  "loads",   "assume_complete", "inputs", "exclude", "paths"};

static bool read_key(const reader *r, int key_count, int *key) {
    if (!expect(r, YAML_SCALAR_EVENT, "a key")) return false;
    suggestion nearest = {.wanted = scalar(r)};
    for (*key = 0; *key < key_count; ++*key) {
        if (strcmp(key_names[*key], scalar(r)) == 0) return true;
        consider(&nearest, key_names[*key]);
    }
    text_stream problem;
    FILE *stream = open_text(&problem);
    fprintf(stream, "unknown key '%s'; ", scalar(r));
    if (nearest.best) fprintf(stream, "did you mean '%s'?", nearest.best);
    for (int i = 0; !nearest.best && i < key_count; i++)
        fprintf(stream, "%s%s", i ? ", " : "the keys here are ", key_names[i]);
    return reject(r, close_text(&problem));
}

static bool read_paths(reader *r);

static bool read_value(reader *r, int key, settings *layer) {
    switch (key) {
    case KEY_TARGETS: return read_list(r, &target_item, &layer->targets);
    case KEY_DYNAMIC: return read_list(r, &axis_item, &layer->dynamic);
    case KEY_ALLOW: return read_list(r, &code_item, &layer->allow);
    case KEY_DENY: return read_list(r, &code_item, &layer->deny);
    case KEY_OPS: return read_list(r, &path_item, &layer->ops);
    case KEY_SPEC: return read_spec(r, layer);
    case KEY_STRICT: return read_choice(r, &layer->strict);
    case KEY_LOADS: return read_choice(r, &layer->loads);
    case KEY_ASSUME_COMPLETE: return read_choice(r, &layer->assume_complete);
    case KEY_INPUTS: return read_list(r, &path_item, &r->into->inputs);
    case KEY_EXCLUDE: return read_list(r, &pattern_item, &r->into->excluded);
    default: return read_paths(r);
    }
}

/* settings = "{" (key ":" value)* "}" */
static bool read_settings(reader *r, int key_count, settings *layer) {
    if (is_empty(r)) return true;
    if (!expect(r, YAML_MAPPING_START_EVENT, "keys such as 'targets:'")) return false;
    yaml_mark_t start = r->event.start_mark;
    for (unsigned seen = 0; advance(r);) {
        if (r->event.type == YAML_MAPPING_END_EVENT) {
            const char *code = contradicted_code(layer);
            return !code || reject_at(r, start, format_text("'%s' is both allowed and denied", code));
        }
        int key = 0;
        if (!read_key(r, key_count, &key)) break;
        if (seen >> key & 1) return reject(r, format_text("'%s' is given twice", key_names[key]));
        seen |= 1U << key;
        if (!advance(r) || !read_value(r, key, layer)) break;
    }
    return false;
}

/* paths = "{" (pattern ":" settings)* "}" */
static bool read_paths(reader *r) {
    if (is_empty(r)) return true;
    if (!expect(r, YAML_MAPPING_START_EVENT, "patterns, each with its settings below it")) return false;
    project *into = r->into;
    for (size_t capacity = 0; advance(r);) {
        if (r->event.type == YAML_MAPPING_END_EVENT) return true;
        if (!expect(r, YAML_SCALAR_EVENT, "a pattern; quote one that starts with *")) break;
        if (into->rule_count == capacity) {
            capacity = 2 * capacity + 4;
            into->rules = or_exit(realloc(into->rules, capacity * sizeof(path_rule)));
        }
        path_rule *rule = &into->rules[into->rule_count++];
        *rule = (path_rule){.pattern = format_text("%s", scalar(r)), .line = r->event.start_mark.line + 1};
        locate_rule(into, rule);
        if (!advance(r) || !read_settings(r, KEY_INPUTS, &rule->layer)) break;
    }
    return false;
}

/* file = settings? */
static bool read_stream(reader *r) {
    if (!advance(r) || !expect(r, YAML_STREAM_START_EVENT, "YAML") || !advance(r)) return false;
    if (r->event.type == YAML_STREAM_END_EVENT) return true;
    if (!advance(r) || !read_settings(r, KEY_COUNT, &r->into->common)) return false;
    return advance(r) && expect(r, YAML_DOCUMENT_END_EVENT, "the end of the file") && advance(r) &&
           expect(r, YAML_STREAM_END_EVENT, "one document, not several");
}

bool read_project(project *read, const char *path) {
    const char *slash = strrchr(path, '/');
    read->path = format_text("%s", path);
    read->folder =
        slash ? format_text("%.*s", (int)(slash - path) + (slash == path), path) : format_text(".");
    read->real_folder = realpath(read->folder, NULL);
    FILE *file = fopen(path, "rb");
    if (!file) {
        complain(stderr, "cannot open %s: %s", path, strerror(errno));
        return false;
    }
    reader r = {.into = read};
    or_exit(yaml_parser_initialize(&r.parser) ? &r : NULL);
    yaml_parser_set_input_file(&r.parser, file);
    bool understood = read_stream(&r);
    yaml_event_delete(&r.event);
    yaml_parser_delete(&r.parser);
    fclose(file);
    return understood;
}
