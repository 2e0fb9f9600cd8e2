// Wraps a filter model in a module of another architecture, which only the TorchScript backend can run.
#include <torch/csrc/jit/api/module.h>
#include <torch/csrc/jit/serialization/import.h>

#include <iostream>

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: pcl_learned_wrap_model INPUT OUTPUT");
  const torch::jit::Module inner = torch::jit::load(argv[1]);
  torch::jit::Module wrapper("Wrapper");
  wrapper.register_module("inner", inner);
  wrapper.register_attribute("architecture", c10::StringType::get(), "wrapper");
  for (const char* name : {"format_version", "kind", "schedule", "neighbours"})
    wrapper.register_attribute(name, inner.attr(name).type(), inner.attr(name));
  wrapper.define(R"(
def start(self, geometry: Tensor) -> Tensor:
    return self.inner.start(geometry)

def share(self, step: int, rows: Tensor) -> Tensor:
    return self.inner.share(step, rows)

def block(self, step: int, rows: Tensor, shared: Tensor, index: Tensor, fade: Tensor) -> Tensor:
    return self.inner.block(step, rows, shared, index, fade)
)");
  wrapper.save(argv[2]);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
