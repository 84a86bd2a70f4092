// A line whose count, mask or repeats end before the data do, so that the next one reads what was
// there before. The repair lets it run on as far as it is read.
#include <fmt/core.h>

#include <algorithm>

#include "tilebench/chip/shadow/detail/fault_search.h"

namespace tilebench::shadow {
namespace {

// Each repair follows every sample anew.
constexpr NodeId kLargestFlow = 1 << 18;
constexpr size_t kSamplesSearched = 3;

void OfferStretch(FaultSearch& search, const Sample& first, const Stretch::Gap& gap) {
  const Step& writer = search.tape[gap.writer];
  const Step& reader = search.tape[gap.reader];
  const auto repair = [&](const Sample& sample) {
    Stretch stretch = {writer.line};
    return search.ValueIf(sample, {&stretch});
  };
  search.Offer(repair, [&] {
    const Fault fault = {
        Fault::Kind::kStale,
        fmt::format("this writes {} bytes, and {} reads {}, the rest of which is old data",
                    writer.regions[0].bytes(), Describe(reader.site), gap.bytes_read),
        "Check this line's count, mask and repeats. The output is right if it covers all that is "
        "read.",
        writer.site};
    return Suspect{fault, &first};
  });
}

}  // namespace

void OfferLongerCounts(FaultSearch& search) {
  std::vector<uint32_t> tried;
  for (const Sample& sample :
       std::span(search.wrong).first(std::min(kSamplesSearched, search.wrong.size()))) {
    Stretch probe;
    if (sample.flow.size() > kLargestFlow || !search.FollowAgain(sample, {&probe})) return;
    for (const auto& [line, gap] : probe.gaps) {
      if (std::ranges::count(tried, line) > 0) continue;
      tried.push_back(line);
      OfferStretch(search, sample, gap);
    }
  }
}

}  // namespace tilebench::shadow
