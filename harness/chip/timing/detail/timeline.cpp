#include "tilebench/chip/timing/detail/timeline.h"

namespace tilebench::detail {

Timeline::Timeline(int64_t budget, int cores)
    : tracks_(cores * kPipeCount), budget_(std::max(budget, 2 * std::ssize(tracks_))) {}

void Timeline::Thin(Track& track) const {
  size_t kept = 0;
  for (const Stretch& stretch : track) {
    if (kept == 0 || !Absorb(track[kept - 1], stretch)) track[kept++] = stretch;
  }
  track.resize(kept);
}

// It frees a quarter of the budget, so that the next call is a while away.
void Timeline::Coarsen(double now_ns) {
  constexpr double kFinestNs = 1;
  constexpr double kGrowth = 1.5;
  while (size_ > budget_ * 3 / 4) {
    resolution_ns_ = std::max({resolution_ns_ * kGrowth, now_ns / budget_, kFinestNs});
    size_ = 0;
    for (Track& track : tracks_) {
      Thin(track);
      size_ += std::ssize(track);
    }
  }
}

void Timeline::AppendSpans(int core, CoreKind kind, int number_in_kind,
                           std::vector<Span>& spans) const {
  for (int pipe = 0; pipe < kPipeCount; ++pipe) {
    for (const Stretch& stretch : tracks_[core * kPipeCount + pipe]) {
      spans.push_back({.core_kind = kind,
                       .pipe = static_cast<Pipe>(pipe),
                       .core = number_in_kind,
                       .block = stretch.block,
                       .site = *stretch.site,
                       .instructions = stretch.instructions,
                       .start_us = stretch.start_ns / kNsPerUs,
                       .end_us = stretch.end_ns / kNsPerUs,
                       .busy_us = stretch.busy_ns / kNsPerUs});
    }
  }
}

}  // namespace tilebench::detail
