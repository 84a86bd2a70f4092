#include "tilebench/chip/device/device.h"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <set>

#include "tilebench/base/error.h"
#include "tilebench/base/files.h"
#include "tilebench/base/installation.h"
#include "tilebench/base/json.h"
#include "tilebench/chip/device/device_file.h"
#include "tilebench/chip/device/timing_constants.h"

namespace tilebench {
namespace {

using testing::AllOf;
using testing::HasSubstr;

TEST(ShippedDevices, LoadUnderTheirNamesWithDistinctFingerprints) {
  std::set<std::string> fingerprints;
  for (const std::string& name : ShippedDeviceNames()) {
    const Device device = LoadDevice(name);
    EXPECT_EQ(device.name, name);
    EXPECT_NE(device.summary, "") << name;
    // An Atlas A3 may have every known figure in common with a 910B.
    if (name.starts_with("ascend910_93")) continue;
    EXPECT_TRUE(fingerprints.insert(device.fingerprint).second) << name;
  }
}

TEST(ShippedDevices, SayWhetherTheyAreCalibrated) {
  EXPECT_TRUE(LoadDevice("ascend910b1").calibrated);
  EXPECT_FALSE(LoadDevice("ft78ne").calibrated);
  EXPECT_FALSE(LoadDevice("mt7004").calibrated);
}

TEST(ShippedDevices, InheritThroughSeveralFiles) {
  const Device device = LoadDevice("ascend910b4");
  EXPECT_EQ(device.clock_mhz, 1650);
  EXPECT_EQ(device.cores(CoreKind::kCube), 20);
  EXPECT_EQ(device.capacity(Space::kUb), 192 << 10);
  EXPECT_EQ(device.l2_bytes(), 96 << 20);
  EXPECT_EQ(LoadDevice("mt7004").l2_bytes(), 0);
  EXPECT_EQ(LoadDevice("mt7004").capacity(Space::kResident), 512 << 10);
}

TEST(ShippedDevices, SayWhereEveryConstantComesFrom) {
  for (const std::string& name : ShippedDeviceNames()) {
    const Json file = ReadJsonFile(ProfilesFolder() / "devices" / (name + ".json"));
    for (const auto& [constant, entry] : file.at("constants").items()) {
      EXPECT_TRUE(entry.contains("unit") && entry.contains("mark") && entry.contains("source") &&
                  (entry.contains("meaning") || file.contains("extends")))
          << name << ": " << constant;
    }
  }
}

class DeviceFile : public testing::Test {
 protected:
  std::string Write(const std::string& name, const std::string& text) {
    WriteFileAtomically(folder_.path() / name, text);
    return folder_.path() / name;
  }
  Device With(const std::string& constants) {
    return LoadDevice(
        Write("mine.json",
              R"({"format": 1, "extends": "ascend910b2", "constants": {)" + constants + "}}"));
  }
  template <typename Load>
  static std::string ErrorOf(Load load) {
    try {
      load();
    } catch (const InputError& error) {
      return error.what();
    }
    return "no error";
  }
  std::string ErrorWith(const std::string& constants) {
    return ErrorOf([&] { With(constants); });
  }
  std::string ErrorIn(const std::string& text) {
    return ErrorOf([&] { LoadDevice(Write("mine.json", text)); });
  }

  TemporaryFolder folder_;
};

TEST_F(DeviceFile, OverridesAShippedDeviceAndIsThenUncalibrated) {
  const Device device = With(R"("ub.capacity": 96, "clock": {"value": 900, "unit": "MHz"})");
  EXPECT_EQ(device.name, "mine");
  EXPECT_EQ(device.capacity(Space::kUb), 96 << 10);
  EXPECT_EQ(device.clock_mhz, 900);
  EXPECT_FALSE(device.calibrated);
}

TEST_F(DeviceFile, FingerprintFollowsTheValuesAlone) {
  const std::string shipped = LoadDevice("ascend910b2").fingerprint;
  EXPECT_EQ(With(R"("clock": {"value": 1800.0, "source": "my card"})").fingerprint, shipped);
  EXPECT_NE(With(R"("l2.latency": 1)").fingerprint, shipped);
}

TEST_F(DeviceFile, ExtendsAFileBesideIt) {
  Write("parent.json", R"({"format": 1, "extends": "ft78ne", "constants": {"cores": 2}})");
  const Device device =
      LoadDevice(Write("child.json", R"({"format": 1, "extends": "parent.json"})"));
  EXPECT_EQ(device.cores(CoreKind::kDsp), 2);
}

TEST_F(DeviceFile, ASizeMayBeAFractionOfItsUnit) {
  const Device device = With(R"("l2.capacity": 1.5, "memory.capacity": 0.5)");
  EXPECT_EQ(device.l2_bytes(), 3 << 19);
  EXPECT_EQ(device.capacity(Space::kGm), 512 << 20);
  EXPECT_THAT(ErrorWith(R"("ub.capacity": 191.9)"), HasSubstr("whole number of KiB"));
}

TEST_F(DeviceFile, AFormattedDeviceLoadsAsItWas) {
  for (const Device& device :
       {LoadDevice("ascend950"), LoadDevice("mt7004"), With(R"("l2.capacity": 1.5)")}) {
    const Device again = LoadDevice(Write("stored.json", FormatDevice(device)));
    EXPECT_EQ(again.name, device.name);
    EXPECT_EQ(again.calibrated, device.calibrated);
    EXPECT_EQ(again.fingerprint, device.fingerprint);
  }
}

TEST_F(DeviceFile, ANewcomersMistakesAreToldTheirCure) {
  EXPECT_THAT(ErrorIn(R"({"extends": "ft78ne"})"), HasSubstr(R"("format": 1)"));
  EXPECT_THAT(ErrorIn(R"({"format": 1})"), HasSubstr("'extends' is missing; name the nearest"));
  EXPECT_THAT(ErrorIn(R"({"format": 1, "extends": "ft78ne", "clock": 900})"),
              HasSubstr("move it into 'constants'"));
  EXPECT_THAT(ErrorWith(R"("memory": {"latency": 3})"), HasSubstr(R"(write "memory.latency")"));
  EXPECT_THAT(ErrorIn(R"({"format": 1, "extends": "ft78ne.json"})"), HasSubstr("write 'ft78ne'"));
  EXPECT_THAT(ErrorIn(R"({"format": 1, "extends": "gone.json"})"),
              AllOf(HasSubstr("mine.json: extends"), HasSubstr("gone.json")));
}

TEST_F(DeviceFile, BadConstantsAreNamedWithTheirCure) {
  EXPECT_THAT(ErrorWith(R"("clok": 1)"), AllOf(HasSubstr("mine.json"), HasSubstr("mean 'clock'")));
  EXPECT_THAT(ErrorWith(R"("clock": 0)"), AllOf(HasSubstr("constants.clock"), HasSubstr("MHz")));
  EXPECT_THAT(ErrorWith(R"("clock": "fast")"), HasSubstr("a number"));
  EXPECT_THAT(ErrorWith(R"("clock": {"value": 2, "unit": "GHz"})"), HasSubstr("unit is MHz"));
  EXPECT_THAT(ErrorWith(R"("clock": {"value": 2, "mark": "gessed"})"), HasSubstr("'guessed'"));
  EXPECT_THAT(ErrorWith(R"("ub.capacity": 1e18)"), HasSubstr("KiB"));
  EXPECT_THAT(ErrorWith(R"("cube_cores": 2.5)"), HasSubstr("an integer"));
  EXPECT_THAT(ErrorWith(R"("cube_cores": 8)"), HasSubstr("twice"));
  EXPECT_THAT(ErrorWith(R"("memory.request": 500)"), HasSubstr("power of two"));
}

TEST_F(DeviceFile, BadFilesAreRefused) {
  EXPECT_THAT(ErrorIn(R"({"format": 2})"), HasSubstr("reads up to 1"));
  EXPECT_THAT(ErrorIn(R"({"format": 1, "family": "dsp"})"), HasSubstr("'clock' is missing"));
  EXPECT_THAT(ErrorIn(R"({"format": 1, "extends": "mine.json"})"), HasSubstr("circle"));
  EXPECT_THAT(ErrorIn(R"({"format": 1, "extends": "ft78n"})"),
              AllOf(HasSubstr("extends"), HasSubstr("mean 'ft78ne'")));
  EXPECT_THAT(ErrorIn(R"({"format": 1, "extends": "ft78ne", "family": "ascend"})"),
              HasSubstr("differs"));
  EXPECT_THAT(ErrorOf([] { LoadDevice("ascend95"); }), HasSubstr("mean 'ascend950'"));
}

}  // namespace
}  // namespace tilebench
