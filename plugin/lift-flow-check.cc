/* lift-flow-check.cc: the shapes of flow graph that have no structured form. */
#include "plugin/lifter.h"

namespace c2cuda
{
namespace
{

using node = const ir::block *;

class flow_graph
{
  public:
    explicit flow_graph(const ir::region &r) : predecessors(r.blocks.count)
    {
        search(static_cast<node>(r.blocks.items[0]));
    }

    std::vector<node> reached; /* The entry comes first. */
    std::vector<std::pair<node, node>> back_edges;

    /* The blocks that lead to END without passing BARRIER. */
    std::set<node> leading_to(node end, node barrier) const
    {
        std::set<node> found;
        for (std::vector<node> pending = {end}; !pending.empty();) {
            const node b = pending.back();
            pending.pop_back();
            if (b != barrier && found.insert(b).second)
                pending.insert(pending.end(), predecessors[b->id].begin(),
                               predecessors[b->id].end());
        }
        return found;
    }

  private:
    std::vector<std::vector<node>> predecessors;

    /* Depth first, without recursion: a chain of blocks can be as long as the source. */
    void search(node entry)
    {
        enum class state : char {
            unseen,
            on_path,
            done
        };
        std::vector<state> states(predecessors.size());
        std::vector<std::pair<node, int>> path;
        const auto enter = [&](node b) {
            states[b->id] = state::on_path;
            reached.push_back(b);
            path.emplace_back(b, 0);
        };

        for (enter(entry); !path.empty();) {
            const node b = path.back().first;
            const int turn = path.back().second++;
            const node next = turn < 2 ? b->next[turn] : nullptr;
            if (!next) {
                states[b->id] = state::done;
                path.pop_back();
                continue;
            }
            predecessors[next->id].push_back(b);
            if (states[next->id] == state::on_path)
                back_edges.emplace_back(b, next);
            else if (states[next->id] == state::unseen)
                enter(next);
        }
    }
};

void keep_only(ir::region *r, const std::set<node> &wanted)
{
    int count = 0;
    for (int i = 0; i < r->blocks.count; i++)
        if (auto *b = static_cast<ir::block *>(r->blocks.items[i]); wanted.count(b))
            r->blocks.items[b->id = count++] = b;
    r->blocks.count = count;
}

} // namespace

bool check_flow(ir::region *r)
{
    const flow_graph graph(*r);
    for (const auto &[latch, header] : graph.back_edges)
        if (graph.leading_to(latch, header).count(graph.reached.front()))
            return refuse(r, ir::WHY_JUMP, r->location, "a jump enters the middle of a loop in it");

    const auto exit = std::find_if(graph.reached.begin(), graph.reached.end(),
                                   [](node b) { return !b->next[0]; });
    if (exit == graph.reached.end() ||
        graph.leading_to(*exit, nullptr).size() != graph.reached.size())
        return refuse(r, ir::WHY_UNCOUNTED, r->location, "it holds a loop that never ends");
    keep_only(r, {graph.reached.begin(), graph.reached.end()});
    return true;
}

} // namespace c2cuda
