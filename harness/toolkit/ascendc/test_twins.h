#pragma once

#include <gmock/gmock.h>

#include "tilebench/chip/hazards/hazards.h"
#include "tilebench/toolkit/ascendc/test_chip.h"

// For tests: a kernel with one fault, and its sound twin.
namespace tilebench {

struct Twins {
  const char* name;
  FindingKind kind;
  const char* says;
  void (*kernel)(const TestChip& chip, bool sound);
  LaunchConfig config = {};
  const char* device = "ascend910b2";
};

template <typename T>
AscendC::LocalTensor<T> Loaded(const TestChip& chip, int slot, int count = 512) {
  const AscendC::LocalTensor<T> tensor = UbTensor<T>(slot);
  DataCopy(tensor, chip.Global<T>(0), count);
  AscendC::PipeBarrier<PIPE_ALL>();
  return tensor;
}

template <typename T>
void Keep(const TestChip& chip, const AscendC::LocalTensor<T>& tensor, int count) {
  AscendC::PipeBarrier<PIPE_ALL>();
  DataCopy(chip.Global<T>(2), tensor, count);
  AscendC::PipeBarrier<PIPE_ALL>();
}

template <typename T>
AscendC::LocalTensor<T> Taken(AscendC::TPipe& pipe, int count) {
  AscendC::TBuf<> buffer;
  pipe.InitBuffer(buffer, count * sizeof(T));
  return buffer.Get<T>();
}

inline void CheckTwins(const Twins& twins) {
  using testing::AllOf, testing::Contains, testing::HasSubstr, testing::IsEmpty,
      testing::StartsWith;
  const auto findings = [&](bool sound) {
    TestChip chip(twins.device);
    std::fill_n(chip.Host<char>(0), TestChip::kTensorBytes, 0);
    std::fill_n(chip.Host<char>(1), TestChip::kTensorBytes, 0);
    const Trace trace = chip.Run([&] { twins.kernel(chip, sound); }, twins.config);
    std::vector<std::string> found;
    for (const Finding& finding : FindHazards({&trace, 1})) {
      found.push_back(std::string(Name(finding.kind)) + ": " + finding.message);
    }
    return found;
  };
  EXPECT_THAT(findings(true), IsEmpty());
  EXPECT_THAT(findings(false),
              Contains(AllOf(StartsWith(std::string(Name(twins.kind))), HasSubstr(twins.says))));
}

inline std::string NameOf(const testing::TestParamInfo<Twins>& info) { return info.param.name; }

}  // namespace tilebench
