#include "tilebench/toolkit/compiler/detail/host_code.h"

#include <gmock/gmock.h>

#include <algorithm>

namespace tilebench::loader {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::string Reduced(const std::string& source) {
  Preprocessed unit("# 1 \"k.asc\"\n" + source);
  DropVendorSyntax(unit);
  DropUnreachable(unit, "root", GuessFunctionNames(unit));
  EXPECT_EQ(std::ranges::count(unit.text, '\n'), 1 + std::ranges::count(source, '\n'));
  return unit.text;
}

TEST(HostCode, KeepsWhatTheEntryReachesAndDropsTheRest) {
  const std::string text = Reduced(R"source(
    namespace a::b { template <typename T = int, int N = (2 > 1)> T helper(T t = {}) { return t; } }
    static __attribute__((noinline)) int used_by_a_class() { return '}' + 1'000; }
    struct alignas(32) Op : Base<sizeof(int)> { int Run() { return used_by_a_class(); } };
    extern "C" { void kernel(int* x) { a::b::helper(*x); } }
    at::Tensor wrapper(at::Tensor x);
    at::Tensor wrapper(at::Tensor x) { puts("{"); puts(R"(" }
      )"); kernel<<<8, nullptr, stream>>>(x); }
    int main() { wrapper({}); }
    void root() { kernel(nullptr); })source");
  for (const char* kept : {"T helper(", "int used_by_a_class", "struct alignas", "void kernel("}) {
    EXPECT_THAT(text, HasSubstr(kept));
  }
  for (const char* dropped : {"Tensor", "puts", "main", "<<<"}) {
    EXPECT_THAT(text, Not(HasSubstr(dropped)));
  }
}

TEST(HostCode, LeavesAloneWhatOnlyLooksLikeAnUnusedFunction) {
  for (const char* source :
       {"int a(1), b(2);", "int a = f(1);", "static_assert(sizeof(int) == 4);",
        "typedef half (*Function)(int);", "half (*pointer)(int);", "int table[size(1)] {1};",
        "A operator+(A a, A b) { return a; }", "template <> int Size<A>() { return 1; }",
        "int* begin(A& a) { return a.p; }", "auto lambda = [](int) { return 1; };",
        "template <> A& operator<<<int>(A&, B<C<D<int>>>(x));", "void unclosed() { {"}) {
    EXPECT_THAT(Reduced(source), HasSubstr(source));
  }
}

TEST(HostCode, ALaunchThatMustStayBecomesACall) {
  EXPECT_THAT(Reduced("struct Host { void Go() { k<T<8>><<<n >> 1, f(0)>>>(x); } };"),
              HasSubstr("k<T<8>>                  (x);"));
}

TEST(Preprocessed, ListsFilesAndIncludesWhateverTheirNames) {
  const Preprocessed unit(R"(# 1 "k.cpp"
#include "a b/c.h"
# 1 "a b/\"q\\\303\251.h" 1
#include <vector>
# 1 "/usr/include/vector" 1 3
int system_code;
# 2 "k.cpp" 2
#pragma pack(1)
int x;)");
  EXPECT_THAT(unit.files, ElementsAre("a b/\"q\\é.h", "/usr/include/vector"));
  EXPECT_THAT(unit.includes, ElementsAre(testing::FieldsAre("k.cpp", "a b/c.h"),
                                         testing::FieldsAre(unit.files[0], "vector")));
  EXPECT_THAT(unit.tokens, ElementsAre("int", "x", ";"));
  EXPECT_THAT(unit.text, Not(HasSubstr("#include")));
}

}  // namespace
}  // namespace tilebench::loader
