#pragma once

#include "tilebench/toolkit/project/messages.h"

// One function for each framework that host code may be written for. The code is loaded by then,
// and has registered itself.
namespace tilebench::project {

// OpDef, with InferShape, InferDataType, TilingParse and a tiling function.
HostReply AnswerForOpDef(const HostRequest& request);

// Mki, with an Operation class that chooses among Kernel classes.
bool IsMkiLoaded();
HostReply AnswerForMki(const HostRequest& request);

}  // namespace tilebench::project
