#include "tilebench/chip/device/detail/schema.h"

#include <initializer_list>

namespace tilebench::detail {
namespace {

// The limits keep rates away from zero, and what the emulator allocates within reason.
constexpr double kLeastRate = 1e-3;
constexpr double kLeastMemoryGib = 0.0625;
constexpr double kMostCores = 1024;
constexpr double kMostLocalKib = 65536;

class SchemaBuilder {
 public:
  SchemaBuilder(Device& device, TimingConstants& timing) : device_(device), timing_(timing) {}

  std::vector<Constant> Build(Family family) && {
    AddCommon();
    AddScalarOps();
    if (family == Family::kDsp) {
      AddDsp();
    } else {
      AddAscendChip();
      AddAscendPipes();
      AddAscendDetails();
    }
    return std::move(constants_);
  }

 private:
  void Add(std::initializer_list<Constant> constants) {
    constants_.insert(constants_.end(), constants);
  }
  // A constant that a format-1 file may lack. It then has the 910B1's value.
  void AddNewer(const std::string& name, std::string_view unit, double& target, double fallback,
                double min = 0) {
    Add({{.name = name, .unit = unit, .target = &target, .min = min, .fallback = fallback}});
  }
  int* Cores(CoreKind kind) { return &device_.core_counts[static_cast<int>(kind)]; }
  int64_t* Capacity(Space space) { return &device_.capacities[static_cast<int>(space)]; }

  void AddLocalPath(const std::string& name, TimingConstants::LocalPath& path) {
    Add({{name + ".width", "B/cycle", &path.bytes_per_cycle, kLeastRate},
         {name + ".start", "cycles", &path.start_cycles}});
  }
  void AddGlobalPath(const std::string& name, TimingConstants::Path& path) {
    Add({{name + ".width", "B/cycle", &path.bytes_per_cycle, kLeastRate},
         {name + ".issue", "cycles", &path.issue_cycles},
         {name + ".row", "cycles", &path.row_cycles}});
  }
  void AddLoadPath(const std::string& name, TimingConstants::Path& path) {
    AddGlobalPath(name, path);
    Add({{name + ".same_address", "ns", &path.same_address_ns}});
  }

  void AddCommon() {
    auto& scalar = timing_.scalar;
    auto& memory = timing_.memory;
    Add({{"clock", "MHz", &device_.clock_mhz, 1},
         {"saturates", "boolean", &device_.saturates},
         {"launch.base", "ns", &timing_.launch.base_ns},
         {"launch.program", "ns", &timing_.launch.program_ns},
         {"scalar.issue", "cycles", &scalar.issue_cycles},
         {"scalar.flag", "cycles", &scalar.flag_cycles},
         {"scalar.local_access", "cycles", &scalar.local_access_cycles},
         {"scalar.global_access", "cycles", &scalar.global_access_cycles},
         {"scalar.queue_depth", "count", &scalar.queue_depth, 1, 4096},
         {"scalar.cross_flag", "ns", &scalar.cross_flag_ns},
         {"memory.capacity", "GiB", Capacity(Space::kGm), kLeastMemoryGib, 4096},
         {"memory.read_bandwidth", "GB/s", &memory.read_gb_per_s, kLeastRate},
         {"memory.write_bandwidth", "GB/s", &memory.write_gb_per_s, kLeastRate},
         {"memory.latency", "ns", &memory.latency_ns},
         {"memory.least_burst", "B", &memory.least_burst_bytes},
         {"memory.misaligned_row", "B", &memory.misaligned_row_bytes},
         {"memory.write_buffer", "B", &memory.write_buffer_bytes, 0, 1e9},
         {"memory.request", "B", &memory.request_bytes, 32, 65536},
         {"memory.alignment", "B", &memory.aligned_bytes, 1, 65536},
         {"memory.requests_in_flight", "count", &memory.requests_in_flight, 1}});
    AddLoadPath("load", timing_.load);
    AddGlobalPath("store", timing_.store);
    AddLocalPath("local", timing_.local);
    AddNewer("scalar.local_write", "cycles", scalar.local_write_cycles, 8);
  }

  void AddScalarOps() {
    constexpr double kGuesses[kScalarOpCount] = {0.5, 2, 20, 2, 20, 1, 0.5};  // the 910B1's
    for (int op = 0; op < kScalarOpCount; ++op) {
      Add({{.name = std::string("scalar.") + Name(static_cast<ScalarOp>(op)),
            .unit = "cycles",
            .target = &timing_.scalar.op_cycles[op],
            .fallback = kGuesses[op]}});
    }
  }

  void AddAscendChip() {
    Add({{"architecture", "id", &device_.architecture},
         {"cube_cores", "count", Cores(CoreKind::kCube), 1, kMostCores},
         {"vector_cores", "count", Cores(CoreKind::kVector), 1, 2 * kMostCores},
         {"l1.capacity", "KiB", Capacity(Space::kL1), 1, kMostLocalKib},
         {"l0a.capacity", "KiB", Capacity(Space::kL0A), 1, kMostLocalKib},
         {"l0b.capacity", "KiB", Capacity(Space::kL0B), 1, kMostLocalKib},
         {"l0c.capacity", "KiB", Capacity(Space::kL0C), 1, kMostLocalKib},
         {"bias_table.capacity", "KiB", Capacity(Space::kBiasTable), 0, kMostLocalKib},
         {"ub.capacity", "KiB", Capacity(Space::kUb), 1, kMostLocalKib},
         {"hf32_fraction", "bits", &device_.hf32_fraction_bits, 0, 22},
         {"has_vector_bfloat16", "boolean", &device_.has_vector_bfloat16},
         {"has_l0c_to_ub", "boolean", &device_.has_l0c_to_ub},
         {"launch.cube_core", "ns", &timing_.launch.cube_core_ns},
         {"launch.vector_core", "ns", &timing_.launch.vector_core_ns},
         {"l2.capacity", "MiB", &timing_.on_chip.cache_bytes},
         {"l2.bandwidth", "GB/s", &timing_.on_chip.gb_per_s, kLeastRate},
         {"l2.latency", "ns", &timing_.on_chip.latency_ns}});
  }

  void AddAscendPipes() {
    auto& cube = timing_.cube;
    auto& vector = timing_.vector;
    AddLoadPath("load_l1", timing_.load_l1);
    AddLoadPath("load_nz", timing_.load_nz);
    AddGlobalPath("store_l0c", timing_.store_l0c);
    AddLocalPath("to_l0a", timing_.to_l0a);
    AddLocalPath("to_l0b", timing_.to_l0b);
    Add({{"cube.rate_8bit", "MAC/cycle", &cube.macs_per_cycle_8bit, 1},
         {"cube.rate_16bit", "MAC/cycle", &cube.macs_per_cycle_16bit, 1},
         {"cube.rate_32bit", "MAC/cycle", &cube.macs_per_cycle_32bit, 1},
         {"cube.rate_hf32", "MAC/cycle", &cube.macs_per_cycle_hf32, 1},
         {"cube.start", "cycles", &cube.start_cycles},
         {"cube.drain", "cycles", &cube.drain_cycles},
         {"cube.load_drain", "cycles", &cube.load_drain_cycles},
         {"cube.img2col_limit", "cycles", &cube.img2col_limit_cycles},
         {"vector.start", "cycles", &vector.start_cycles},
         {"vector.cast_start", "cycles", &vector.cast_start_cycles},
         {"vector.fill_start", "cycles", &vector.fill_start_cycles},
         {"vector.math_rate", "elements/cycle", &vector.math_elements_per_cycle, kLeastRate},
         {"vector.reduce", "cycles", &vector.reduce_cycles, 1},
         {"vector.gather", "cycles", &vector.gather_cycles, 1},
         {"ub.bank_groups", "count", &vector.bank_groups, 1, 64},
         {"ub.bank_span", "KiB", &vector.bank_span_bytes, 1, kMostLocalKib},
         {"ub.write_lag", "repeats", &vector.write_lag_repeats}});
  }

  void AddAscendDetails() {
    auto& scalar = timing_.scalar;
    auto& vector = timing_.vector;
    AddNewer("scalar.operand", "cycles", scalar.operand_cycles, 5);
    AddNewer("scalar.flag_delay", "cycles", scalar.flag_delay_cycles, 10);
    AddNewer("scalar.queue_call", "cycles", scalar.queue_call_cycles, 20);
    AddNewer("scalar.buffer", "cycles", scalar.buffer_cycles, 15);
    AddNewer("scalar.pipe_start", "cycles", scalar.pipe_start_cycles, 100);
    AddNewer("scalar.matmul_start", "cycles", scalar.matmul_start_cycles, 600);
    AddNewer("scalar.matmul_tile", "cycles", scalar.matmul_tile_cycles, 400);
    AddNewer("scalar.matmul_fetch", "cycles", scalar.matmul_fetch_cycles, 90);
    AddNewer("scalar.matmul_step", "cycles", scalar.matmul_step_cycles, 190);
    AddNewer("scalar.matmul_constant", "fraction", scalar.matmul_constant_share, 0.55);
    AddNewer("scalar.cache_miss", "cycles", scalar.cache_miss_cycles, 200);
    AddNewer("memory.shared_line", "ns", timing_.memory.shared_line_ns, 36);
    AddNewer("memory.atomic_passes", "count", timing_.memory.atomic_passes, 2, 1);
    AddNewer("load_nz.split", "cycles", timing_.load_nz.split_cycles, 8);
    AddNewer("load_nz.misaligned", "cycles", timing_.load_nz.misaligned_cycles, 22);
    AddNewer("cube.l1_contention", "fraction", timing_.cube.l1_contention, 0.15);
    AddNewer("vector.drain", "cycles", vector.drain_cycles, 6);
    AddNewer("vector.ragged", "cycles", vector.ragged_cycles, 15);
    AddNewer("vector.fused", "cycles", vector.fused_cycles, 0);
    AddNewer("vector.divide", "cycles", vector.divide_cycles, 4);
    AddNewer("vector.multiply_add", "cycles", vector.multiply_add_cycles, 6);
    AddNewer("vector.float_sum", "cycles", vector.float_sum_cycles, 3);
    AddNewer("vector.float_block_sum", "cycles", vector.float_block_sum_cycles, 1);
    AddNewer("vector.gather_rate", "elements/cycle", vector.gathered_elements_per_cycle, 5.33,
             kLeastRate);
    AddNewer("vector.compact", "cycles", vector.compact_cycles, 14);
  }

  void AddDsp() {
    Add({{"cores", "count", Cores(CoreKind::kDsp), 1, 32},
         {"private.capacity", "KiB", Capacity(Space::kPrivate), 1, kMostLocalKib},
         {"shared.capacity", "KiB", Capacity(Space::kShared), 1},
         {"shared.bandwidth", "GB/s", &timing_.on_chip.gb_per_s, kLeastRate},
         {"shared.latency", "ns", &timing_.on_chip.latency_ns},
         {"has_float16", "boolean", &device_.has_float16},
         {"launch.core", "ns", &timing_.launch.vector_core_ns},
         {"vector.width", "B", &timing_.dsp.vector_bytes, 4, 65536},
         {"vector.units", "count", &timing_.dsp.multiply_add_units, kLeastRate},
         {"vector.start", "cycles", &timing_.dsp.start_cycles}});
  }

  Device& device_;
  TimingConstants& timing_;
  std::vector<Constant> constants_;
};

}  // namespace

std::vector<Constant> SchemaOf(Family family, Device& device, TimingConstants& timing) {
  return SchemaBuilder(device, timing).Build(family);
}

}  // namespace tilebench::detail
