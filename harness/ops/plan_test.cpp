#include "tilebench/ops/plan.h"

#include <gmock/gmock.h>

#include "tilebench/base/error.h"
#include "tilebench/ops/execute.h"
#include "tilebench/ops/registry.h"

namespace tilebench {
namespace {

using testing::HasSubstr;

std::string RefusalOf(const Request& request, const std::string& op = "addcustom") {
  try {
    MakePlan(FindOperation(op), request);
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

#if __has_builtin(__builtin_clear_padding)
TEST(Plan, ATilingsPaddingIsZero) {
  struct Padded {
    uint8_t small;
    uint32_t large;
  } tiling;
  std::memset(&tiling, 0xFF, sizeof tiling);
  EXPECT_EQ(std::ranges::count(TilingTensor("tiling", tiling).content, std::byte{0}), 3);
}
#endif

TEST(Plan, RefusalsNameTheCause) {
  const Params params = {{"shape", Shape{64}}};
  EXPECT_EQ(RefusalOf({params}), "");
  EXPECT_THAT(RefusalOf({params}, "adcustom"), HasSubstr("did you mean 'addcustom'"));
  EXPECT_THAT(RefusalOf({}), HasSubstr("needs params.shape"));
  EXPECT_THAT(RefusalOf({{{"shap", Shape{1}}}}), HasSubstr("did you mean 'shape'"));
  EXPECT_THAT(RefusalOf({{{"shape", true}}}), HasSubstr("expected a list of integers"));
  EXPECT_THAT(RefusalOf({{{"shape", Shape{1 << 20, 1 << 20}}}}), HasSubstr("need 6 TiB of GM"));
  EXPECT_THAT(RefusalOf({params, "mt7004"}), HasSubstr("tiled: it needs an Ascend chip"));
  EXPECT_THAT(RefusalOf({.params = params, .kernel = "tilde"}), HasSubstr("did you mean 'tiled'"));
  EXPECT_THAT(RefusalOf({.params = params, .tuning = {{"block_dim", 0}}}),
              HasSubstr("expected 1 to 65535"));
  EXPECT_THAT(RefusalOf({.params = params, .tuning = {{"bufers", 1}}}),
              HasSubstr("did you mean 'buffers'"));
}

// The add's own kernel, with a change to what its tiling gives.
class AlteredKernel : public Kernel {
 public:
  explicit AlteredKernel(std::function<void(KernelInfo&)> change) : change_(std::move(change)) {}

  [[nodiscard]] std::string Name() const override { return "altered"; }
  [[nodiscard]] std::string Summary() const override { return ""; }
  Status CanSupport(const LaunchParam& /*param*/) const override { return Status::OkStatus(); }
  Status Tile(const LaunchParam& param, KernelInfo& info) const override {
    Status status = FindOperation("addcustom")->kernels()[0]->Tile(param, info);
    change_(info);
    return status;
  }

 private:
  std::function<void(KernelInfo&)> change_;
};

Request Altered(const std::function<void(KernelInfo&)>& change) {
  return {.params = {{"shape", Shape{64}}}, .own_kernel = std::make_shared<AlteredKernel>(change)};
}

TEST(Plan, MistakesInATilingAreNamed) {
  const auto refusal = [](const auto& change) { return RefusalOf(Altered(change)); };
  EXPECT_THAT(refusal([](KernelInfo& info) { info.launches.clear(); }), HasSubstr("no launch"));
  EXPECT_THAT(refusal([](KernelInfo& info) { info.launches[0].entry = {}; }),
              HasSubstr("no entry"));
  EXPECT_THAT(refusal([](KernelInfo& info) { info.launches[0].inputs[0] = "xx"; }),
              HasSubstr("unknown device tensor 'xx'; did you mean 'x'"));
  EXPECT_THAT(refusal([](KernelInfo& info) { info.tensors.push_back(info.tensors[0]); }),
              HasSubstr("'x' twice"));

  const Plan plan = MakePlan(FindOperation("addcustom"), Altered([](KernelInfo& info) {
                               info.tuning.clear();
                               info.launches[0].inputs.pop_back();
                             }));
  EXPECT_EQ(plan.info.tuning.at(kBlockDim), plan.info.launches[0].block_dim);
  const Execution execution = Execute(plan, std::vector<Tensor>(), {.timing_only = true});
  EXPECT_THAT(execution.traces[0].findings.at(0).message, HasSubstr("and its Launch lists"));
}

}  // namespace
}  // namespace tilebench
