// A line whose count, mask or repeats end before the data do, so that the next one reads what was
// there before. The repair lets it run on as far as it is read.
#include <fmt/core.h>

#include <algorithm>

#include "tilebench/chip/shadow/detail/inquiry.h"

namespace tilebench::shadow {
namespace {

// Each repair follows every sample anew.
constexpr NodeId kLargestFlow = 1 << 18;
constexpr int64_t kCostOfFollowing = 16;  // against a replay
constexpr size_t kSamplesSearched = 3;

std::optional<Flow> FollowWith(Inquiry& inquiry, const Sample& sample, Stretch& stretch) {
  const TensorInfo& output = inquiry.question.output;
  if (!inquiry.Spend(kCostOfFollowing * sample.flow.size())) return {};
  return inquiry.tracer.Follow(inquiry.PlaceOf(output, sample.element->place), output.dtype,
                               4 * kLargestFlow, kNoStep, &stretch);
}

void OfferStretch(Inquiry& inquiry, const Sample& first, const Stretch::Gap& gap) {
  const Step& writer = inquiry.tape[gap.writer];
  const Step& reader = inquiry.tape[gap.reader];
  const auto repair = [&](const Sample& sample) {
    Stretch stretch = {writer.line};
    const std::optional<Flow> flow = FollowWith(inquiry, sample, stretch);
    return flow ? Replay(*flow).Run(inquiry.arithmetic) : sample.element->actual;
  };
  inquiry.Offer(repair, [&] {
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

void OfferLongerCounts(Inquiry& inquiry) {
  std::vector<uint32_t> tried;
  for (const Sample& sample :
       std::span(inquiry.wrong).first(std::min(kSamplesSearched, inquiry.wrong.size()))) {
    Stretch search;
    if (sample.flow.size() > kLargestFlow || !FollowWith(inquiry, sample, search)) return;
    for (const auto& [line, gap] : search.gaps) {
      if (std::ranges::count(tried, line) > 0) continue;
      tried.push_back(line);
      OfferStretch(inquiry, sample, gap);
    }
  }
}

}  // namespace tilebench::shadow
