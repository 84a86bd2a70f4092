#include "tilebench/runner/line_diff.h"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <string_view>
#include <unordered_map>

namespace tilebench {
namespace {

// Lines [begin, end) of one version.
struct LineRange {
  int begin = 0;
  int end = 0;

  [[nodiscard]] int size() const { return end - begin; }
};

// A number for each line, which is equal where the lines' keys are.
struct LineKeys {
  std::vector<int> before;
  std::vector<int> after;
};

std::string_view Unindented(std::string_view line) {
  return line.substr(std::min(line.find_first_not_of(' '), line.size()));
}

std::string_view UpToArguments(std::string_view line) {
  return Unindented(line.substr(0, line.find_first_of("(<")));
}

LineKeys KeysOfLines(std::span<const std::string> before, std::span<const std::string> after,
                     std::string_view (*key)(std::string_view)) {
  std::unordered_map<std::string_view, int> numbers;
  const auto number = [&](const std::string& line) {
    return numbers.try_emplace(key(line), static_cast<int>(numbers.size())).first->second;
  };
  LineKeys keys;
  std::ranges::transform(before, std::back_inserter(keys.before), number);
  std::ranges::transform(after, std::back_inserter(keys.after), number);
  return keys;
}

// Pairs a longest common subsequence of the two ranges.
void MatchCommonLines(const LineKeys& keys, LineRange a, LineRange b, std::vector<int>& became) {
  constexpr int64_t kMostCells = int64_t{1} << 26;  // so the shorter side fits 16 bits
  while (a.size() > 0 && b.size() > 0 && keys.before[a.begin] == keys.after[b.begin]) {
    became[a.begin++] = b.begin++;
  }
  while (a.size() > 0 && b.size() > 0 && keys.before[a.end - 1] == keys.after[b.end - 1]) {
    became[--a.end] = --b.end;
  }
  const int64_t width = b.size() + 1;
  if ((a.size() + 1) * width > kMostCells) return;
  // The length of the common subsequence of what follows line i of a and line j of b.
  std::vector<uint16_t> lengths((a.size() + 1) * width);
  const auto length = [&](int i, int j) -> uint16_t& { return lengths[i * width + j]; };
  const auto same = [&](int i, int j) {
    return keys.before[a.begin + i] == keys.after[b.begin + j];
  };
  for (int i = a.size() - 1; i >= 0; --i) {
    for (int j = b.size() - 1; j >= 0; --j) {
      length(i, j) =
          same(i, j) ? length(i + 1, j + 1) + 1 : std::max(length(i + 1, j), length(i, j + 1));
    }
  }
  for (int i = 0, j = 0; i < a.size() && j < b.size();) {
    if (same(i, j)) {
      became[a.begin + i++] = b.begin + j++;
    } else if (length(i + 1, j) >= length(i, j + 1)) {
      ++i;
    } else {
      ++j;
    }
  }
}

// Calls visit(a, b) for the unpaired lines between each two pairs.
void ForEachHunk(const std::vector<int>& became, int after_size, auto visit) {
  const int size = static_cast<int>(became.size());
  LineRange a;
  LineRange b;
  for (int line = 0; line <= size; ++line) {
    if (line < size && became[line] < 0) continue;
    a.end = line;
    b.end = line < size ? became[line] : after_size;
    if (a.size() > 0 && b.size() > 0) visit(a, b);
    a.begin = a.end + 1;
    b.begin = b.end + 1;
  }
}

}  // namespace

std::vector<int> MatchLines(std::span<const std::string> before,
                            std::span<const std::string> after) {
  const int after_size = static_cast<int>(after.size());
  std::vector<int> became(before.size(), -1);
  for (const auto key : {Unindented, UpToArguments}) {
    const LineKeys keys = KeysOfLines(before, after, key);
    ForEachHunk(became, after_size,
                [&](LineRange a, LineRange b) { MatchCommonLines(keys, a, b, became); });
  }
  ForEachHunk(became, after_size, [&](LineRange a, LineRange b) {
    if (a.size() == b.size()) std::iota(became.begin() + a.begin, became.begin() + a.end, b.begin);
  });
  return became;
}

}  // namespace tilebench
