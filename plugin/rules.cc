#include "plugin/rules.h"

#include "plugin/call-graph.h"
#include "plugin/depend.h"
#include "plugin/library.h"
#include "plugin/lifter.h"
#include "plugin/system.h"

namespace ir
{
extern "C" {
#include "passes/rules/rulebook.h"
}
} // namespace ir

namespace c2cuda
{
namespace
{

ir::rulebook book;
std::vector<std::string> files;

/* A TREE_LIST from identifiers to the functions and the constants that the rules may name.  The
   front end has forgotten its scopes by the time that the passes run. */
tree declarations;
const ggc_root_tab declaration_roots[] = {
    {&declarations, 1, sizeof(tree), &gt_ggc_mx_tree_node, &gt_pch_nx_tree_node},
    LAST_GGC_ROOT_TAB};

bool is_listed(const ir::list &names, tree name)
{
    return std::any_of(names.items, names.items + names.count, [&](const void *listed) {
        return id_equal(name, static_cast<const char *>(listed));
    });
}

void remember(tree name, tree meaning)
{
    if (name && is_listed(book.names, name))
        declarations = tree_cons(name, meaning, declarations);
}

/* GCC would drop a static function that only a rule calls. */
void note_function(void *declared, void *)
{
    tree decl = static_cast<tree>(declared);
    if (!decl || TREE_CODE(decl) != FUNCTION_DECL || !DECL_NAME(decl))
        return;
    remember(DECL_NAME(decl), decl);
    if (DECL_INITIAL(decl) && !TREE_PUBLIC(decl) && is_listed(book.callees, DECL_NAME(decl)))
        DECL_PRESERVE_P(decl) = TREE_USED(decl) = 1;
}

void note_enumeration(void *declared, void *)
{
    tree type = static_cast<tree>(declared);
    if (!type || TREE_CODE(type) != ENUMERAL_TYPE || current_function_decl)
        return;
    for (tree item = TYPE_VALUES(type); item; item = TREE_CHAIN(item)) {
        tree value = TREE_VALUE(item);
        value = TREE_CODE(value) == CONST_DECL ? DECL_INITIAL(value) : value;
        if (tree_fits_shwi_p(value))
            remember(TREE_PURPOSE(item), value);
    }
}

tree meaning_of(const char *name)
{
    tree item = purpose_member(get_identifier(name), declarations);
    return item ? TREE_VALUE(item) : NULL_TREE;
}

const char *describe_parameters(tree type, ir::declaration &function)
{
    for (tree item = TYPE_ARG_TYPES(type); item && item != void_list_node;
         item = TREE_CHAIN(item)) {
        tree taken = TREE_VALUE(item);
        if (!scalar_type(taken))
            return "takes something other than numbers and pointers";
        if (function.count == ir::MAX_RULE_ARGUMENTS)
            return "has too many parameters";
        const std::optional<ir::type> pointee =
            POINTER_TYPE_P(taken) ? scalar_type(strip_array_types(TREE_TYPE(taken))) : std::nullopt;
        function.parameters[function.count++] = {*scalar_type(taken), pointee.has_value(),
                                                 pointee.value_or(ir::TYPE_U8)};
    }
    return nullptr;
}

/* Return why DECL cannot be called, or null. */
const char *describe_function(tree decl, ir::declaration &function)
{
    tree type = TREE_TYPE(decl);
    const std::optional<ir::type> result = scalar_type(TREE_TYPE(type));
    function.is_void = VOID_TYPE_P(TREE_TYPE(type));
    function.is_variadic = stdarg_p(type);
    function.result = result.value_or(ir::TYPE_I32);
    if (!prototype_p(type))
        return "is declared without its parameters";
    if (!result && !function.is_void)
        return "gives something other than a number or a pointer";
    if (decl_function_context(decl) || lookup_attribute("ms_abi", TYPE_ATTRIBUTES(type)))
        return "is not called in the usual way";
    if (TREE_PUBLIC(decl) ? DECL_EXTERNAL(decl) && body_of(decl) && !fndecl_built_in_p(decl)
                          : !body_of(decl))
        return "has no definition that could be linked";
    const behaviour does = behaviour_of(decl);
    function.is_const = !function.is_void && does.effect.empty() && does.loads.empty();
    return describe_parameters(type, function);
}

bool find_declaration(const char *name, ir::declaration *found)
{
    tree meaning = meaning_of(name);
    *found = {};
    found->is_function = meaning && TREE_CODE(meaning) == FUNCTION_DECL;
    if (found->is_function)
        found->obstacle = describe_function(meaning, *found);
    else if (meaning)
        found->value = tree_to_shwi(meaning);
    return meaning != NULL_TREE;
}

bool is_file(const std::string &path)
{
    struct stat facts = {};
    return stat(path.c_str(), &facts) == 0 && !S_ISDIR(facts.st_mode);
}

/* The first folder is in a build tree, and the second lets an installation be moved. */
std::string path_of(const std::string &name)
{
    if (is_file(name) || name.find('/') != std::string::npos)
        return name;
    for (const std::string &folder :
         {beside_plugin("c2cuda-rules"),
          folder_of(folder_of(beside_plugin(""))) + "/share/c2cuda/rules",
          std::string(C2CUDA_RULES_FOLDER)})
        for (const char *ending : {".rules", ""})
            if (std::string path = std::string(folder).append("/").append(name).append(ending);
                is_file(path))
                return path;
    return name;
}

/* A second copy of a rule could undo what the first did. */
void load_file(const ir::passes &passes, const std::string &path)
{
    if (std::any_of(files.begin(), files.end(),
                    [&](const std::string &other) { return is_same_file(path, other); }))
        return;
    const std::optional<std::string> text = read_file(path);
    if (!text)
        return error("c2cuda: cannot read the rules in %qs: %m", path.c_str());
    files.push_back(path);
    ir::rule_error fault = {};
    if (passes.read_rules(&book, path.c_str(), text->data(), text->size(), &fault))
        return;
    /* GCC has no location for a file that its preprocessor has not read. */
    fnotice(stderr, "%s:%d:%d: error: %s\n", path.c_str(), fault.line, fault.column, fault.text);
    error("c2cuda: the rules in %qs are malformed", path.c_str());
}

bool has_remark_at(const ir::list &remarks, location_t where)
{
    return std::any_of(remarks.items, remarks.items + remarks.count, [&](const void *remark) {
        return static_cast<const ir::remark *>(remark)->location.handle == where;
    });
}

} // namespace

void load_rules(const char *names)
{
    book.find = find_declaration;
    if (const ir::passes *passes = load_passes())
        for (const std::string &name :
             is_file(names) ? std::vector<std::string>{names} : split(names, ','))
            load_file(*passes, path_of(name));
}

const ir::rulebook *loaded_rules()
{
    return book.rules.count ? &book : nullptr;
}

void register_rules(const char *plugin_name)
{
    depend_on(plugin_name, [] { return files; });
    register_callback(plugin_name, PLUGIN_REGISTER_GGC_ROOTS, nullptr,
                      const_cast<ggc_root_tab *>(declaration_roots));
    register_callback(plugin_name, PLUGIN_FINISH_DECL, note_function, nullptr);
    register_callback(plugin_name, PLUGIN_PRE_GENERICIZE, note_function, nullptr);
    register_callback(plugin_name, PLUGIN_FINISH_TYPE, note_enumeration, nullptr);
}

/* What was said of the rules in a piece that was refused holds until a part of it is tried. */
void note_rules(std::vector<verdict> &all, const ir::region &r,
                const std::optional<verdict> &refusal)
{
    const auto is_outdated = [&](const verdict &old) {
        return old.rule && old.why != ir::WHY_NONE &&
               (has_remark_at(r.rule_remarks, old.where) || has_remark_at(r.remarks, old.where));
    };
    all.erase(std::remove_if(all.begin(), all.end(), is_outdated), all.end());
    for (int i = 0; i < r.rule_remarks.count; i++) {
        verdict v = to_verdict(*static_cast<ir::remark *>(r.rule_remarks.items[i]));
        if (v.why == ir::WHY_NONE && (refusal || !(r.cpu_plan || r.gpu_plan))) {
            v.why = ir::WHY_RULE;
            v.text = std::string(v.rule->title) + " is not applied: " +
                     (refusal ? refusal->text : "its result has no code for the chosen targets");
        }
        all.push_back(v);
    }
}

void bind_rule_functions(lifted_piece &lifted)
{
    const ir::list &functions = lifted.region->rule_functions;
    for (int i = 0; i < functions.count; i++)
        if (auto *var = static_cast<ir::var *>(functions.items[i]); var->slot >= 0)
            lifted.inputs.push_back({escaping_address(meaning_of(var->name)), var});
}

} // namespace c2cuda
