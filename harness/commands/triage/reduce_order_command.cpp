#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "tilebench/base/error.h"
#include "tilebench/commands/common/command.h"
#include "tilebench/commands/common/shared_options.h"
#include "tilebench/commands/triage/reduction.h"

namespace tilebench::cli {
namespace {

std::string EquivalentOrders(const OrderFit& fit) {
  constexpr size_t kMostNamed = 2;
  if (fit.mismatches > 0 && fit.orders.size() > 1) {
    return fmt::format("{} more", fit.orders.size() - 1);
  }
  std::vector<std::string> names;
  for (size_t i = 1; i < std::min(fit.orders.size(), kMostNamed + 1); ++i) {
    names.push_back(Describe(fit.orders[i]));
  }
  if (fit.orders.size() > kMostNamed + 1) {
    names.push_back(fmt::format("{} more", fit.orders.size() - kMostNamed - 1));
  }
  return fmt::format("{}", fmt::join(names, "; "));
}

Table OrderTable(const OrderSearch& search) {
  constexpr size_t kMostMatches = 6;
  Table table({"order", "accumulator", ">mismatches", "the same tree as"});
  const auto add = [&](const OrderFit& fit) {
    table.Add({{Describe(fit.orders[0]), fit.mismatches == 0 ? Tone::kGood : Tone::kPlain},
               Name(fit.accumulator),
               fmt::format("{} of {}", fit.mismatches, search.rows),
               EquivalentOrders(fit)});
  };
  for (size_t i = 0; i < std::min(search.matches.size(), kMostMatches); ++i) add(search.matches[i]);
  if (search.matches.size() > kMostMatches) {
    table.Add({fmt::format("and {} more", search.matches.size() - kMostMatches)});
  }
  for (const OrderFit& rival : search.rivals) add(rival);
  return table;
}

// `sums` are the calls' files.
Document ReductionDocument(const ReductionReport& report, const std::vector<std::string>& sums) {
  Document document;
  document.Add(
      Paragraph{fmt::format("{}: {}", Name(report.verdict), report.message),
                report.verdict == OrderVerdict::kIdentified ? Tone::kGood : Tone::kDoubtful});
  if (report.by_call.empty()) document.Add(OrderTable(report.search), 2);
  for (size_t i = 0; i < report.by_call.size(); ++i) {
    document.Add(Heading{sums[i]});
    document.Add(OrderTable(report.by_call[i]), 2);
  }
  const auto [shared, differing] = report.shape_probe;
  document.Add(Paragraph{
      shared > 0 ? fmt::format("shape probe: {} of {} rows that calls share got another sum",
                               differing, shared)
                 : "shape probe: not run; it takes several calls that share some rows"});
  for (const std::string& notice : report.notices) document.Add(Note{"notice: " + notice});
  return document;
}

Document ProbesDocument(const std::vector<std::string>& paths) {
  Document document;
  for (const std::string& path : paths) document.Add(Note{"wrote " + path});
  document.Add(Paragraph{
      "Sum each along its last axis on the device, and pass each with --input and its sums with "
      "--actual."});
  return document;
}

class ReduceOrderCommand : public Command {
 public:
  [[nodiscard]] Help Describe() const override {
    return {"reduce-order",
            "Find, bit for bit, the order in which a device added up rows of numbers",
            {"tilebench reduce-order --input x.npy --actual sums.npy",
             "tilebench reduce-order --write-probes probes --length 128 --dtype float16",
             "tilebench reduce-order --input probes/probe_1.npy --actual s1.npy --input "
             "probes/probe_256.npy --actual s256.npy"}};
  }

  void Declare(Options& options) override {
    options.Texts("--input FILE", inputs_, "What the device summed, .npy or raw");
    options.Texts("--actual FILE", sums_, "The device's sums of that input");
    options.Integer("--axis N", axis_, -32, 31, "The axis that was summed (default: the last)");
    options.Integer("--length N", length_, 1, kMaxSumLength,
                    "How many numbers each sum has, for raw files and probes");
    options.Parsed(
        "--dtype NAME", [this](const std::string& name) { dtype_ = ParseDType(name); },
        "The input's type, for raw files and probes");
    options.Parsed(
        "--out-dtype NAME", [this](const std::string& name) { out_dtype_ = ParseDType(name); },
        "The type that the sums were rounded to (default: their file's)");
    options.Text("--write-probes DIR", probe_folder_, "Write inputs that tell the orders apart");
    options
        .Integer("--rows N", probe_rows_, 1, kMaxProbeElements,
                 "How many rows the largest probe has")
        .ShowDefault();
    DeclareOverwrite(options, overwrite_);
  }

  Exit Run(Console& console) override {
    if (inputs_.size() != sums_.size() ||
        (inputs_.empty() && (probe_folder_.empty() || length_ == 0))) {
      throw InputError(
          "reduce-order takes one --actual FILE for each --input FILE, or else --write-probes DIR "
          "and --length N");
    }
    return inputs_.empty() ? OnlyWriteProbes(console) : Search(console);
  }

 private:
  Exit OnlyWriteProbes(Console& console) const {
    const std::vector<std::string> probes = Probes(length_, dtype_.value_or(DType::kFloat32));
    console.Print(ProbesDocument(probes));
    console.PrintJson({{"format", kReductionFormat}, {"kind", "probes"}, {"probes", probes}});
    return Exit::kOk;
  }

  Exit Search(Console& console) const {
    std::vector<std::string> notices;
    std::vector<ReductionCall> calls;
    calls.reserve(inputs_.size());
    for (size_t i = 0; i < inputs_.size(); ++i) {
      calls.push_back(ReadReductionCall({.file = inputs_[i], .dtype = dtype_},
                                        {.file = sums_[i], .dtype = out_dtype_}, axis_, length_,
                                        notices));
    }
    const int64_t length = CommonLength(calls);
    // A .npy file holds bfloat16 rows as float32, so it is the sums that show that type.
    const DType dtype =
        calls[0].sums.dtype() == DType::kBfloat16 ? DType::kBfloat16 : calls[0].rows.dtype();
    const std::vector<std::string> probes = Probes(length, dtype);

    ReductionReport report = IdentifyOrder(calls);
    report.notices = notices;
    report.probes = probes;
    Document document = ReductionDocument(report, sums_);
    if (!probes.empty()) {
      document.Include(ProbesDocument(probes));
    } else if (report.verdict == OrderVerdict::kAmbiguous) {
      document.Add(
          Code{"for inputs that can:",
               fmt::format("tilebench reduce-order --write-probes probes --length {} --dtype {}",
                           length, Name(dtype))});
    }
    console.Print(document);
    console.PrintJson(ToJson(report));
    return FailIf(report.verdict == OrderVerdict::kUnmatched);
  }

  // Writes them, if they were asked for.
  [[nodiscard]] std::vector<std::string> Probes(int64_t length, DType dtype) const {
    if (probe_folder_.empty()) return {};
    return WriteProbes(probe_folder_, probe_rows_, length, dtype, overwrite_);
  }

  std::vector<std::string> inputs_;
  std::vector<std::string> sums_;
  int64_t axis_ = -1;
  int64_t length_ = 0;
  std::optional<DType> dtype_;
  std::optional<DType> out_dtype_;
  std::string probe_folder_;
  int64_t probe_rows_ = 256;
  bool overwrite_ = false;
};

TILEBENCH_REGISTER_COMMAND(ReduceOrderCommand);

}  // namespace
}  // namespace tilebench::cli
