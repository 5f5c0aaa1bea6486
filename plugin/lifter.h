/* lifter.h: the state that the lift*.cc files share.

   Statements are lifted one by one, with no analysis.  A step that meets something it cannot lift
   records the refusal in the region and returns a harmless stand-in, so callers need not check;
   lifting stops at the end of that statement. */
#ifndef C2CUDA_PLUGIN_LIFTER_H
#define C2CUDA_PLUGIN_LIFTER_H

#include "plugin/c-library.h"
#include "plugin/complex.h"
#include "plugin/lift.h"
#include "plugin/origins.h"

/* From builtins.h, which cannot be included without the headers of MPC. */
extern unsigned int get_object_alignment(tree);

namespace c2cuda
{

/* Somewhere in memory. */
struct place {
    ir::expr *address;
    unsigned HOST_WIDE_INT alignment; /* In bytes. */
    std::string spelling;             /* Empty unless it has a simple one. */
};

/* A copy or a fill of SIZE bytes. */
struct block_move {
    const char *title; /* The subject of its verdict. */
    bool is_copy;
    ir::expr *to;
    ir::expr *source; /* An address, or the byte to fill with. */
    ir::expr *size;
    bool is_backwards = false;
};

/* One store of the region.  REFERENCE, if known, is the object that it is all or part of. */
struct store {
    ir::expr *target;
    tree reference;
};

/* Memory that a callee reads: through POINTER, or without one wherever REFERENCE may be. */
struct callee_read {
    ir::expr *pointer;
    tree reference; /* In the callee's body, or null. */
    bool is_text;
};

/* A call that stays a call. */
struct invocation {
    std::string name;
    ir::callee_kind kind;
    ir::location where;
    std::vector<ir::expr *> arguments;
    std::vector<callee_read> reads;
    bool reads_errno;
};

/* The piece itself, or one inlined call. */
struct frame {
    function *fun = nullptr;
    frame *caller = nullptr;
    const gcall *call = nullptr;
    const ir::call_site *site = nullptr;

    /* A forest whose trees are the SSA names that PHIs connect.  Their lives never overlap before
       GCC optimises, so each web becomes one variable. */
    std::map<tree, tree> web_parent;
    std::map<std::pair<tree, int>, ir::var *> locals; /* By the root of the web, and the part. */
    std::vector<binding> storage;
    std::map<const gimple *, ir::var *> allocations;
    std::map<const gimple *, std::vector<ir::var *>> releases;

    std::map<basic_block, ir::block *> blocks;
    std::map<edge, ir::block *> edges;
    ir::block *start = nullptr; /* Where a call of the function to itself, in its tail, jumps. */
    ir::block *exit = nullptr;
    std::set<basic_block> returning; /* The blocks from which the exit can be reached. */
    ir::block *resume = nullptr;     /* What runs instead of the failure that is being lifted. */

    /* Where a call's result goes, if it is used. */
    parts result;
    std::optional<place> aggregate_result;
};

/* The automatic objects that only a piece mentions, and whether their whole life is in it. */
using own_objects = std::map<tree, bool>;

/* What an attempt that failed has taught the next. */
struct choices {
    std::set<function *> opaque; /* Free of effects, and to be called rather than inlined. */
    bool walks_strings = false;  /* Calls to strlen and strcmp become loops. */

    size_t count() const
    {
        return opaque.size() + walks_strings;
    }
};

class lifter
{
  public:
    lifter(lifted_piece &lifted, const clauses &given, const std::vector<lifted_piece> &earlier,
           choices &chosen);
    /* On failure it may add to CHOSEN, and then another attempt is worth making. */
    bool run();

  private:
    lifted_piece &lifted;
    const piece &part;
    const clauses &given;
    const std::vector<lifted_piece> &earlier;
    choices &chosen;
    ir::region *const r;

    frame outermost;
    frame *here = &outermost;
    ir::block *block = nullptr; /* Where statements go. */
    ir::location where;         /* Of the statement in hand. */
    int lifted_statements = 0;
    std::map<tree, ir::expr *> outside_values; /* By SSA name or object. */
    std::map<std::pair<tree, int>, ir::expr *> outside_parts;
    std::map<std::string, ir::expr *> character_tables;
    std::optional<own_objects> own;

    tree assigned = NULL_TREE; /* What the statement in hand stores to, if that is known. */
    std::vector<store> stores;
    std::vector<invocation> invocations;
    std::vector<binding> all_storage;
    std::map<tree, bool> unshared; /* By origin. */

    /* lift.cc: control flow. */
    ir::expr *give_up(ir::why why, const std::string &cause);
    ir::expr *unsupported(const std::string &what);
    void move_to(location_t place);
    void emit(ir::expr *target, ir::expr *value);
    ir::expr *held(ir::expr *value);
    void lift_graph(edge entry, const std::vector<basic_block> &all, basic_block end);
    void lift_block(basic_block bb);
    void lift_statement(gimple *stmt);
    void lift_switch(gswitch *stmt);
    void branch(ir::expr *condition, ir::block *if_true, ir::block *if_false);
    ir::block *destination(edge e);
    ir::block *failure_path(edge e);
    ir::block *with_phi_copies(edge e);
    void bind_outputs();
    void bind_output(tree name);

    /* lift-value.cc: types, constants and SSA names. */
    ir::type type_of(tree type);
    ir::expr *zero(ir::type type);
    ir::expr *value(tree operand);
    ir::expr *real_constant(tree constant);
    bool is_inside(tree name) const;
    tree web_of(tree name);
    void join_webs(basic_block bb);
    ir::var *local(tree name, int index = 0);
    void note_regrouping(tree decl, ir::var *var);
    ir::expr *outside_value(tree name, int depth);
    ir::expr *outside_part(tree name, int index);
    ir::expr *recomputed(tree name, int depth);
    ir::var *new_input(tree source, ir::type type, const char *name);

    /* lift-operation.cc: the right-hand sides of assignments. */
    ir::expr *operation(tree_code code, tree type, const std::vector<ir::expr *> &operands);
    ir::expr *conversion(ir::type type, ir::expr *operand);
    ir::expr *comparison(tree_code code, ir::expr *left, ir::expr *right);
    ir::expr *arithmetic(ir::op op, tree type, ir::expr *left, ir::expr *right);
    ir::expr *negation(tree type, ir::expr *operand);
    ir::expr *magnitude(tree type, ir::expr *operand);
    ir::expr *rotation(bool is_left, ir::expr *bits, ir::expr *count);
    ir::expr *exact_quotient(ir::expr *dividend, ir::expr *divisor);

    /* lift-complex.cc: values that may have two parts. */
    parts load_parts(tree operand);
    place place_of_part(tree reference, int index);
    void assign_parts(tree target, const parts &values);
    parts zero_parts(tree like);
    parts complex_operation(const gassign *stmt);
    ir::expr *operands_compared(tree_code code, tree left, tree right);

    /* lift-memory.cc: objects, addresses, loads and stores. */
    void lift_assignment(gassign *stmt);
    void clear(tree target);
    ir::expr *load(tree reference);
    ir::expr *reinterpreted(tree conversion);
    ir::expr *read(const place &at, tree type);
    void write(const place &at, tree type, ir::expr *value);
    place place_of(tree reference);
    ir::expr *address(tree reference);
    ir::expr *element_address(tree reference);
    ir::expr *element_size(tree reference);
    ir::expr *member_address(tree reference);
    ir::expr *offset_by(ir::expr *base, HOST_WIDE_INT bytes);
    ir::expr *object_address(tree object);
    bool is_private(tree decl);
    ir::var *storage_for(tree decl);
    void forget(ir::var *storage);
    void copy(const place &to, const std::optional<place> &from, tree type);
    place part_of(const place &whole, HOST_WIDE_INT offset, tree field);

    /* lift-bit-field.cc: integers that do not fill their bytes. */
    ir::type holder_of(tree type);
    ir::expr *narrowed(tree type, ir::expr *bits);
    ir::expr *narrow_operation(tree_code code, tree type, const std::vector<ir::expr *> &operands);
    std::vector<ir::expr *> bytes_of(tree reference);
    ir::expr *load_bit_field(tree reference);
    void store_bit_field(tree reference, ir::expr *value);

    /* lift-block.cc: memset, memcpy and their kin, and large assignments. */
    void lift_block_call(gcall *call, bool is_copy);
    void lift_memmove(gcall *call);
    ir::expr *compared_bytes(const gcall *call);
    void lift_large_assignment(tree target, tree source);
    void lift_large_copy(const place &to, const place &from, tree type);
    void lift_clearing(tree pointer, ir::expr *size, tree factor);
    void lift_block_move(const block_move &move, const std::vector<tree> &scalars);
    ir::expr *size_argument(gcall *call, tree operand);

    /* lift-builtin.cc: the functions that GCC knows. */
    bool lift_builtin(gcall *call);
    parts builtin(const gcall *call);
    parts bit_builtin(const gcall *call);
    parts classification(const gcall *call);
    parts real_builtin(const gcall *call);
    parts complex_builtin(const gcall *call);
    parts checked_arithmetic(const gcall *call);
    bool lift_plain_library_call(const gcall *call);
    void store_through(tree pointer, ir::expr *value);
    ir::expr *math_call(const gcall *call);
    ir::expr *simple_power(const gcall *call);

    /* lift-allocation.cc: variable-length arrays, and malloc. */
    void find_allocations(const std::vector<basic_block> &blocks, basic_block end);
    bool lift_allocation(gcall *call);
    void allocate(gcall *call, ir::var *storage);

    /* lift-string.cc: functions on strings. */
    parts string_builtin(const gcall *call);

    /* lift-wide.cc: 128-bit integers. */
    parts wide_operation(const gassign *stmt);
    ir::expr *wide_comparison(tree_code code, tree left, tree right);

    /* lift-ctype.cc: the C library's tables of characters. */
    ir::expr *character_table(const std::string &locator);
    ir::expr *loaded_character_table(tree reference);
    ir::expr *changed_case(const std::string &locator, ir::expr *character);

    /* lift-call.cc: the choice of what a call becomes, and inlining. */
    void lift_call(gcall *call);
    void lift_indirect_call(const gcall *call);
    void lift_direct_call(const gcall *call, tree callee);
    std::string inlining_obstacle(const gcall *call, tree callee) const;
    void refuse_recursion(tree callee);
    void make_a_callee_opaque(ir::why why);
    void lift_inline(const gcall *call, function *callee);
    void pass_argument(frame &callee, tree parameter, tree argument);
    void lift_tail_call(const gcall *call);
    void lift_return(const greturn *stmt);

    /* lift-invoke.cc: calls that stay calls. */
    ir::expr *function_address(tree decl);
    std::vector<ir::expr *> invoke(const gcall *call, tree callee, ir::callee_kind kind);
    void lift_library_call(const gcall *call, const library_function &function);
    void lift_pure_call(const gcall *call, tree callee, const std::vector<tree> &loads);
    std::map<const ir::var *, origins> given_origins() const;
    bool is_storage(tree origin) const;
    std::optional<tree> seen_by(const callee_read &read, const store &stored,
                                const pointer_flow &flow);
    void check_invocation(const invocation &made, const pointer_flow &flow);
    void check_invocations();
};

/* The type of the IR that stands for TYPE, if there is one. */
std::optional<ir::type> scalar_type(tree type);
/* The address of the function DECL, for generated code to call it by. */
tree escaping_address(tree decl);

bool has_string_loop(const std::string &function);

bool is_wide(tree value);
/* An expression for the low word of the wide VALUE, or with INDEX 1 the high one. */
tree word_of(tree value, int index);

/* Is the SSA name NAME the value of a variable that has had none yet? */
bool is_undefined(tree name);
bool is_used_inside(tree name, const piece &part);
bool is_used_outside(tree name, const piece &part);
/* What to call the SSA name NAME, or "". */
std::string input_name(tree name);

/* The variable that the temporary NAME is only copied to, or NAME. */
tree named_copy(tree name);

/* Does STMT only find where one of the C library's tables of characters is? */
bool locates_character_table(const gimple *stmt);

/* Can generated code make CALL, to CALLEE, with nothing but the types of its operands? */
bool can_be_invoked(const gcall *call, tree callee);

/* The entry of libm.def for CALL, a call to a builtin, or null. */
const ir::math_function *math_function_of(const gcall *call);

/* VALUE may be null. */
bool is_function_address(tree value);
/* The number or function address that OPERAND, a value in the frame IN, is copied from, or null. */
tree propagated_constant(const frame *in, tree operand);

/* Is TYPE that of a bit-field, with a width that no type of the IR has? */
bool is_narrow(tree type);
bool is_bit_field(tree reference);

/* Is VALUE a complex floating-point number, or an integer that comes with its overflow? */
bool is_complex(tree value);
/* The type of VALUE, or of each of its parts if it is complex or wide. */
tree part_type(tree value);

/* "'name'", or "a value" if the user gave it none. */
std::string quoted_name(tree value);

/* REFERENCE as the user wrote it, if it has only names and members.  Otherwise what follows its
   last subscript or computed pointer, which may be nothing. */
std::string spelling(tree reference);

/* The unsigned size E as a signed one.  Sizes do not wrap, so their terms can be converted. */
ir::expr *signed_size(ir::region *r, ir::expr *e);

/* The constant that a load from the read-only REFERENCE gives, or null. */
tree constant_at(tree reference);

/* Refuse R if its flow graph has a loop with several entries, or one that never ends.
   Otherwise drop the blocks that cannot be reached. */
bool check_flow(ir::region *r);

} // namespace c2cuda

#endif
