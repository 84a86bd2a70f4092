#include "tilebench/runner/result_folder.h"

#include <gmock/gmock.h>

#include "tilebench/runner/test_support.h"

namespace tilebench {
namespace {

class ResultFolders : public CaseFolder {
 protected:
  void Publish(const std::string& content, bool overwrite = false) {
    ResultFolder folder(Path("out"), overwrite);
    WriteFileAtomically(folder.staging() / "run.json", content);
    folder.Publish();
  }
  std::string Stored() { return ReadFile(Path("out/run.json"), 100); }
};

TEST_F(ResultFolders, NothingIsLeftUnlessItIsPublished) {
  WriteFileAtomically(ResultFolder(Path("out")).staging() / "run.json", "draft");
  EXPECT_TRUE(std::filesystem::is_empty(Path("")));
}

TEST_F(ResultFolders, AnEmptyFolderIsFilled) {
  std::filesystem::create_directory(Path("out"));
  Publish("first");
  EXPECT_EQ(Stored(), "first");
}

TEST_F(ResultFolders, AResultIsReplacedOnlyOnRequestAndTheUsersFilesStay) {
  Publish("first");
  WriteFileAtomically(Path("out/notes.txt"), "mine");
  WriteFileAtomically(Path("out/tensors/old/x.npy"), "stale");
  EXPECT_THAT([&] { Publish("second"); }, IsRefusedWith("add --overwrite"));
  EXPECT_EQ(Stored(), "first");
  Publish("second", /*overwrite=*/true);
  EXPECT_EQ(Stored(), "second");
  EXPECT_TRUE(std::filesystem::exists(Path("out/notes.txt")));
  EXPECT_FALSE(std::filesystem::exists(Path("out/tensors")));
}

TEST_F(ResultFolders, AResultThatIsNoRunLeavesTheUsersTensorsAlone) {
  WriteFileAtomically(Path("out/costs.json"), "first");
  WriteFileAtomically(Path("out/tensors/x.npy"), "mine");
  ResultFolder folder(Path("out"), /*overwrite=*/true, "costs.json");
  WriteFileAtomically(folder.staging() / "costs.json", "second");
  folder.Publish();
  EXPECT_TRUE(std::filesystem::exists(Path("out/tensors/x.npy")));
}

TEST_F(ResultFolders, OtherFilesAreNeverWrittenOver) {
  WriteFileAtomically(Path("out/notes.txt"), "mine");
  EXPECT_THAT([&] { Publish("run", /*overwrite=*/true); }, IsRefusedWith("holds other files"));
  EXPECT_THAT([&] { ResultFolder(Path("out/notes.txt"), true); }, IsRefusedWith("is a file"));
  EXPECT_THAT([&] { ResultFolder(Path("out/notes.txt/run"), true); },
              IsRefusedWith("cannot write"));
}

TEST_F(ResultFolders, OfTwoRunsAtOnceTheFirstToFinishWins) {
  ResultFolder slow(Path("out"));
  WriteFileAtomically(slow.staging() / "run.json", "slow");
  Publish("quick");
  EXPECT_THROW(slow.Publish(), InputError);
  EXPECT_EQ(Stored(), "quick");
}

TEST(FolderNames, AreOneHarmlessComponentAndStayDistinct) {
  EXPECT_EQ(FolderNameOf("conv 3x3_é.v2"), "conv 3x3_é.v2");
  EXPECT_EQ(FolderNameOf("../x"), "%2E.%2Fx");
  EXPECT_NE(FolderNameOf("a/b"), FolderNameOf("a%2Fb"));
  const std::string slashes(300, '/');
  EXPECT_LE(FolderNameOf(slashes).size(), 200);
  EXPECT_NE(FolderNameOf(slashes + 'a'), FolderNameOf(slashes + 'b'));
}

}  // namespace
}  // namespace tilebench
