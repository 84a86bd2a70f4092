#pragma once

#include <cstdint>
#include <vector>

#include "tilebench/chip/timing/timing.h"

namespace tilebench::detail {

// Collects spans within a budget. Whenever it is spent, the resolution gets coarser, and the
// neighbours on a track that fit within it merge.
class Timeline {
 public:
  // A Span, less what its track says. Most merge before their site is ever read.
  struct Stretch {
    const Site* site;  // must outlive the timeline
    int block;
    int64_t instructions;  // 0 continues the stretch before it
    double start_ns;
    double end_ns;
    double busy_ns;
  };

  // A budget below two spans a track is raised to that.
  Timeline(int64_t budget, int cores);

  // The stretches of one pipe come in order. `core` counts the cores of all kinds.
  void Add(int core, Pipe pipe, const Stretch& stretch) {
    Track& track = tracks_[core * kPipeCount + static_cast<int>(pipe)];
    if (!track.empty() && Absorb(track.back(), stretch)) return;
    track.push_back(stretch);
    if (++size_ > budget_) Coarsen(stretch.end_ns);
  }

  // Appends one core's spans, pipe by pipe.
  void AppendSpans(int core, CoreKind kind, int number_in_kind, std::vector<Span>& spans) const;
  [[nodiscard]] int64_t size() const { return size_; }

 private:
  using Track = std::vector<Stretch>;

  // Merges `next` into `last` if the resolution allows it, and says whether it did.
  bool Absorb(Stretch& last, const Stretch& next) const {
    if (next.instructions > 0 && next.end_ns - last.start_ns > resolution_ns_) return false;
    last.instructions += next.instructions;
    last.busy_ns += next.busy_ns;
    last.end_ns = next.end_ns;
    return true;
  }
  void Thin(Track& track) const;
  void Coarsen(double now_ns);

  std::vector<Track> tracks_;
  int64_t budget_;
  int64_t size_ = 0;
  double resolution_ns_ = 0;
};

}  // namespace tilebench::detail
