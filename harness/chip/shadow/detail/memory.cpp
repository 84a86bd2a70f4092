// Faults of what memory holds: nothing yet, something old, or something written over the result.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "tilebench/chip/shadow/detail/fault_search.h"

namespace tilebench::shadow {
namespace {

// The first read of unset memory that the element depends on, or kNoNode.
NodeId UnsetIn(const Flow& flow) {
  std::vector<bool> unset(flow.size());
  for (NodeId id = 0; id < flow.size(); ++id) {
    unset[id] = flow.OperationOf(id).kind == Operation::Kind::kUnset;
  }
  const std::vector<bool> spoiled = flow.Downstream(unset);
  NodeId node = flow.root();
  if (!spoiled[node]) return kNoNode;
  while (!unset[node]) {
    node = *std::ranges::find_if(flow.OperandsOf(node),
                                 [&](NodeId id) -> bool { return spoiled[id]; });
  }
  return node;
}

}  // namespace

Fault DescribeUnwritten(FaultSearch& search, const Element& unwritten) {
  const TensorInfo& output = search.question.output;
  const std::vector<bool>& written = search.Touched(output);
  int64_t begin = unwritten.place;
  int64_t end = begin;
  while (begin > 0 && !written[begin - 1]) --begin;
  while (end < std::ssize(written) && !written[end]) ++end;
  Fault fault = {.kind = Fault::Kind::kUnwritten, .confirmed = true};
  const std::optional<Write> neighbour = search.tracer.writes().LastWrite(
      search.PlaceOf(output, begin > 0 ? begin - 1 : end), kNoStep);
  if (!neighbour || end - begin == std::ssize(written)) {
    fault.mistake = "no instruction writes to " + output.name;
    fault.advice = "Check the order of the kernel's arguments, and the branch that stores it.";
    return fault;
  }
  fault.site = neighbour->step->site;
  fault.mistake = fmt::format("no instruction writes the {} elements from {} to {}", end - begin,
                              Label(output, begin), Label(output, end - 1));
  fault.advice = fmt::format(
      "This store writes the element {} them. Check its count and offset, "
      "and the bounds of its loop.",
      begin > 0 ? "before" : "after");
  return fault;
}

Found FindOverwritten(FaultSearch& search) {
  const TensorInfo& output = search.question.output;
  const auto last_write = [&](const Sample& sample, StepId before) {
    return search.tracer.writes().LastWrite(search.PlaceOf(output, sample.element->place), before);
  };
  const auto was_right = [&](const Sample& sample) {
    const StepId last = last_write(sample, kNoStep)->step->id;
    if (!last_write(sample, last) || !search.Spend(sample.flow.size())) return false;
    const std::optional<Flow> earlier = search.tracer.Follow(
        search.PlaceOf(output, sample.element->place), output.dtype, 1 << 22, last);
    return earlier && search.Fixes(sample, earlier->nodes.back().value);
  };
  const double share = FaultSearch::ShareOf(search.wrong, was_right);
  if (share < FaultSearch::kMost) return {};
  const auto sample = std::ranges::find_if(search.wrong, was_right);
  if (sample == search.wrong.end()) return {};
  const Step& store = *last_write(*sample, kNoStep)->step;
  const bool adds = std::holds_alternative<Step::Landing>(store.what);
  const Fault fault = {
      adds ? Fault::Kind::kRepeatedTerms : Fault::Kind::kMisplaced,
      fmt::format("{} was right after {}, and a later {}", sample->element->label,
                  Describe(last_write(*sample, store.id)->step->site),
                  adds ? "atomic update adds more to it" : "store writes over it"),
      adds ? "Check that each part is added once, and that the atomic mode is turned off."
           : "Check this store's offset and count. DataCopy writes whole blocks of 32 bytes, and "
             "DataCopyPad exactly what it is told.",
      store.site,
      share,
      true};
  return {{fault, &*sample}};
}

Found FindUnset(FaultSearch& search) {
  const auto reads_unset = [](const Sample& sample) { return UnsetIn(sample.flow) != kNoNode; };
  const double share = FaultSearch::ShareOf(search.wrong, reads_unset);
  if (!search.tape.whole() || share < 0.5 ||
      FaultSearch::ShareOf(search.right, reads_unset) > 0.5) {
    return {};
  }
  const Sample& sample = *std::ranges::find_if(search.wrong, reads_unset);
  const NodeId node = UnsetIn(sample.flow);
  const auto space = static_cast<Space>(sample.flow.OperationOf(node).detail);
  const Step& reader = search.tape[sample.flow.nodes[node].step];
  const bool is_atomic = IsGlobal(space) && reader.regions[0].access == Access::kAtomic;
  return search.Blame(
      sample, node,
      {.kind = Fault::Kind::kStale,
       .mistake = fmt::format("this {} {} that holds no result: on a chip, it has old data",
                              is_atomic ? "adds to" : "reads", Name(space)),
       .advice = is_atomic ? "Zero the output before the first atomic update, or give it an `init` "
                             "in the case if the caller does."
                           : "Check that whatever fills this operand runs first, and covers as "
                             "many elements as are read here.",
       .share = share,
       .confirmed = true});
}

Found FindRereadOf(FaultSearch& search, const Suspects& suspects) {
  const Tape& tape = search.tape;
  // Such a read is known by its line and by the writer's.
  using Lines = std::pair<uint32_t, uint32_t>;
  const auto lines_of = [&](const Reread& reread) {
    return Lines(tape[reread.reader].line, tape[reread.writer].line);
  };
  struct Count {
    int wrong = 0;
    int right = 0;
    const Sample* sample = nullptr;
    const Reread* reread = nullptr;
  };
  std::map<Lines, Count> counts;
  for (const Sample& sample : search.wrong) {
    const std::vector<bool> spoiled = sample.flow.Downstream(suspects(sample));
    std::set<Lines> seen;
    for (const Reread& reread : sample.flow.rereads) {
      if (!spoiled[reread.node] || !seen.insert(lines_of(reread)).second) continue;
      Count& count = counts[lines_of(reread)];
      if (count.wrong++ == 0) count = {1, 0, &sample, &reread};
    }
  }
  for (const Sample& sample : search.right) {
    std::set<Lines> seen;
    const std::vector<bool> spoiled =
        sample.flow.Downstream(suspects(sample));  // and right by luck
    for (const Reread& reread : sample.flow.rereads) {
      if (!spoiled[reread.node]) seen.insert(lines_of(reread));
    }
    for (const Lines& lines : seen) ++counts[lines].right;
  }
  constexpr double kNearlyAll = 0.9;
  for (const auto& [lines, count] : counts) {
    const double share = static_cast<double>(count.wrong) / search.wrong.size();
    if (share < kNearlyAll || 2 * count.right > std::ssize(search.right)) continue;
    const Flow& flow = count.sample->flow;
    const std::string writer = Describe(tape[count.reread->writer].site);
    const Fault fault = {
        Fault::Kind::kStale,
        fmt::format("this reads again what {} left for an earlier pass", writer),
        fmt::format("Check that {} runs for every tile, the last included, and covers all of it; "
                    "with two buffers, that both lines take the same one.",
                    writer),
        tape[count.reread->reader].site, share};
    const NodeId user = UserOf(flow, count.reread->node);
    return {{fault, count.sample, flow.nodes[user].step == count.reread->reader ? user : kNoNode}};
  }
  return {};
}

// Kernels reuse data on purpose too, so without a repair it takes right elements that do not.
Found FindReread(FaultSearch& search) {
  constexpr size_t kFewest = 8;
  if (search.right.size() < kFewest || search.wrong.size() < kFewest) return {};
  return FindRereadOf(search, [&](const Sample& sample) {
    return std::vector<bool>(sample.flow.size(), !search.Keeps(sample, sample.element->actual));
  });
}

}  // namespace tilebench::shadow
