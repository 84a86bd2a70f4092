#include "kernels/conv2d_backprop_input_fusion/detail/dsp_stream.h"

#include <algorithm>

namespace tilebench::conv2d {

Block BufferRing::Acquire(DType dtype, const Block::Dimensions& extents) {
  if (++acquired_ > buffers_.count) dsp::WaitFlag(consumer_, producer_, first_flag_ + current());
  const int64_t begin = buffers_.offset + current() * buffers_.bytes;
  return Block::Dense({Space::kPrivate, begin, begin + buffers_.bytes}, dtype, extents);
}

void BufferRing::Publish() {
  dsp::SetFlag(producer_, consumer_, first_flag_ + current());
  dsp::WaitFlag(producer_, consumer_, first_flag_ + current());
}

void BufferRing::Release() { dsp::SetFlag(consumer_, producer_, first_flag_ + current()); }

void BufferRing::Drain() {
  for (int64_t i = 0; i < std::min(acquired_, buffers_.count); ++i) {
    dsp::WaitFlag(consumer_, producer_, first_flag_ + i);
  }
}

Block InputStream::Fetch(const Block& source) {
  if (ring_.empty()) return source;
  if (source_ && source.Coincides(*source_)) return copy_;
  if (source_) ring_.Release();
  source_ = source;
  copy_ = ring_.Acquire(source.dtype, source.extents);
  DmaBlock(copy_, source);
  ring_.Publish();
  return copy_;
}

void InputStream::Close() {
  if (source_) ring_.Release();
  ring_.Drain();
}

Block OutputStream::Begin(const Block& destination) {
  if (sums_.count == 0) return ring_.Acquire(DType::kFloat32, destination.extents);
  return Block::Dense({Space::kPrivate, sums_.offset, sums_.end()}, DType::kFloat32,
                      destination.extents);
}

void OutputStream::Commit(const Block& destination, const Block& sums) {
  if (ring_.empty()) return ConvertBlock(destination, sums);
  Block outgoing = sums;
  if (sums_.count != 0) {
    outgoing = ring_.Acquire(destination.dtype, destination.extents);
    ConvertBlock(outgoing, sums);
  }
  ring_.Publish();
  DmaBlock(destination, outgoing);
  ring_.Release();
}

}  // namespace tilebench::conv2d
