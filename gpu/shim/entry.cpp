// Runs one thread of the grid. driver.c compiles this behind cpu.h and a kernel.
extern "C" void run_thread(const Arguments *arguments, unsigned block, unsigned thread, unsigned blocks) {
  blockIdx.x = block, threadIdx.x = thread, gridDim.x = blocks;
  KERNEL(*arguments);
}
