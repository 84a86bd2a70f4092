#pragma once

#include <array>
#include <string_view>

// What a process can still tell when a kernel crashes it or never ends.
namespace tilebench {

using PlaceText = std::array<char, 512>;

// "in the vector core of block 3, after Add at add.cpp:32", written at the start of `text` and well
// short of its end. Empty if this thread runs no program. Safe in a signal handler.
std::string_view DescribeProgramOfThisThread(PlaceText& text);

// From now on, what kernels print is also appended to this file at once, up to kMaxPrintedBytes.
void KeepPrintLog(int descriptor);
void AppendToPrintLog(std::string_view text);
void ClearPrintLog();

}  // namespace tilebench
