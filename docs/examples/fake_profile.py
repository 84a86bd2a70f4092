"""Prints a made-up kernel_details.csv, so that the guide to profiles runs without a chip.

Usage: fake_profile.py old|new|slow SEED

The model has 4 layers and runs for 5 steps. `old` normalises with three kernels. `new` fuses them,
but the last layer still takes the old path. `slow` is `new` with a MatMul that takes 10% longer.
"""

import random
import sys

version, noise = sys.argv[1], random.Random(int(sys.argv[2]))
ROWS = "2048,4096"
# Type, core, input shapes, microseconds
UNFUSED = [
    ("Square", "AI_VECTOR_CORE", ROWS, 22.0),
    ("ReduceMean", "AI_VECTOR_CORE", ROWS, 18.0),
    ("RealDiv", "AI_VECTOR_CORE", f"{ROWS};2048,1", 25.0),
]
FUSED = [("RmsNorm", "AI_VECTOR_CORE", f"{ROWS};4096", 30.0)]
MATMUL = ("MatMulV2", "AI_CORE", f"{ROWS};4096,4096", 275.0 if version == "slow" else 250.0)

print(
    "Step Id,Name,Type,Accelerator Core,Start Time(us),Duration(us),Input Shapes,Input Data Types"
)
start = 0.0
for step in range(5):
    for layer in range(4):
        norm = UNFUSED if version == "old" or layer == 3 else FUSED
        for name, core, shapes, usual in [*norm, MATMUL]:
            duration = usual * noise.uniform(0.98, 1.02)
            types = ";".join("FLOAT16" for _ in shapes.split(";"))
            print(f'{step},{name},{name},{core},{start:.2f},{duration:.2f},"{shapes}",{types}')
            start += duration + 2
