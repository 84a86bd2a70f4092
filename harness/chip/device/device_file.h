#pragma once

#include <span>
#include <string>
#include <vector>

#include "tilebench/chip/device/device.h"

namespace tilebench {

// In alphabetical order.
std::vector<std::string> ShippedDeviceNames();

// The text of a device file that extends no other, and from which LoadDevice gives `device` again,
// with the same fingerprint. It holds the values without their sources.
std::string FormatDevice(const Device& device);

// The device with these times multiplied by `factor`, and these rates divided by it.
Device Slowed(Device device, std::span<const std::string> constants, double factor);

}  // namespace tilebench
