#pragma once

#include <cstdint>
#include <optional>

#include "kernels/conv2d_backprop_input_fusion/detail/dsp_block.h"
#include "kernels/conv2d_backprop_input_fusion/detail/dsp_tiling.h"

namespace tilebench::conv2d {

// Buffers that one pipe fills and another empties, in turn. Each has a flag in either direction.
// Pipes run behind the program, so with two buffers the filling of one overlaps the emptying of
// the other although the program asks for one after the other.
class BufferRing {
 public:
  BufferRing(const BufferSet& buffers, Pipe producer, Pipe consumer, int first_flag)
      : buffers_(buffers), producer_(producer), consumer_(consumer), first_flag_(first_flag) {}

  [[nodiscard]] bool empty() const { return buffers_.count == 0; }

  // The next buffer, for the producer. The one before must have been released.
  Block Acquire(DType dtype, const Block::Dimensions& extents);
  // Hands that buffer to the consumer.
  void Publish();
  // Hands it back.
  void Release();
  // Waits for every released buffer, so that no flag outlives the program.
  void Drain();

 private:
  [[nodiscard]] int64_t current() const { return (acquired_ - 1) % buffers_.count; }

  BufferSet buffers_;
  Pipe producer_;
  Pipe consumer_;
  int first_flag_;
  int64_t acquired_ = 0;
};

// Brings blocks of one input within reach of the vector unit.
class InputStream {
 public:
  InputStream(const BufferSet& buffers, int first_flag)
      : ring_(buffers, Pipe::kMte2, Pipe::kVector, first_flag) {}

  // Good until the next call. Nothing moves if the block is resident, or was also the last one.
  Block Fetch(const Block& source);
  void Close();

 private:
  BufferRing ring_;
  std::optional<Block> source_;
  Block copy_;
};

// Takes tiles of float32 sums to their places in dx.
class OutputStream {
 public:
  explicit OutputStream(const DspTiling& tiling)
      : ring_(tiling.dx, Pipe::kVector, Pipe::kMte3, 0), sums_(tiling.sums) {}

  // Room for the sums of a part of dx.
  Block Begin(const Block& destination);
  // Rounds them, once, to dx's type, and stores them.
  void Commit(const Block& destination, const Block& sums);
  void Close() { ring_.Drain(); }

 private:
  BufferRing ring_;
  BufferSet sums_;
};

}  // namespace tilebench::conv2d
