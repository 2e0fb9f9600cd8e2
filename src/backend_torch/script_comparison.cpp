#include "backend_torch/script_comparison.h"

#include <algorithm>
#include <map>
#include <optional>

#include "backend_torch/script_sources.h"
#include "model/model_data.h"

namespace pcl::learned {
namespace {

/// Global value numbering: two values get the same number if the same operations compute them.
class ValueNumbering {
 public:
  explicit ValueNumbering(const torch::jit::Module& reference) : reference_(reference) {}

  /// Returns the number of the method's result, or nothing if the method is not a pure expression.
  std::optional<std::size_t> numberResult(const torch::jit::Method& method) {
    const std::shared_ptr<torch::jit::Graph> graph = method.graph();
    std::map<const torch::jit::Value*, std::size_t> numbers;
    for (const torch::jit::Value* input : graph->inputs())
      numbers[input] =
          intern(input->offset() == 0 ? "self" : c10::str(input->offset(), input->type()->str()));
    for (const torch::jit::Node* node : graph->nodes()) {
      if (!isPure(*node)) return std::nullopt;
      std::string expression = describeOperation(*node);
      for (const torch::jit::Value* input : node->inputs()) expression += c10::str(' ', numbers.at(input));
      for (const torch::jit::Value* output : node->outputs())
        numbers[output] = intern(c10::str(expression, " #", output->offset()));
    }
    return numbers.at(graph->outputs().at(0));
  }

 private:
  bool isPure(const torch::jit::Node& node) const {
    if (node.kind() == c10::prim::CallMethod)  // the methods of the reference are checked one by one
      return reference_.find_method(node.s(c10::attr::name)).has_value() && node.input(0)->offset() == 0 &&
             node.input(0)->node()->kind() == c10::prim::Param;
    const c10::FunctionSchema* schema = node.maybeSchema();
    return node.blocks().empty() && !node.hasSideEffects() && (schema == nullptr || !schema->is_mutable());
  }

  static std::string describeOperation(const torch::jit::Node& node) {
    if (node.kind() == c10::prim::Constant) {
      const auto value = torch::jit::toIValue(node.output());
      return value ? c10::str(value->tagKind(), ' ', *value) : "function";
    }
    return c10::str(node.kind().toQualString(), ' ',
                    node.hasAttribute(c10::attr::name) ? node.s(c10::attr::name) : "");
  }

  std::size_t intern(const std::string& expression) {
    return expressions_.try_emplace(expression, expressions_.size()).first->second;
  }

  const torch::jit::Module& reference_;
  std::map<std::string, std::size_t> expressions_;
};

bool hasSameMethods(const torch::jit::Module& module, const torch::jit::Module& reference) {
  ValueNumbering numbering(reference);
  return std::ranges::all_of(reference.get_methods(), [&](const torch::jit::Method& expected) {
    const auto method = module.find_method(expected.name());
    const std::optional<std::size_t> result = method ? numbering.numberResult(*method) : std::nullopt;
    return result && result == numbering.numberResult(expected);
  });
}

bool implementsScript(const torch::jit::Module& module, const std::string& source) {
  torch::jit::Module reference("pcl_learned.reference");
  for (const auto& [name, value] : module.named_attributes(false))
    if (value.isTensor()) reference.register_parameter(name, value.toTensor(), false);
  try {
    reference.define(source);
  } catch (const torch::jit::ErrorReport&) {
    return false;  // `source` reads a parameter that `module` lacks
  }
  return hasSameMethods(module, reference);
}

/// Returns the depth script as models/depth.pt stores it: the product with `mix` is a 1x1 convolution there.
std::string getConvolutionalDepthSource() {
  constexpr std::string_view kResidual = "    return x + ";
  std::string source = kDepthSource;
  const std::size_t begin = source.find(kResidual) + kResidual.size();
  return source.replace(begin, source.find('\n', begin) - begin,
                        "self.convolve(torch.relu(self.convolve(x, look, bias, 3, 1)), mix, None, 1, 1)");
}

}  // namespace

bool hasReferenceScript(const torch::jit::Module& module, const std::string& kind) {
  if (kind == kFilterKind) return implementsScript(module, kCloudSource);
  if (kind == kDepthKind)
    return implementsScript(module, kDepthSource) || implementsScript(module, getConvolutionalDepthSource());
  return kind == kSharpnessKind && implementsScript(module, kSharpnessSource);
}

}  // namespace pcl::learned
