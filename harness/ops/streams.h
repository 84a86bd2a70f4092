#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "tilebench/chip/trace/intervals.h"
#include "tilebench/chip/trace/site.h"

namespace tilebench {

// The bytes of the arena that a launch or a copy uses.
struct TaskBytes {
  Intervals read;
  Intervals written;
  Intervals updated;  // atomically
};

// Knows which launches and copies a chip could still be running. Here each is done at once, so this
// order changes no value: it only shows what would race.
class Streams {
 public:
  // The host's own work, which is over when its call returns.
  static constexpr int kHost = 0;
  static constexpr int kDefault = 1;

  // For each stream, how many of its tasks are known to be done.
  using Progress = std::vector<int64_t>;

  struct Task {
    Site site;
    int stream = kDefault;
    std::function<TaskBytes()> find_bytes;  // called at most once, and only if the task may race
    bool is_copy = false;                   // or a fill, rather than a launch
    int64_t number = 0;                     // on its stream, from 1
    std::optional<TaskBytes> found = {};

    const TaskBytes& bytes();
  };

  struct Race {
    Site earlier;
    Interval bytes;
    bool earlier_writes = false;
    bool later_writes = false;
  };

  int Create();
  [[nodiscard]] int count() const { return static_cast<int>(known_.size()); }

  // Puts the task at the end of its stream. Returns its first race with an unfinished one.
  std::optional<Race> Submit(Task task);

  // What is done once the stream's present tasks are.
  [[nodiscard]] Progress Record(int stream) const;
  // The stream's later tasks wait for that.
  void Await(int stream, const Progress& progress);
  void Synchronize(int stream) { Await(kHost, Record(stream)); }
  void SynchronizeAll();

  // Those that the host has not waited for.
  [[nodiscard]] std::vector<Task>& unfinished() { return unfinished_; }

 private:
  std::vector<Progress> known_ = std::vector<Progress>(kDefault + 1);  // by each stream
  std::vector<Task> unfinished_;
};

}  // namespace tilebench
