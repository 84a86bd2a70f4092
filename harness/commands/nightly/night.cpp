#include "tilebench/commands/nightly/night.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace tilebench {
namespace {

constexpr int kNightFormat = 1;

void ListGatedUs(JsonFields& f, const std::string& prefix, GatedUs& us) {
  f(prefix + "us", us.tonight);
  f("baseline_" + prefix + "us", us.baseline);
  f(prefix + "ratio", us.ratio());
}

void ListCaseChange(JsonFields& f, CaseChange& change) {
  f("last_good", change.last_good);
  f("first_bad", change.first_bad);
  f("commits_between", change.commits_between);
  f("narrowed", change.narrowed);
  f.List("commits", change.commits, [](JsonFields& f, CaseChange::Suspect& suspect) {
    f("commit", suspect.commit.hash);
    f("author", suspect.commit.author);
    f("date", suspect.commit.date);
    f("subject", suspect.commit.subject);
    f("files", suspect.commit.files);
    f("lines", suspect.lines);
  });
}

void ListNightCase(JsonFields& f, NightCase& gated) {
  f("name", gated.name);
  f.Enum("verdict", gated.verdict, NightVerdict::kWrongValue);
  f("failed", Fails(gated.verdict));
  f("message", gated.message);
  f("reproduce", gated.reproduce);
  ListGatedUs(f, "", gated.time);
  ListGatedUs(f, "cold_", gated.cold);
  ListGatedUs(f, "fixed_", gated.fixed);
  f.OmitEmpty("renamed_from", gated.renamed_from);
  if (f.Has("findings", !gated.findings.empty())) {
    f.List("findings", gated.findings, [](JsonFields& f, NightFinding& found) {
      ListFields(f, found.finding);
      f("waived", found.waived);
    });
  }
  f.OmitEmpty("notices", gated.notices);
  f.OmitEmpty("uncommitted", gated.uncommitted);
  f.OmitEmpty("lost_gain", gated.lost_gain);
  if (f.Has("changes", !gated.changes.empty())) f.List("changes", gated.changes, ListCaseChange);
  if (f.Has("moved_lines", !gated.moved_lines.empty())) f("moved_lines", gated.moved_lines);
}

}  // namespace

std::string_view Name(NightVerdict verdict) {
  constexpr std::string_view kNames[] = {"unchanged",
                                         "unresolved",
                                         "added",
                                         "renamed",
                                         "improvement",
                                         "shapes_changed",
                                         "device_model_changed",
                                         "stale_baseline",
                                         "vanished",
                                         "unverified",
                                         "fixed_cost_regression",
                                         "regression",
                                         "error",
                                         "hazard",
                                         "wrong_value"};
  return kNames[static_cast<size_t>(verdict)];
}

std::map<NightVerdict, int64_t, std::greater<>> Night::CountVerdicts() const {
  std::map<NightVerdict, int64_t, std::greater<>> counts;
  for (const NightCase& gated : cases) ++counts[gated.verdict];
  return counts;
}

bool Night::failed() const { return std::ranges::any_of(cases, Fails, &NightCase::verdict); }

std::vector<std::string> Night::Uncommitted() const {
  std::set<std::string> files;
  for (const NightCase& gated : cases) {
    files.insert(gated.uncommitted.begin(), gated.uncommitted.end());
  }
  return {files.begin(), files.end()};
}

std::vector<const NightCase*> Night::NotableCases() const {
  std::vector<const NightCase*> notable;
  for (const NightCase& gated : cases) {
    const bool has_changed = !IsQuiet(gated.verdict) || gated.lost_gain;
    if (baseline ? has_changed : Fails(gated.verdict)) notable.push_back(&gated);
  }
  return notable;
}

std::string Night::Tally() const {
  std::string text;
  for (const auto& [verdict, count] : CountVerdicts()) {
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", count, Name(verdict));
  }
  std::ranges::replace(text, '_', ' ');
  return text;
}

std::map<std::string, std::string> DevicesOf(std::span<const CaseResult> results) {
  std::map<std::string, std::string> devices;
  for (const CaseResult& result : results) {
    if (result.device_fingerprint.empty()) continue;  // it could not be prepared
    const JsonField definition(*result.definition, result.name);
    devices[result.device_fingerprint] =
        definition.Has("device") ? definition["device"].AsString() : result.device;
  }
  return devices;
}

void ListFields(JsonFields& f, Revision& revision) {
  f("night", revision.night);
  f("commit", revision.commit);
  f("uncommitted", revision.uncommitted);
}

void ListFields(JsonFields& f, Night& night) {
  f.Header("night", kNightFormat);
  f("verdict", night.failed() ? "fail" : "pass");
  f("night", night.name);
  f("folder", night.folder);
  f.Enum("source", night.source, TimeSource::kChip);
  f("baseline", night.baseline);
  f("became_baseline", night.became_baseline);
  ListFields(f, night.provenance);
  if (!f.reading() && !night.Uncommitted().empty()) f("uncommitted", night.Uncommitted());
  f.Keyed("devices", night.devices, [](JsonFields& f, std::string& fingerprint, std::string& name) {
    f("device", name);
    f("fingerprint", fingerprint);
  });
  f.Object("counts", [&](JsonFields& f) {
    for (const auto& [verdict, count] : night.CountVerdicts()) f(Name(verdict), count);
  });
  f("notes", night.notes);
  f.OmitEmpty("accept_gains", night.accept_gains);
  f.List("cases", night.cases, ListNightCase);
}

std::map<std::string, NightVerdict> ReadVerdicts(const std::filesystem::path& file) {
  std::map<std::string, NightVerdict> verdicts;
  for (const NightCase& gated : ReadDocument<Night>(file).cases) {
    verdicts[gated.name] = gated.verdict;
  }
  return verdicts;
}

}  // namespace tilebench
