// The JSON of an `ab`, and its folder.

#include <algorithm>

#include "tilebench/commands/ab/ab.h"
#include "tilebench/runner/run_folder.h"

namespace tilebench {
namespace {

void ListBase(JsonFields& f, BaseRevision& base) {
  f("revision", base.name);
  f("commit", base.commit);
}

void ListArm(JsonFields& f, const CaseResult& arm) {
  f("kernel", arm.kernel);
  f("fingerprint", arm.fingerprint);
  f("device", arm.device);
  f("tuning", arm.tuning);
  f("status", arm.status);
  f("message", arm.message);
  f("findings", arm.findings);
  f("notices", arm.notices);
  ListTotalTimes(f, arm);
}

}  // namespace

void ListFields(JsonFields& f, const AbResult& result) {
  f.Write(result.comparison);
  f("kind", "ab");
  if (f.NotNull("winner", result.winner != 0)) f("winner", std::string(1, result.winner));
  std::optional<BaseRevision> base = result.base;
  f.Object("base", base, ListBase);
  f.List("cases", result.cases, [&](JsonFields& f, const AbCase& both) {
    f("name", both.a.name);
    f("outcome", Name(result.VerdictOn(both)));
    f("pairing", both.pairing);
    if (f.NotNull("a", both.has_a())) f.Object("a", [&](JsonFields& f) { ListArm(f, both.a); });
    if (f.NotNull("b", both.has_b())) f.Object("b", [&](JsonFields& f) { ListArm(f, both.b); });
    f("elements", both.elements);
    f("differing_elements", both.differing_elements);
    f("ran_the_same", both.ran_the_same());
    f("moved_lines", both.moved_lines);
    f("guessed", both.guesses);
  });
}

void WriteAb(const AbResult& result, const std::filesystem::path& folder) {
  const Provenance provenance = Provenance::Current();
  Provenance of_a = provenance;
  if (result.base) of_a.commit = result.base->commit;
  WriteRun({of_a, result.ResultsOf(&AbCase::a)}, folder / "a");
  WriteRun({provenance, result.ResultsOf(&AbCase::b)}, folder / "b");
  WriteSources(result.sources, folder);
  WriteDocument(folder / kAbFile, result);
}

AbResult ReadAb(const std::filesystem::path& folder) {
  Run a = ReadRun(folder / "a");
  Run b = ReadRun(folder / "b");
  AbResult result;
  ReadFields(folder / kAbFile, [&](JsonFields& f) {
    f.Read(result.comparison);
    f.Object("base", result.base, ListBase);
    f.List("cases", result.cases, [](JsonFields& f, AbCase& both) {
      f("name", both.a.name);
      if (f.Has("pairing", true)) f.Enum("pairing", both.pairing, Pairing::kShapesChanged);
      f("elements", both.elements);
      f("differing_elements", both.differing_elements);
      f.Optional("moved_lines", both.moved_lines);
    });
    f.Check("cases",
            std::ssize(a.cases) == std::ranges::count_if(result.cases, &AbCase::has_a) &&
                std::ssize(b.cases) == std::ranges::count_if(result.cases, &AbCase::has_b),
            "does not match the arms' runs");
  });
  auto next_a = a.cases.begin();
  auto next_b = b.cases.begin();
  for (AbCase& both : result.cases) {
    both.b.name = both.a.name;
    if (both.has_a()) both.a = std::move(*next_a++);
    if (both.has_b()) both.b = std::move(*next_b++);
  }
  return result;
}

}  // namespace tilebench
