#pragma once

// The qualifiers of the vendor's compiler. The kernel compiler reads those that are annotations,
// and the rest mean nothing here.
#ifdef __clang__
#define TILEBENCH_ANNOTATE(...) __attribute__((annotate(__VA_ARGS__)))
#else
#define TILEBENCH_ANNOTATE(...)
#endif

#define __aicore__
#define __global__ TILEBENCH_ANNOTATE("tilebench.kernel")
#define __BLOCK_LOCAL__ TILEBENCH_ANNOTATE("tilebench.block_local")
#define __host_aicore__
#define __forceinline__ inline
#define __gm__
#define __ubuf__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __kfc_workspace__
#define __vector__ TILEBENCH_ANNOTATE("tilebench.cores", 0, 1)
#define __cube__ TILEBENCH_ANNOTATE("tilebench.cores", 1, 0)
#define __mix__(cubes, vectors) TILEBENCH_ANNOTATE("tilebench.cores", cubes, vectors)
#define __schedmode__(mode)
#define __inout_pipe__(...)
#define __in_pipe__(...)
#define __out_pipe__(...)
#define GM_ADDR __gm__ uint8_t*

// Where a kernel runs if its case has no `core`: always, or for one tiling key. The annotation
// holds the type's name and whether it applies.
#define TILEBENCH_TASK_TYPE(kind, applies, type) \
  typedef int TilebenchTaskType TILEBENCH_ANNOTATE(kind, #type, applies);
#define KERNEL_TASK_TYPE_DEFAULT(type) TILEBENCH_TASK_TYPE("tilebench.default_task", true, type)
#define KERNEL_TASK_TYPE(key, type) TILEBENCH_TASK_TYPE("tilebench.task", TILING_KEY_IS(key), type)

// For `if ASCEND_IS_AIC { ... }`.
#define ASCEND_IS_AIC (::AscendC::g_coreType == ::AscendC::AIC)
#define ASCEND_IS_AIV (::AscendC::g_coreType == ::AscendC::AIV)
#define ASCEND_IS_NOT_AIC (!ASCEND_IS_AIC)
#define ASCEND_IS_NOT_AIV (!ASCEND_IS_AIV)

#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif
