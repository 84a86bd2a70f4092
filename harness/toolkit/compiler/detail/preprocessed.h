#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tilebench::loader {

// A compiler's output for -E -dI, taken apart. The user's files are those with relative paths.
struct Preprocessed {
  struct Include {
    std::string includer;
    std::string name;
  };

  explicit Preprocessed(std::string output);
  Preprocessed(const Preprocessed&) = delete;
  Preprocessed& operator=(const Preprocessed&) = delete;

  // Turns a token into spaces, so that every other keeps its line and column.
  void Blank(std::string_view token);

  std::string text;                // without the #include lines, and so ready to compile
  std::vector<std::string> files;  // every one that was entered
  std::vector<Include> includes;
  // Of the user's files, inside `text`. Each mark of punctuation is a token by itself.
  std::vector<std::string_view> tokens;

 private:
  void ReadDirective(std::string_view line, std::string& file);
};

}  // namespace tilebench::loader
