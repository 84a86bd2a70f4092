#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tilebench {

// "unknown <what> 'given'; did you mean 'nearest'? (known: a, b, c)". A long list is left out, and
// beside a short one, a far-fetched suggestion.
std::string UnknownName(std::string_view what, std::string_view given,
                        const std::vector<std::string>& known);

// Where `given` stands among the names. Throws InputError with UnknownName if nowhere.
size_t IndexOfName(std::string_view what, std::string_view given,
                   std::span<const std::string_view> names);

// "512 B", "192 KiB", "1.5 GiB"
std::string FormatBytes(int64_t bytes);

// Four significant digits at least, and no exponent: "0.01250", "21.30", "114866".
std::string FormatUs(double us);

// "a, b, c and 4 more". Neighbours of one name count once.
std::string FewOf(std::vector<std::string> names);

struct Character {
  static constexpr uint32_t kStrayByte = UINT32_MAX;  // the code of a byte that is not UTF-8

  std::string_view bytes;
  uint32_t code = kStrayByte;
};
// The text must not be empty.
Character FirstCharacter(std::string_view text);

// The longest start of the text that has at most `max_bytes` and ends between characters.
std::string_view StartOf(std::string_view text, size_t max_bytes);

// That start, made Printable, with "..." after it if anything is left out.
std::string Excerpt(std::string_view text, size_t max_bytes);

// The text with its control characters written as \xNN, so that it cannot steer a terminal.
std::string Printable(std::string_view text);

// Text that Markdown shows as it is, in a table's cell too.
std::string MarkdownText(std::string_view text);

// One word of a POSIX shell command that stands for exactly this text.
std::string ShellWord(std::string_view text);

// All that a TextReader gives for these bytes, where no encoding is named. Throws InputError,
// beginning with `origin`.
std::string DecodeText(std::string bytes, std::string_view origin);

}  // namespace tilebench
