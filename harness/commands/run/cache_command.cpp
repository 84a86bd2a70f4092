#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "tilebench/base/text.h"
#include "tilebench/commands/common/command.h"
#include "tilebench/toolkit/compiler/compile_cache.h"

namespace tilebench::cli {
namespace {

class CacheCommand final : public Command {
 public:
  [[nodiscard]] Help Describe() const override {
    return {"cache",
            "Show or clear the cache of your own compiled kernels",
            {"tilebench cache", "tilebench cache --clear"}};
  }

  void Declare(Options& options) override {
    options.Flag("--clear", clear_, "Remove every compiled kernel");
  }

  Exit Run(Console& console) override {
    const std::vector<CachedKernel> kernels = ListCache();
    if (clear_) ClearCache();

    int64_t bytes = 0;
    Json listed = Json::array();
    Table table({"source", "entry", "device", ">size"});
    for (const CachedKernel& kernel : kernels) {
      bytes += kernel.bytes;
      table.Add({kernel.source.string(), kernel.entry, kernel.device, FormatBytes(kernel.bytes)});
      listed.push_back({{"source", kernel.source.string()},
                        {"entry", kernel.entry},
                        {"device", kernel.device},
                        {"library", kernel.library.string()},
                        {"size_bytes", kernel.bytes}});
    }
    const std::string folder = CacheFolder();
    console.PrintJson({{"format", 1},
                       {"kind", "cache"},
                       {"folder", folder},
                       {"cleared", clear_},
                       {"size_bytes", bytes},
                       {"kernels", listed}});
    Document document;
    if (!clear_ && !table.empty()) document.Add(std::move(table));
    document.Add(Paragraph{fmt::format("{} compiled kernel{} ({}) {} {}", kernels.size(),
                                       kernels.size() == 1 ? "" : "s", FormatBytes(bytes),
                                       clear_ ? "removed from" : "in", folder)});
    console.Print(document);
    return Exit::kOk;
  }

 private:
  bool clear_ = false;
};

TILEBENCH_REGISTER_COMMAND(CacheCommand);

}  // namespace
}  // namespace tilebench::cli
