/* Writes the YAML spec of a program. */
#include <math.h>

#include "base/characters.h"
#include "text/print/parts.h"
#include "text/text_forms.h"
#include "text/type_syntax.h"

/* YAML looks no further than 1024 characters for the colon of a key without a "?". */
enum { LONGEST_SIMPLE_KEY = 1000 };

typedef struct spec_printer {
    fxp_buffer *out;
    const fxp_program *program;
    bool python;
    const char *margin;
    const char *heading; /* of the section, until its first entry is written */
    bool in_map;         /* the entry's "{" has been written */
} spec_printer;

/* Words that some YAML reader takes for a boolean, a null or a number. */
static bool is_special_word(const char *text) {
    static const char words[][12] = {"true", "false", "null", "yes", "no",      "on",
                                     "off",  "none",  "inf",  "nan", "infinity"};
    size_t length = strlen(text);
    for (size_t i = 0; i < FXP_COUNT(words); i++) {
        size_t same = 0;
        while (same < length && words[i][same] && (text[same] | 0x20) == words[i][same]) same++;
        if (same == length && !words[i][same]) return true;
    }
    return false;
}

void fxp_put_yaml_text(fxp_buffer *out, const char *text) {
    bool plain = fxp_starts_name(*text) && !is_special_word(text);
    for (const char *at = text; plain && *at; at++)
        plain = (unsigned char)*at < 0x80 && (fxp_continues_name(*at) || *at == '.');
    (plain ? fxp_put : fxp_put_quoted)(out, text);
}

void fxp_put_yaml_key(fxp_buffer *out, const char *key) {
    fxp_put_yaml_text(out, key);
    fxp_put(out, ": ");
}

static void begin_entry(spec_printer *p) {
    if (p->heading) fxp_putf(p->out, "%s%s:\n", p->margin, p->heading);
    p->heading = NULL;
    fxp_putf(p->out, "%s  ", p->margin);
}

static void begin_keyed_entry(spec_printer *p, const char *key) {
    begin_entry(p);
    fxp_buffer written = {.ctx = p->out->ctx};
    fxp_put_yaml_text(&written, key);
    if (written.length > LONGEST_SIMPLE_KEY)
        fxp_putf(p->out, "? %s\n%s  : ", written.bytes, p->margin);
    else
        fxp_putf(p->out, "%s: ", written.bytes);
}

static void put_field(spec_printer *p, const char *key) {
    fxp_putf(p->out, "%s%s: ", p->in_map ? ", " : "{", key);
    p->in_map = true;
}

static void put_text_field(spec_printer *p, const char *key, const char *text) {
    put_field(p, key);
    fxp_put_yaml_text(p->out, text);
}

static void put_flag(spec_printer *p, const char *key, bool value) {
    put_field(p, key);
    fxp_put(p->out, value ? "true" : "false");
}

static void put_number(spec_printer *p, const char *key, int64_t value) {
    put_field(p, key);
    fxp_put_int(p->out, value);
}

static void end_map(spec_printer *p) {
    fxp_put(p->out, p->in_map ? "}\n" : "{}\n");
    p->in_map = false;
}

/* A type or a guard needs no quotes outside {}, unless it starts with a sign or holds more than arithmetic.
 */
static void put_formula(fxp_buffer *out, const char *text) {
    bool plain = (fxp_continues_name(*text) || *text == '(') && !is_special_word(text);
    for (const char *at = text; plain && *at; at++) plain = (unsigned char)*at < 0x80 && *at != '"';
    (plain ? fxp_put : fxp_put_quoted)(out, text);
    fxp_put_char(out, '\n');
}

static void put_dim(spec_printer *p, const fxp_dim *dim) {
    bool named_as_data = fxp_is_data_name(dim->symbol->name);
    if (p->python && !dim->has_example && dim->kind == (named_as_data ? FXP_DIM_DATA : FXP_DIM_AUTO)) return;
    begin_keyed_entry(p, dim->symbol->name);
    put_field(p, "min");
    if (dim->range.min == FXP_NO_MIN)
        fxp_put(p->out, "null");
    else
        fxp_put_int(p->out, dim->range.min);
    if (dim->range.max != FXP_NO_MAX) put_number(p, "max", dim->range.max);
    if (dim->has_example) put_number(p, "example", dim->example);
    if (dim->kind == FXP_DIM_AUTO) put_flag(p, "auto", true);
    if (dim->kind == FXP_DIM_DATA || (dim->kind == FXP_DIM_DECLARED && named_as_data))
        put_flag(p, "data", dim->kind == FXP_DIM_DATA);
    end_map(p);
}

static void put_constant(spec_printer *p, const fxp_arg *value) {
    fxp_buffer text = {.ctx = p->out->ctx};
    fxp_put_arg(&text, value);
    bool infinite = value->kind == FXP_ARG_FLOAT && isinf(value->real);
    if (value->kind == FXP_ARG_BOOL) {
        put_flag(p, "value", value->integer != 0);
    } else if (value->kind == FXP_ARG_NONE || infinite ||
               (value->kind == FXP_ARG_FLOAT && isnan(value->real))) {
        put_field(p, "value");
        fxp_put(p->out, value->kind == FXP_ARG_NONE ? "null"
                        : !infinite                 ? ".nan"
                        : value->real < 0           ? "-.inf"
                                                    : ".inf");
    } else if (value->kind == FXP_ARG_INT || value->kind == FXP_ARG_FLOAT || value->kind == FXP_ARG_STRING) {
        put_field(p, "value");
        fxp_put(p->out, text.bytes);
    } else {
        put_text_field(p, "literal", text.bytes);
    }
}

static void put_input(spec_printer *p, const fxp_node *node) {
    const fxp_input_spec *input = node->input;
    const bool frozen = p->python && fxp_could_learn(node) && !node->annotation->requires_grad;
    if (p->python && !input->value && !frozen) return;
    begin_keyed_entry(p, node->name);
    if (frozen) {
        put_flag(p, "requires_grad", false);
        end_map(p);
        return;
    }
    fxp_buffer type = {.ctx = p->out->ctx};
    if (node->annotation && !p->python) fxp_put_full_type(&type, node->annotation);
    if (type.length && input->kind == FXP_INPUT_USER && !input->value && input->persistent) {
        put_formula(p->out, type.bytes);
        return;
    }
    if (type.length) put_text_field(p, "type", type.bytes);
    if (input->kind != FXP_INPUT_USER) put_text_field(p, "kind", fxp_input_kind_name(input->kind));
    if (input->kind != FXP_INPUT_USER && input->target) put_text_field(p, "target", input->target);
    if (!input->persistent) put_flag(p, "persistent", false);
    if (input->value) put_constant(p, input->value);
    end_map(p);
}

static void put_output(spec_printer *p, const fxp_output_spec *output) {
    begin_entry(p);
    fxp_put(p->out, "- ");
    put_text_field(p, "kind", fxp_output_kind_name(output->kind));
    if (output->target) put_text_field(p, "target", output->target);
    end_map(p);
}

static void put_guards(spec_printer *p, const char *heading, fxp_guard_kind kind) {
    p->heading = heading;
    for (size_t i = 0; i < p->program->guards.count; i++) {
        const fxp_guard *guard = &p->program->guards.items[i];
        if (guard->kind != kind) continue;
        const char *condition = guard->condition ? fxp_expr_text(p->out->ctx, guard->condition) : NULL;
        begin_entry(p);
        fxp_put(p->out, "- ");
        if (condition && (!guard->code || kind == FXP_GUARD_PROMISED)) {
            put_formula(p->out, condition);
            continue;
        }
        if (condition) put_text_field(p, "condition", condition);
        if (guard->code) put_text_field(p, "code", guard->code);
        end_map(p);
    }
}

static void put_unless_default(spec_printer *p, const char *key, bool value, bool by_default) {
    if (value != by_default) fxp_putf(p->out, "%s%s: %s\n", p->margin, key, value ? "true" : "false");
}

/* Says what a reader of this form would otherwise get wrong. It follows the traced guards. */
static void put_omissions(spec_printer *p) {
    const fxp_program *program = p->program;
    const bool lists_guards = !p->heading;
    const bool looks_printed = p->python && !lists_guards && fxp_has_dynamic_input(program);
    if (program->guards_left_out_by != (looks_printed ? FXP_LEFT_OUT_BY_PRINT : FXP_LEFT_OUT_BY_NOTHING))
        fxp_putf(p->out, "%sguards_left_out_by: %s\n", p->margin,
                 fxp_omission_name(program->guards_left_out_by));
    put_unless_default(p, "constants_unknown", program->constants_unknown,
                       p->python && fxp_unknown_constant(program));
    put_unless_default(p, "strides_unknown", program->strides_unknown, p->python);
}

void fxp_put_spec(fxp_buffer *out, const fxp_program *program, fxp_form form) {
    bool python = form == FXP_FORM_PYTHON;
    spec_printer p = {.out = out, .program = program, .python = python, .margin = python ? "    " : ""};
    p.heading = "dims";
    for (size_t i = 0; i < program->dims.count; i++) put_dim(&p, program->dims.items[i]);
    p.heading = "inputs";
    for (size_t i = 0; i < program->graph->placeholders.count; i++)
        put_input(&p, program->graph->placeholders.items[i]);
    p.heading = "outputs";
    for (size_t i = 0; !python && i < program->outputs.count; i++) put_output(&p, &program->outputs.items[i]);
    put_guards(&p, "guards", FXP_GUARD_PROMISED);
    put_guards(&p, "traced_guards", FXP_GUARD_TRACED);
    put_omissions(&p);
    p.heading = "notes";
    for (size_t i = 0; i < program->notes.count; i++) {
        begin_keyed_entry(&p, program->notes.items[i].key);
        fxp_put_quoted(out, program->notes.items[i].value);
        fxp_put_char(out, '\n');
    }
}
