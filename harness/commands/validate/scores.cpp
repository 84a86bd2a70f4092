#include "tilebench/commands/validate/scores.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "tilebench/base/installation.h"

namespace tilebench {
namespace {

constexpr int kValidationFormat = 1;

double ModelledMicroseconds(const MeasuredTime& time, std::span<const LaunchTiming> launches) {
  if (!time.pipe) return TotalMicroseconds(launches);
  double us = 0;
  for (const LaunchTiming& launch : launches) {
    const auto kind = std::ranges::find_if(
        launch.core_times, [&](const CoreTimes& times) { return times.busy(*time.pipe) > 0; });
    if (kind != launch.core_times.end()) us += kind->busy(*time.pipe);
  }
  return us;
}

bool AreRungsOfOneLadder(const ScoredRow& a, const ScoredRow& b) {
  const auto is_rung = [](const ScoredRow& scored) {
    return scored.row.set != RowSet::kLibrary && !scored.modelled_us.empty();
  };
  return is_rung(a) && is_rung(b) && a.row.ladder == b.row.ladder &&
         a.row.measured[0].pipe == b.row.measured[0].pipe;
}

void Include(ErrorSummary& summary, double error, const std::string& name) {
  summary.mean += (error - summary.mean) / ++summary.rows;
  if (error < summary.worst) return;
  summary.worst = error;
  summary.worst_row = name;
}

Json SummaryJson(const ErrorSummary& summary) {
  return {{"rows", summary.rows},
          {"mean_error", summary.mean},
          {"worst_error", summary.worst},
          {"worst_row", summary.worst_row}};
}

Json RowJson(const ScoredRow& scored) {
  const MeasuredRow& row = scored.row;
  Json json = {{"id", row.spec.name()},
               {"ladder", row.ladder},
               {"kernel", row.kernel},
               {"set", Name(row.set)},
               {"about", row.about}};
  if (scored.modelled_us.empty()) json["failure"] = scored.failure;
  for (size_t i = 0; i < scored.modelled_us.size(); ++i) {
    json["times"][std::string(row.measured[i].name())] = {{"measured_us", row.measured[i].us},
                                                          {"modelled_us", scored.modelled_us[i]},
                                                          {"error", scored.Error(i)}};
  }
  return json;
}

}  // namespace

ScoredRow Score(MeasuredRow row, const CaseResult& result, int architecture) {
  ScoredRow scored{std::move(row)};
  if (result.failed() || !result.timed()) {
    scored.failure = result.message;
    return scored;
  }
  const auto& launches = scored.row.is_cold ? result.timing.cold : result.timing.warm;
  scored.signature = SignatureOf(launches, architecture);
  for (const MeasuredTime& time : scored.row.measured) {
    scored.modelled_us.push_back(ModelledMicroseconds(time, launches) * scored.row.scale);
  }
  return scored;
}

ErrorSummary SummarizeErrors(std::span<const ScoredRow> rows, RowSet set,
                             std::optional<Pipe> pipe) {
  ErrorSummary summary;
  for (const ScoredRow& scored : rows) {
    for (size_t i = 0; i < scored.modelled_us.size(); ++i) {
      if (scored.row.set != set || scored.row.measured[i].pipe != pipe) continue;
      Include(summary, std::abs(scored.Error(i)), scored.row.spec.name());
    }
  }
  return summary;
}

ErrorSummary SummarizeByKernel(std::span<const ScoredRow> rows, RowSet set) {
  std::map<std::string, std::vector<ScoredRow>> kernels;
  for (const ScoredRow& scored : rows) kernels[scored.row.kernel].push_back(scored);
  ErrorSummary summary;
  for (const auto& [kernel, own] : kernels) {
    const ErrorSummary errors = SummarizeErrors(own, set);
    if (errors.rows > 0) Include(summary, errors.mean, kernel);
  }
  return summary;
}

std::vector<MeasuredKernel> RecordOf(std::span<const ScoredRow> rows) {
  const auto round = [](double& value, double steps) { value = std::round(value * steps) / steps; };
  std::vector<MeasuredKernel> kernels;
  for (const ScoredRow& scored : rows) {
    const MeasuredRow& row = scored.row;
    if (row.set == RowSet::kLibrary || scored.modelled_us.empty() || row.measured[0].pipe) continue;
    auto kernel = std::ranges::find(kernels, row.kernel, &MeasuredKernel::name);
    if (kernel == kernels.end()) kernel = kernels.insert(kernel, {row.kernel});
    TimeSignature& signature = kernel->rows.emplace_back(scored.signature);
    round(signature.us, 10);
    for (double& share : signature.shares) round(share, 100);
    kernel->error += std::abs(scored.Error(0));
  }
  for (MeasuredKernel& kernel : kernels) round(kernel.error /= kernel.rows.size(), 1000);
  return kernels;
}

Ranking RankRungs(std::span<const ScoredRow> rows) {
  Ranking ranking;
  for (const ScoredRow& faster : rows) {
    for (const ScoredRow& slower : rows) {
      if (!AreRungsOfOneLadder(faster, slower) ||
          slower.row.measured[0].us <= faster.row.measured[0].us * (1 + kRankingMargin)) {
        continue;
      }
      ++ranking.pairs;
      if (slower.modelled_us[0] > faster.modelled_us[0]) continue;
      ranking.misranked.push_back({faster.row.spec.name(), slower.row.spec.name()});
    }
  }
  return ranking;
}

ErrorLimits RecordedErrorLimits() {
  const std::filesystem::path path = ProfilesFolder() / "validation" / "limits.json";
  const Json document = ReadJsonFile(path);
  const JsonField limits(document, path.string());
  return {limits["validation_mean_error"].AsNumber(), limits["validation_worst_error"].AsNumber(),
          limits["misranked_pairs"].AsInt(0), limits["held_out_mean_error"].AsNumber(),
          limits["held_out_worst_error"].AsNumber()};
}

std::vector<std::string> Breaches(std::span<const ScoredRow> rows, const ErrorLimits& limits) {
  std::vector<std::string> breaches;
  const auto check = [&](std::string_view what, double error, double limit) {
    if (error <= limit) return;
    breaches.push_back(fmt::format("the {} error has grown to {:.2f}%, past the recorded {:.2f}%",
                                   what, 100 * error, 100 * limit));
  };
  const ErrorSummary summary = SummarizeErrors(rows, RowSet::kValidation);
  check("mean validation", summary.mean, limits.validation_mean);
  check("worst validation", summary.worst, limits.validation_worst);
  const ErrorSummary held_out = SummarizeByKernel(rows, RowSet::kHeldOut);
  check("held-out kernels' mean", held_out.mean, limits.held_out_mean);
  check("worst held-out kernel's", held_out.worst, limits.held_out_worst);
  const int64_t misranked = RankRungs(rows).misranked.size();
  if (misranked > limits.misranked_pairs) {
    breaches.push_back(fmt::format("{} pairs of rungs are ranked wrongly, against the recorded {}",
                                   misranked, limits.misranked_pairs));
  }
  return breaches;
}

Json ValidationDocument(std::span<const ScoredRow> rows, const std::vector<std::string>& problems) {
  Json document = {{"format", kValidationFormat},
                   {"kind", "validation"},
                   {"passed", problems.empty()},
                   {"problems", problems}};
  for (const RowSet set : kRowSets) {
    Json& summary = document["sets"][std::string(Name(set))] =
        SummaryJson(SummarizeErrors(rows, set));
    summary["by_kernel"] = SummaryJson(SummarizeByKernel(rows, set));
    for (int index = 0; index < kPipeCount; ++index) {
      const auto pipe = static_cast<Pipe>(index);
      const ErrorSummary errors = SummarizeErrors(rows, set, pipe);
      if (errors.rows > 0) summary["pipes"][Name(pipe)] = SummaryJson(errors);
    }
  }
  const Ranking ranking = RankRungs(rows);
  document["ranking"] = {{"pairs", ranking.pairs}, {"misranked", Json::array()}};
  for (const Ranking::Pair& pair : ranking.misranked) {
    document["ranking"]["misranked"].push_back({{"faster", pair.faster}, {"slower", pair.slower}});
  }
  for (const ScoredRow& scored : rows) document["rows"].push_back(RowJson(scored));
  return document;
}

}  // namespace tilebench
