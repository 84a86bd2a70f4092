#include "tilebench/commands/nightly/accept.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "tilebench/base/text.h"
#include "tilebench/commands/common/command.h"
#include "tilebench/commands/common/shared_options.h"
#include "tilebench/commands/nightly/night_view.h"

namespace tilebench::cli {
namespace {

constexpr int kAcceptanceFormat = 1;

class AcceptCommand : public Command {
 public:
  [[nodiscard]] Help Describe() const override {
    return {"accept",
            "Make the last night the baseline",
            {"tilebench accept --history history",
             "tilebench accept --history history --filter '^c3d_'"}};
  }

  void Declare(Options& options) override {
    DeclareHistory(options, history_);
    DeclareFilter(options, filter_);
  }

  Exit Run(Console& console) override {
    const Acceptance acceptance = AcceptLastNight(
        history_, filter_, [&](const std::string& warning) { console.Warn(warning); });
    const auto print = [&](const std::vector<std::string>& names, std::string_view what,
                           Tone tone) {
      if (names.empty()) return;
      console.Line(Printable(fmt::format("{} {}: {}", names.size(), what, FewOf(names))), tone);
    };
    print(acceptance.accepted, "accepted from night " + acceptance.night, Tone::kPlain);
    print(acceptance.removed, "removed from the baseline", Tone::kPlain);
    print(acceptance.refused, "refused, as they failed or were not verified", Tone::kBad);
    console.Document({{"format", kAcceptanceFormat},
                      {"night", acceptance.night},
                      {"accepted", acceptance.accepted},
                      {"removed", acceptance.removed},
                      {"refused", acceptance.refused}});
    return FailIf(!acceptance.refused.empty());
  }

 private:
  std::string history_;
  std::string filter_;
};

TILEBENCH_REGISTER_COMMAND(AcceptCommand);

}  // namespace
}  // namespace tilebench::cli
