#pragma once

#include <cmath>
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

  // One pipe's stretches, in order.
  struct Track {
    Stretch last = {.start_ns = -HUGE_VAL};  // which takes nothing in, until there is one
    std::vector<Stretch> earlier;
  };

  // A budget below two spans a track is raised to that.
  Timeline(int64_t budget, int cores);

  // `core` counts the cores of all kinds.
  Track& TrackOf(int core, Pipe pipe) {
    return tracks_[core * kPipeCount + static_cast<int>(pipe)];
  }
  // Adds work to a stretch if the resolution allows it, and says whether it did.
  bool Absorb(Stretch& last, int64_t instructions, double end_ns, double busy_ns) const {
    if (instructions > 0 && end_ns - last.start_ns > resolution_ns_) return false;
    last.instructions += instructions;
    last.busy_ns += busy_ns;
    last.end_ns = end_ns;
    return true;
  }
  // For work that Absorb has turned down.
  void Append(Track& track, const Stretch& stretch);

  // Appends one core's spans, pipe by pipe.
  void AppendSpans(int core, CoreKind kind, int number_in_kind, std::vector<Span>& spans) const;
  [[nodiscard]] int64_t size() const { return size_; }

 private:
  // Gives how many stretches are left.
  int64_t Thin(Track& track) const;
  void Coarsen(double now_ns);

  std::vector<Track> tracks_;
  int64_t budget_;
  int64_t size_ = 0;
  double resolution_ns_ = 0;
};

}  // namespace tilebench::detail
