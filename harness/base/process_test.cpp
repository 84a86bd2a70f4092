#include "tilebench/base/process.h"

#include <gmock/gmock.h>

#include <csignal>

#include "tilebench/base/files.h"
#include "tilebench/base/test_refusals.h"

namespace tilebench {
namespace {

TEST(RunProcess, PassesArgumentsUntouched) {
  const ProcessResult result = RunProcess({"printf", "%s|", "a b", "$HOME", "'*\""});
  EXPECT_TRUE(result.ok());
  EXPECT_EQ(result.out, "a b|$HOME|'*\"|");
}

TEST(RunProcess, CarriesMoreThanAPipeHoldsInBothDirections) {
  const std::string text(1 << 20, 'x');
  EXPECT_TRUE(RunProcess({"cat"}, {.input = text}).out == text);
  EXPECT_TRUE(RunProcess({"true"}, {.input = text}).ok());
}

TEST(RunProcess, SetsTheFolderAndTheEnvironment) {
  const TemporaryFolder folder;
  const ProcessResult result =
      RunProcess({"sh", "-c", "pwd -P; echo $ADDED-$HOME >&2; exit 3"},
                 {.folder = folder.path(), .environment = {"ADDED=yes", "HOME"}});
  EXPECT_EQ(result.out, std::filesystem::canonical(folder.path()).string() + "\n");
  EXPECT_EQ(result.err, "yes-\n");
  EXPECT_EQ(result.Ending(), "exited with 3");
}

TEST(RunProcess, ReportsASignalAndATimeout) {
  EXPECT_EQ(RunProcess({"sh", "-c", "kill -USR1 $$"}).signal, SIGUSR1);
  const ProcessResult late = RunProcess({"sleep", "1000"}, {.timeout_seconds = 0.05});
  EXPECT_TRUE(late.timed_out);
  EXPECT_FALSE(late.ok());
}

TEST(RunProcess, NamesAProgramThatCannotStart) {
  EXPECT_THAT([] { RunProcess({"no-such-program"}); }, IsRefusedWith("no-such-program"));
}

}  // namespace
}  // namespace tilebench
