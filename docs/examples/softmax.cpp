// y = softmax(x) along each row, in float16. A row is a whole number of 32-byte blocks.

#include "kernel_operator.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void softmax(GM_ADDR x, GM_ADDR y, int32_t rows, int32_t columns) {
  GlobalTensor<half> x_gm, y_gm;
  x_gm.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(x));
  y_gm.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(y));

  TPipe pipe;
  TQue<TPosition::VECIN, 1> inputs;
  TQue<TPosition::VECOUT, 1> outputs;
  TBuf<TPosition::VECCALC> floats;
  pipe.InitBuffer(inputs, 2, columns * sizeof(half));
  pipe.InitBuffer(outputs, 2, columns * sizeof(half));
  pipe.InitBuffer(floats, (2 * columns + 8) * sizeof(float));
  const LocalTensor<float> row = floats.Get<float>();
  const LocalTensor<float> scratch = row[columns];
  const LocalTensor<float> total = scratch[columns];

  for (int64_t at = GetBlockIdx(); at < rows; at += GetBlockNum()) {
    LocalTensor<half> in = inputs.AllocTensor<half>();
    DataCopy(in, x_gm[at * columns], columns);
    inputs.EnQue(in);
    in = inputs.DeQue<half>();
    Cast(row, in, RoundMode::CAST_NONE, columns);
    inputs.FreeTensor(in);

    ReduceMax(total, row, scratch, columns);
    Adds(row, row, -total.GetValue(0), columns);
    Exp(row, row, columns);
    ReduceSum(total, row, scratch, columns);
    Muls(row, row, 1 / total.GetValue(0), columns);

    LocalTensor<half> out = outputs.AllocTensor<half>();
    Cast(out, row, RoundMode::CAST_RINT, columns);
    outputs.EnQue(out);
    out = outputs.DeQue<half>();
    DataCopy(y_gm[at * columns], out, columns);
    outputs.FreeTensor(out);
  }
}
