#include "tilebench/ops/streams.h"

#include <algorithm>
#include <utility>

namespace tilebench {
namespace {

void Join(Streams::Progress& into, const Streams::Progress& other) {
  into.resize(std::max(into.size(), other.size()));
  for (size_t stream = 0; stream < other.size(); ++stream) {
    into[stream] = std::max(into[stream], other[stream]);
  }
}

bool IsDone(const Streams::Task& task, const Streams::Progress& progress) {
  return task.stream < std::ssize(progress) && task.number <= progress[task.stream];
}

// Two reads do not race, and neither do two atomic updates.
std::optional<Streams::Race> RaceOf(Streams::Task& earlier, Streams::Task& later) {
  constexpr Intervals TaskBytes::*kUses[] = {&TaskBytes::written, &TaskBytes::updated,
                                             &TaskBytes::read};
  for (const auto first : kUses) {
    for (const auto second : kUses) {
      if (first == second && first != &TaskBytes::written) continue;
      if (const auto shared = FirstShared(earlier.bytes().*first, later.bytes().*second)) {
        return {{earlier.site, *shared, first != &TaskBytes::read, second != &TaskBytes::read}};
      }
    }
  }
  return std::nullopt;
}

}  // namespace

const TaskBytes& Streams::Task::bytes() {
  if (!found) found = find_bytes();
  return *found;
}

int Streams::Create() {
  known_.emplace_back();
  return count() - 1;
}

std::optional<Streams::Race> Streams::Submit(Task task) {
  Progress& progress = known_[task.stream];
  Join(progress, known_[kHost]);
  std::optional<Race> race;
  for (Task& earlier : unfinished_) {
    if (!race && !IsDone(earlier, progress)) race = RaceOf(earlier, task);
  }
  if (task.stream == kHost) return race;
  progress.resize(known_.size());
  task.number = ++progress[task.stream];
  unfinished_.push_back(std::move(task));
  return race;
}

Streams::Progress Streams::Record(int stream) const { return known_[stream]; }

void Streams::Await(int stream, const Progress& progress) {
  Join(known_[stream], progress);
  std::erase_if(unfinished_, [&](const Task& task) { return IsDone(task, known_[kHost]); });
}

void Streams::SynchronizeAll() {
  for (int stream = kDefault; stream < count(); ++stream) Synchronize(stream);
}

}  // namespace tilebench
