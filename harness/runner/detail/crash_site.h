#pragma once

// Lets a worker that crashes or hangs say where its kernel was, one line per running program: "in
// the vector core of block 3, after DataCopy at add.cpp:42".
namespace tilebench {

// From now on, a thread that crashes inside a kernel first writes its line to this descriptor.
void ReportCrashSitesTo(int descriptor);

// Has every other thread that is inside a kernel write its line, and gives them a moment to do so.
void ReportRunningSites();

}  // namespace tilebench
