#include "tilebench/times/records/kernel_details.h"

#include <fmt/format.h>

#include <algorithm>

#include "tilebench/base/arithmetic.h"
#include "tilebench/base/letter_case.h"
#include "tilebench/times/records/csv.h"

namespace tilebench {
namespace {

constexpr std::string_view kLevel1Header =
    "Device_id,Model ID,Task ID,Stream ID,Name,Type,OP State,Accelerator Core,Start Time(us),"
    "Duration(us),Wait Time(us),Block Num,Mix Block Num,HF32 Eligible,Input Shapes,"
    "Input Data Types,Input Formats,Output Shapes,Output Data Types,Output Formats,Context ID,"
    "aicore_time(us),aic_total_cycles,aic_mac_time(us),aic_mac_ratio,aic_scalar_time(us),"
    "aic_scalar_ratio,aic_mte1_time(us),aic_mte1_ratio,aic_mte2_time(us),aic_mte2_ratio,"
    "aic_fixpipe_time(us),aic_fixpipe_ratio,aic_icache_miss_rate,aiv_time(us),aiv_total_cycles,"
    "aiv_vec_time(us),aiv_vec_ratio,aiv_scalar_time(us),aiv_scalar_ratio,aiv_mte2_time(us),"
    "aiv_mte2_ratio,aiv_mte3_time(us),aiv_mte3_ratio,aiv_icache_miss_rate,cube_utilization(%)\n";

constexpr uint32_t kNoGraphModel = 4294967295;

// The profiler's style: three decimals at most and one at least.
std::string CounterCell(double value) {
  std::string cell = fmt::format("{:.3f}", value);
  while (cell.ends_with('0') && !cell.ends_with(".0")) cell.pop_back();
  return cell;
}

std::string_view AcceleratorCore(const ModelledLaunch& launch) {
  if (launch.cube.blocks == 0) return "AI_VECTOR_CORE";
  return launch.vector.blocks == 0 ? "AI_CORE" : "MIX_AIC";
}

std::string FormatTensors(const std::vector<RecordedTensor>& tensors) {
  if (tensors.empty()) return "N/A,N/A,N/A";
  std::vector<std::string> shapes;
  std::vector<std::string> dtypes;
  std::vector<std::string> formats;
  for (const RecordedTensor& tensor : tensors) {
    shapes.push_back(fmt::format("{}", fmt::join(tensor.shape, ",")));
    dtypes.push_back(ProfilerDtypeName(tensor.dtype));
    formats.push_back(tensor.dtype.empty() ? "NULL" : tensor.format);
  }
  return fmt::format("{},{},{}", CsvCell(fmt::format("\"{}\"", fmt::join(shapes, ";"))),
                     CsvCell(fmt::format("{}", fmt::join(dtypes, ";"))),
                     CsvCell(fmt::format("{}", fmt::join(formats, ";"))));
}

// The mean program's time, times the number of waves.
double CoreTimeUs(const CoreCycles& cycles, double clock_mhz) {
  if (cycles.blocks == 0) return 0;
  return cycles.total / clock_mhz / cycles.blocks * CeilDiv(cycles.blocks, cycles.cores);
}

std::string CoreCells(const ModelledLaunch& launch, bool cube) {
  const CoreCycles& cycles = cube ? launch.cube : launch.vector;
  const double core_us = CoreTimeUs(cycles, launch.clock_mhz);
  std::string cells = fmt::format("{},{:.0f}", CounterCell(core_us), cycles.total);
  for (const ProfiledPipe pipe : kProfiledPipes) {
    if (OnCubeCore(pipe) != cube || pipe == ProfiledPipe::kCubeMte3) continue;
    const double ratio = cycles.total > 0 ? launch.busy_cycles[pipe] / cycles.total : 0;
    cells += fmt::format(",{},{}", CounterCell(ratio * core_us), CounterCell(ratio));
  }
  return cells + ",0.0";  // Instruction fetch is not modelled.
}

// How much of the cube cores' time the launch occupies, which is not how well it uses them.
double CubeUtilizationPercent(const ModelledLaunch& launch) {
  if (launch.busy_cycles[ProfiledPipe::kMac] <= 0 || launch.duration_us <= 0) return 0;
  return 100 * launch.cube.total / (launch.clock_mhz * launch.cube.cores * launch.duration_us);
}

}  // namespace

std::string ProfilerDtypeName(std::string_view numpy_name) {
  if (numpy_name.empty()) return "DT_UNDEFINED";
  if (numpy_name == "float32") return "FLOAT";
  if (numpy_name == "float64") return "DOUBLE";
  if (numpy_name == "bfloat16") return "DT_BF16";
  return Uppercase(std::string(numpy_name));
}

std::string FormatKernelDetails(std::span<const ModelledLaunch> launches) {
  std::string text(kLevel1Header);
  const ModelledLaunch* previous = nullptr;
  int64_t task = 0;
  for (const ModelledLaunch& launch : launches) {
    const double wait_us =
        previous ? std::max(0.0, launch.start_us - previous->start_us - previous->duration_us) : 0;
    text += fmt::format("0,{},{},0,{},{},{},{},{:.3f}\t,{:.3f},{},", kNoGraphModel, task++,
                        CsvCell(launch.case_name + '/' + launch.kernel), CsvCell(launch.type),
                        kModelledState, AcceleratorCore(launch), launch.start_us,
                        launch.duration_us, previous ? fmt::format("{:.6f}", wait_us) : "0");
    text += fmt::format("{},{},{},{},{},N/A,{},{},{:.3f}\n", launch.block_dim,
                        launch.cube.blocks > 0 ? launch.vector.blocks : 0,
                        launch.hf32 ? "YES" : "NO", FormatTensors(launch.inputs),
                        FormatTensors(launch.outputs), CoreCells(launch, true),
                        CoreCells(launch, false), CubeUtilizationPercent(launch));
    previous = &launch;
  }
  return text;
}

}  // namespace tilebench
