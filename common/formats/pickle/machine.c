/* The pickle machine: a stack, its marks and a memo. It never recurses, and its time and memory
 * grow only with the number of operations. Opcodes are named as in Python's pickletools. */
#include "common/formats/pickle.h"

#include <math.h>
#include <string.h>

enum { NEWEST_PROTOCOL = 5, LONGEST_NAME = 255 };

typedef struct machine {
    const uint8_t *data;
    size_t size, at;
    mv_pickle *pickle;
    GPtrArray *stack, *memo;
    GArray *marks;       /* heights of the stack */
    const char *problem; /* the first one; after it, reads give zeros and pops give None */
} machine;

static void complain(machine *vm, const char *problem) {
    vm->problem = vm->problem ? vm->problem : problem;
}

static const uint8_t *take(machine *vm, uint64_t count) {
    if (count > vm->size - vm->at) {
        complain(vm, "it is truncated");
        return NULL;
    }
    vm->at += count;
    return vm->data + vm->at - count;
}

static uint64_t take_unsigned(machine *vm, size_t width) {
    const uint8_t *bytes = take(vm, width);
    uint64_t value = 0;
    if (bytes) {
        memcpy(&value, bytes, width);
    }
    return GUINT64_FROM_LE(value);
}

static mv_pickled *make(machine *vm, mv_pickled_kind kind) {
    mv_pickled *value = g_new0(mv_pickled, 1);
    value->kind = kind;
    g_ptr_array_add(vm->pickle->values, value);
    return value;
}

static mv_pickled *push(machine *vm, mv_pickled *value) {
    g_ptr_array_add(vm->stack, value);
    return value;
}

static guint floor_of(const machine *vm) {
    return vm->marks->len ? g_array_index(vm->marks, guint, vm->marks->len - 1) : 0;
}

static mv_pickled *pop(machine *vm) {
    if (vm->stack->len <= floor_of(vm)) {
        complain(vm, "an operation lacks its operands");
        return make(vm, MV_PICKLED_NONE);
    }
    return g_ptr_array_steal_index(vm->stack, vm->stack->len - 1);
}

static mv_pickled *top(machine *vm) {
    return push(vm, pop(vm));
}

/* Takes the values above the last mark or, if `count` is not 0, that many. */
static GPtrArray *pop_several(machine *vm, size_t count) {
    const guint floor = floor_of(vm), height = vm->stack->len;
    GPtrArray *values = g_ptr_array_new();
    if (count ? count > height - floor : vm->marks->len == 0) {
        complain(vm, "an operation lacks its operands");
        return values;
    }
    const guint first = count ? height - (guint)count : floor;
    for (guint i = first; i < height; i++) {
        g_ptr_array_add(values, vm->stack->pdata[i]);
    }
    g_ptr_array_set_size(vm->stack, (gint)first);
    g_array_set_size(vm->marks, vm->marks->len - (count ? 0 : 1));
    return values;
}

typedef void operation(machine *vm, size_t operand);

static void protocol(machine *vm, size_t width) {
    if (take_unsigned(vm, width) > NEWEST_PROTOCOL) {
        complain(vm, "its protocol is too new");
    }
}

static void skip(machine *vm, size_t width) {
    take(vm, width);
}

static void mark(machine *vm, G_GNUC_UNUSED size_t operand) {
    g_array_append_val(vm->marks, vm->stack->len);
}

static void discard(machine *vm, size_t count) {
    g_ptr_array_unref(pop_several(vm, count));
}

static void push_empty(machine *vm, size_t kind) {
    push(vm, make(vm, (mv_pickled_kind)kind));
}

static void push_constant(machine *vm, size_t number) {
    push(vm, make(vm, MV_PICKLED_NUMBER))->number = (double)number;
}

static void push_unsigned(machine *vm, size_t width) {
    push_constant(vm, take_unsigned(vm, width));
}

/* Two's complement of any width, to the precision of a double. */
static void push_signed(machine *vm, size_t width) {
    const uint8_t *bytes = take(vm, width);
    double number = 0;
    for (size_t i = width; bytes && i > 0; i--) {
        number = i == width ? (double)(int8_t)bytes[i - 1] : ldexp(number, CHAR_BIT) + bytes[i - 1];
    }
    push(vm, make(vm, MV_PICKLED_NUMBER))->number = number;
}

static void push_long(machine *vm, size_t width) {
    push_signed(vm, take_unsigned(vm, width));
}

static void push_float(machine *vm, size_t width) {
    const uint64_t bits = GUINT64_SWAP_LE_BE(take_unsigned(vm, width));
    memcpy(&push(vm, make(vm, MV_PICKLED_NUMBER))->number, &bits, sizeof bits);
}

static void push_bytes(machine *vm, size_t width) {
    mv_pickled *value = push(vm, make(vm, MV_PICKLED_BYTES));
    const uint64_t length = take_unsigned(vm, width);
    value->data = (const char *)take(vm, length);
    value->length = value->data ? length : 0;
}

static void push_text(machine *vm, size_t width) {
    push_bytes(vm, width);
    top(vm)->kind = MV_PICKLED_TEXT;
}

static void push_name(machine *vm, const mv_pickled *module, const mv_pickled *name) {
    g_autofree char *dotted =
        g_strjoin(".", mv_pickled_label_of(module).text, mv_pickled_label_of(name).text, NULL);
    mv_pickled *value = push(vm, make(vm, MV_PICKLED_NAME));
    value->length = MIN(strlen(dotted), LONGEST_NAME);
    value->data = g_string_chunk_insert_len(vm->pickle->names, dotted, (gssize)value->length);
}

static mv_pickled take_line(machine *vm) {
    const uint8_t *start = vm->data + vm->at, *end = memchr(start, '\n', vm->size - vm->at);
    const size_t length = end ? (size_t)(end - start) : vm->size - vm->at;
    take(vm, length + 1);
    return (mv_pickled){.kind = MV_PICKLED_TEXT, .data = (const char *)start, .length = length};
}

static void name_from_lines(machine *vm, G_GNUC_UNUSED size_t operand) {
    const mv_pickled module = take_line(vm);
    const mv_pickled name = take_line(vm);
    push_name(vm, &module, &name);
}

static void name_from_stack(machine *vm, G_GNUC_UNUSED size_t operand) {
    const mv_pickled *name = pop(vm);
    push_name(vm, pop(vm), name);
}

static void gather_list(machine *vm, size_t count) {
    GPtrArray *items = pop_several(vm, count);
    push(vm, make(vm, MV_PICKLED_LIST))->items = items;
}

/* Adds to the value on top. What is appended to an object that only acts as a list is dropped. */
static void extend(machine *vm, size_t count, mv_pickled_kind kind) {
    g_autoptr(GPtrArray) items = pop_several(vm, count);
    mv_pickled *target = top(vm);
    const bool pairs = kind == MV_PICKLED_DICT;
    if ((target->kind != kind && target->kind != MV_PICKLED_OBJECT) || (pairs && items->len % 2)) {
        complain(vm, "items are added to a value that cannot hold them");
    } else if (pairs || target->kind == kind) {
        target->items = target->items ? target->items : g_ptr_array_new();
        g_ptr_array_extend(target->items, items, NULL, NULL);
    }
}

static void extend_list(machine *vm, size_t count) {
    extend(vm, count, MV_PICKLED_LIST);
}

static void extend_dict(machine *vm, size_t count) {
    extend(vm, count, MV_PICKLED_DICT);
}

static void record_call(machine *vm, size_t has_keywords) {
    if (has_keywords) {
        pop(vm);
    }
    mv_pickled *object = make(vm, MV_PICKLED_OBJECT);
    object->arguments = pop(vm);
    object->maker = pop(vm);
    push(vm, object);
}

static void record_state(machine *vm, G_GNUC_UNUSED size_t operand) {
    const mv_pickled *state = pop(vm);
    top(vm)->state = state;
}

static void record_reference(machine *vm, G_GNUC_UNUSED size_t operand) {
    const mv_pickled *description = pop(vm);
    push(vm, make(vm, MV_PICKLED_REFERENCE))->arguments = description;
}

/* With width 0 the index is the next free one. */
static void remember(machine *vm, size_t width) {
    const uint64_t index = width ? take_unsigned(vm, width) : vm->memo->len;
    if (index >= MV_PICKLE_MAX_OPERATIONS) {
        complain(vm, "a memo index is out of range");
        return;
    }
    g_ptr_array_set_size(vm->memo, (gint)MAX(vm->memo->len, index + 1));
    vm->memo->pdata[index] = top(vm);
}

static void recall(machine *vm, size_t width) {
    const uint64_t index = take_unsigned(vm, width);
    if (index < vm->memo->len && vm->memo->pdata[index]) {
        push(vm, vm->memo->pdata[index]);
    } else {
        complain(vm, "it recalls a value that it never stored");
    }
}

static void stop(machine *vm, G_GNUC_UNUSED size_t operand) {
    vm->pickle->root = pop(vm);
}

static const struct instruction {
    operation *run;
    size_t operand;
} INSTRUCTIONS[UINT8_MAX + 1] = {
    [0x80] = {protocol, 1},                 /* PROTO */
    [0x95] = {skip, 8},                     /* FRAME */
    ['.'] = {stop, 0},                      /* STOP */
    ['('] = {mark, 0},                      /* MARK */
    ['0'] = {discard, 1},                   /* POP */
    ['1'] = {discard, 0},                   /* POP_MARK */
    ['N'] = {push_empty, MV_PICKLED_NONE},  /* NONE */
    [']'] = {push_empty, MV_PICKLED_LIST},  /* EMPTY_LIST */
    [')'] = {push_empty, MV_PICKLED_LIST},  /* EMPTY_TUPLE */
    [0x8f] = {push_empty, MV_PICKLED_LIST}, /* EMPTY_SET */
    ['}'] = {push_empty, MV_PICKLED_DICT},  /* EMPTY_DICT */
    [0x88] = {push_constant, 1},            /* NEWTRUE */
    [0x89] = {push_constant, 0},            /* NEWFALSE */
    ['K'] = {push_unsigned, 1},             /* BININT1 */
    ['M'] = {push_unsigned, 2},             /* BININT2 */
    ['J'] = {push_signed, 4},               /* BININT */
    [0x8a] = {push_long, 1},                /* LONG1 */
    [0x8b] = {push_long, 4},                /* LONG4 */
    ['G'] = {push_float, 8},                /* BINFLOAT */
    ['C'] = {push_bytes, 1},                /* SHORT_BINBYTES */
    ['B'] = {push_bytes, 4},                /* BINBYTES */
    [0x8e] = {push_bytes, 8},               /* BINBYTES8 */
    [0x96] = {push_bytes, 8},               /* BYTEARRAY8 */
    ['U'] = {push_text, 1},                 /* SHORT_BINSTRING */
    ['T'] = {push_text, 4},                 /* BINSTRING */
    [0x8c] = {push_text, 1},                /* SHORT_BINUNICODE */
    ['X'] = {push_text, 4},                 /* BINUNICODE */
    [0x8d] = {push_text, 8},                /* BINUNICODE8 */
    ['c'] = {name_from_lines, 0},           /* GLOBAL */
    [0x93] = {name_from_stack, 0},          /* STACK_GLOBAL */
    ['t'] = {gather_list, 0},               /* TUPLE */
    [0x91] = {gather_list, 0},              /* FROZENSET */
    [0x85] = {gather_list, 1},              /* TUPLE1 */
    [0x86] = {gather_list, 2},              /* TUPLE2 */
    [0x87] = {gather_list, 3},              /* TUPLE3 */
    ['a'] = {extend_list, 1},               /* APPEND */
    ['e'] = {extend_list, 0},               /* APPENDS */
    [0x90] = {extend_list, 0},              /* ADDITEMS */
    ['s'] = {extend_dict, 2},               /* SETITEM */
    ['u'] = {extend_dict, 0},               /* SETITEMS */
    ['R'] = {record_call, 0},               /* REDUCE */
    [0x81] = {record_call, 0},              /* NEWOBJ */
    [0x92] = {record_call, 1},              /* NEWOBJ_EX */
    ['b'] = {record_state, 0},              /* BUILD */
    ['Q'] = {record_reference, 0},          /* BINPERSID */
    [0x94] = {remember, 0},                 /* MEMOIZE */
    ['q'] = {remember, 1},                  /* BINPUT */
    ['r'] = {remember, 4},                  /* LONG_BINPUT */
    ['h'] = {recall, 1},                    /* BINGET */
    ['j'] = {recall, 4},                    /* LONG_BINGET */
};

static mv_status run(machine *vm, mv_error *error) {
    for (size_t done = 0; !vm->pickle->root; done++) {
        if (done == MV_PICKLE_MAX_OPERATIONS) {
            return mv_fail(error, MV_BAD_INPUT, "its pickle exceeds the limit of %d operations",
                           MV_PICKLE_MAX_OPERATIONS);
        }
        const size_t start = vm->at;
        const struct instruction *instruction = &INSTRUCTIONS[take_unsigned(vm, 1)];
        if (instruction->run) {
            instruction->run(vm, instruction->operand);
        } else {
            complain(vm, "an opcode is unknown or from before protocol 2");
        }
        if (vm->problem) {
            return mv_fail(error, MV_BAD_INPUT, "cannot read byte %zu of its pickle: %s", start,
                           vm->problem);
        }
    }
    vm->pickle->size = vm->at;
    return MV_OK;
}

static void free_value(void *data) {
    mv_pickled *value = data;
    g_clear_pointer(&value->items, g_ptr_array_unref);
    g_free(value);
}

mv_status mv_pickle_read(const uint8_t *data, size_t size, mv_pickle **pickle, mv_error *error) {
    g_autoptr(mv_pickle) fresh = g_new0(mv_pickle, 1);
    fresh->values = g_ptr_array_new_with_free_func(free_value);
    fresh->names = g_string_chunk_new(LONGEST_NAME);
    g_autoptr(GPtrArray) stack = g_ptr_array_new();
    g_autoptr(GPtrArray) memo = g_ptr_array_new();
    g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(guint));
    machine vm = {
        .data = data, .size = size, .pickle = fresh, .stack = stack, .memo = memo, .marks = marks};
    MV_TRY(run(&vm, error));
    *pickle = g_steal_pointer(&fresh);
    return MV_OK;
}

void mv_pickle_free(mv_pickle *pickle) {
    if (pickle) {
        g_ptr_array_unref(pickle->values);
        g_string_chunk_free(pickle->names);
        g_free(pickle);
    }
}
