/* vectors.c: expressions that have lanes, in GCC's vector extensions.

   The generic forms suit every target.  Where GCC makes poor code of one and AVX2 or AVX-512
   has an instruction for it, that instruction is named. */
#include <string.h>

#include "passes/emit/code.h"
#include "passes/ir/print.h"

static int bytes_of(enum type type, int lanes)
{
    return type_size(type) * lanes;
}

/* Can AVX2 do something to LANES of TYPE in one instruction? */
static bool suits_avx2(const struct emitter *e, enum type type, int lanes)
{
    return e->isa >= C2CUDA_ISA_AVX2 && type_size(type) >= 4 &&
           (bytes_of(type, lanes) == 16 || bytes_of(type, lanes) == 32);
}

/* Do LANES of TYPE fill a register of AVX-512? */
static bool suits_avx512(const struct emitter *e, enum type type, int lanes)
{
    return e->isa >= C2CUDA_ISA_AVX512 && type_size(type) >= 4 && bytes_of(type, lanes) == 64;
}

/* How the names of its instructions end for that type. */
static const char *precision(enum type type)
{
    return type_size(type) == 4 ? "ps" : "pd";
}

/* The real type of that size, in terms of which the instructions move any bits. */
static enum type real_like(enum type type)
{
    return type_size(type) == 4 ? TYPE_F32 : TYPE_F64;
}

static const char *instruction(struct emitter *e, const char *stem, enum type type, int lanes)
{
    return arena_printf(e->r->arena, "__builtin_ia32_%s%s%s", stem, precision(type),
                        bytes_of(type, lanes) == 32 ? "256" : "");
}

static const char *type_of(struct emitter *e, const struct expr *expr)
{
    return vector_type(e->r, expr->type, expr->lanes);
}

static struct expr *spread(struct emitter *e, struct expr *expr, int lanes)
{
    return expr->lanes ? expr : expr_vector(e->r, OP_LANES, expr->type, lanes, expr, NULL, NULL);
}

/* The size of the lanes that the truth value EXPR comes out in; 0 if any size is as good. */
static int mask_size(const struct expr *expr)
{
    if (!expr->lanes || expr->op == OP_LANES)
        return 0;
    if (expr->args[0]->type != TYPE_BOOL)
        return type_size(expr->args[0]->type);
    int size = 0;
    for (int i = 0; i < expr->arity; i++)
        size = mask_size(expr->args[i]) > size ? mask_size(expr->args[i]) : size;
    return size;
}

/* The truth value EXPR as a mask that goes with LANES of TYPE. */
static struct expr *mask_for(struct emitter *e, struct expr *expr, enum type type, int lanes)
{
    return expr_vector(e->r, OP_BITCAST, type_integer(type_size(type), true), lanes, expr, NULL,
                       NULL);
}

/* Likewise as a bit for each lane, if those of ints or of longs fill a register of AVX-512. */
static void emit_mask_bits(struct emitter *e, struct expr *truth, int lanes)
{
    text(e, "mask_bits%d(%E)", lanes, mask_for(e, truth, lanes == 8 ? TYPE_I64 : TYPE_I32, lanes));
}

static void emit_logic(struct emitter *e, const struct expr *truth, enum type type)
{
    struct expr *args[COUNT(truth->args)] = {NULL};
    for (int i = 0; i < truth->arity; i++)
        args[i] = mask_for(e, truth->args[i], type, truth->lanes);
    if (truth->op == OP_NOT)
        text(e, "(~%E)", args[0]);
    else if (truth->op == OP_SELECT)
        emit_expr(
            e, expr_vector(e->r, OP_SELECT, type, truth->lanes, truth->args[0], args[1], args[2]));
    else if (truth->op == OP_AND || truth->op == OP_OR)
        text(e, truth->op == OP_AND ? "(%E & %E)" : "(%E | %E)", args[0], args[1]);
    else
        text(e, truth->op == OP_EQUAL ? "(~(%E ^ %E))" : "(%E ^ %E)", args[0], args[1]);
}

static void emit_mask(struct emitter *e, struct expr *truth, enum type type, int lanes)
{
    struct region *r = e->r;
    struct expr *first = truth->args[0];
    if (!truth->lanes || truth->op == OP_LANES) {
        text(e, "spread(%s, %d, -(%s)(%E))", type_name(type), lanes, type_name(type),
             truth->lanes ? first : truth);
    } else if (first->type == TYPE_BOOL) {
        emit_logic(e, truth, type);
    } else if (type_size(first->type) != type_size(type)) {
        emit_expr(e, expr_vector(r, OP_CONVERT, type, lanes, mask_for(e, truth, first->type, lanes),
                                 NULL, NULL));
    } else if (truth->op == OP_BITCAST) {
        text(e, first->op == OP_VAR ? "%E" : "(%E)", first);
    } else if (truth->op == OP_CONVERT) {
        text(e, "((%E) != 0)", first);
    } else {
        text(e, "((%E) %s (%E))", spread(e, first, lanes), op_symbol(truth->op),
             spread(e, truth->args[1], lanes));
    }
}

void emit_any_lane(struct emitter *e, const struct expr *any)
{
    struct expr *truth = any->args[0];
    const enum type type = type_integer(mask_size(truth) ? mask_size(truth) : 4, true);
    const struct expr *mask = mask_for(e, truth, type, truth->lanes);
    if (suits_avx512(e, type, truth->lanes))
        text(e, "(mask_bits%d(%E) != 0)", truth->lanes, mask);
    else if (suits_avx2(e, type, truth->lanes))
        text(e, "(%s((%s)%E) != 0)", instruction(e, "movmsk", type, truth->lanes),
             vector_type(e->r, real_like(type), truth->lanes), mask);
    else
        text(e, "any_lane(%E)", mask);
}

/* The element that LANE of the vector LOAD reaches; the first, if that is a gather. */
static struct expr *element_of(struct emitter *e, const struct expr *load, int lane)
{
    struct region *r = e->r;
    struct expr *element = expr_load(r, load->access->type, load->args[0]);
    element->access = load->access;
    if (lane)
        element->args[0] =
            expr_binary(r, OP_ADD, load->args[0],
                        expr_binary(r, OP_MULTIPLY, expr_index(r, lane), load->args[1]));
    return element;
}

/* How many elements apart the lanes of LOAD are, or 0 if that is not a whole constant. */
static int64_t spacing(const struct expr *load)
{
    const struct expr *step = load->args[1];
    const int64_t units = type_size(load->type) / load->access->array->unit;
    return step->op == OP_INTEGER && step->integer % units == 0 ? step->integer / units : 0;
}

/* The indices or the values fill a register of AVX-512, and neither takes more. */
static void emit_wide_gather(struct emitter *e, const struct expr *load, struct expr *truth)
{
    static const char *const names[2][2] = {{"siv16sf", "siv8df"}, {"div16sf", "div8df"}};
    const bool is_long = type_size(load->args[1]->type) == 8;
    text(e, "((%s)__builtin_ia32_gather%s((%s){0}, (void *)&%E, (vector(%s, %d))(%E), ",
         type_of(e, load), names[is_long][type_size(load->type) == 8],
         vector_type(e->r, real_like(load->type), load->lanes), element_of(e, load, 0),
         is_long ? "long long" : "int", load->lanes, load->args[1]);
    emit_mask_bits(e, truth, load->lanes);
    text(e, ", %d))", load->access->array->unit);
}

static void emit_gather(struct emitter *e, const struct expr *load)
{
    static const char *const names[2][2][2] = {{{"siv4sf", "siv8sf"}, {"siv2df", "siv4df"}},
                                               {{NULL, "div4sf256"}, {"div2df", "div4df"}}};
    struct region *r = e->r;
    struct expr *indices = load->args[1];
    struct expr *truth = load->arity > 2 ? load->args[2] : expr_integer(r, TYPE_BOOL, 1);
    const struct expr *mask = mask_for(e, truth, load->type, load->lanes);
    const bool is_long = type_size(indices->type) == 8, is_double = type_size(load->type) == 8;
    const bool is_wide = bytes_of(is_long ? indices->type : load->type, load->lanes) == 32;
    const char *name = names[is_long][is_double][is_wide];
    if (type_size(indices->type) >= 4 &&
        suits_avx512(e, is_long ? indices->type : load->type, load->lanes)) {
        emit_wide_gather(e, load, truth);
        return;
    }
    if (!suits_avx2(e, load->type, load->lanes) || !suits_avx2(e, indices->type, load->lanes)) {
        text(e, "gather_lanes(%s, %d, &%E, %E, %E, %d)", type_name(load->type), load->lanes,
             element_of(e, load, 0), indices, mask, load->access->array->unit);
        return;
    }
    const char *reals = vector_type(r, real_like(load->type), load->lanes);
    text(e, "((%s)__builtin_ia32_gather%s((%s){0}, (void *)&%E, ", type_of(e, load), name, reals,
         element_of(e, load, 0));
    text(e, "(vector(%s, %d))(%E), (%s)%E, %d))", is_long ? "long long" : "int", load->lanes,
         indices, reals, mask, load->access->array->unit);
}

/* The address and the mask of the contiguous LOAD, as the instructions take them. */
static void emit_masked_place(struct emitter *e, const char *stem, const struct expr *load)
{
    text(e, "%s((void *)&%E, (vector(%s, %d))%E", instruction(e, stem, load->type, load->lanes),
         element_of(e, load, 0), type_size(load->type) == 8 ? "long long" : "int", load->lanes,
         mask_for(e, load->args[2], load->type, load->lanes));
}

static void emit_masked_load(struct emitter *e, const struct expr *load)
{
    if (suits_avx512(e, load->type, load->lanes)) {
        text(e, "((%s)__builtin_ia32_loadu%s512_mask((void *)&%E, (%s){0}, ", type_of(e, load),
             precision(load->type), element_of(e, load, 0),
             vector_type(e->r, real_like(load->type), load->lanes));
        emit_mask_bits(e, load->args[2], load->lanes);
        text(e, "))");
    } else if (suits_avx2(e, load->type, load->lanes)) {
        text(e, "((%s)", type_of(e, load));
        emit_masked_place(e, "maskload", load);
        text(e, "))");
    } else {
        text(e, "load_lanes(%s, %d, &%E, %E, %E)", type_name(load->type), load->lanes,
             element_of(e, load, 0), mask_for(e, load->args[2], TYPE_I32, load->lanes),
             expr_vector(e->r, OP_ANY, TYPE_BOOL, 0, load->args[2], NULL, NULL));
    }
}

static void emit_elements(struct emitter *e, const struct expr *load, enum type type)
{
    text(e, "((%s){", vector_type(e->r, type, load->lanes));
    for (int lane = 0; lane < load->lanes; lane++)
        text(e, lane + 1 < load->lanes ? "%E, " : "%E})", element_of(e, load, lane));
}

static void emit_load(struct emitter *e, const struct expr *load)
{
    const char *type = type_name(load->type);
    if (load->args[1]->lanes)
        emit_gather(e, load);
    else if (load->arity > 2)
        emit_masked_load(e, load);
    else if (spacing(load) == 1)
        text(e, "vector_at(%s, %d, &%E)", type, load->lanes, element_of(e, load, 0));
    else if (spacing(load) == -1)
        text(e, "reversed(%d, vector_at(%s, %d, &%E))", load->lanes, type, load->lanes,
             element_of(e, load, load->lanes - 1));
    else
        emit_elements(e, load, load->type);
}

/* Can two loads of 16 bytes, or one of up to 64, serve LOAD and stay between its first lane and its
   last? */
static bool is_closely_spaced(const struct emitter *e, const struct expr *load)
{
    const int64_t size = type_size(load->type), step = spacing(load) * size;
    const bool fits = load->lanes == 8
                          ? e->isa >= C2CUDA_ISA_AVX2 && 7 * step + size >= 16
                          : load->lanes == 16 && e->isa >= C2CUDA_ISA_AVX512 && step <= 4;
    return fits && load->arity == 2 && size < 4 && !type_is_signed(load->type) && step > size &&
           3 * step + size <= 16;
}

static void emit_spaced_elements(struct emitter *e, const struct expr *load)
{
    const int size = type_size(load->type), step = (int)spacing(load) * size;
    const int span = (load->lanes - 1) * step + size;
    const bool is_wide = load->lanes > 8;
    text(e, is_wide ? "many_spaced_elements(&%E, %d, %d" : "spaced_elements(&%E, %d",
         element_of(e, load, 0), span, step);
    for (int lane = 0; lane < load->lanes; lane++) {
        const int start = is_wide ? lane / 4 * 4 * step : lane < 4 ? 0 : span - 16;
        for (int i = 0; i < 4; i++)
            text(e, ", %d", i >= size ? -1 : lane * step + i - start);
    }
    text(e, ")");
}

/* The type that a conversion is best done through, or TO if it needs no such step. */
static enum type halfway(enum type from, enum type to)
{
    if (type_is_float(from) != type_is_float(to) && (type_size(from) < 4 || type_size(to) < 4))
        return TYPE_I32;
    if (type_size(from) > 2 * type_size(to))
        return type_integer(type_size(from) / 2, false);
    return to;
}

static void emit_conversion(struct emitter *e, const struct expr *expr)
{
    struct region *r = e->r;
    struct expr *value = expr->args[0];
    const enum type from = value->type, to = expr->type;
    const int lanes = expr->lanes;
    const bool is_integral = !type_is_float(from) && !type_is_float(to);
    const bool is_native = bytes_of(to, lanes) <= 16 << e->isa;
    if (from == TYPE_BOOL) {
        text(e, "blend(%s, %s, %d, %E, spread(%s, %d, 1), spread(%s, %d, 0))",
             type_name(type_integer(type_size(to), true)), type_name(to), lanes,
             mask_for(e, value, to, lanes), type_name(to), lanes, type_name(to), lanes);
    } else if (halfway(from, to) != to) {
        value = expr_vector(r, OP_CONVERT, halfway(from, to), lanes, value, NULL, NULL);
        emit_expr(e, expr_vector(r, OP_CONVERT, to, lanes, value, NULL, NULL));
    } else if (value->op == OP_LOAD && to == TYPE_I32 && is_closely_spaced(e, value)) {
        emit_spaced_elements(e, value);
    } else if (value->op == OP_LOAD && type_size(from) < 4 && value->arity == 2 &&
               !value->args[1]->lanes && spacing(value) != 1) {
        emit_elements(e, value, to);
    } else if (from == TYPE_I64 && to == TYPE_F64) {
        text(e, "long_to_double(%d, %E)", lanes, value);
    } else if (from == TYPE_U32 && to == TYPE_F64) {
        text(e, "unsigned_to_double(%d, %E)", lanes, value);
    } else if (type_size(to) > type_size(from) && is_native) {
        text(e, "wider(%s, %d, %E)", type_name(to), lanes, value);
    } else if (is_integral && type_size(from) == 8 && type_size(to) == 4 && r->options.is_x86) {
        text(e, "low_halves(%s, %d, %E)", type_name(to), lanes, value);
    } else {
        text(e, "__builtin_convertvector(%E, %s)", value, type_of(e, expr));
    }
}

static void emit_extreme(struct emitter *e, const struct expr *expr)
{
    const char *stem = expr->op == OP_MIN ? "min" : "max";
    const enum type type = expr->type;
    const int lanes = expr->lanes, bytes = bytes_of(type, lanes);
    const struct expr *a = spread(e, expr->args[0], lanes), *b = spread(e, expr->args[1], lanes);
    if (type_is_float(type) &&
        (suits_avx2(e, type, lanes) || (e->r->options.is_x86 && bytes == 16)))
        text(e, "%s(%E, %E)", instruction(e, stem, type, lanes), a, b);
    else if (suits_avx2(e, type, lanes) && type_size(type) == 4)
        text(e, "((%s)__builtin_ia32_p%s%sd%d((vector(int, %d))(%E), (vector(int, %d))(%E)))",
             type_of(e, expr), stem, type_is_signed(type) ? "s" : "u", 8 * bytes, lanes, a, lanes,
             b);
    else
        text(e, "better(%s, %s, %d, %E, %E)", expr->op == OP_MIN ? "<" : ">", type_name(type),
             lanes, a, b);
}

static void emit_magnitude(struct emitter *e, const struct expr *expr)
{
    if (type_is_float(expr->type))
        text(e, "without_signs(%s, %d, %E)", expr->type == TYPE_F32 ? "int" : "long", expr->lanes,
             expr->args[0]);
    else if (expr->type == TYPE_I32 && suits_avx2(e, expr->type, expr->lanes))
        text(e, "__builtin_ia32_pabsd%d(%E)", 32 * expr->lanes, expr->args[0]);
    else
        text(e, "lane_magnitudes(%E)", expr->args[0]);
}

/* The operand of the rounding instruction that does what the function NAME does, or 0. */
static int rounding_of(const char *name)
{
    static const char *const names[] = {"floor", "ceil", "trunc", "nearbyint", "rint"};
    static const int modes[] = {9, 10, 11, 12, 4};
    for (size_t i = 0; i < COUNT(names); i++)
        if (strcmp(name, names[i]) == 0)
            return modes[i];
    return 0;
}

/* It sets no errno. */
static void emit_call(struct emitter *e, const struct expr *call)
{
    const char *name = call->function->name;
    const int lanes = call->lanes;
    if (suits_avx512(e, call->type, lanes) && strcmp(name, "sqrt") == 0) {
        text(e, "wide_root(%s, %E)", precision(call->type), call->args[0]);
        return;
    }
    if (suits_avx512(e, call->type, lanes) && rounding_of(name)) {
        text(e, "wide_round(%s, %E, %d)", precision(call->type), call->args[0], rounding_of(name));
        return;
    }
    if (suits_avx2(e, call->type, lanes) && strcmp(name, "sqrt") == 0) {
        text(e, "%s(%E)", instruction(e, name, call->type, lanes), call->args[0]);
        return;
    }
    if (suits_avx2(e, call->type, lanes) && rounding_of(name)) {
        text(e, "%s(%E, %d)", instruction(e, "round", call->type, lanes), call->args[0],
             rounding_of(name));
        return;
    }
    text(e, "({ __auto_type x = (struct { %s of[%d]; }){{", type_of(e, call), call->arity);
    for (int i = 0; i < call->arity; i++)
        text(e, i ? ", %E" : "%E", spread(e, call->args[i], lanes));
    text(e, "}}; %s y = {0}; each_lane(y) y[l] = __builtin_%s%s(", type_of(e, call), name,
         call->type == TYPE_F32 ? "f" : "");
    for (int i = 0; i < call->arity; i++)
        text(e, i ? ", x.of[%d][l]" : "x.of[%d][l]", i);
    text(e, "); y; })");
}

static void emit_lanes(struct emitter *e, const struct expr *expr)
{
    if (expr->args[0]->op != OP_ARGUMENTS) {
        text(e, "spread(%s, %d, %E)", type_name(expr->type), expr->lanes, expr->args[0]);
        return;
    }
    text(e, "((%s){", type_of(e, expr));
    for (const struct expr *rest = expr->args[0]; rest; rest = rest->args[1])
        text(e, rest->args[1] ? "%E, " : "%E})", rest->args[0]);
}

static void emit_slide(struct emitter *e, const struct expr *expr)
{
    text(e, "__builtin_shufflevector(%E, %E", spread(e, expr->args[0], expr->lanes), expr->args[1]);
    for (int lane = 0; lane < expr->lanes; lane++)
        text(e, ", %d", expr->lanes - 1 + lane);
    text(e, ")");
}

static void emit_operator(struct emitter *e, const struct expr *expr)
{
    const bool shifts = expr->op == OP_SHIFT_LEFT || expr->op == OP_SHIFT_RIGHT;
    struct expr *right = expr->args[expr->arity - 1];
    if (shifts && right->type != expr->type)
        right = expr_vector(e->r, OP_CONVERT, expr->type, right->lanes, right, NULL, NULL);
    text(e, "(");
    if (expr->arity == 2)
        text(e, expr->args[0]->lanes ? "%E " : "(%E) ", expr->args[0]);
    text(e, expr->arity == 2 ? "%s " : "%s", op_symbol(expr->op));
    text(e, right->lanes ? "%E)" : "(%E))", right);
}

void emit_vector(struct emitter *e, const struct expr *expr)
{
    const int lanes = expr->lanes;
    if (expr->op == OP_VAR)
        text(e, "%V", expr->var);
    else if (expr->op == OP_LOAD)
        emit_load(e, expr);
    else if (expr->op == OP_LANES)
        emit_lanes(e, expr);
    else if (expr->op == OP_SLIDE)
        emit_slide(e, expr);
    else if (expr->op == OP_CONVERT)
        emit_conversion(e, expr);
    else if (expr->op == OP_BITCAST && expr->args[0]->type == TYPE_BOOL)
        emit_mask(e, expr->args[0], expr->type, lanes);
    else if (expr->op == OP_BITCAST)
        text(e, "((%s)%E)", type_of(e, expr), expr->args[0]);
    else if (expr->op == OP_MIN || expr->op == OP_MAX)
        emit_extreme(e, expr);
    else if (expr->op == OP_ABS)
        emit_magnitude(e, expr);
    else if (expr->op == OP_CALL)
        emit_call(e, expr);
    else if (expr->op == OP_DISTANCES)
        text(e, "distances%d(%E, %E)", expr->args[0]->lanes, expr->args[0], expr->args[1]);
    else if (expr->op == OP_SELECT)
        text(e, "blend(%s, %s, %d, %E, %E, %E)",
             type_name(type_integer(type_size(expr->type), true)), type_name(expr->type), lanes,
             mask_for(e, expr->args[0], expr->type, lanes), spread(e, expr->args[1], lanes),
             spread(e, expr->args[2], lanes));
    else
        emit_operator(e, expr);
}

static void emit_scattered_store(struct emitter *e, const struct expr *target,
                                 const struct expr *value)
{
    /* Storing a lane narrows it more cheaply than a vector can be. */
    if (value->op == OP_CONVERT && value->lanes && type_holds(TYPE_I32, value->type) &&
        value->args[0]->type == TYPE_I32)
        value = value->args[0];
    line(e, "{");
    line(e, "const __auto_type value = %E;", value);
    for (int lane = 0; lane < target->lanes; lane++)
        line(e, value->lanes ? "%E = value[%d];" : "%E = value;", element_of(e, target, lane),
             lane);
    line(e, "}");
}

static void emit_masked_store(struct emitter *e, const struct expr *target,
                              const struct expr *value)
{
    if (suits_avx512(e, target->type, target->lanes)) {
        indent(e);
        text(e, "__builtin_ia32_storeu%s512_mask((void *)&%E, (%s)%E, ", precision(target->type),
             element_of(e, target, 0), vector_type(e->r, real_like(target->type), target->lanes),
             value);
        emit_mask_bits(e, target->args[2], target->lanes);
        text(e, ");\n");
        return;
    }
    if (!suits_avx2(e, target->type, target->lanes)) {
        line(e, "store_lanes(%s, &%E, %E, %E);", type_name(target->type), element_of(e, target, 0),
             mask_for(e, target->args[2], TYPE_I32, target->lanes), value);
        return;
    }
    indent(e);
    emit_masked_place(e, "maskstore", target);
    text(e, ", (%s)%E);\n", vector_type(e->r, real_like(target->type), target->lanes), value);
}

void emit_vector_assignment(struct emitter *e, const struct stmt *s)
{
    const struct expr *target = s->target;
    if (target->op == OP_LOAD && target->arity > 2)
        emit_masked_store(e, target, spread(e, s->value, target->lanes));
    else if (target->op == OP_LOAD && spacing(target) != 1)
        emit_scattered_store(e, target, s->value);
    else
        line(e, "%E = %E;", target, spread(e, s->value, target->lanes));
}
