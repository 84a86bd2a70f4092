#include "tilebench/runner/detail/journal.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "tilebench/base/error.h"
#include "tilebench/base/files.h"
#include "tilebench/base/hash.h"
#include "tilebench/base/installation.h"
#include "tilebench/runner/detail/fingerprint.h"
#include "tilebench/runner/detail/messages.h"
#include "tilebench/runner/plugins.h"
#include "tilebench/runner/worker.h"

namespace tilebench {
namespace {

std::string StampOf(const std::filesystem::path& file) {
  std::error_code ignored;
  return fmt::format(" {} {}", file_size(file, ignored),
                     last_write_time(file, ignored).time_since_epoch().count());
}

}  // namespace

std::filesystem::path JournalEntry(const std::filesystem::path& journal,
                                   const PreparedCase& prepared, const RunOptions& options) {
  Json job = JobToJson(prepared, options);
  job.erase("origin");
  job.erase("host_replies");  // their keys vary with the cache's folder, and the plan has the rest
  std::string key = Encode(job) + FingerprintOfPlan(prepared.plan());
  key += StampOf(InstallRoot() / "lib/libtilebench.so") + StampOf(WorkerProgram());
  for (const std::filesystem::path& plugin : PluginPaths()) key += StampOf(plugin);
  for (const std::filesystem::path& file : prepared.Files()) key += StampOf(file);
  for (const std::filesystem::path& file : prepared.KernelFiles()) key += FingerprintOfFile(file);
  return journal / (HashOf(key) + ".result");
}

std::optional<CaseResult> ReadJournalEntry(const std::filesystem::path& entry) {
  try {
    const Json reply = Decode(ReadFile(entry, kMaxJsonBytes));
    CaseResult result = ParseReply({reply, entry});
    result.compiled = false;
    return result;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void WriteJournalEntry(const std::filesystem::path& entry, const CaseResult& result) {
  if (result.timed() && result.status != CaseStatus::kError) {
    WriteFileAtomically(entry, Encode(ReplyToJson(result)));
  }
}

}  // namespace tilebench
