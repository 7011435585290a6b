#include "archive/torch_write/loadable.h"

#include <stdlib.h>
#include <string.h>

#include "archive/archive.h"
#include "archive/torch_write/record_writer.h"

/* fxport's own records begin with their version, so the rest need not be read. */
static fxp_schema_version schema_of(fxp_context *ctx, const fxp_archive *archive) {
    if (archive->schema_major)
        return (fxp_schema_version){(int)archive->schema_major, (int)archive->schema_minor};
    char head[64] = {0};
    fxp_span span = fxp_entry_span(archive->torch_record);
    fxp_read_input(ctx, span.input, span.offset, head, span.size < sizeof head ? span.size : sizeof head - 1);
    const char *major = strstr(head, "\"major\":"), *minor = strstr(head, "\"minor\":");
    if (!major || !minor) return (fxp_schema_version){0};
    return (fxp_schema_version){(int)strtol(strchr(major, ':') + 1, NULL, 10),
                                (int)strtol(strchr(minor, ':') + 1, NULL, 10)};
}

static const char *format_obstacle(fxp_context *ctx, const fxp_archive *archive, fxp_schema_version found,
                                   fxp_release release) {
    fxp_schema_version own = fxp_schema_of(release);
    const char *name = fxp_release_name(release);
    if (found.major != own.major)
        return fxp_format(ctx, "PyTorch %s reads only schema %d, and this is schema %d.%d", name, own.major,
                          found.major, found.minor);
    if (archive->layout > fxp_target_layout(&(fxp_target){.releases = 1U << release}))
        return fxp_format(ctx, "PyTorch %s does not know this archive's layout, which came with %s", name,
                          archive->layout == FXP_LAYOUT_RAW ? "2.9" : "2.8");
    if (release < FXP_TORCH_2_10 && found.minor > own.minor)
        return fxp_format(ctx, "PyTorch %s refuses the fields that schema %d.%d adds to its %d.%d", name,
                          found.major, found.minor, own.major, own.minor);
    if (archive->layout != FXP_LAYOUT_FLAT && strcmp(archive->model, "model") != 0)
        return fxp_format(ctx, "torch.export.load takes only a program named 'model', and this is '%s'",
                          archive->model);
    return NULL;
}

/* The release whose schema it is; fxport wrote the record for that one. */
static fxp_release release_of(fxp_schema_version version) {
    fxp_release release = 0;
    while (release + 1 < FXP_RELEASE_COUNT &&
           (fxp_schema_of(release).major < version.major || fxp_schema_of(release).minor < version.minor))
        release++;
    return release;
}

/* PyTorch saves the name of a module that holds a comma or a semicolon, and then cannot split it. */
static const fxp_node *node_with_bad_metadata(fxp_context *ctx, const fxp_graph *graph, fxp_release release) {
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const fxp_node *node = graph->nodes.items[i];
        for (size_t k = 0; node->kind == FXP_CALL && k < node->notes.count; k++)
            if (fxp_ends_with(node->notes.items[k].key, "_stack") &&
                !fxp_is_loadable_note(ctx, &node->notes.items[k], release))
                return node;
    }
    const fxp_node *found = NULL;
    for (size_t i = 0; i < graph->subgraphs.count && !found; i++)
        found = node_with_bad_metadata(ctx, graph->subgraphs.items[i], release);
    return found;
}

static bool has_size_input(const fxp_graph *graph) {
    for (size_t i = 0; i < graph->placeholders.count; i++) {
        const fxp_type *type = graph->placeholders.items[i]->annotation;
        if (type && type->kind == FXP_TYPE_SYM) return true;
    }
    for (size_t i = 0; i < graph->subgraphs.count; i++)
        if (has_size_input(graph->subgraphs.items[i])) return true;
    return false;
}

/* What PyTorch writes and cannot read back, and fxport writes otherwise. */
static const char *native_obstacle(const fxp_program *program, fxp_release release) {
    const char *name = fxp_release_name(release);
    const fxp_node *node = node_with_bad_metadata(program->ctx, program->graph, release);
    if (node)
        return fxp_format(program->ctx, "PyTorch %s cannot parse the module names of '%s'", name, node->name);
    if (release < FXP_TORCH_2_8 && has_size_input(program->graph))
        return fxp_format(program->ctx, "PyTorch %s cannot load a graph that takes a size as an input", name);
    return NULL;
}

/* NULL, with the first reason in `*obstacle`, if the release cannot hold the program. */
static const fxp_lowered *lower_quietly(fxp_program *program, fxp_release release, const char **obstacle) {
    fxp_context *ctx = program->ctx;
    size_t reported = ctx->diagnostics.count;
    const fxp_lowered *lowered = fxp_lower(program, &(fxp_target){.name = "", .releases = 1U << release});
    if (!lowered)
        *obstacle = ctx->diagnostics.count > reported ? ctx->diagnostics.items[reported]->message
                                                      : "its graph has errors";
    fxp_drop_diagnostics(ctx, reported);
    return lowered;
}

static const char *graph_obstacle(fxp_program *program, fxp_release release, fxp_release written_for) {
    const char *obstacle = NULL, *name = fxp_release_name(release);
    /* Schema 8.20 does not say which of two releases was the target. */
    if (program->archive->proto_record && release == written_for && release < FXP_TORCH_2_13) return NULL;
    if (written_for == FXP_TORCH_2_6 && release > written_for) {
        const char *ignored;
        const fxp_lowered *written = lower_quietly(program, written_for, &ignored);
        if (written && written->has_lone_result)
            return fxp_format(program->ctx, "PyTorch %s misreads how 2.6 records a subgraph's one result",
                              name);
    }
    const fxp_lowered *lowered = lower_quietly(program, release, &obstacle);
    for (size_t i = 0; lowered && i < lowered->changed.count; i++) {
        const fxp_node *node = lowered->changed.items[i];
        /* fxport's own record has been rewritten already for what its target lacked. */
        if (!program->archive->proto_record ||
            (node->op->releases & 1U << written_for && !(node->op->releases & 1U << release)))
            return fxp_format(program->ctx, "PyTorch %s cannot load %s", name, node->target);
    }
    return obstacle;
}

const char *fxp_why_not_loadable(fxp_program *program, const fxp_target *target) {
    const fxp_archive *archive = program->archive;
    if (!archive->torch_record) return "it holds fxport's record alone";
    fxp_schema_version version = schema_of(program->ctx, archive);
    const char *obstacle = NULL;
    for (fxp_release release = 0; release < FXP_RELEASE_COUNT && !obstacle; release++) {
        if (!(target->releases & 1U << release)) continue;
        obstacle = format_obstacle(program->ctx, archive, version, release);
        if (!obstacle) obstacle = graph_obstacle(program, release, release_of(version));
        if (!obstacle && !archive->proto_record) obstacle = native_obstacle(program, release);
    }
    return obstacle;
}
