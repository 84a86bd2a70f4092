#include "tilebench/base/files.h"

#include <gmock/gmock.h>
#include <sys/stat.h>

#include "tilebench/base/host_memory.h"
#include "tilebench/base/test_refusals.h"

namespace tilebench {
namespace {

TEST(Files, AFailedWriteLeavesNothingBehind) {
  const TemporaryFolder folder;
  WriteFileAtomically(folder.path() / "a/b", "four");
  EXPECT_EQ(ReadFile(folder.path() / "a/b", 4), "four");
  EXPECT_THAT([&] { ReadFile(folder.path() / "a/b", 3); }, IsRefusedWith("limit of 3 B"));
  EXPECT_THAT([&] { ReadFile(folder.path() / "a", 1 << 20); }, IsRefusedWith("Is a directory"));
  EXPECT_THAT([&] { WriteFileAtomically(folder.path() / "a", "x"); },
              IsRefusedWith("cannot write"));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST(Files, ARewrittenFileKeepsItsLinksAndItsPermissions) {
  const TemporaryFolder folder;
  const std::filesystem::path file = folder.path() / "file";
  const std::filesystem::path link = folder.path() / "link";
  constexpr auto kPrivate =
      std::filesystem::perms::owner_read | std::filesystem::perms::owner_write;
  WriteFileAtomically(file, "old");
  permissions(file, kPrivate);
  std::filesystem::create_symlink("file", link);
  WriteFileAtomically(link, "new");
  EXPECT_TRUE(is_symlink(link));
  EXPECT_EQ(ReadFile(file, 3), "new");
  EXPECT_EQ(status(file).permissions(), kPrivate);
}

TEST(Files, APipeOrADeviceIsNeverReplaced) {
  const TemporaryFolder folder;
  const std::filesystem::path pipe = folder.path() / "pipe";
  ASSERT_EQ(mkfifo(pipe.c_str(), S_IRWXU), 0);
  EXPECT_THAT([&] { WriteFileAtomically(pipe, "x"); }, IsRefusedWith("not a regular file"));
  EXPECT_TRUE(is_fifo(pipe));
}

TEST(HostMemory, IsTheLowestLimitOfTheGroupsAroundTheProcess) {
  const TemporaryFolder root;
  const auto write = [&](const char* file, const char* text) {
    WriteFileAtomically(root.path() / file, text);
  };
  EXPECT_GT(HostMemoryBytes(root.path()), 1 << 20);
  write("proc/self/cgroup", "5:cpu:/other\n4:memory:/job\n0::/slurm/job/step\n");
  write("sys/fs/cgroup/slurm/job/step/memory.max", "max\n");
  write("sys/fs/cgroup/slurm/job/memory.max", "5000\n");
  write("sys/fs/cgroup/other/memory.max", "10\n");
  EXPECT_EQ(HostMemoryBytes(root.path()), 5000);
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "4000\n");
  EXPECT_EQ(HostMemoryBytes(root.path()), 4000);
}

}  // namespace
}  // namespace tilebench
