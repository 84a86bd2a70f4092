#include "tilebench/commands/run/publish_run.h"

#include <nlohmann/json.hpp>

#include "tilebench/commands/run/run_view.h"

namespace tilebench::cli {

Exit PublishRun(const Run& run, ResultFolder& folder, Console& console) {
  std::filesystem::path place;
  try {
    WriteRun(run, folder.staging());
    place = folder.Publish();
  } catch (const std::exception&) {
    PrintResults(run.cases, console);
    throw;
  }
  PrintResults(run.cases, console);
  console.Line("run folder: " + place.string());
  if (console.json()) console.Document(ToJson(run));
  return FailIf(run.failed());
}

}  // namespace tilebench::cli
