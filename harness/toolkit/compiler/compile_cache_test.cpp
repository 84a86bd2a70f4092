#include "tilebench/toolkit/compiler/compile_cache.h"

#include <dlfcn.h>

#include "tilebench/toolkit/compiler/detail/cached_build.h"
#include "tilebench/toolkit/compiler/detail/test_project.h"

namespace tilebench::loader {
namespace {

namespace fs = std::filesystem;

// The recipes here leave Ascend C out, so that a build takes a fraction of a second.
class CompileCache : public ProjectTest {
 protected:
  CompileCache() {
    Write("late \"dir\"/value.h", "#define VALUE 1\n");
    fs::create_directory(folder_ / "early");
  }

  // What the built code computes, and whether it had to be compiled.
  std::pair<int, bool> Run() {
    const Build build = FindOrCompile(recipe_);
    library_ = build.library;
    void* library = dlopen(library_.c_str(), RTLD_NOW);
    int value = 0;
    void* const arguments[] = {&value};
    reinterpret_cast<EntryFunction>(dlsym(library, kEntrySymbol))(arguments);
    dlclose(library);
    return {value, build.is_new};
  }
  static std::pair<int, bool> Compiled(int value) { return {value, true}; }
  static std::pair<int, bool> Served(int value) { return {value, false}; }

  Recipe recipe_{.folder = folder_,
                 .source_name = "k.cpp",
                 .entry = "k",
                 .device = "ascend910b2",
                 .include_dirs = {"early", "late \"dir\""},
                 .architecture = 2201,
                 .body = R"(#include "value.h"
                   #if __has_include("extra.h")
                   #define VALUE 9
                   #endif
                   void k(void* value) { *static_cast<int*>(value) = VALUE; })",
                 .arguments = "tilebench_arguments[0]"};
  fs::path library_;
};

TEST_F(CompileCache, FollowsTheContentOfHeadersAndNotTheirTimes) {
  EXPECT_EQ(Run(), Compiled(1));
  EXPECT_EQ(Run(), Served(1));
  const fs::path header = folder_ / "late \"dir\"/value.h";
  const auto saved = fs::last_write_time(header);
  WriteFileAtomically(header, "#define VALUE 2\n");
  fs::last_write_time(header, saved);
  EXPECT_EQ(Run(), Compiled(2));
  WriteFileAtomically(header, "#define VALUE 1\n");
  EXPECT_EQ(Run(), Served(1));

  recipe_.folder = root_.path() / "moved";
  fs::rename(folder_, recipe_.folder);
  EXPECT_EQ(Run(), Served(1));
}

TEST_F(CompileCache, NoticesANewHeaderThatWouldBeFoundFirst) {
  EXPECT_EQ(Run(), Compiled(1));
  Write("early/value.h", "#define VALUE 2\n");
  EXPECT_EQ(Run(), Compiled(2));
  Write("value.h", "#define VALUE 3\n");
  EXPECT_EQ(Run(), Compiled(3));
  Write("extra.h", "");
  EXPECT_EQ(Run(), Compiled(9));
}

TEST_F(CompileCache, AHeaderSavedDuringTheBuildIsNotMistakenForTheOldOne) {
  Write("editor",
        "#!/bin/sh\nc++ \"$@\"\n"
        "case \"$*\" in *-dI*) echo '#define VALUE 2' > 'late \"dir\"/value.h';; esac\n");
  fs::permissions(folder_ / "editor", fs::perms::owner_all);
  setenv("TILEBENCH_CXX", (folder_ / "editor").c_str(), 1);
  EXPECT_EQ(Run(), Compiled(2));
  EXPECT_EQ(Run(), Served(2));
}

TEST_F(CompileCache, TheKeyCoversTheTextTheDeviceTheSearchPathAndTheCompiler) {
  const std::string key = RecipeKey(recipe_);
  Recipe changed[] = {recipe_, recipe_, recipe_};
  changed[0].body += ' ';
  changed[1].device = "ascend950";
  std::swap(changed[2].include_dirs[0], changed[2].include_dirs[1]);
  for (const Recipe& recipe : changed) EXPECT_NE(RecipeKey(recipe), key);
  setenv("TILEBENCH_CXX", "c++ -g", 1);
  EXPECT_NE(RecipeKey(recipe_), key);
  setenv("TILEBENCH_CXX", "no-such-compiler", 1);
  EXPECT_THAT([&] { RecipeKey(recipe_); }, IsRefusedWith("TILEBENCH_CXX"));
}

TEST_F(CompileCache, RebuildsADamagedEntry) {
  Run();
  std::string bytes = ReadFile(library_, INT32_MAX);
  bytes[bytes.size() / 2] ^= 1;
  WriteFileAtomically(library_, bytes);
  EXPECT_THAT(ListCache(), testing::IsEmpty());
  EXPECT_EQ(Run(), Compiled(1));
  fs::resize_file(library_.parent_path() / "manifest", 100);
  EXPECT_EQ(Run(), Compiled(1));
  EXPECT_THAT(ListCache(), testing::SizeIs(1));
}

TEST_F(CompileCache, ABuildEvictsWhatNothingHasUsedForAMonth) {
  const auto age_by = [&](int days) {
    const fs::path entry = library_.parent_path();
    fs::last_write_time(entry, fs::last_write_time(entry) - std::chrono::days(days));
  };
  Run();
  const fs::path used = library_;
  age_by(31);
  EXPECT_EQ(Run(), Served(1));
  age_by(29);
  recipe_.body += ' ';
  Run();
  const fs::path unused = library_;
  age_by(31);
  recipe_.body += ' ';
  Run();
  EXPECT_TRUE(fs::exists(used));
  EXPECT_FALSE(fs::exists(unused.parent_path().parent_path()));
}

TEST_F(CompileCache, ClearingRemovesItsOwnEntriesOnly) {
  Run();
  const fs::path bystander = CacheFolder() / "kernels/notes/keep.txt";
  WriteFileAtomically(bystander, "mine");
  ClearCache();
  EXPECT_FALSE(fs::exists(library_.parent_path().parent_path()));
  EXPECT_TRUE(fs::exists(bystander));
}

TEST_F(CompileCache, MayBeNamedByAPathWithDots) {
  setenv("TILEBENCH_CACHE", (folder_ / "./../cache").c_str(), 1);
  recipe_.body.insert(0, "#include \"basic_api/written_on_demand.h\"\n");
  EXPECT_EQ(Run(), Compiled(1));
  EXPECT_EQ(Run(), Served(1));
}

TEST_F(CompileCache, SaysWhatToDoIfItCannotBeWritten) {
  Write("file", "");
  setenv("TILEBENCH_CACHE", (folder_ / "file/cache").c_str(), 1);
  EXPECT_THAT([&] { Run(); }, IsRefusedWith("set TILEBENCH_CACHE"));
}

}  // namespace
}  // namespace tilebench::loader
