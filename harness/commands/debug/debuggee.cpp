#include "tilebench/commands/debug/debuggee.h"

#include <fmt/core.h>

#include <csignal>
#include <vector>

#include "tilebench/base/files.h"
#include "tilebench/base/parallel.h"
#include "tilebench/base/text.h"
#include "tilebench/chip/emulator/program.h"
#include "tilebench/chip/hazards/hazards.h"
#include "tilebench/commands/run/run_view.h"

// What gdb_tensors.py reads, as 64-bit words. It needs no debug information, and no call into this
// process.
struct DebugView {
  enum class Pass : int64_t { kFirst, kToHazards, kToEntry };

  int64_t block = -1;
  Pass pass = Pass::kFirst;
  const std::byte* memories[tilebench::kSpaceCount] = {};  // the running core's, by Space
};
extern "C" {
DebugView tilebench_debug;  // NOLINT(readability-identifier-naming): a C name
}

namespace tilebench::cli {
namespace {

class Trapper final : public Debugger {
 public:
  Trapper(std::optional<int> block, std::filesystem::path outcome)
      : block_(block), outcome_(std::move(outcome)) {}

  [[nodiscard]] bool found() const { return worst_.has_value(); }
  // A user's kernel is one launch, so the findings' places name only a program and an event.
  void Expect(std::vector<Finding> hazards, Trace trace) {
    hazards_ = std::move(hazards);
    trace_ = std::move(trace);
  }

  [[nodiscard]] int FirstBlock() const override { return block_.value_or(0); }

  void OnResume(Program& program) override {
    tilebench_debug.block = program.block();
    for (int space = static_cast<int>(Space::kL1); space < kSpaceCount; ++space) {
      tilebench_debug.memories[space] = program.WholeMemory(static_cast<Space>(space));
    }
  }

  void OnEvent(const Program& program) override {
    for (const Finding& hazard : hazards_) {
      const ProgramTrace& blamed = trace_.programs[hazard.place.program];
      if (blamed.block == program.block() && blamed.core == program.core() &&
          blamed.sub_block == program.sub_block() &&
          hazard.place.event + 1 == std::ssize(program.trace().events)) {
        Trap(hazard);
      }
    }
  }

  void OnFinding(const Finding& finding) override {
    if (tilebench_debug.pass == DebugView::Pass::kFirst) Trap(finding);
  }

  void Show(const Finding& finding) {
    const std::string text = NoteOfFinding(finding).text;
    fmt::print(stderr, "\n{}\n", Printable(text));
    // The first error is the outcome, or else the first warning.
    if (finding.severity <= worst_) return;
    worst_ = finding.severity;
    WriteFileAtomically(outcome_, text);
  }

 private:
  void Trap(const Finding& finding) {
    Show(finding);
    std::raise(SIGTRAP);
  }

  std::optional<int> block_;
  std::filesystem::path outcome_;
  std::vector<Finding> hazards_;
  Trace trace_;
  std::optional<Severity> worst_;
};

}  // namespace

void RunUnderDebugger(const PreparedCase& prepared, std::optional<int> block, bool stops_anyway,
                      const std::filesystem::path& outcome) {
  SetHostThreads(1);
  Trapper trapper(block, outcome);
  ExecuteOptions options = prepared.ExecutionOptions();
  options.debugger = &trapper;
  const std::vector<Tensor> inputs = prepared.Inputs();
  Execution execution = Execute(prepared.plan(), inputs, options);
  fmt::print(stderr, "{}", execution.printed);

  const bool has_trapped = trapper.found();
  std::vector<Finding> hazards;
  for (Finding& finding : FindHazards(execution.traces)) {
    if (finding.place.launch >= 0) {
      hazards.push_back(std::move(finding));
    } else if (!has_trapped) {
      trapper.Show(finding);  // such as an unwritten output, which no one event is to blame for
    }
  }
  if (hazards.empty() && (has_trapped || !stops_anyway)) return;

  fmt::print(stderr, "\nRunning it again, to stop at {}.\n",
             hazards.empty() ? "the kernel's entry" : "what the hazard checks found");
  tilebench_debug.pass = hazards.empty() ? DebugView::Pass::kToEntry : DebugView::Pass::kToHazards;
  trapper.Expect(std::move(hazards), std::move(execution.traces.back()));
  Execute(prepared.plan(), inputs, options);
}

}  // namespace tilebench::cli
