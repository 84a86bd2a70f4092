#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "tilebench/base/hash.h"

namespace tilebench {

// What a project's host code or a tiling command has printed for one case. A worker that is given
// these runs the plan that was checked, and need not run that code again.
class HostReplies {
 public:
  using Texts = std::map<std::string, std::string>;  // by a hash of the request

  explicit HostReplies(Texts known = {}) : texts_(std::move(known)) {}

  // `request` says who is asked, and what. If `ask` throws, nothing is kept.
  std::string FindOrAsk(const std::string& request, const std::function<std::string()>& ask) {
    const std::string key = HashOf(request);
    const std::scoped_lock lock(mutex_);
    if (!texts_.contains(key)) texts_.emplace(key, ask());
    return texts_.at(key);
  }

  [[nodiscard]] Texts texts() const {
    const std::scoped_lock lock(mutex_);
    return texts_;
  }

 private:
  mutable std::mutex mutex_;
  Texts texts_;
};

}  // namespace tilebench
