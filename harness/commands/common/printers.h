#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tilebench/commands/common/document.h"

// Each printer has an overload for every kind of block, so a new kind does not compile until all
// three show it. Only HTML draws figures.
namespace tilebench::cli {

// Without the warnings, which Console::Print sends to standard error. Control characters other than
// the ends of lines are escaped.
std::string FormatTerminal(const Document& document, bool colour = false);

// For a pull request, a chat message or a job's summary.
std::string FormatMarkdown(const Document& document);

struct HtmlPage {
  std::string html;  // it refers to no other file
  int64_t figures = 0;
  std::vector<std::string> warnings;
};

// If figures are wanted but cannot be drawn, the page goes without and a warning gives the cure.
HtmlPage FormatHtml(const Document& document, bool figures);
// Whether FormatHtml wrote this text.
bool IsHtmlPage(std::string_view text);

// Text that HTML and XML show as it is, in an attribute too. Control characters, and bytes that
// either forbids, are written as \xNN.
std::string MarkupText(std::string_view text);

}  // namespace tilebench::cli
