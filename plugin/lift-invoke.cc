/* lift-invoke.cc: calls that stay calls.  The passes do not see what such a callee reads, so the
   region must store to none of it. */
#include "plugin/lifter.h"

#include "plugin/call-graph.h"

#include <alias.h>

namespace c2cuda
{
namespace
{

bool is_character(tree type)
{
    return TREE_CODE(type) == INTEGER_TYPE && int_size_in_bytes(type) == 1;
}

bool holds_characters(tree type)
{
    type = strip_array_types(type);
    if (!RECORD_OR_UNION_TYPE_P(type))
        return is_character(type);
    for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field))
        if (TREE_CODE(field) == FIELD_DECL && holds_characters(TREE_TYPE(field)))
            return true;
    return false;
}

bool points_to_characters(tree pointer)
{
    return POINTER_TYPE_P(TREE_TYPE(pointer)) &&
           is_character(strip_array_types(TREE_TYPE(TREE_TYPE(pointer))));
}

/* Does the program say that REFERENCE may reach objects of any type?  -O0 and -O1 do not. */
bool may_be_punned(tree reference)
{
    if (global_options_set.x_flag_strict_aliasing && !flag_strict_aliasing)
        return true;
    tree base = reference ? get_base_address(reference) : NULL_TREE;
    return base && TREE_CODE(base) == MEM_REF &&
           TYPE_REF_CAN_ALIAS_ALL(TREE_TYPE(TREE_OPERAND(base, 1)));
}

/* Can STORED change a string, other than through a pointer that was cast somewhere else? */
bool may_change_text(const store &stored)
{
    const ir::type type = stored.target->type;
    tree reference = stored.reference;
    if (type == ir::TYPE_I8 || type == ir::TYPE_U8 || may_be_punned(reference) ||
        (reference && holds_characters(TREE_TYPE(reference))))
        return true;
    for (; reference && handled_component_p(reference); reference = TREE_OPERAND(reference, 0))
        if (tree whole = TREE_TYPE(TREE_OPERAND(reference, 0));
            TREE_CODE(whole) == UNION_TYPE && holds_characters(whole))
            return true;
    return reference && TREE_CODE(reference) == MEM_REF &&
           (points_to_characters(TREE_OPERAND(reference, 0)) ||
            points_to_characters(TREE_OPERAND(reference, 1)));
}

bool is_member(tree reference)
{
    while (reference && TREE_CODE(reference) == ARRAY_REF)
        reference = TREE_OPERAND(reference, 0);
    return reference && TREE_CODE(reference) == COMPONENT_REF;
}

bool types_may_meet(const callee_read &read, const store &stored)
{
    if (read.is_text)
        return may_change_text(stored);
    return !read.reference || !stored.reference ||
           alias_sets_conflict_p(get_alias_set(read.reference), get_alias_set(stored.reference));
}

bool has_failing_call(const ir::expr *e)
{
    return (e->function && e->function->errors) ||
           std::any_of(e->args, e->args + e->arity, has_failing_call);
}

bool may_set_errno(const ir::region &r)
{
    for (int i = 0; r.options.sets_errno && i < r.blocks.count; i++)
        for (const ir::stmt *s = static_cast<ir::block *>(r.blocks.items[i])->first; s; s = s->next)
            if (s->value && has_failing_call(s->value))
                return true;
    return false;
}

int fixed_count_of(tree callee)
{
    return stdarg_p(TREE_TYPE(callee)) ? list_length(TYPE_ARG_TYPES(TREE_TYPE(callee))) : -1;
}

bool is_scalar(tree type)
{
    return INTEGRAL_TYPE_P(type) || SCALAR_FLOAT_TYPE_P(type) || POINTER_TYPE_P(type);
}

/* A builtin, or a function that is only ever inlined, may leave the linker nothing to find. */
bool has_address(tree callee)
{
    return !DECL_IS_UNDECLARED_BUILTIN(callee) && !(DECL_EXTERNAL(callee) && body_of(callee));
}

/* Could CALL, which does not return, be how the program ends when all is well? */
bool may_succeed(const frame *in, const gcall *call, const library_function &function)
{
    if (function.kind != ir::CALLEE_FAILURE || function.uses[0] != USE_VALUE)
        return false;
    tree status = propagated_constant(in, gimple_call_arg(call, 0));
    return !status || !integer_nonzerop(status);
}

std::string name_of_origin(tree origin)
{
    const char *name = origin ? user_name(origin) : nullptr;
    return name ? std::string(" to '") + name + "'" : "";
}

/* What no check rules out about MADE, so that only a user can; or null.  A stream may lie in memory
   that the loop reads, and a pure function may read what is thread-local. */
const char *risk_of(const invocation &made)
{
    const auto is_unseen = [](const callee_read &read) { return !read.reference; };
    if (made.kind == ir::CALLEE_OUTPUT)
        return ", whose output would have to wait";
    return made.kind == ir::CALLEE_PURE &&
                   std::any_of(made.reads.begin(), made.reads.end(), is_unseen)
               ? ", which reads memory out of this file's sight"
               : nullptr;
}

} // namespace

bool can_be_invoked(const gcall *call, tree callee)
{
    for (unsigned i = 0; i < gimple_call_num_args(call); i++)
        if (!is_scalar(TREE_TYPE(gimple_call_arg(call, i))))
            return false;
    tree result = gimple_call_return_type(call), attributes = TYPE_ATTRIBUTES(TREE_TYPE(callee));
    return has_address(callee) && (is_scalar(result) || VOID_TYPE_P(result)) &&
           !gimple_call_chain(call) && !DECL_STATIC_CHAIN(callee) &&
           !lookup_attribute("ms_abi", attributes);
}

tree escaping_address(tree decl)
{
    /* GCC has already noted that it sees all the calls of a static function. */
    if (cgraph_node *node = cgraph_node::get(decl))
        node->local = node->ultimate_alias_target()->local = false;
    return build_fold_addr_expr(decl);
}

ir::expr *lifter::function_address(tree decl)
{
    if (DECL_STATIC_CHAIN(decl))
        return unsupported("the address of a nested function");
    ir::expr *&known = outside_values[decl];
    if (!known)
        known = expr_var(
            r, new_input(escaping_address(decl), ir::TYPE_POINTER, function_name(decl).c_str()));
    return known;
}

/* Make CALL, and return its arguments. */
std::vector<ir::expr *> lifter::invoke(const gcall *call, tree callee, ir::callee_kind kind)
{
    std::vector<ir::expr *> arguments;
    for (unsigned i = 0; i < gimple_call_num_args(call); i++) {
        tree argument = gimple_call_arg(call, i);
        /* An assertion's line is an input, so that a kernel stays the same when its lines move. */
        const bool is_line = kind == ir::CALLEE_FAILURE && i && TREE_CODE(argument) == INTEGER_CST;
        arguments.push_back(
            is_line ? expr_var(r, new_input(argument, type_of(TREE_TYPE(argument)), "line"))
                    : load(argument));
    }
    const std::string name = function_name(callee);
    const ir::callee described = {kind, name.c_str(), fixed_count_of(callee), false, false};
    tree result = gimple_call_lhs(call);
    ir::expr *value =
        expr_invoke(r, result ? type_of(TREE_TYPE(result)) : ir::TYPE_I32, &described,
                    function_address(callee), arguments.data(), static_cast<int>(arguments.size()));
    if (result)
        assign_parts(result, {value});
    else if (kind != ir::CALLEE_PURE)
        held(value);
    invocations.push_back({name, kind, where, arguments, {}, false});
    return arguments;
}

void lifter::lift_library_call(const gcall *call, const library_function &function)
{
    const auto refuse_as = [&](const std::string &cause) {
        give_up(ir::WHY_OUTPUT, "it calls '" + std::string(function.name) + "' " + cause);
    };
    tree result = gimple_call_lhs(call);
    if (result && function.kind != ir::CALLEE_PURE)
        return refuse_as("and uses its result");
    if (may_succeed(here, call, function)) {
        give_up(ir::WHY_JUMP,
                "it calls '" + std::string(function.name) + "' with a status that may be 0");
        return;
    }
    const std::vector<ir::expr *> arguments = invoke(call, gimple_call_fndecl(call), function.kind);
    invocation &made = invocations.back();

    std::string uses = function.uses;
    if (!uses.empty() && uses.back() == USE_FORMAT) {
        const format parsed = parse_format(c_getstr(gimple_call_arg(call, uses.size() - 1)));
        uses += parsed.uses;
        made.reads_errno = parsed.reads_errno;
    }
    uses.resize(arguments.size(), USE_UNKNOWN);
    for (size_t i = 0; i < arguments.size(); i++) {
        const bool is_text = points_to_characters(gimple_call_arg(call, i));
        if (uses[i] == USE_VALUE || arguments[i]->type != ir::TYPE_POINTER)
            continue;
        if (uses[i] == USE_STORE)
            return refuse_as("with '%n', which stores a count");
        if (uses[i] == USE_UNKNOWN && !is_text)
            return refuse_as("with a pointer that its format may store through");
        made.reads.push_back({arguments[i], NULL_TREE, is_text && uses[i] != USE_BYTES});
    }
}

/* CALLEE does nothing but give a result, from its arguments and LOADS. */
void lifter::lift_pure_call(const gcall *call, tree callee, const std::vector<tree> &loads)
{
    const std::vector<ir::expr *> arguments = invoke(call, callee, ir::CALLEE_PURE);
    std::vector<callee_read> &reads = invocations.back().reads;
    for (tree reference : loads) {
        reads.push_back({nullptr, reference, false});
        if (reference && DECL_P(get_base_address(reference)))
            continue;
        for (ir::expr *argument : arguments)
            if (argument->type == ir::TYPE_POINTER)
                reads.push_back({argument, reference, false});
    }
}

/* The origins of the inputs and the storage. */
std::map<const ir::var *, origins> lifter::given_origins() const
{
    std::map<const ir::var *, origins> found;
    for (const binding &input : lifted.inputs)
        if (input.var->type == ir::TYPE_POINTER)
            found[input.var] =
                input.var->is_object ? origins{input.value} : origins_of(input.value);
    for (const binding &object : all_storage)
        found[object.var] = {object.value};
    return found;
}

bool lifter::is_storage(tree origin) const
{
    return std::any_of(all_storage.begin(), all_storage.end(),
                       [&](const binding &object) { return object.value == origin; });
}

/* Return an origin of STORED that READ may see, if there is one. */
std::optional<tree> lifter::seen_by(const callee_read &read, const store &stored,
                                    const pointer_flow &flow)
{
    const auto is_alone = [&](tree origin) {
        if (!unshared.count(origin))
            unshared[origin] = is_unshared(origin, part.blocks);
        return unshared[origin];
    };
    tree base = read.reference ? get_base_address(read.reference) : NULL_TREE;
    const origins sources =
        read.pointer ? flow.of(read.pointer) : origins{base && DECL_P(base) ? base : NULL_TREE};
    for (tree target : flow.of(stored.target->args[0]))
        for (tree source : sources) {
            if (is_read_only(source) || is_storage(target))
                continue;
            const bool may_meet = types_may_meet(read, stored);
            if (source && source == target ? may_meet || !is_member(stored.reference)
                                           : may_meet && !are_distinct(source, target) &&
                                                 !is_alone(target) && !is_alone(source))
                return target;
        }
    return std::nullopt;
}

void lifter::check_invocation(const invocation &made, const pointer_flow &flow)
{
    const bool is_pure = made.kind == ir::CALLEE_PURE;
    const auto refuse_for = [&](ir::why why, const std::string &cause) {
        chosen.walks_strings |= has_string_loop(made.name);
        refuse(r, why, made.where, "it calls '%s'%s", made.name.c_str(), cause.c_str());
    };
    const auto refuse_as = [&](const std::string &cause) {
        refuse_for(is_pure ? ir::WHY_PURE_CALL : ir::WHY_OUTPUT, cause);
    };
    if (const char *risk = r->options.is_automatic ? risk_of(made) : nullptr)
        return refuse_for(ir::WHY_UNMARKED, risk);
    for (const ir::expr *argument : made.arguments)
        for (tree origin : argument->type == ir::TYPE_POINTER ? flow.of(argument) : origins())
            if (is_storage(origin))
                return refuse_as(" with the address of " + quoted_name(origin) +
                                 ", which is declared in the loop");
    if (made.reads_errno && may_set_errno(*r))
        return refuse_as(" with a format that may print 'errno', which the loop may set");

    for (const callee_read &read : made.reads)
        for (const store &stored : stores)
            if (const std::optional<tree> seen = seen_by(read, stored, flow))
                return refuse_as(", which may read what the loop stores" + name_of_origin(*seen));
}

void lifter::check_invocations()
{
    if (r->refusal || invocations.empty())
        return;
    const pointer_flow flow(*r, given_origins());
    for (const invocation &made : invocations)
        check_invocation(made, flow);
}

} // namespace c2cuda
