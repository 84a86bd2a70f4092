#pragma once

#include <cstddef>
#include <cstdint>

// The vendor's constants. They have its types, since kernels deduce template arguments from them.
namespace AscendC {

// A block is the unit in which UB and L1 are addressed.
constexpr int32_t ONE_BLK_SIZE = 32;
constexpr int32_t DEFAULT_C0_SIZE = 32;
constexpr uint32_t ONE_BLK_HALF_NUM = 16;
constexpr uint32_t ONE_BLK_FLOAT_NUM = 8;
constexpr uint8_t B16_DATA_NUM_PER_BLOCK = 16;
constexpr uint8_t B32_DATA_NUM_PER_BLOCK = 8;
// Only the 950's toolkit has this one, so kernels for other chips declare their own.
#if defined(__DAV_C310__) || !defined(__TILEBENCH__)
constexpr int32_t ONE_BLOCK_SIZE = 32;
#endif

constexpr int32_t ONE_BYTE_BIT_SIZE = 8;
constexpr uint8_t B8_BYTE_SIZE = 1;
constexpr int32_t B16_BYTE_SIZE = 2;
constexpr int32_t B32_BYTE_SIZE = 4;
constexpr uint8_t B64_BYTE_SIZE = 8;
constexpr int32_t HALF_FACTOR = 2;

// Of the vector unit. Strides are in blocks.
constexpr int32_t ONE_REPEAT_BYTE_SIZE = 256;
constexpr int32_t DEFAULT_BLK_NUM = 8;
constexpr int32_t DEFAULT_BLK_STRIDE = 1;
constexpr int32_t DEFAULT_REPEAT_STRIDE = 8;
constexpr uint8_t HALF_DEFAULT_REPEAT_STRIDE = 4;
constexpr uint8_t ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2;
constexpr int32_t MAX_REPEAT_TIMES = 255;
constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128;
constexpr int32_t B32_DATA_NUM_PER_REPEAT = 64;
constexpr uint32_t BRCB_BROADCAST_NUMBER = 8;
constexpr uint64_t FULL_MASK = ~uint64_t{0};

// Of the copies and the cube.
constexpr uint8_t DEFAULT_DATA_COPY_NBURST = 1;
constexpr uint8_t DEFAULT_DATA_COPY_STRIDE = 0;
constexpr int32_t BLOCK_CUBE = 16;
constexpr int32_t CUBE_MAX_SIZE = 256;
constexpr int32_t BYTE_PER_FRACTAL = 512;

// The bits of a float.
constexpr uint32_t F32_INF = 0x7F800000;
constexpr uint32_t F32_NEG_INF = 0xFF800000;
constexpr uint32_t F32_NAN = 0x7FC00000;

// In bytes. A user's kernel is given these by its architecture's table. Built-in kernels are
// compiled once for all chips, and ask their tiling instead.
#ifdef __TILEBENCH__
constexpr uint32_t TOTAL_UB_SIZE = TILEBENCH_TOTAL_UB_SIZE;
constexpr uint32_t TOTAL_VEC_LOCAL_SIZE = TILEBENCH_TOTAL_VEC_LOCAL_SIZE;
constexpr uint32_t TMP_UB_OFFSET = TILEBENCH_TMP_UB_OFFSET;
constexpr uint32_t TOTAL_L1_SIZE = TILEBENCH_TOTAL_L1_SIZE;
constexpr uint32_t TOTAL_L0C_SIZE = TILEBENCH_TOTAL_L0C_SIZE;
constexpr size_t RESERVED_WORKSPACE = TILEBENCH_RESERVED_WORKSPACE;
#else
// A plugin's kernel sees those of the 910B.
constexpr uint32_t TOTAL_UB_SIZE = 192 * 1024;
constexpr uint32_t TOTAL_VEC_LOCAL_SIZE = TOTAL_UB_SIZE - 8 * 1024;
constexpr uint32_t TMP_UB_OFFSET = TOTAL_VEC_LOCAL_SIZE;
constexpr uint32_t TOTAL_L1_SIZE = 512 * 1024 - 128;
constexpr uint32_t TOTAL_L0C_SIZE = 128 * 1024;
constexpr size_t RESERVED_WORKSPACE = size_t{16} << 20;
#endif
constexpr uint32_t TOTAL_L0A_SIZE = 64 * 1024;
constexpr uint32_t TOTAL_L0B_SIZE = 64 * 1024;
constexpr uint32_t TMP_UB_SIZE = 8 * 1024;
constexpr uint32_t CACHE_LINE_SIZE = 64;

}  // namespace AscendC
