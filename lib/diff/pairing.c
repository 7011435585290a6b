/* Pairs spread from the inputs forward and from the output backward. Each new pair proposes others, and the
 * best-founded proposal is always taken first, so an edit is bridged only once all around it is settled. */
#include "diff/pairing.h"

#include <string.h>

/* The grounds for a proposal, best first. */
typedef enum ground {
    ONLY_EQUAL_CALL,   /* the same label and paired operands, and no other item has both */
    EQUAL_NEIGHBOUR,   /* the same label, in the same place beside a pair */
    EQUAL_BEYOND,      /* the same label, once one added or removed item is stepped over */
    SAME_OP_NEIGHBOUR, /* another argument, in the same place beside a pair */
    FIRST_EQUAL_CALL,  /* the first of several with the same label and paired operands */
    SAME_OP_OPERANDS,  /* another argument, with paired operands */
    ANY_NEIGHBOUR,     /* another operator, in the same place beside a pair */
    SAME_OPERANDS,     /* another operator, with paired operands */
    SAME_LABEL,        /* nothing else is alike */
    GROUND_COUNT
} ground;

/* What a look-up compares. */
typedef enum likeness { BY_CALL, BY_OP_AND_OPERANDS, BY_OPERANDS, BY_LABEL, BY_OP, LIKENESS_COUNT } likeness;

/* The old items that are alike, in order, and how many new ones are like them. */
typedef struct bucket {
    uint32_t first, old_count, new_count;
} bucket;

/* Without an old item, it is looked up when the proposal's turn comes. */
typedef struct proposal {
    uint32_t old_item, new_item;
} proposal;

typedef struct side {
    const fxp_item *items;
    uint32_t count;
    uint32_t *partner;
    uint32_t *first_use, *users; /* item i is used by users[first_use[i] .. first_use[i + 1]] */
} side;

typedef struct matcher {
    fxp_context *ctx;
    side before, after;
    uint32_t *waiting; /* of each new item, how many operands are unpaired */
    fxp_map buckets[LIKENESS_COUNT];
    uint32_t *next_alike[LIKENESS_COUNT];
    FXP_VEC(proposal) queues[GROUND_COUNT];
    size_t taken[GROUND_COUNT];
    fxp_buffer key;
} matcher;

static side make_side(fxp_context *ctx, const fxp_graph_outline *graph) {
    side s = {.items = graph->items.items, .count = (uint32_t)graph->items.count};
    s.partner = FXP_NEW_ARRAY(ctx, uint32_t, s.count);
    s.first_use = FXP_NEW_ARRAY(ctx, uint32_t, (size_t)s.count + 2);
    for (uint32_t i = 0; i < s.count; i++) {
        s.partner[i] = FXP_NO_ITEM;
        for (uint32_t k = 0; k < s.items[i].operand_count; k++)
            if (s.items[i].operands[k] != FXP_NO_ITEM) s.first_use[s.items[i].operands[k] + 2]++;
    }
    for (uint32_t i = 0; i < s.count; i++) s.first_use[i + 2] += s.first_use[i + 1];
    s.users = FXP_NEW_ARRAY(ctx, uint32_t, s.first_use[s.count + 1]);
    for (uint32_t i = 0; i < s.count; i++)
        for (uint32_t k = 0; k < s.items[i].operand_count; k++)
            if (s.items[i].operands[k] != FXP_NO_ITEM) s.users[s.first_use[s.items[i].operands[k] + 1]++] = i;
    return s;
}

static bool is_free(const side *s, uint32_t item) {
    return item != FXP_NO_ITEM && s->partner[item] == FXP_NO_ITEM;
}

/* Operands are written as the old graph numbers them. */
static bucket *bucket_of(matcher *m, likeness by, const side *s, uint32_t index) {
    const fxp_item *item = &s->items[index];
    m->key.length = 0;
    fxp_put(&m->key, by == BY_CALL || by == BY_LABEL ? item->label : by == BY_OPERANDS ? "" : item->op);
    fxp_put_char(&m->key, '\0');
    for (uint32_t k = 0; by < BY_LABEL && k < item->operand_count; k++) {
        uint32_t operand = item->operands[k];
        if (s == &m->after && operand != FXP_NO_ITEM) operand = s->partner[operand];
        fxp_put_bytes(&m->key, &operand, sizeof operand);
    }
    const char *key = fxp_intern(m->ctx, m->key.bytes, m->key.length);
    bucket *found = fxp_map_get(&m->buckets[by], key);
    if (found) return found;
    found = FXP_NEW(m->ctx, bucket);
    found->first = FXP_NO_ITEM;
    fxp_map_set(m->ctx, &m->buckets[by], key, found);
    return found;
}

static void index_old_items(matcher *m, likeness by) {
    m->next_alike[by] = FXP_NEW_ARRAY(m->ctx, uint32_t, m->before.count);
    for (uint32_t i = m->before.count; i-- > 0;) {
        if ((m->before.items[i].node->kind == FXP_CALL) == (by == BY_OP)) continue;
        bucket *alike = bucket_of(m, by, &m->before, i);
        m->next_alike[by][i] = alike->first;
        alike->first = i;
        alike->old_count++;
    }
}

static uint32_t first_free_alike(matcher *m, likeness by, uint32_t new_item) {
    if (!m->next_alike[by]) index_old_items(m, by);
    bucket *alike = bucket_of(m, by, &m->after, new_item);
    while (alike->first != FXP_NO_ITEM && !is_free(&m->before, alike->first))
        alike->first = m->next_alike[by][alike->first];
    return alike->first;
}

static void propose(matcher *m, ground why, uint32_t old_item, uint32_t new_item) {
    FXP_PUSH(m->ctx, m->queues[why], (proposal){old_item, new_item});
}

static void operands_are_paired(matcher *m, uint32_t new_item) {
    if (m->after.items[new_item].node->kind != FXP_CALL) return;
    bucket_of(m, BY_CALL, &m->after, new_item)->new_count++;
    const ground grounds[] = {ONLY_EQUAL_CALL, FIRST_EQUAL_CALL, SAME_OP_OPERANDS, SAME_OPERANDS};
    size_t count = FXP_COUNT(grounds) - !m->after.items[new_item].operand_count;
    for (size_t i = 0; i < count; i++) propose(m, grounds[i], FXP_NO_ITEM, new_item);
}

static bool are_free_and_equal(const matcher *m, uint32_t old_item, uint32_t new_item) {
    return is_free(&m->before, old_item) && is_free(&m->after, new_item) &&
           strcmp(m->before.items[old_item].label, m->after.items[new_item].label) == 0;
}

static uint32_t first_operand(const fxp_item *item) {
    return item->operand_count ? item->operands[0] : FXP_NO_ITEM;
}

static void propose_operands(matcher *m, uint32_t old_item, uint32_t new_item) {
    if (!is_free(&m->before, old_item) || !is_free(&m->after, new_item)) return;
    const fxp_item *a = &m->before.items[old_item], *b = &m->after.items[new_item];
    if (are_free_and_equal(m, old_item, new_item)) {
        propose(m, EQUAL_NEIGHBOUR, old_item, new_item);
    } else if (strcmp(a->op, b->op) == 0) {
        propose(m, SAME_OP_NEIGHBOUR, old_item, new_item);
    } else if (a->node->kind == b->node->kind) {
        if (are_free_and_equal(m, old_item, first_operand(b)))
            propose(m, EQUAL_BEYOND, old_item, first_operand(b));
        if (are_free_and_equal(m, first_operand(a), new_item))
            propose(m, EQUAL_BEYOND, first_operand(a), new_item);
        /* An input's place in the call is what it is; only a weight can have another name. */
        bool movable = a->node->kind != FXP_PLACEHOLDER ||
                       (fxp_starts_with(a->op, "weight") && fxp_starts_with(b->op, "weight"));
        if (movable) propose(m, ANY_NEIGHBOUR, old_item, new_item);
    }
}

static uint32_t only_user(const side *s, uint32_t item) {
    return s->first_use[item + 1] - s->first_use[item] == 1 ? s->users[s->first_use[item]] : FXP_NO_ITEM;
}

static void pair(matcher *m, uint32_t old_item, uint32_t new_item) {
    if (!is_free(&m->before, old_item) || !is_free(&m->after, new_item)) return;
    m->before.partner[old_item] = new_item;
    m->after.partner[new_item] = old_item;
    for (uint32_t use = m->after.first_use[new_item]; use < m->after.first_use[new_item + 1]; use++)
        if (--m->waiting[m->after.users[use]] == 0) operands_are_paired(m, m->after.users[use]);

    const fxp_item *a = &m->before.items[old_item], *b = &m->after.items[new_item];
    uint32_t old_user = only_user(&m->before, old_item), new_user = only_user(&m->after, new_item);
    if (a->node->kind == FXP_PLACEHOLDER && are_free_and_equal(m, old_user, new_user))
        propose(m, EQUAL_NEIGHBOUR, old_user, new_user);
    for (uint32_t k = 0; k < a->operand_count && k < b->operand_count; k++)
        propose_operands(m, a->operands[k], b->operands[k]);
}

static uint32_t look_up(matcher *m, ground why, uint32_t new_item) {
    if (why == ONLY_EQUAL_CALL) {
        const bucket *alike = bucket_of(m, BY_CALL, &m->after, new_item);
        return alike->old_count == 1 && alike->new_count == 1 ? alike->first : FXP_NO_ITEM;
    }
    likeness by = why == FIRST_EQUAL_CALL   ? BY_CALL
                  : why == SAME_OP_OPERANDS ? BY_OP_AND_OPERANDS
                  : why == SAME_OPERANDS    ? BY_OPERANDS
                                            : BY_LABEL;
    return first_free_alike(m, by, new_item);
}

static void take_proposals(matcher *m) {
    for (int why = 0; why < GROUND_COUNT;) {
        if (m->taken[why] == m->queues[why].count) {
            why++;
            continue;
        }
        proposal next = m->queues[why].items[m->taken[why]++];
        if (!is_free(&m->after, next.new_item)) continue;
        if (next.old_item == FXP_NO_ITEM) next.old_item = look_up(m, (ground)why, next.new_item);
        pair(m, next.old_item, next.new_item);
        why = 0;
    }
}

fxp_pairing fxp_pair_items(fxp_context *ctx, const fxp_graph_outline *before,
                           const fxp_graph_outline *after) {
    matcher m = {
        .ctx = ctx, .before = make_side(ctx, before), .after = make_side(ctx, after), .key = {.ctx = ctx}};
    m.waiting = FXP_NEW_ARRAY(ctx, uint32_t, m.after.count);
    index_old_items(&m, BY_CALL);
    for (uint32_t i = 0; i < m.after.count; i++) {
        const fxp_item *item = &m.after.items[i];
        for (uint32_t k = 0; k < item->operand_count; k++) m.waiting[i] += item->operands[k] != FXP_NO_ITEM;
        if (!m.waiting[i]) operands_are_paired(&m, i);
        if (item->node->kind == FXP_CALL) propose(&m, SAME_LABEL, FXP_NO_ITEM, i);
    }
    for (uint32_t i = 0; i < m.after.count; i++)
        if (m.after.items[i].node->kind != FXP_CALL) pair(&m, first_free_alike(&m, BY_OP, i), i);
    take_proposals(&m);
    return (fxp_pairing){m.before.partner, m.after.partner};
}
