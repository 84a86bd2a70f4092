#pragma once

#include <algorithm>
#include <bit>
#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <tuple>
#include <vector>

#include "tilebench/chip/device/pipe.h"

namespace tilebench::detail {

// Something that involves more than one core, and so must happen in the order of time.
struct TimedEvent {
  enum class Kind : uint8_t { kBurst, kResume, kNextBlock };
  double ns;  // not negative
  int core;
  Kind kind;
  Pipe pipe = Pipe::kScalar;  // that sends the burst
};

// Gives events by time, and those that tie by core, kind and pipe. A core has only a few at once,
// and handling one mostly adds to the same core's. So each core keeps its own in order, and a
// tournament among the cores is replayed once for each event, without a branch to mispredict.
class EventQueue {
 public:
  explicit EventQueue(size_t cores)
      : pending_(std::bit_ceil(cores)), tournament_(2 * pending_.size()) {}

  void Push(const TimedEvent& event) {
    OwnEvents& own = pending_[event.core];
    own.emplace_back();
    auto place = own.end() - 1;
    for (; place != own.begin() && Precedes(place[-1], event); --place) *place = place[-1];
    *place = event;
    if (event.core != last_core_) Enter(event.core);
  }

  // False if there is none left.
  bool Pop(TimedEvent& event) {
    Enter(last_core_);
    if (tournament_[1].time == kNever) return false;
    last_core_ = static_cast<int>(tournament_[1].core);
    event = pending_[last_core_].back();
    pending_[last_core_].pop_back();
    return true;
  }

 private:
  static constexpr uint64_t kNever = INT64_MAX;

  using OwnEvents = boost::container::small_vector<TimedEvent, 2>;
  struct Entrant {
    uint64_t time = kNever;  // the bits of a double, which order as it does
    uint64_t core = 0;
  };

  static bool Precedes(const TimedEvent& a, const TimedEvent& b) {
    return a.ns != b.ns ? a.ns < b.ns : std::tie(a.kind, a.pipe) < std::tie(b.kind, b.pipe);
  }

  // Replays the matches on the way from the core to the root. The left side wins a tie.
  void Enter(int core) {
    const OwnEvents& own = pending_[core];
    uint64_t time = own.empty() ? kNever : std::bit_cast<uint64_t>(own.back().ns);
    uint64_t winner = core;
    Entrant* const nodes = tournament_.data();
    size_t node = pending_.size() + core;
    for (; node > 1; node /= 2) {
      nodes[node] = {time, winner};
      const Entrant& rival = nodes[node ^ 1];
      const uint64_t loses = rival.time < time + node % 2 ? ~uint64_t{0} : 0;
      winner ^= (winner ^ rival.core) & loses;
      time = std::min(time, rival.time);
    }
    nodes[1] = {time, winner};
  }

  std::vector<OwnEvents> pending_;  // per core, the earliest last
  std::vector<Entrant>
      tournament_;     // node i holds the winner of 2i and 2i + 1; the cores come last
  int last_core_ = 0;  // the only one whose entry may be out of date
};

}  // namespace tilebench::detail
