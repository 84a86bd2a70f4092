#include "tilebench/tensor/detail/bytes.h"

#include <algorithm>
#include <cstring>

#include "tilebench/base/arithmetic.h"
#include "tilebench/base/parallel.h"
#include "tilebench/tensor/transpose.h"

namespace tilebench::detail {
namespace {

// Whole squares go through registers, and the ragged edges one element at a time.
template <typename T>
class Transposer {
 public:
  static void Run(const Transposition& job) {
    const int64_t rows = RoundDown(job.rows, kSide);
    const int64_t columns = RoundDown(job.columns, kSide);
    for (int64_t band = 0; band < rows; band += kBandRows) {
      for (int64_t column = 0; column < columns; column += kSide) {
        for (int64_t row = band; row < std::min(rows, band + kBandRows); row += kSide) {
          MoveSquare(job, row, column);
        }
      }
    }
    MoveSingly(job, {0, rows}, {columns, job.columns});
    MoveSingly(job, {rows, job.rows}, {0, job.columns});
  }

 private:
  static constexpr int kSide = Square<T>::kSide;
  static constexpr int64_t kBandRows = 64;  // whose cache lines stay in L1 until they are used up

  static void MoveSquare(Transposition job, int64_t row, int64_t column) {
    Square<T>::Transpose(
        [&](int i) { return job.source + ((row + i) * job.source_pitch + column) * sizeof(T); },
        job.target + (column * job.target_pitch + row) * sizeof(T), job.target_pitch * sizeof(T));
  }

  static void MoveSingly(Transposition job, Share rows, Share columns) {
    for (int64_t row = rows.begin; row < rows.end; ++row) {
      for (int64_t column = columns.begin; column < columns.end; ++column) {
        std::memcpy(job.target + (column * job.target_pitch + row) * sizeof(T),
                    job.source + (row * job.source_pitch + column) * sizeof(T), sizeof(T));
      }
    }
  }
};

}  // namespace

void CopyInParallel(const std::byte* source, int64_t bytes, std::byte* target) {
  ParallelChunks(bytes, kBytesPerTask, [&](int64_t begin, int64_t end) {
    std::memcpy(target + begin, source + begin, end - begin);
  });
}

void ZeroInParallel(std::byte* target, int64_t bytes) {
  ParallelChunks(bytes, kBytesPerTask,
                 [&](int64_t begin, int64_t end) { std::memset(target + begin, 0, end - begin); });
}

void Transpose(int64_t element_bytes, const Transposition& job) {
  switch (element_bytes) {
    case 1:
      return Transposer<uint8_t>::Run(job);
    case 2:
      return Transposer<uint16_t>::Run(job);
    case 4:
      return Transposer<uint32_t>::Run(job);
    default:
      return Transposer<uint64_t>::Run(job);
  }
}

}  // namespace tilebench::detail
