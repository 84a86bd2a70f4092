// A call that names the wrong tensor as a source. The repair lets it read what one of the lines
// just before it wrote.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "tilebench/chip/shadow/detail/fault_search.h"

namespace tilebench::shadow {
namespace {

// The latest writer of each piece of UB that the program wrote shortly before `reader`.
std::vector<const Step*> RecentWriters(const Tape& tape, const Step& reader) {
  constexpr size_t kMostWriters = 8;
  constexpr int64_t kMostSteps = 256;
  const std::vector<const Step*>& steps = tape.StepsOf(reader.program);
  const int64_t end = std::ranges::lower_bound(steps, reader.id, {}, &Step::id) - steps.begin();
  std::vector<const Step*> writers;
  std::set<int64_t> offsets;
  for (int64_t i = end - 1; i >= std::max<int64_t>(end - kMostSteps, 0); --i) {
    const Step& step = *steps[i];
    if (step.regions.empty() || step.regions[0].space != Space::kUb ||
        !step.Writes(step.regions[0]) || step.EffectAs<effect::Spoiled>() != nullptr) {
      continue;
    }
    if (offsets.insert(step.regions[0].offset).second) writers.push_back(&step);
    if (writers.size() == kMostWriters) break;
  }
  return writers;
}

// Any maximum will do in a softmax, so taking another's can hide a fault that lies elsewhere.
bool MayNameWrongSource(const Step& step) {
  if (const auto* reduced = step.EffectAs<effect::Reduced>()) {
    return reduced->reduction.op == VectorOp::kAdd;
  }
  return step.EffectAs<effect::Computed>() != nullptr ||
         step.EffectAs<effect::Evaluated>() != nullptr;
}

void OfferSource(FaultSearch& search, const Step& reader, int source, const Step& writer) {
  const Redirect redirect = {reader.line, source, writer.line};
  const auto repair = [&](const Sample& sample) {
    return search.ValueIf(sample, {.redirect = &redirect});
  };
  search.Offer(repair, [&] {
    const Fault fault = {Fault::Kind::kWrongOperation,
                         fmt::format("the output is right if this call's {}source is what {} wrote",
                                     source == 0 ? "first " : "second ", Describe(writer.site)),
                         "Check which tensors this line names.", reader.site};
    return Suspect{fault, search.wrong.data()};
  });
}

}  // namespace

void OfferSources(FaultSearch& search) {
  constexpr NodeId kLargestFlow = 1 << 15;  // as each of many repairs follows samples anew
  const Flow& flow = search.wrong[0].flow;
  if (flow.size() > kLargestFlow) return;
  std::set<uint32_t> lines;
  for (const Node& node : flow.nodes) {
    if (node.step == kNoStep) continue;
    const Step& reader = search.tape[node.step];
    if (!MayNameWrongSource(reader) || !lines.insert(reader.line).second) continue;
    for (const Step* writer : RecentWriters(search.tape, reader)) {
      for (int source = 0; source < std::min<int>(std::ssize(reader.regions) - 1, 2); ++source) {
        if (reader.regions[source + 1].offset == writer->regions[0].offset) continue;
        OfferSource(search, reader, source, *writer);
      }
    }
  }
}

}  // namespace tilebench::shadow
