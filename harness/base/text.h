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

// The text with its control characters written as \xNN, so that it cannot steer a terminal.
std::string Printable(std::string_view text);

// One word of a POSIX shell command that stands for exactly this text.
std::string ShellWord(std::string_view text);

// A text file's bytes as UTF-8 without a byte-order mark. Takes UTF-8, UTF-16, UTF-32 and, failing
// those, GBK and Windows-1252. Throws InputError, beginning with `origin`, for binary data.
std::string DecodeText(std::string bytes, std::string_view origin);

}  // namespace tilebench
