// For the linter: stands in for what the loader puts before a kernel that a case file describes.
// The tiling has the fields of all such kernels in this project.
#pragma once

#include <tilebench/toolkit/compiler/detail/toolkit_macros.h>

#define __NPU_ARCH__ 3510
#define DTYPE_X float
#define TILE 4096
#define BUFFERS 2

struct TilebenchTiling {
  uint32_t length, rows, columns, tile, tile_rows, tile_columns, column_parts, block_stride;
  uint32_t buffers, passes, slices, sharing, scalar, bypass_l2;
  uint32_t x_at[2], y_at[2], z_at[2];
  uint32_t x_offset, y_offset, z_offset, x_block_stride, x_repeat_stride;
  uint32_t m, n, k, core_m, core_n, base_m, base_n, step_a, step_b, l1_buffers, unit_flag;
  uint32_t tile_m, tile_n, tile_k, step_k, step_ka, band, bands_are_columns, matrices, depth;
  uint32_t batch, batches, height, width, channels_in, channels_out, tokens, words, vectors;
  uint32_t total, blocks, tiles, per_core, last_core, last_rows, slot_bytes, reloads_gamma;
};
