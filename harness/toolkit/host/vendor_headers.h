#pragma once

#include <map>
#include <string>

namespace tilebench::host {

// Each name under which host code includes a header of the vendor's toolkit, with a text that
// includes ours for it. vendor_headers.cpp has the list.
const std::map<std::string, std::string>& StandIns();

}  // namespace tilebench::host
