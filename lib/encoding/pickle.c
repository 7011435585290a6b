#include "encoding/pickle.h"

#include <string.h>

#include "base/diagnostic.h"
#include "base/limits.h"
#include "base/map.h"

/* The opcodes of protocols 2 to 5, by the names that pickletools gives them. */
enum {
    MARK = '(',
    EMPTY_TUPLE = ')',
    STOP = '.',
    POP = '0',
    POP_MARK = '1',
    DUP = '2',
    BINBYTES = 'B',
    SHORT_BINBYTES = 'C',
    BINFLOAT = 'G',
    BININT = 'J',
    BININT1 = 'K',
    BININT2 = 'M',
    NONE = 'N',
    BINPERSID = 'Q',
    REDUCE = 'R',
    BINSTRING = 'T',
    SHORT_BINSTRING = 'U',
    BINUNICODE = 'X',
    EMPTY_LIST = ']',
    APPEND = 'a',
    BUILD = 'b',
    GLOBAL = 'c',
    DICT = 'd',
    APPENDS = 'e',
    BINGET = 'h',
    INST = 'i',
    LONG_BINGET = 'j',
    LIST = 'l',
    BINPUT = 'q',
    LONG_BINPUT = 'r',
    SETITEM = 's',
    TUPLE = 't',
    SETITEMS = 'u',
    EMPTY_DICT = '}',
    PROTO = 0x80,
    NEWOBJ,
    TUPLE1 = 0x85,
    TUPLE2,
    TUPLE3,
    NEWTRUE,
    NEWFALSE,
    LONG1,
    LONG4,
    SHORT_BINUNICODE,
    BINUNICODE8,
    BINBYTES8,
    EMPTY_SET,
    ADDITEMS,
    FROZENSET,
    NEWOBJ_EX,
    STACK_GLOBAL,
    MEMOIZE,
    FRAME,
    BYTEARRAY8
};

/* After a fault every step does nothing, and `nothing` stands in for what is missing. */
typedef struct machine {
    fxp_context *ctx;
    const unsigned char *start, *at, *end, *frame_end;
    fxp_pickled_values stack;
    FXP_VEC(size_t) marks;
    fxp_pickled_values memo;
    fxp_map globals;
    fxp_pickled *nothing;
    fxp_pickle result;
} machine;

static void fail(machine *m, const char *problem) {
    if (!m->result.fault) m->result.fault = fxp_format(m->ctx, "at byte %td, %s", m->at - m->start, problem);
}

/* Python's two unpicklers disagree about what straddles the end of a frame, so nothing may. */
static const unsigned char *take(machine *m, uint64_t size) {
    const unsigned char *bytes = m->at, *end = m->at < m->frame_end ? m->frame_end : m->end;
    if (size > (uint64_t)(end - m->at)) {
        fail(m, end == m->end ? "it is cut short" : "a frame ends inside a value");
        return NULL;
    }
    m->at += size;
    return bytes;
}

static uint64_t take_number(machine *m, size_t size) {
    const unsigned char *bytes = take(m, size);
    uint64_t number = 0;
    while (bytes && size) number = number << 8 | bytes[--size];
    return number;
}

static fxp_pickled *push(machine *m, fxp_pickled *value) {
    FXP_PUSH(m->ctx, m->stack, value);
    return value;
}

static fxp_pickled *push_new(machine *m, fxp_pickled_kind kind) {
    fxp_pickled *value = FXP_NEW(m->ctx, fxp_pickled);
    value->kind = kind;
    return push(m, value);
}

/* Where the top `count` values start. */
static size_t top_values(machine *m, size_t count) {
    size_t floor = m->marks.count ? m->marks.items[m->marks.count - 1] : 0;
    if (m->stack.count - floor >= count) return m->stack.count - count;
    fail(m, "the stack is short of values");
    while (m->stack.count - floor < count) push(m, m->nothing);
    return floor;
}

static fxp_pickled *top(machine *m) {
    size_t at = top_values(m, 1);
    return m->stack.items[at];
}

static fxp_pickled *pop(machine *m) {
    m->stack.count = top_values(m, 1);
    return m->stack.items[m->stack.count];
}

static size_t pop_mark(machine *m) {
    if (m->marks.count) return m->marks.items[--m->marks.count];
    fail(m, "there is no mark");
    return m->stack.count;
}

static void push_int(machine *m, int64_t integer) { push_new(m, FXP_PICKLED_INT)->integer = integer; }

static void push_long(machine *m, uint64_t size) {
    if (size > sizeof(int64_t)) {
        take(m, size);
        push(m, m->nothing);
        return;
    }
    uint64_t sign = size ? UINT64_C(1) << (8 * size - 1) : 0;
    push_int(m, (int64_t)((take_number(m, size) ^ sign) - sign));
}

static void push_text(machine *m, uint64_t length) {
    const char *text = (const char *)take(m, length);
    fxp_pickled *value = push_new(m, FXP_PICKLED_TEXT);
    value->length = text ? length : 0;
    value->text = fxp_intern(m->ctx, text, value->length);
    FXP_PUSH(m->ctx, m->result.texts, value);
}

static void push_line(machine *m) {
    const unsigned char *newline = memchr(m->at, '\n', (size_t)(m->end - m->at));
    push_text(m, (uint64_t)((newline ? newline : m->end) - m->at));
    take(m, 1);
}

/* Python finds "a.b" in module "m" otherwise than "b" in "m.a", so the first is spelled "m:a.b". */
static void make_global(machine *m) {
    enum { LONGEST_NAME = 200 };
    const fxp_pickled *name = pop(m), *module = pop(m);
    if (name->kind != FXP_PICKLED_TEXT || module->kind != FXP_PICKLED_TEXT) fail(m, "a name is not a string");
    if (m->result.fault) return;
    bool plain = strnlen(name->text, LONGEST_NAME) == name->length && !strchr(name->text, '.') &&
                 strnlen(module->text, LONGEST_NAME) == module->length;
    char whole[2 * LONGEST_NAME + 1];
    size_t length = strnlen(module->text, LONGEST_NAME), rest = strnlen(name->text, LONGEST_NAME);
    memcpy(whole, module->text, length);
    whole[length++] = plain ? '.' : ':';
    memcpy(whole + length, name->text, rest);
    const char *text = fxp_intern(m->ctx, whole, length + rest);
    fxp_pickled *global = fxp_map_get(&m->globals, text);
    if (global) {
        push(m, global);
        return;
    }
    global = push_new(m, FXP_PICKLED_GLOBAL);
    global->text = text;
    global->length = length + rest;
    fxp_map_set(m->ctx, &m->globals, text, global);
    FXP_PUSH(m->ctx, m->result.globals, global);
}

/* Replaces the values from `base` up with one that holds them. */
static fxp_pickled *gather(machine *m, size_t base, fxp_pickled_kind kind) {
    size_t count = m->stack.count - base;
    fxp_pickled **parts = count ? fxp_copy(m->ctx, m->stack.items + base, count, sizeof *parts) : NULL;
    for (size_t i = kind == FXP_PICKLED_CALL; i < count; i++) parts[i]->stored = true;
    m->stack.count = base;
    fxp_pickled *whole = push_new(m, kind);
    whole->parts.items = parts;
    whole->parts.count = whole->parts.capacity = count;
    return whole;
}

static void need_pairs(machine *m, size_t base) {
    if ((m->stack.count - base) % 2) fail(m, "a key has no value");
}

static void note_change(machine *m, const fxp_pickled *changed) {
    if (changed->kind == FXP_PICKLED_GLOBAL && !m->result.beyond_data)
        m->result.beyond_data = fxp_format(m->ctx, "changes %s itself", changed->text);
}

/* Moves the values from `base` up into the one below them. */
static void extend(machine *m, size_t base) {
    size_t end = m->stack.count;
    m->stack.count = base;
    fxp_pickled *whole = top(m);
    note_change(m, whole);
    if (whole->kind != FXP_PICKLED_CONTAINER && whole->kind != FXP_PICKLED_CALL)
        fail(m, "items are added to something that holds none");
    for (size_t i = base; i < end && !m->result.fault; i++) {
        m->stack.items[i]->stored = true;
        FXP_PUSH(m->ctx, whole->parts, m->stack.items[i]);
    }
}

static void set_items(machine *m, size_t base) {
    need_pairs(m, base);
    extend(m, base);
}

static void set_state(machine *m) {
    fxp_pickled *state = pop(m);
    state->stored = true;
    top(m)->state = state;
    note_change(m, top(m));
}

static void call(machine *m) {
    fxp_pickled *made = gather(m, top_values(m, 2), FXP_PICKLED_CALL);
    if (!m->result.fault) FXP_PUSH(m->ctx, m->result.calls, made);
}

/* Python numbers its memo in order, and leaves no gaps. */
static void remember(machine *m, uint64_t index) {
    fxp_pickled *value = top(m);
    if (index < m->memo.count)
        m->memo.items[index] = value;
    else if (index == m->memo.count)
        FXP_PUSH(m->ctx, m->memo, value);
    else
        fail(m, "the memo is numbered out of order");
}

static void recall(machine *m, uint64_t index) {
    if (index < m->memo.count)
        push(m, m->memo.items[index]);
    else
        fail(m, "it refers to a value that it has not made");
}

static void begin_frame(machine *m) {
    uint64_t size = take_number(m, 8);
    if (m->at < m->frame_end || size > (uint64_t)(m->end - m->at))
        fail(m, "a frame does not fit");
    else
        m->frame_end = m->at + size;
}

static bool read_constant(machine *m, int opcode) {
    switch (opcode) {
    case NONE: push(m, m->nothing); break;
    case NEWTRUE:
    case NEWFALSE: push_int(m, opcode == NEWTRUE); break;
    case BININT1: push_int(m, (int64_t)take_number(m, 1)); break;
    case BININT2: push_int(m, (int64_t)take_number(m, 2)); break;
    case BININT: push_long(m, 4); break;
    case LONG1: push_long(m, take_number(m, 1)); break;
    case LONG4: push_long(m, take_number(m, 4)); break;
    case BINFLOAT:
        take(m, 8);
        push(m, m->nothing);
        break;
    case SHORT_BINUNICODE:
    case SHORT_BINSTRING:
    case SHORT_BINBYTES: push_text(m, take_number(m, 1)); break;
    case BINUNICODE:
    case BINSTRING:
    case BINBYTES: push_text(m, take_number(m, 4)); break;
    case BINUNICODE8:
    case BINBYTES8:
    case BYTEARRAY8: push_text(m, take_number(m, 8)); break;
    default: return false;
    }
    return true;
}

static bool read_container(machine *m, int opcode) {
    switch (opcode) {
    case EMPTY_TUPLE: push_new(m, FXP_PICKLED_TUPLE); break;
    case EMPTY_LIST:
    case EMPTY_DICT:
    case EMPTY_SET: push_new(m, FXP_PICKLED_CONTAINER); break;
    case TUPLE1:
    case TUPLE2:
    case TUPLE3: gather(m, top_values(m, (size_t)opcode - TUPLE1 + 1), FXP_PICKLED_TUPLE); break;
    case TUPLE: gather(m, pop_mark(m), FXP_PICKLED_TUPLE); break;
    case DICT:
        if (m->marks.count) need_pairs(m, m->marks.items[m->marks.count - 1]);
        gather(m, pop_mark(m), FXP_PICKLED_CONTAINER);
        break;
    case LIST:
    case FROZENSET: gather(m, pop_mark(m), FXP_PICKLED_CONTAINER); break;
    case APPEND: extend(m, top_values(m, 1)); break;
    case APPENDS:
    case ADDITEMS: extend(m, pop_mark(m)); break;
    case SETITEM: set_items(m, top_values(m, 2)); break;
    case SETITEMS: set_items(m, pop_mark(m)); break;
    default: return false;
    }
    return true;
}

static bool read_object(machine *m, int opcode) {
    switch (opcode) {
    case GLOBAL:
    case INST:
        push_line(m);
        push_line(m);
        make_global(m);
        return opcode == GLOBAL;
    case STACK_GLOBAL: make_global(m); break;
    case NEWOBJ_EX:
        pop(m)->stored = true;
        call(m);
        break;
    case REDUCE:
    case NEWOBJ: call(m); break;
    case BUILD: set_state(m); break;
    case BINPERSID: gather(m, top_values(m, 1), FXP_PICKLED_PERSISTENT); break;
    default: return false;
    }
    return true;
}

static bool read_bookkeeping(machine *m, int opcode) {
    switch (opcode) {
    case PROTO: take(m, 1); break;
    case FRAME: begin_frame(m); break;
    case MARK: FXP_PUSH(m->ctx, m->marks, m->stack.count); break;
    case POP: pop(m); break;
    case POP_MARK: m->stack.count = pop_mark(m); break;
    case DUP: push(m, top(m)); break;
    case MEMOIZE: remember(m, m->memo.count); break;
    case BINPUT: remember(m, take_number(m, 1)); break;
    case LONG_BINPUT: remember(m, take_number(m, 4)); break;
    case BINGET: recall(m, take_number(m, 1)); break;
    case LONG_BINGET: recall(m, take_number(m, 4)); break;
    case STOP: m->result.value = pop(m); break;
    default: return false;
    }
    return true;
}

fxp_pickle fxp_read_pickle(fxp_context *ctx, const char *name, const void *bytes, size_t size,
                           uint64_t stored_size) {
    const unsigned char *start = bytes;
    machine m = {.ctx = ctx,
                 .start = start,
                 .at = start,
                 .end = start + size,
                 .frame_end = start,
                 .nothing = FXP_NEW(ctx, fxp_pickled)};
    for (size_t steps = 0; !m.result.value && !m.result.fault; steps++) {
        if (steps == FXP_MAX_PICKLE_STEPS + stored_size)
            fxp_fatal(ctx, FXP_LIMIT, FXP_NOWHERE, "%s is a compressed pickle of more than %zu steps", name,
                      steps);
        int opcode = (int)take_number(&m, 1);
        if (!read_bookkeeping(&m, opcode) && !read_constant(&m, opcode) && !read_container(&m, opcode) &&
            !read_object(&m, opcode))
            fail(&m, fxp_format(ctx, "the opcode 0x%02x is not one that torch.save writes", opcode));
    }
    if (m.result.fault) m.result.value = NULL;
    fxp_discard(ctx, m.stack.items, m.stack.capacity * sizeof *m.stack.items);
    fxp_discard(ctx, m.memo.items, m.memo.capacity * sizeof *m.memo.items);
    return m.result;
}

const fxp_pickled *fxp_pickled_part(const fxp_pickled *value, fxp_pickled_kind kind, size_t index) {
    return value && value->kind == kind && index < value->parts.count ? value->parts.items[index] : NULL;
}
