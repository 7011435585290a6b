/* The public API, through its header alone. */
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "fxport.h"

#include <cmocka.h>

#define GRAPH(call)                                                                                          \
    "---\ndims:\n  n: {min: 2, max: 8}\ninputs:\n  x: f32[n, 4]\n---\ngraph():\n"                            \
    "    %x = placeholder[target=x]\n"                                                                       \
    "    %out = call_function" call "\n"                                                                     \
    "    return (out,)\n"

static const char good[] =
    GRAPH("[target=aten.sum.dim_IntList](args = (%x, [1], True), kwargs = {dtype: torch.float64})");
static const char faulty[] = GRAPH("[target=aten.mm](args = (%x, %lost))");

typedef struct collected {
    char *bytes;
    size_t size;
} collected;

static bool collect(void *user, const void *bytes, size_t size) {
    collected *into = user;
    char *grown = realloc(into->bytes, into->size + size + 1);
    if (!grown) return false;
    memcpy(grown + into->size, bytes, size);
    *into = (collected){grown, into->size + size};
    return true;
}

static bool refuse(void *user, const void *bytes, size_t size) {
    (void)user, (void)bytes, (void)size;
    errno = ENOSPC;
    return false;
}

static fxp_status load_text(fxp_program *program, const char *text) {
    return fxp_program_load(program, &(fxp_file){"m.fx", text, strlen(text)}, NULL);
}

static void walks_nodes_arguments_and_types(void **state) {
    (void)state;
    fxp_program *program = fxp_program_new(NULL);
    assert_int_equal(load_text(program, good), FXP_OK);
    assert_string_equal(fxp_program_kind(program), "node_text");
    const fxp_graph *graph = fxp_program_graph(program);
    const fxp_node *x = fxp_graph_node(graph, 0), *sum = fxp_graph_node(graph, 1);
    assert_null(fxp_graph_node(graph, fxp_graph_node_count(graph)));
    assert_string_equal(fxp_node_get_input_kind(x), "user_input");
    assert_null(fxp_node_get_input_kind(sum));
    assert_null(fxp_node_get_subgraph(x));
    assert_false(fxp_node_has_values(x));

    const fxp_arg *axes = fxp_node_get_arg(sum, 1), *dtype = fxp_node_get_arg(sum, 3);
    assert_ptr_equal(fxp_arg_get_node(fxp_node_get_arg(sum, 0)), x);
    assert_string_equal(fxp_arg_get_kind(axes), "list");
    assert_int_equal(fxp_arg_get_int(fxp_arg_get_item(axes, 0)), 1);
    assert_null(fxp_arg_get_item(axes, 1));
    assert_null(fxp_arg_get_string(axes));
    assert_true(fxp_arg_get_float(axes) == 0 && fxp_arg_get_imaginary(axes) == 0);
    assert_string_equal(fxp_arg_get_keyword(dtype), "dtype");
    assert_string_equal(fxp_arg_get_string(dtype), "f64");

    const fxp_type *type = fxp_node_get_type(sum);
    assert_string_equal(fxp_type_get_kind(type), "tensor");
    assert_string_equal(fxp_program_type_text(program, type), "f64[n, 1]");
    assert_true(fxp_type_get_size(type, 0) == -1 && fxp_type_get_size(type, 1) == 1);
    assert_null(fxp_program_size_text(program, type, 2));
    assert_null(fxp_type_get_item(type, fxp_type_get_item_count(type)));
    fxp_program_free(program);
}

static void refuses_calls_out_of_order(void **state) {
    (void)state;
    fxp_sink sink = {refuse, NULL};
    fxp_program *program = fxp_program_new(NULL);
    assert_null(fxp_program_graph(program));
    assert_int_equal(fxp_program_print(program, FXP_PRINT_NODE, &sink), FXP_MISUSE);
    assert_int_equal(load_text(program, good), FXP_OK);
    assert_int_equal(load_text(program, good), FXP_MISUSE);
    assert_int_equal(fxp_program_export(program, "torch", 1U << 20, &sink), FXP_MISUSE);
    assert_int_equal(fxp_program_read_values(program, fxp_graph_node(fxp_program_graph(program), 0), &sink),
                     FXP_MISUSE);
    assert_int_equal(fxp_program_export(program, "torch", 0, &sink), FXP_IO_ERROR);
    assert_non_null(strstr(fxp_program_failure(program), strerror(ENOSPC)));
    assert_int_equal(fxp_program_check_target(program, "torch"), FXP_OK);
    fxp_program_free(program);
}

static void never_exports_a_faulty_graph(void **state) {
    (void)state;
    collected written = {0};
    fxp_sink sink = {collect, &written};
    fxp_program *program = fxp_program_new(NULL);
    assert_int_equal(load_text(program, faulty), FXP_INVALID);
    assert_string_equal(fxp_diagnostic_code(fxp_program_diagnostic(program, 0)), "undefined-name");
    assert_int_equal(fxp_diagnostic_line(fxp_program_diagnostic(program, 0)), 9);
    assert_int_equal(fxp_program_check_target(program, "fxport"), FXP_INVALID);
    assert_int_equal(fxp_program_export(program, "fxport", 0, &sink), FXP_INVALID);
    assert_int_equal(fxp_program_print(program, FXP_PRINT_NODE, &sink), FXP_INVALID);
    assert_int_equal(written.size, 0);
    fxp_program_free(program);
}

static fxp_status check_with(const fxp_allocator *allocator, fxp_program *program, const char *key,
                             const char *value, collected *report) {
    fxp_check *check = fxp_check_new(allocator);
    if (!check) return FXP_NO_MEMORY;
    fxp_sink sink = {collect, report};
    fxp_check_set(check, "format", "json");
    fxp_check_set(check, key, value);
    fxp_check_add_program(check, program);
    fxp_status status = fxp_check_run(check, 0, 1, &sink, &sink);
    if (status == FXP_MISUSE) assert_non_null(strstr(fxp_check_failure(check, 0), key));
    fxp_check_free(check);
    return status;
}

static void gives_the_verdict_on_a_program(void **state) {
    (void)state;
    fxp_program *program = fxp_program_new(NULL);
    collected report = {0};
    assert_int_equal(load_text(program, good), FXP_OK);
    assert_int_equal(check_with(NULL, program, "stritc", "true", &report), FXP_MISUSE);
    assert_int_equal(report.size, 0);
    assert_int_equal(check_with(NULL, program, "dynamic", "x:0", &report), FXP_OK);
    assert_int_equal(check_with(NULL, program, "dynamic", "x:1", &report), FXP_INVALID);
    assert_int_equal(fxp_program_write_diagnostics(program, 0, &(fxp_sink){collect, &report}), FXP_OK);
    assert_true(collect(&report, "", 1));
    assert_non_null(strstr(report.bytes, "{\"path\": \"m.fx\", \"ok\": true"));
    assert_non_null(strstr(report.bytes, "{\"path\": \"m.fx\", \"ok\": false"));
    assert_non_null(strstr(report.bytes, ": error[specialized-dim]: "));
    free(report.bytes);
    fxp_program_free(program);
}

static void lists_dims_guards_and_call_structure(void **state) {
    (void)state;
    fxp_program *program = fxp_program_new(NULL);
    assert_null(fxp_program_dim(program, 0));
    assert_int_equal(load_text(program,
                               "---\ndims: {n: {min: 2}}\ninputs: {x: 'f32[n]'}\nguards: [n % 2 == 0]\n"
                               "notes: {out_spec: '[1, {}]'}\n---\ngraph():\n"
                               "    %x = placeholder\n    return (x,)\n"),
                     FXP_OK);
    const fxp_dim *dim = fxp_program_dim(program, 0);
    assert_string_equal(fxp_dim_get_name(dim), "n");
    assert_string_equal(fxp_dim_get_kind(dim), "declared");
    assert_true(fxp_dim_get_min(dim) == 2 && fxp_dim_get_max(dim) == INT64_MAX);
    assert_null(fxp_program_dim(program, 1));
    const fxp_guard *guard = fxp_program_guard(program, 0);
    assert_string_equal(fxp_guard_get_kind(guard), "promised");
    assert_string_equal(fxp_guard_get_text(guard), "n % 2 == 0");
    assert_null(fxp_guard_get_node(guard));
    assert_null(fxp_program_guard(program, 1));
    assert_null(fxp_program_in_spec(program));
    assert_string_equal(fxp_program_out_spec(program), "[1, {}]");
    fxp_program_free(program);
}

static void extracts_a_part_or_leaves_the_program_alone(void **state) {
    (void)state;
    fxp_program *program = fxp_program_new(NULL);
    assert_null(fxp_program_output_kind(program, 0));
    assert_int_equal(load_text(program, "---\ninputs: {x: 'f32[3]'}\n---\ngraph():\n    %x = placeholder\n"
                                        "    %wave = call_function[target=aten.sin](args = (%x,))\n"
                                        "    %out = call_function[target=aten.neg](args = (%wave,))\n"
                                        "    return (out,)\n"),
                     FXP_OK);
    assert_int_equal(fxp_program_extract(program, &(fxp_part){0}), FXP_MISUSE);
    assert_int_equal(fxp_program_extract(program, &(fxp_part){.module = "absent"}), FXP_MISUSE);
    assert_int_equal(fxp_graph_node_count(fxp_program_graph(program)), 4);
    assert_int_equal(
        fxp_program_extract(program, &(fxp_part){.from = (const char *[]){"wave"}, .from_count = 1}), FXP_OK);
    assert_int_equal(fxp_graph_node_count(fxp_program_graph(program)), 3);
    assert_string_equal(fxp_node_get_name(fxp_graph_node(fxp_program_graph(program), 0)), "wave");
    assert_string_equal(fxp_program_output_kind(program, 0), "user_output");
    assert_null(fxp_program_output_kind(program, 1));
    fxp_program_free(program);
}

/* Exports, loads the archive back, and writes every report on it. */
static bool use_everything(const fxp_allocator *allocator, collected *reports) {
    collected archive = {0};
    fxp_sink sink = {collect, reports};
    fxp_program *text = fxp_program_new(allocator), *loaded = fxp_program_new(allocator);
    size_t changes = 1;
    bool done = text && loaded && load_text(text, good) == FXP_OK &&
                fxp_program_export(text, "torch", 0, &(fxp_sink){collect, &archive}) == FXP_OK &&
                fxp_program_load(loaded, &(fxp_file){"m.pt2", archive.bytes, archive.size}, NULL) == FXP_OK &&
                check_with(allocator, loaded, "loads", "true", reports) == FXP_OK &&
                fxp_program_explain(loaded, "limit", &sink) == FXP_OK &&
                fxp_program_print(loaded, FXP_PRINT_PYTHON, &sink) == FXP_OK &&
                fxp_program_shapes(loaded, &(fxp_dim_size){"n", 3}, 1, FXP_REPORT_JSON, &sink) == FXP_OK &&
                fxp_program_cost(loaded, NULL, 0, "1KiB", "n", FXP_REPORT_JSON, &sink) == FXP_OK &&
                fxp_program_inspect(loaded, FXP_REPORT_TEXT, &sink) == FXP_OK &&
                fxp_program_view(loaded, FXP_VIEW_HTML, &sink) == FXP_OK &&
                fxp_program_diff(text, loaded, FXP_REPORT_JSON, &sink, &changes) == FXP_OK && changes == 0;
    fxp_program_free(text);
    fxp_program_free(loaded);
    free(archive.bytes);
    return done;
}

enum { ROUNDS = 10 };

static void *work(void *reports) {
    bool done = true;
    for (int round = 0; round < ROUNDS; round++) done &= use_everything(NULL, reports);
    return done ? reports : NULL;
}

static void two_threads_use_it_at_once(void **state) {
    (void)state;
    collected reports[2] = {{0}};
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) assert_int_equal(pthread_create(&threads[i], NULL, work, &reports[i]), 0);
    for (int i = 0; i < 2; i++) {
        void *result = NULL;
        assert_int_equal(pthread_join(threads[i], &result), 0);
        assert_non_null(result);
    }
    assert_int_equal(reports[0].size, reports[1].size);
    assert_memory_equal(reports[0].bytes, reports[1].bytes, reports[0].size);
    for (int i = 0; i < 2; i++) free(reports[i].bytes);
}

typedef struct budget {
    size_t left, live;
} budget;

static void *allocate_within(void *user, size_t size) {
    budget *allowed = user;
    if (!allowed->left) return NULL;
    allowed->left--;
    allowed->live++;
    return calloc(1, size);
}

static void release_within(void *user, void *memory) {
    ((budget *)user)->live--;
    free(memory);
}

static void running_out_of_memory_leaks_nothing(void **state) {
    (void)state;
    bool done = false;
    for (size_t allocations = 0; !done; allocations++) {
        assert_in_range(allocations, 0, 1000);
        budget allowed = {.left = allocations};
        collected reports = {0};
        done = use_everything(&(fxp_allocator){allocate_within, release_within, &allowed}, &reports);
        free(reports.bytes);
        assert_int_equal(allowed.live, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(walks_nodes_arguments_and_types),
        cmocka_unit_test(refuses_calls_out_of_order),
        cmocka_unit_test(never_exports_a_faulty_graph),
        cmocka_unit_test(two_threads_use_it_at_once),
        cmocka_unit_test(gives_the_verdict_on_a_program),
        cmocka_unit_test(lists_dims_guards_and_call_structure),
        cmocka_unit_test(extracts_a_part_or_leaves_the_program_alone),
        cmocka_unit_test(running_out_of_memory_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
