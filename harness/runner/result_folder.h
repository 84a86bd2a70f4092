#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "tilebench/base/files.h"
#include "tilebench/times/records/run_file.h"

namespace tilebench {

// Inside a run folder: the results, the dumped tensors, and a shard's timelines.
constexpr const char* kTensorsFolder = "tensors";
constexpr const char* kTimelinesFile = "timelines.json";

// A folder of results that appears whole or not at all.
class ResultFolder {
 public:
  // Make it before the work: it throws InputError if `path` cannot be written, or holds anything.
  // With `overwrite`, an earlier result may be replaced: a folder that has a file named `marker`.
  // An empty path stands for a new folder under results/, named after the time.
  explicit ResultFolder(const std::filesystem::path& path, bool overwrite = false,
                        std::string marker = kRunFile);

  // Where to write until Publish. It is made at the first call, and removed if it is not published.
  const std::filesystem::path& staging() const;
  // Moves it into place, and returns that place.
  std::filesystem::path Publish();

 private:
  [[nodiscard]] std::filesystem::path ScratchParent() const;
  void RequireRoom() const;
  void MoveEntriesIntoPlace() const;

  std::filesystem::path path_;
  bool named_by_user_;
  bool overwrite_;
  bool existed_ = false;
  std::string marker_;
  mutable std::optional<TemporaryFolder> scratch_;
  mutable std::filesystem::path staging_;
};

// A case's name as a single, harmless path component. Different names stay different.
std::string FolderNameOf(const std::string& case_name);

}  // namespace tilebench
