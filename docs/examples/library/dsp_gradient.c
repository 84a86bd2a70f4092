/* The input gradient of a 2 x 2 convolution of a 3 x 3 image, on an emulated DSP. */
#include <stdio.h>
#include <stdlib.h>

#include "conv_parameter.h"

int main(void) {
  const float dy[4] = {1, 1, 1, 1};
  const float w[4] = {1, 2, 3, 4};
  float dx[9];
  ConvParameter conv = {.nweights_ = 4,
                        .input_batch_ = 1,
                        .input_h_ = 3,
                        .input_w_ = 3,
                        .input_channel_ = 1,
                        .output_batch_ = 1,
                        .output_h_ = 2,
                        .output_w_ = 2,
                        .output_channel_ = 1,
                        .kernel_h_ = 2,
                        .kernel_w_ = 2,
                        .stride_h_ = 1,
                        .stride_w_ = 1,
                        .dilation_h_ = 1,
                        .dilation_w_ = 1,
                        .group_ = 1};
  conv.buffer_size_ = (int)conv2dbackpropinputfusion_workspace_size(&conv, TILEBENCH_DSP_SHARED);
  conv.workspace_ = malloc(conv.buffer_size_);

  fp_conv2dbackpropinputfusion_s(dy, w, dx, &conv, 0xff);
  free(conv.workspace_);
  if (tilebench_dsp_last_error() != NULL) {
    fprintf(stderr, "%s\n", tilebench_dsp_last_error());
    return 1;
  }
  printf("dx:");
  for (int i = 0; i < 9; ++i) printf(" %g", dx[i]);

  const TilebenchDspProfile* profile = tilebench_dsp_last_profile();
  printf("\n%s on %d cores of %s: %.2f us, modelled%s\n", profile->kernel, profile->cores,
         profile->chip, profile->warm_us, profile->calibrated ? "" : " and uncalibrated");
  return 0;
}
