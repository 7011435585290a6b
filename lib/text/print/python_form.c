/* Prints a program as print(ep) does, and then a spec of what that form cannot say. */
#include "sym/size_operators.h"
#include "text/print/parts.h"
#include "text/read/graph_reader.h"
#include "text/text_forms.h"
#include "text/type_syntax.h"

typedef struct printer {
    fxp_program *program;
    fxp_buffer out;
    const fxp_sink *sink;
    fxp_map comments; /* by stack trace */
} printer;

static void indent(printer *p, int levels) {
    for (int i = 0; i < levels; i++) fxp_put(&p->out, "    ");
}

/* A comment ends at its line's end, whatever the text holds. */
static void put_one_line(fxp_buffer *out, const char *at, const char *end) {
    for (; at < end; at++) fxp_put_bytes(out, (unsigned char)*at < ' ' ? " " : at, 1);
}

/* The innermost frame: `File "m.py", line 3, in f`, and the code on the next line. */
static const char *comment_for(fxp_context *ctx, const char *trace) {
    const char *path = NULL;
    for (const char *at = trace; (at = strstr(at, "File \"")) != NULL; at++) path = at + strlen("File \"");
    const char *end = path ? path + strcspn(path, "\n") : NULL;
    const char *path_end = path ? fxp_span_find(path, end, "\", line ") : NULL;
    const char *in = path_end ? fxp_span_find(path_end, end, ", in ") : NULL;
    if (!in) return NULL;
    const char *code = end;
    while (*code && (unsigned char)*code <= ' ') code++;
    fxp_buffer out = {.ctx = ctx};
    fxp_put(&out, "# File: ");
    put_one_line(&out, path, path_end);
    fxp_put_char(&out, ':');
    put_one_line(&out, path_end + strlen("\", line "), in);
    put_one_line(&out, in + strlen(","), end);
    fxp_put(&out, *code ? ", code: " : ", code:");
    put_one_line(&out, code, code + strcspn(code, "\n"));
    return fxp_name(ctx, out.bytes);
}

/* NULL where the node has no source line. */
static const char *source_comment(printer *p, const fxp_node *node) {
    const char *trace = fxp_find_note(&node->notes, "stack_trace");
    if (!trace) return NULL;
    if (!fxp_map_find(&p->comments, trace))
        fxp_map_set(p->program->ctx, &p->comments, trace, comment_for(p->program->ctx, trace));
    return fxp_map_get(&p->comments, trace);
}

static void put_typed_name(printer *p, const fxp_node *node) {
    const fxp_type *type = fxp_recorded_type(p->program->ctx, node);
    fxp_put_bare_name(&p->out, node->name);
    if (!type) return;
    fxp_put(&p->out, ": \"");
    fxp_put_full_type(&p->out, type);
    fxp_put_char(&p->out, '"');
}

/* Whether the call has this many arguments, each a name or an integer. */
static bool has_operands(const fxp_node *node, int count) {
    for (uint32_t i = 0; i < node->arg_count; i++)
        if (node->args[i].keyword ||
            (node->args[i].kind != FXP_ARG_NODE && node->args[i].kind != FXP_ARG_INT &&
             node->args[i].kind != FXP_ARG_FLOAT))
            return false;
    return node->arg_count == (uint32_t)count;
}

static bool put_operation(fxp_buffer *out, const fxp_node *node) {
    if (!fxp_starts_with(node->target, "operator.")) return false;
    const bool indexes = fxp_is_getitem(node);
    const fxp_size_operator *op = fxp_size_operator_of(fxp_size_op_by_name(node->target));
    const char *sign = indexes ? "[" : op->sign;
    const int operands = op->unary ? 1 : 2;
    if (!sign || !*sign || !has_operands(node, operands)) return false;
    /* Python reads -1 as a number, and -1 ** n as -(1 ** n). */
    if (node->args[0].kind != FXP_ARG_NODE && (indexes || operands == 1 || strcmp(sign, "**") == 0))
        return false;
    if (operands == 2) fxp_put_bare_arg(out, &node->args[0]);
    fxp_putf(out, indexes || operands == 1 ? "%s" : " %s ", sign);
    fxp_put_bare_arg(out, &node->args[operands - 1]);
    if (indexes) fxp_put_char(out, ']');
    return true;
}

static bool is_python_function(const char *target) {
    static const char modules[][12] = {"operator.", "math.", "builtins.", "torch."};
    for (size_t i = 0; i < FXP_COUNT(modules); i++)
        if (fxp_starts_with(target, modules[i])) return true;
    return !strchr(target, '.');
}

static void put_call(fxp_buffer *out, const fxp_node *node) {
    if (put_operation(out, node)) return;
    if (fxp_is_ascii_name(node->target, true) && !is_python_function(node->target))
        fxp_put(out, "torch.ops.");
    fxp_put_target(out, node->target);
    fxp_put_char(out, '(');
    for (uint32_t i = 0; i < node->arg_count; i++) {
        if (i) fxp_put(out, ", ");
        if (node->args[i].keyword) {
            fxp_put_name(out, node->args[i].keyword);
            fxp_put(out, " = ");
        }
        fxp_put_bare_arg(out, &node->args[i]);
    }
    fxp_put_char(out, ')');
}

static void print_body(printer *p, const fxp_graph *graph, int level) {
    const char *shown = NULL;
    bool first = true;
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const fxp_node *node = graph->nodes.items[i];
        if (node->kind == FXP_PLACEHOLDER || node->kind == FXP_OUTPUT) continue;
        const char *comment = source_comment(p, node);
        if (comment != shown) {
            if (!first) fxp_put_char(&p->out, '\n');
            indent(p, level);
            fxp_putf(&p->out, "%s\n", comment ? comment : "# No stacktrace found for following nodes");
        }
        shown = comment;
        first = false;
        indent(p, level);
        put_typed_name(p, node);
        fxp_put(&p->out, node->kind == FXP_CALL ? " = " : " = self.");
        if (node->kind == FXP_CALL)
            put_call(&p->out, node);
        else
            fxp_put_name(&p->out, node->target);
        fxp_end_line(&p->out, p->sink);
    }
    indent(p, level);
    fxp_put(&p->out, "return ");
    fxp_put_returned(&p->out, graph);
    fxp_put(&p->out, "\n\n");
}

static void print_class(printer *p, const fxp_graph *graph) {
    indent(p, graph->depth + 1);
    fxp_put(&p->out, "class ");
    if (graph->parent)
        (strcmp(graph->name, "GraphModule") == 0 ? fxp_put_quoted : fxp_put_name)(&p->out, graph->name);
    else
        fxp_put(&p->out, "GraphModule");
    fxp_put(&p->out, "(torch.nn.Module):\n");
    indent(p, graph->depth + 2);
    fxp_put(&p->out, "def forward(self");
    for (size_t i = 0; i < graph->placeholders.count; i++) {
        fxp_put(&p->out, ", ");
        put_typed_name(p, graph->placeholders.items[i]);
    }
    fxp_put(&p->out, "):\n");
    print_body(p, graph, graph->depth + 3);
}

static void put_entry(fxp_buffer *out, const char *name, const char *kind, const char *target) {
    fxp_put(out, "    ");
    if (name) fxp_put_name(out, name);
    fxp_putf(out, ": %s", kind);
    if (!target) return;
    bool plain = true;
    for (const char *at = target; plain && *at; at++) plain = *at >= ' ' && *at < 0x7F && *at != '\'';
    fxp_putf(out, plain ? " target='%s'" : " target=", target);
    if (!plain) fxp_put_quoted(out, target);
}

static void print_signature(printer *p) {
    const fxp_graph *graph = p->program->graph;
    fxp_put(&p->out, "Graph signature:\n    # inputs\n");
    for (size_t i = 0; i < graph->placeholders.count; i++) {
        const fxp_node *node = graph->placeholders.items[i];
        put_entry(&p->out, node->name, fxp_torch_input_kind_word(node->input->kind), node->input->target);
        if (node->input->kind == FXP_INPUT_BUFFER)
            fxp_put(&p->out, node->input->persistent ? " persistent=True" : " persistent=False");
        fxp_end_line(&p->out, p->sink);
    }
    fxp_put(&p->out, "\n    # outputs\n");
    for (size_t i = 0; i < graph->output->arg_count; i++) {
        const fxp_arg *value = &graph->output->args[i];
        fxp_output_spec output =
            i < p->program->outputs.count ? p->program->outputs.items[i] : (fxp_output_spec){0};
        put_entry(&p->out, value->kind == FXP_ARG_NODE ? value->node->name : NULL,
                  fxp_torch_output_kind_word(output.kind), output.target);
        fxp_end_line(&p->out, p->sink);
    }
}

static void put_bound(fxp_buffer *out, int64_t bound) {
    if (bound == FXP_NO_MIN || bound == FXP_NO_MAX)
        fxp_put(out, bound < 0 ? "-int_oo" : "int_oo");
    else
        fxp_put_int(out, bound);
}

static void put_ranges(fxp_buffer *out, const fxp_program *program) {
    fxp_put(out, "\nRange constraints: {");
    for (size_t i = 0; i < program->dims.count; i++) {
        const fxp_dim *dim = program->dims.items[i];
        fxp_putf(out, "%s%s: VR[", i ? ", " : "", dim->symbol->name);
        put_bound(out, dim->range.min);
        fxp_put(out, ", ");
        put_bound(out, dim->range.max);
        fxp_put_char(out, ']');
    }
    fxp_put(out, "}\n");
}

void fxp_print_python_form(fxp_program *program, const fxp_sink *sink) {
    printer p = {.program = program, .out = {.ctx = program->ctx}, .sink = sink};
    fxp_put(&p.out, "ExportedProgram:\n");
    FXP_EACH_GRAPH (graph, program->graph) print_class(&p, graph);
    print_signature(&p);
    put_ranges(&p.out, program);
    fxp_buffer spec = {.ctx = program->ctx};
    fxp_put_spec(&spec, program, FXP_FORM_PYTHON);
    if (spec.length) fxp_put(&p.out, "\nSpec:\n");
    fxp_put(&p.out, fxp_buffer_text(&spec));
    fxp_flush(&p.out, sink);
}
