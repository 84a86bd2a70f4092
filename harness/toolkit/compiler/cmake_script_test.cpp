#include "tilebench/toolkit/compiler/cmake_script.h"

#include <gtest/gtest.h>

namespace tilebench {
namespace {

TEST(CmakeScript, TellsTheAutoSyncOptionFromOthersThatBeginLikeIt) {
  EXPECT_EQ(AutoSyncIn("--cce-auto-sync"), true);
  EXPECT_EQ(AutoSyncIn("--cce-auto-sync=on"), true);
  EXPECT_EQ(AutoSyncIn("--cce-auto-sync=OFF"), false);
  EXPECT_EQ(AutoSyncIn("$<$<COMPILE_LANGUAGE:ASC>:--cce-auto-sync=off>"), false);
  EXPECT_EQ(AutoSyncIn("--cce-auto-sync-log=sync.log"), std::nullopt);
  EXPECT_EQ(AutoSyncIn("-O3"), std::nullopt);
}

}  // namespace
}  // namespace tilebench
