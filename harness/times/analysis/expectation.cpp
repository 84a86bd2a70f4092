#include "tilebench/times/analysis/expectation.h"

#include <charconv>
#include <string_view>

#include "tilebench/base/error.h"
#include "tilebench/base/text.h"

namespace tilebench {
namespace {

std::optional<LaunchExpectation> ParseExpectation(std::string_view text) {
  LaunchExpectation expectation{.text = std::string(text)};
  if (const size_t equals = text.rfind('='); equals != std::string_view::npos) {
    std::string_view count = text.substr(equals + 1);
    text = text.substr(0, equals);
    expectation.per_step = count.ends_with("/step");
    if (expectation.per_step) count = count.substr(0, count.rfind('/'));
    const bool negative = count.starts_with('-');
    expectation.relative = negative || count.starts_with('+');
    uint32_t size = 0;
    const auto [end, error] =
        std::from_chars(count.begin() + expectation.relative, count.end(), size);
    if (error != std::errc() || end != count.end()) return std::nullopt;
    expectation.count = negative ? -int64_t{size} : size;
  }
  if (const size_t at = text.rfind('@'); at != std::string_view::npos) {
    std::string shapes(text.substr(at + 1));
    std::erase_if(shapes, [](char c) { return c == '"' || c == ' ' || c == '[' || c == ']'; });
    expectation.shapes = shapes;
    text = text.substr(0, at);
  }
  expectation.kernel = text;
  return text.empty() ? std::nullopt : std::optional(expectation);
}

}  // namespace

bool LaunchExpectation::Matches(const KernelSignature& signature) const {
  return (kernel == signature.name || kernel == signature.type) &&
         (!shapes || *shapes == signature.inputs.shapes);
}

LaunchExpectation ParseExpectedLaunches(const std::string& text) {
  const std::optional<LaunchExpectation> expectation = ParseExpectation(text);
  if (expectation && expectation->count) return *expectation;
  throw InputError("expected KERNEL[@SHAPES]=COUNT[/step], such as 'MatMulV2@8,64;64,8=+4', not '" +
                   Printable(text) + "'");
}

LaunchExpectation ParseFusedKernel(const std::string& text) {
  const std::optional<LaunchExpectation> expectation = ParseExpectation(text);
  if (expectation && !expectation->relative) return *expectation;
  throw InputError("expected KERNEL[@SHAPES][=SITES[/step]], such as RmsNorm=28/step, not '" +
                   Printable(text) + "'");
}

}  // namespace tilebench
