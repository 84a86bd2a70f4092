#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/device/architecture.h"
#include "tilebench/chip/emulator/copy.h"
#include "tilebench/chip/emulator/cube.h"
#include "tilebench/chip/emulator/detail/transpose.h"
#include "tilebench/chip/emulator/program.h"
#include "tilebench/chip/emulator/recorder.h"

namespace tilebench {
namespace {

int64_t Reach(const Img2col::Axis& axis) { return (axis.filter - 1) * axis.dilation; }

int64_t Outputs(const Img2col::Axis& axis) {
  const int64_t slack = axis.pad_before + axis.size + axis.pad_after - Reach(axis) - 1;
  return slack < 0 ? 0 : slack / axis.stride + 1;
}

// The input coordinate under the filter's first tap.
int64_t Origin(const Img2col::Axis& axis, int64_t output) {
  return output * axis.stride - axis.pad_before;
}

class Unfolding {
 public:
  Unfolding(const Img2col& load, const Device& device)
      : load_(load),
        transposes_(load.transposes || load.to.space == Space::kL0B),
        per_block_(kBlockBytes / load.element_bytes),
        taps_(load.height.filter * load.width.filter),
        out_width_(Outputs(load.width)),
        first_k_block_(load.k_start / per_block_),
        k_blocks_(CeilDiv(load.k_count, per_block_)),
        m_blocks_(CeilDiv(load.m_count, kFractalRows)),
        plane_bytes_(load.height.size * load.width.size * kBlockBytes),
        fractal_rows_(transposes_ ? CeilDiv(load.k_count, kFractalRows) : m_blocks_),
        fractal_columns_(transposes_ ? CeilDiv(load.m_count, per_block_) : k_blocks_) {
    if (load.to.space == Space::kL0A && !device.table->cube.l0a_is_nz) {
      // A transposed row is made of whole 16 x 16 squares.
      row_pitch_ =
          kFractalBytes * (transposes_ ? CeilDiv(m_blocks_ * kFractalRows, per_block_) : k_blocks_);
    } else {
      column_pitch_ = kFractalBytes * (load.to_stride > 0 ? load.to_stride : fractal_rows_);
    }
  }

  void Check(Program& program, const Site& site) const {
    const int64_t positions = Outputs(load_.height) * out_width_;
    const int64_t columns = (load_.channel_blocks * per_block_ + load_.last_channels) * taps_;
    if (load_.m_start >= positions || load_.k_start >= columns ||
        load_.k_start + load_.k_count > RoundUp(columns, std::max(kFractalRows, per_block_))) {
      program.Fail(FindingKind::kIllegalInstruction, site,
                   fmt::format("rows {} to {} and columns {} to {} lie outside the unfolded image, "
                               "which is {} x {}",
                               load_.m_start, load_.m_start + load_.m_count, load_.k_start,
                               load_.k_start + load_.k_count, positions, columns));
    }
    const auto require_whole = [&](const char* name, int64_t start, int64_t count, int64_t unit,
                                   int64_t end) {
      if (count % unit == 0 || start + RoundUp(count, unit) >= end) return;
      program.Report(FindingKind::kMisaligned, Severity::kError, site,
                     fmt::format("{} is {}, and must be a multiple of {}, since it stops short of "
                                 "the last fractal; a chip moves whole fractals",
                                 name, count, unit));
    };
    require_whole("kExtension", load_.k_start, load_.k_count, per_block_, columns);
    if (load_.element_bytes < 4) {
      require_whole("mExtension", load_.m_start, load_.m_count, kFractalRows, positions);
    }
  }

  [[nodiscard]] Event MakeEvent(const Site& site) const {
    // The ends of output rows that fall inside a fractal.
    int64_t row_ends = 0;
    for (int64_t m = load_.m_start; m <= last_m(); m += kFractalRows) {
      row_ends += std::min(m + kFractalRows - 1, last_m()) / out_width_ - m / out_width_;
    }
    return {.opcode = Opcode::kImg2col,
            .pipe = Pipe::kMte1,
            .traits = transposes_ ? uint8_t{Event::kTransposes} : uint8_t{0},
            .element_bytes = static_cast<uint8_t>(load_.element_bytes),
            .m = static_cast<uint32_t>(m_blocks_ * k_blocks_),
            .n = static_cast<uint32_t>(1 + (row_ends + m_blocks_ / 2) / m_blocks_),
            .k = static_cast<uint32_t>(load_.width.stride),
            .site = site};
  }

  [[nodiscard]] Operand Written() const {
    const Extent extent =
        row_pitch_ != kFractalBytes
            ? Extent{fractal_columns_ * kFractalBytes, fractal_rows_, row_pitch_}
            : Extent{fractal_rows_ * kFractalBytes, fractal_columns_, column_pitch_};
    return {load_.to, Access::kWrite, extent};
  }

  // In each plane, from the first pixel under the filter to the last: of the whole blocks, and of
  // the last channels.
  [[nodiscard]] std::pair<Operand, Operand> Read() const {
    const Img2col::Axis& height = load_.height;
    const Img2col::Axis& width = load_.width;
    const int64_t top = Origin(height, load_.m_start / out_width_);
    const int64_t bottom = Origin(height, last_m() / out_width_) + Reach(height);
    const bool one_row = load_.m_start / out_width_ == last_m() / out_width_;
    const int64_t left = one_row || top >= 0 ? Origin(width, load_.m_start % out_width_) : 0;
    const int64_t right = one_row || bottom < height.size
                              ? Origin(width, last_m() % out_width_) + Reach(width) + 1
                              : width.size;
    const int64_t begin =
        std::max<int64_t>(top, 0) * width.size + std::clamp<int64_t>(left, 0, width.size);
    const int64_t end =
        std::min(bottom, height.size - 1) * width.size + std::clamp<int64_t>(right, 0, width.size);
    const int64_t first_plane = std::min(first_k_block_ / taps_, load_.channel_blocks);
    const int64_t end_plane =
        std::min(CeilDiv(first_k_block_ + k_blocks_, taps_), load_.channel_blocks);
    const int64_t pixels = std::max<int64_t>(end - begin, 0);
    const bool reaches_last = first_k_block_ + k_blocks_ > load_.channel_blocks * taps_;
    const int64_t last_bytes = reaches_last && pixels > 0 ? LastPixelBytes() : 0;
    const int64_t last_begin = RoundDown(begin * last_bytes, kBlockBytes);
    return {{load_.from + (first_plane * plane_bytes_ + begin * kBlockBytes),
             Access::kRead,
             {pixels * kBlockBytes, end_plane - first_plane, plane_bytes_}},
            {load_.from + (load_.channel_blocks * plane_bytes_ + last_begin),
             Access::kRead,
             {end * last_bytes - last_begin}}};
  }

  void Run(const std::byte* image, std::byte* target) const {
    std::byte pad[kBlockBytes];
    RepeatPattern({load_.pad_bits, load_.element_bytes}, pad, kBlockBytes);
    const int64_t filled_k_blocks =
        transposes_ ? CeilDiv(fractal_rows_ * kFractalRows, per_block_) : k_blocks_;
    const int64_t real_k_blocks =
        std::clamp<int64_t>(load_.channel_blocks * taps_ - first_k_block_, 0, k_blocks_);
    for (int64_t m_block = 0; m_block < m_blocks_; ++m_block) {
      const Origins origins = OriginsOf(m_block);
      FractalRows rows;
      // Blocks of k that share a tap share their pixels, a plane apart.
      for (int64_t first = 0; first < std::min(taps_, real_k_blocks); ++first) {
        int64_t steps[kFractalRows];
        Locate(origins, first_k_block_ + first, image, pad, rows, steps);
        for (int64_t k_block = first; k_block < real_k_blocks; k_block += taps_) {
          Write(rows, m_block, k_block, target);
          for (int64_t row = 0; row < kFractalRows; ++row) rows[row] += steps[row];
        }
      }
      for (int64_t k_block = real_k_blocks; k_block < filled_k_blocks; ++k_block) {
        std::byte gathered[kFractalBytes];
        RepeatPattern({load_.pad_bits, load_.element_bytes}, gathered, kFractalBytes);
        if (load_.last_channels > 0 && k_block < k_blocks_) {
          GatherLastChannels(origins, first_k_block_ + k_block, image, gathered);
        }
        RowsOf(gathered, rows);
        Write(rows, m_block, k_block, target);
      }
    }
  }

 private:
  struct Origins {
    int64_t h[kFractalRows];
    int64_t w[kFractalRows];
  };

  [[nodiscard]] int64_t last_m() const { return load_.m_start + load_.m_count - 1; }

  // Rows past the last one asked for are put below the image, and so read as padding.
  [[nodiscard]] Origins OriginsOf(int64_t m_block) const {
    Origins origins;
    const int64_t m = load_.m_start + m_block * kFractalRows;
    int64_t out_row = m / out_width_;
    int64_t out_column = m % out_width_;
    for (int64_t row = 0; row < kFractalRows; ++row) {
      origins.h[row] = m + row <= last_m() ? Origin(load_.height, out_row) : load_.height.size;
      origins.w[row] = Origin(load_.width, out_column);
      if (++out_column < out_width_) continue;
      out_column = 0;
      ++out_row;
    }
    return origins;
  }

  void Locate(const Origins& origins, int64_t k_block, const std::byte* image, const std::byte* pad,
              FractalRows& rows, int64_t* steps) const {
    const int64_t tap = k_block % taps_;
    const int64_t down = tap / load_.width.filter * load_.height.dilation;
    const int64_t across = tap % load_.width.filter * load_.width.dilation;
    const std::byte* plane = image + k_block / taps_ * plane_bytes_;
    const uint64_t height = load_.height.size;
    const uint64_t width = load_.width.size;
    for (int64_t row = 0; row < kFractalRows; ++row) {
      const uint64_t h = origins.h[row] + down;
      const uint64_t w = origins.w[row] + across;
      const bool inside = h < height && w < width;
      rows[row] = inside ? plane + (h * width + w) * kBlockBytes : pad;
      steps[row] = inside ? plane_bytes_ : 0;
    }
  }

  [[nodiscard]] int64_t LastPixelBytes() const { return load_.last_channels * load_.element_bytes; }

  // There, a block of k holds the pixels of several taps.
  void GatherLastChannels(const Origins& origins, int64_t k_block, const std::byte* image,
                          std::byte* fractal) const {
    const int64_t bytes = LastPixelBytes();
    const int64_t first_tap = (k_block - load_.channel_blocks * taps_) * (kBlockBytes / bytes);
    const std::byte* plane = image + load_.channel_blocks * plane_bytes_;
    for (int64_t tap = first_tap; tap < std::min(first_tap + kBlockBytes / bytes, taps_); ++tap) {
      for (int64_t row = 0; row < kFractalRows; ++row) {
        const int64_t h = origins.h[row] + tap / load_.width.filter * load_.height.dilation;
        const int64_t w = origins.w[row] + tap % load_.width.filter * load_.width.dilation;
        if (h < 0 || h >= load_.height.size || w < 0 || w >= load_.width.size) continue;
        std::memcpy(fractal + row * kBlockBytes + (tap - first_tap) * bytes,
                    plane + (h * load_.width.size + w) * bytes, bytes);
      }
    }
  }

  void Write(const FractalRows& rows, int64_t m_block, int64_t k_block, std::byte* target) const {
    if (!transposes_) {
      target += m_block * row_pitch_ + k_block * column_pitch_;
      for (int64_t row = 0; row < kFractalRows; ++row) {
        std::memcpy(target + row * kBlockBytes, rows[row], kBlockBytes);
      }
    } else if (load_.element_bytes == 2) {
      target += k_block * row_pitch_ + m_block * column_pitch_;
      TransposeBlocks<uint16_t>(rows, kFractalRows, target, kBlockBytes);
    } else if (load_.element_bytes == 1) {
      target += m_block / 2 * column_pitch_ + m_block % 2 * kFractalRows;
      for (int64_t half = 0; half < 2 && 2 * k_block + half < fractal_rows_; ++half) {
        Square<uint8_t>::Transpose([&](int i) { return rows[i] + half * kFractalRows; },
                                   target + (2 * k_block + half) * row_pitch_, kBlockBytes);
      }
    } else {
      target += k_block / 2 * row_pitch_ + k_block % 2 * kFractalBytes / 2;
      const int64_t end = std::min(2 * m_block + 2, fractal_columns_);
      for (int64_t column = 2 * m_block; column < end; ++column) {
        TransposeBlocks<uint32_t>(rows + column % 2 * 8, 8, target + column * column_pitch_,
                                  kBlockBytes);
      }
    }
  }

  const Img2col& load_;
  bool transposes_;
  int64_t per_block_;  // elements
  int64_t taps_;
  int64_t out_width_;
  int64_t first_k_block_;
  int64_t k_blocks_;
  int64_t m_blocks_;
  int64_t plane_bytes_;
  // The destination's grid of fractals. Its columns run along the product's k.
  int64_t fractal_rows_;
  int64_t fractal_columns_;
  int64_t row_pitch_ = kFractalBytes;
  int64_t column_pitch_ = kFractalBytes;
};

}  // namespace

void UnfoldOnHost(const Img2col& load, const Device& device, const std::byte* from, std::byte* to) {
  Unfolding(load, device).Run(from, to);
}

void Unfold(const Site& site, const Img2col& load) {
  Program& program = Program::Current();
  program.RequireSpace(site, "the source", load.from, {Space::kL1});
  program.RequireSpace(site, "the destination", load.to, {Space::kL0A, Space::kL0B});
  if (!program.Runs(CoreKind::kCube, site) || load.m_count == 0 || load.k_count == 0) return;
  const Unfolding unfolding(load, program.device());
  unfolding.Check(program, site);
  const auto [blocks, last_channels] = unfolding.Read();
  if (program.Issue(unfolding.MakeEvent(site), {unfolding.Written(), blocks, last_channels})) {
    Note<Img2col>(program, load);
    unfolding.Run(program.Bytes(load.from), program.Bytes(load.to));
  }
}

}  // namespace tilebench
