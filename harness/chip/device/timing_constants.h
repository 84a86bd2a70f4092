#pragma once

#include <array>
#include <cstdint>

#include "tilebench/chip/device/scalar_op.h"

namespace tilebench {

// What the timing model knows of a chip. Each member's meaning and source stand in the device
// files; detail/schema.cpp gives its name there. Rates in GB/s are also bytes per nanosecond.
struct TimingConstants {
  // A core's port for one kind of transfer to or from global memory.
  struct Path {
    double bytes_per_cycle = 1;
    double row_cycles = 0;    // added for each row
    double issue_cycles = 0;  // the least time for which an instruction holds the port
    double same_address_ns = 0;
    double split_cycles = 0;  // added for each line that a row touches only for its misplacement
    double misaligned_cycles = 0;  // and for each line's worth of rows that start misaligned
  };

  struct LocalPath {
    double bytes_per_cycle = 1;
    double start_cycles = 0;
  };

  struct Launch {
    double base_ns = 0;
    double cube_core_ns = 0;
    double vector_core_ns = 0;  // or a DSP core
    double program_ns = 0;
  } launch;

  struct Scalar {
    double issue_cycles = 0;
    double operand_cycles = 0;
    double flag_cycles = 0;
    double flag_delay_cycles = 0;
    double queue_call_cycles = 0;
    double buffer_cycles = 0;
    double pipe_start_cycles = 0;
    double matmul_start_cycles = 0;
    double matmul_tile_cycles = 0;
    double matmul_fetch_cycles = 0;
    double matmul_step_cycles = 0;
    double matmul_constant_share = 1;  // of those four, with a tiling fixed at compile time
    double local_access_cycles = 0;    // a read
    double local_write_cycles = 0;
    double global_access_cycles = 0;
    double cache_miss_cycles = 0;
    int queue_depth = 1;
    double cross_flag_ns = 0;
    std::array<double, kScalarOpCount> op_cycles{};  // by ScalarOp
  } scalar;

  // HBM, or a DSP's DDR.
  struct Memory {
    double read_gb_per_s = 1;
    double write_gb_per_s = 1;
    double latency_ns = 0;
    int least_burst_bytes = 0;
    double misaligned_row_bytes = 0;
    double write_buffer_bytes = 0;
    double shared_line_ns = 0;
    double atomic_passes = 2;  // through L2, for each byte of an atomic update
    int request_bytes = 512;   // also L2's line
    int aligned_bytes = 1;
    int requests_in_flight = 1;
  } memory;

  // What lies between the cores and memory: L2, or a DSP's shared memory, which caches nothing.
  struct OnChip {
    int64_t cache_bytes = 0;
    double gb_per_s = 1;
    double latency_ns = 0;
  } on_chip;

  Path load;       // global memory to UB, or to a DSP's private memory
  Path load_l1;    // global memory to L1 or L0, as it lies
  Path load_nz;    // global memory to L1, rearranged into fractals
  Path store;      // to global memory, from anywhere but L0C
  Path store_l0c;  // its width counts the bytes that leave L0C
  LocalPath to_l0a;
  LocalPath to_l0b;
  LocalPath local;  // any other move inside a core

  struct Cube {
    // By the size of an input element.
    double macs_per_cycle_8bit = 1;
    double macs_per_cycle_16bit = 1;
    double macs_per_cycle_32bit = 1;
    double macs_per_cycle_hf32 = 1;
    double start_cycles = 0;
    double drain_cycles = 0;
    double load_drain_cycles = 0;
    double img2col_limit_cycles = 0;
    double l1_contention = 0;  // the fraction by which a load into L0 slows during an ND to NZ
  } cube;

  struct Vector {
    double start_cycles = 0;
    double cast_start_cycles = 0;
    double fill_start_cycles = 0;
    double math_elements_per_cycle = 1;
    double reduce_cycles = 1;
    double gather_cycles = 1;
    double drain_cycles = 0;
    double ragged_cycles = 0;
    double fused_cycles = 0;  // a repeat of a simple call that is fused with the last; 0 if none is
    double divide_cycles = 1;
    double multiply_add_cycles = 1;
    double float_sum_cycles = 1;
    double float_block_sum_cycles = 1;
    double gathered_elements_per_cycle = 1;
    double compact_cycles = 1;
    int bank_groups = 1;
    int64_t bank_span_bytes = 1;
    int write_lag_repeats = 0;
  } vector;

  struct Dsp {
    int vector_bytes = 1;
    double multiply_add_units = 1;
    double start_cycles = 0;
  } dsp;

  // The cube's peak for inputs of this size, per core.
  [[nodiscard]] double CubeMacsPerCycle(int element_bytes, bool hf32) const {
    if (element_bytes >= 4) return hf32 ? cube.macs_per_cycle_hf32 : cube.macs_per_cycle_32bit;
    return element_bytes == 1 ? cube.macs_per_cycle_8bit : cube.macs_per_cycle_16bit;
  }
};

}  // namespace tilebench
