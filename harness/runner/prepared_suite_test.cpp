#include "tilebench/runner/prepared_suite.h"

#include <gmock/gmock.h>

#include "tilebench/runner/run_folder.h"
#include "tilebench/runner/test_support.h"

namespace tilebench {
namespace {

std::vector<Case> SoundAndRefusedCases() {
  return {AddCase({"name=a", "tuning.no_such_knob=1"}), AddCase({"name=b"}),
          AddCase({"name=c", "kernel=no_such_kernel"}), AddCase({"name=d"}),
          AddCase({"name=e", "device=no_such_chip"})};
}

std::string NamesAndStatuses(const std::vector<CaseResult>& results) {
  std::string text;
  for (const CaseResult& result : results) {
    text += result.name + '=' + std::string(Name(result.status)) + ' ';
  }
  return text;
}

TEST(PreparedSuite, ACaseThatCannotBePreparedIsAnErrorInItsPlace) {
  const std::vector<CaseResult> results =
      RunSuite(PrepareSuite(SoundAndRefusedCases(), {.contains = IsA<InputError>}));
  ASSERT_EQ(NamesAndStatuses(results), "a=error b=pass c=error d=pass e=error ");
  EXPECT_THAT(results[2].message, testing::HasSubstr("no_such_kernel"));
}

TEST(PreparedSuite, OtherErrorsAreThrown) {
  struct OtherError : InputError {};
  EXPECT_THROW(PrepareSuite(SoundAndRefusedCases(), {.contains = IsA<OtherError>}), InputError);
  EXPECT_THROW(PrepareSuite(SoundAndRefusedCases(), {}), InputError);
}

TEST(PreparedSuite, ShardsWithErrorsMergeInOrder) {
  const PreparedSuite suite = PrepareSuite(SoundAndRefusedCases(), {.contains = IsA<InputError>});
  const TemporaryFolder scratch;
  const std::vector folders = {scratch.path() / "0", scratch.path() / "1"};
  for (const int64_t index : {0, 1}) {
    Shard shard = {.index = index, .count = 2};
    const PreparedSuite taken = TakeShard(suite, shard);
    WriteRun({{}, RunSuite(taken), shard}, folders[index]);
  }
  EXPECT_EQ(NamesAndStatuses(MergeRuns(folders).cases), "a=error b=pass c=error d=pass e=error ");
}

}  // namespace
}  // namespace tilebench
