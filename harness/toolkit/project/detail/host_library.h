#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "tilebench/toolkit/compiler/host_build.h"
#include "tilebench/toolkit/compiler/host_replies.h"
#include "tilebench/toolkit/project/detail/source_tree.h"
#include "tilebench/toolkit/project/messages.h"

namespace tilebench::project {

// A project's host code, built. It runs in a process of its own for each question.
struct HostLibrary {
  std::filesystem::path file;
  std::set<std::filesystem::path> sources;  // the user's, with their headers
  // Why sources that it may not need were left out, for when it turns out to need one.
  std::string left_out;

  // Throws ProjectError, in the code's own words, if that refuses, crashes or does not end.
  [[nodiscard]] HostReply Ask(const HostRequest& request, HostReplies& replies) const;
};

// From the operator's sources, those of a dependency that registers functions for it, and those
// that go with the headers that they read. Throws InputError.
HostLibrary BuildHostLibrary(const SourceTree& tree, HostOptions options);

}  // namespace tilebench::project
