#pragma once

#include <string>

// The worker process's side of RunSuite.
namespace tilebench {

// A program that registers operators of its own calls this once they are registered, at the start
// of main. RunSuite then starts further copies of that program as its workers, and in those this
// call never returns. Without it, the workers are the tilebench program.
void ServeIfWorker();

// The program that RunSuite starts.
std::string WorkerProgram();

}  // namespace tilebench
