#include "tilebench/chip/timing/detail/timeline.h"

#include <algorithm>

#include "tilebench/chip/timing/detail/moment.h"

namespace tilebench::detail {

Timeline::Timeline(int64_t budget, int cores)
    : tracks_(cores * kPipeCount), budget_(std::max(budget, 2 * std::ssize(tracks_))) {}

[[gnu::noinline]] void Timeline::Append(Track& track, const Stretch& stretch) {
  if (track.last.site != nullptr) track.earlier.push_back(track.last);
  track.last = stretch;
  if (++size_ > budget_) Coarsen(stretch.end_ns);
}

int64_t Timeline::Thin(Track& track) const {
  if (track.last.site == nullptr) return 0;
  std::vector<Stretch>& all = track.earlier;
  all.push_back(track.last);
  auto last = all.begin();
  for (auto next = last + 1; next != all.end(); ++next) {
    if (!Absorb(*last, next->instructions, next->end_ns, next->busy_ns)) *++last = *next;
  }
  track.last = *last;
  all.erase(last, all.end());
  return std::ssize(all) + 1;
}

// It frees a quarter of the budget, so that the next call is a while away.
void Timeline::Coarsen(double now_ns) {
  constexpr double kFinestNs = 1;
  constexpr double kGrowth = 1.5;
  while (size_ > budget_ * 3 / 4) {
    resolution_ns_ = std::max({resolution_ns_ * kGrowth, now_ns / budget_, kFinestNs});
    size_ = 0;
    for (Track& track : tracks_) size_ += Thin(track);
  }
}

void Timeline::AppendSpans(int core, CoreKind kind, int number_in_kind,
                           std::vector<Span>& spans) const {
  for (int pipe = 0; pipe < kPipeCount; ++pipe) {
    const auto append = [&](const Stretch& stretch) {
      spans.push_back({.core_kind = kind,
                       .pipe = static_cast<Pipe>(pipe),
                       .core = number_in_kind,
                       .block = stretch.block,
                       .site = *stretch.site,
                       .instructions = stretch.instructions,
                       .start_us = stretch.start_ns / kNsPerUs,
                       .end_us = stretch.end_ns / kNsPerUs,
                       .busy_us = stretch.busy_ns / kNsPerUs});
    };
    const Track& track = tracks_[core * kPipeCount + pipe];
    std::ranges::for_each(track.earlier, append);
    if (track.last.site != nullptr) append(track.last);
  }
}

}  // namespace tilebench::detail
