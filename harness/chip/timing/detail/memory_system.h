#pragma once

#include <cstdint>
#include <vector>

#include "tilebench/chip/device/timing_constants.h"
#include "tilebench/chip/timing/detail/l2_cache.h"
#include "tilebench/chip/timing/timing.h"
#include "tilebench/chip/trace/event.h"

namespace tilebench::detail {

// The side of an instruction that goes through the memory system.
struct Transfer {
  // How far it has come.
  struct Place {
    int64_t plane = 0;
    int64_t row = 0;
    int64_t byte = 0;
  };

  // `port_ns` and `issue_ns` are the whole instruction's times on its port.
  Transfer(const Region& global, double port_ns, double issue_ns, double turn_ns);

  [[nodiscard]] bool EndsAt(const Place& place) const { return place.plane == region.planes; }

  Region region;  // with rows that lie end to end joined
  float port_ns_per_byte;
  float issue_ns_per_byte;
  float turn_ns;    // one core's turn at a line of memory
  int sharers = 1;  // cores that read these addresses in step, this one included
};

// L2, memory and their bandwidth, which all cores share. A transfer goes in bursts of as many
// requests as a pipe may have in flight, and bursts are served in the order of their arrival.
//
// A line's write-back is charged when the line turns dirty, not when it is evicted. In the steady
// state that is the same traffic, and it keeps a cold launch from leaving its writes unpaid.
class MemorySystem {
 public:
  struct Times {
    double free_ns;  // the pipe can send the next burst
    double done_ns;  // the last byte has arrived
  };

  // Adds L2's and memory's part to `traffic`. A null `l2` stands for one that already holds every
  // line that will be used, and holds dirty every line that will be written.
  MemorySystem(const TimingConstants& chip, L2Cache* l2, Traffic& traffic);

  // Serves a core's burst that begins at `place`, and moves that to its end.
  Times Serve(const Transfer& transfer, int core, Transfer::Place& place, double start_ns);
  // Has the host fetch what serving the transfer's first burst will look up.
  void Expect(const Transfer& transfer) const {
    const int64_t line = transfer.region.offset >> line_shift_;
    if (!line_uses_.empty()) __builtin_prefetch(&line_uses_[HashOf(line)]);
    if (l2_ != nullptr) l2_->Expect(line);
  }

 private:
  static constexpr int kHashBits = 12;

  struct Burst {
    int64_t bytes = 0;
    int64_t requests = 0;
    int64_t misaligned_rows = 0;
    // The part that involves memory.
    int64_t memory_requests = 0;  // that wait for it
    int64_t read_bytes = 0;
    int64_t written_bytes = 0;
    int64_t padding_bytes = 0;  // that make short rows up to memory's least burst
    int64_t misaligned_memory_rows = 0;
  };

  // The last access to a part of a line.
  struct LineUse {
    int64_t line = -1;
    int core = 0;
    double ns = 0;
  };

  enum class Route : uint8_t {
    kThroughL2,
    kAllHits,  // through a null L2
    kDirect,   // past L2, or on a chip without one
  };

  static size_t HashOf(int64_t line) {
    constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
    return line * kGoldenRatio >> (64 - kHashBits);
  }
  template <Route kRoute, bool kOneRow>
  Burst TakeBurst(Region region, Transfer::Place& place);
  template <bool kOneRow>
  Times ServeRows(const Transfer& transfer, int core, Transfer::Place& place, double start_ns);
  // When the port, L2 and memory have all done their part. It books the last two.
  double ServedNs(const Transfer& transfer, const Burst& burst, bool cached, double start_ns);
  // When it is the turn of an access that takes only part of one line.
  double TurnNs(const Region& region, int core, double start_ns);
  // For how long the burst's requests take up the pipe's slots.
  [[nodiscard]] double SlotsNs(const Transfer& transfer, const Burst& burst) const;

  const TimingConstants::Memory& memory_;
  const TimingConstants::OnChip& on_chip_;
  L2Cache* l2_;
  Traffic& traffic_;
  int line_shift_;
  double miss_slot_ns_;  // a request's latency, over the number that wait it out together
  double hit_slot_ns_;
  std::vector<LineUse> line_uses_;  // by a hash of the line
  double memory_free_ns_ = 0;
  double on_chip_free_ns_ = 0;
};

}  // namespace tilebench::detail
