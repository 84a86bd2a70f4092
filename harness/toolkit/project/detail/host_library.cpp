#include "tilebench/toolkit/project/detail/host_library.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <nlohmann/json.hpp>
#include <sstream>

#include "tilebench/base/files.h"
#include "tilebench/base/installation.h"
#include "tilebench/base/process.h"
#include "tilebench/base/regex.h"
#include "tilebench/base/text.h"
#include "tilebench/toolkit/compiler/project_error.h"
#include "tilebench/toolkit/compiler/source_places.h"
#include "tilebench/toolkit/compiler/source_text.h"
#include "tilebench/toolkit/project/detail/build_settings.h"

namespace tilebench::project {
namespace {

namespace fs = std::filesystem;

bool IsDefinition(const fs::path& source) { return source.stem().string().ends_with("_def"); }

// Whether any of them gives the operator's name to a macro. That only chooses what to compile.
bool RegisterFor(const SourceTree::Paths& sources, const std::string& op) {
  std::string name;
  for (const char letter : op) {
    if (std::isalnum(static_cast<unsigned char>(letter)) != 0) name += letter;
  }
  const Regex registration("(?i)(IMPL_OP|REGISTER)\\w*\\(\\s*\"?" + name + "\\b", "the operator");
  return std::ranges::any_of(sources, [&](const fs::path& source) {
    return registration.FoundIn(Printable(ReadFile(source, loader::kMaxSourceBytes)));
  });
}

// The end of what the code logged or printed, a line at a time.
std::string LastLines(const std::string& log) {
  constexpr size_t kShownBytes = 1500;
  std::istringstream lines(log.substr(log.size() - std::min(log.size(), kShownBytes)));
  std::string shown;
  for (std::string line; std::getline(lines, line);) {
    if (!line.empty()) shown += "; " + Printable(line);
  }
  return shown;
}

// " at add_tiling.cpp:31", for the innermost of the user's lines.
std::string PlaceOfCrash(const HostLibrary& library, const std::vector<int64_t>& addresses) {
  for (const std::string& place : SourcePlacesOf(library.file, addresses)) {
    const std::string shown = fs::path(place).filename();
    const fs::path file = shown.substr(0, shown.rfind(':'));
    if (std::ranges::count(library.sources, file, &fs::path::filename) > 0) {
      return " at " + Printable(shown);
    }
  }
  return "";
}

HostReply ParseHostReply(const std::string& text) {
  return FromJson<HostReply>(JsonField(ParseJson(text, "the host's reply"), "the host's reply"));
}

// The text of a reply that is no failure.
std::string RunHostProcess(const HostLibrary& library, Question question,
                           const std::string& request) {
  constexpr double kTimeoutSeconds = 60;
  const ProcessResult result =
      RunProcess({InstallRoot() / "lib/tilebench/project_host", library.file},
                 {.input = request, .timeout_seconds = kTimeoutSeconds});
  HostReply reply{.failure = result.Ending()};
  if (result.ok() && !result.out.empty()) reply = ParseHostReply(result.out);
  if (reply.failure.empty()) return result.out;

  std::string words = LastLines(result.err);
  constexpr std::string_view kUndefined = "undefined symbol: ";
  if (const size_t at = result.err.rfind(kUndefined); at != std::string::npos) {
    std::string symbol;
    std::istringstream(result.err.substr(at + kUndefined.size())) >> symbol;
    reply.failure =
        fmt::format("needs {}, which neither the project's host sources nor tilebench define",
                    boost::core::demangle(symbol.c_str()));
    words = library.left_out;
  }
  throw ProjectError(fmt::format("the project's {} {}{}{}", Name(question), reply.failure,
                                 PlaceOfCrash(library, reply.addresses), words));
}

}  // namespace

HostReply HostLibrary::Ask(const HostRequest& request, HostReplies& replies) const {
  const std::string text = FormatJson(ToJson(request));
  // The library's path is a hash of its content.
  return ParseHostReply(replies.FindOrAsk(
      file.string() + text, [&] { return RunHostProcess(*this, request.question, text); }));
}

HostLibrary BuildHostLibrary(const SourceTree& tree, HostOptions options) {
  // A source that is named for another chip may define a class that this chip's code registers.
  SourceTree::Paths needed;
  SourceTree::Paths optional;
  for (const fs::path& source : tree.HostSources(tree.folder())) {
    (tree.NamesOtherChip(source.filename()) ? optional : needed).push_back(source);
  }
  std::vector<fs::path>& searched = options.include_dirs;
  searched.push_back(tree.folder() / "op_host");
  std::ranges::move(tree.SharedIncludeDirs(), std::back_inserter(searched));
  for (const std::string& name : DependenciesOf(tree)) {
    const fs::path other = tree.FindOperator(name);
    if (other.empty()) continue;
    searched.push_back(other / "op_host");
    SourceTree::Paths sources = tree.HostSources(other);
    std::erase_if(sources, IsDefinition);
    if (RegisterFor(sources, tree.folder().filename())) {
      std::ranges::move(sources, std::back_inserter(optional));
    }
  }

  HostLibrary library;
  std::vector<HostObject> objects = CompileHostSources(needed, options);
  std::set<fs::path> tried(needed.begin(), needed.end());
  for (size_t seen = 0; seen < objects.size() || !optional.empty();) {
    for (; seen < objects.size(); ++seen) {
      for (const fs::path& file : objects[seen].sources) {
        if (library.sources.insert(file).second) optional.push_back(tree.SourceOf(file));
      }
    }
    for (const fs::path& source : std::exchange(optional, {})) {
      if (source.empty() || library.sources.contains(source) || !tried.insert(source).second) {
        continue;
      }
      try {
        objects.push_back(CompileHostSources({source}, options).front());
      } catch (const InputError& error) {
        library.left_out += fmt::format("\n{}", error.what());
      }
    }
  }
  library.file = LinkHostLibrary(objects);
  return library;
}

}  // namespace tilebench::project
